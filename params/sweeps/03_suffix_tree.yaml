# Does STCC's gain depend on how many folders a reader looks at? Ten lists each, in Chinese and in English.
notebook: 03_suffix_tree
base: default
grid:
  - corpus: [headlines]
    max_lists: [10]
    n_samples: [1]
    n_shown: [3, 5, 10]
  - corpus: [wikipedia]
    queries: [[war, music, water, theory, language, system, star, power, field, body]]
    max_results: [150]
    n_samples: [1]
    n_shown: [3, 5, 10]
