# Paper 3 on every collection of short texts. docs/corpora.md says where the reference data comes from.
notebook: 03_suffix_tree
base: default
grid:
  - corpus: [headlines]
  - corpus: [reference-data/ambient]
    n_samples: [2]
  - corpus: [wikipedia]
    queries: [[war, music, water, theory, language, system, star, power, field, body]]
    n_samples: [2]
