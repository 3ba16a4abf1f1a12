# Paper 4 on each independent collection of trees. All readings are inside each run.
notebook: 04_xml_classification
base: default
grid:
  - corpus: [plos]
    supports: [[0.9, 0.7, 0.3]]
    n_splits: [32]
    feed_repeats: [1]
  - corpus: [sigmod-record]
    supports: [[0.9, 0.7, 0.3]]
    n_splits: [16]
    feed_repeats: [1]
  # On large collections, more trees narrow the intervals sooner than more splits do.
  - corpus: [inex2005]
    supports: [[0.9, 0.7, 0.3, 0.15]]
    max_trees: [4000]
    n_splits: [12]
    feed_repeats: [1]
  # Visits to a site have so little in common that a support of 0.3 admits nothing but the artificial root.
  - corpus: [cslogs]
    supports: [[0.05, 0.03, 0.01]]
    max_trees: [6000]
    n_splits: [12]
    feed_repeats: [1]
