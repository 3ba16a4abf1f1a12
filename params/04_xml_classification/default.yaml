# The values in the notebook's parameters cell.
corpus: plos
classes: null
subject: the paper's rules
element: null
mask_root: false
keep_codes: false
bibliographic: null
max_trees: null
min_support: 0.7
supports: [0.9, 0.7, 0.5]
max_size: 3
embedded: true
ordered: true
n_splits: 8
words_kept: [10, 30, 100]
meaning: false
feed_corpus: headlines
feed_classes: [finance, politics, realty, science, sports]
feed_repeats: 2
headlines_per_item: 5
habit_strength: 0.9
seed: 0
