# Paper 4 on each independent collection of trees. All readings are inside each run.
notebook: 04_xml_classification
base: default
grid:
  # The design was settled on these four.
  - corpus: [plos]
    supports: [[0.9, 0.7, 0.3]]
    words_kept: [[10, 30, 100, 300]]
    n_splits: [16]
    feed_repeats: [0]
  - corpus: [sigmod-record]
    supports: [[0.9, 0.7, 0.3]]
    words_kept: [[10, 30, 100, 300]]
    n_splits: [12]
    feed_repeats: [0]
  # On large collections, more trees narrow the intervals sooner than more splits do.
  - corpus: [inex2005]
    supports: [[0.9, 0.7, 0.3, 0.15]]
    max_trees: [4000]
    n_splits: [8]
    feed_repeats: [0]
  # Visits to a site have so little in common that a support of 0.3 admits nothing but the artificial root.
  - corpus: [cslogs]
    supports: [[0.05, 0.03, 0.01]]
    max_trees: [6000]
    n_splits: [8]
    feed_repeats: [0]
  # These two were run afterwards, to confirm it.
  - corpus: [rss-sections]
    supports: [[0.9, 0.7, 0.3]]
    words_kept: [[10, 30, 100, 300]]
    n_splits: [12]
    feed_repeats: [0]
  - corpus: [elife]
    supports: [[0.9, 0.7, 0.3]]
    words_kept: [[10, 30, 100, 300]]
    n_splits: [8]
    feed_repeats: [0]
