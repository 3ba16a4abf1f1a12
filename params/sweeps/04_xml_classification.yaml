# How much does structure know from tags alone (1 node), from edges (2), and from siblings or grandchildren (3)?
# And does it matter whether an edge may skip levels? About three minutes.
notebook: 04_xml_classification
base: default
grid:
  - max_size: [1, 2, 3]
    n_splits: [6]
    feed_repeats: [0]
  - max_size: [3]
    embedded: [false]
    n_splits: [6]
    feed_repeats: [0]
