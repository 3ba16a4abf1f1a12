# Runs every cell in seconds. Too small for its verdicts to mean much.
max_trees: 60
max_size: 2
supports: [0.9, 0.7]
n_splits: 2
feed_classes: [finance, sports]
feed_repeats: 1
headlines_per_item: 2
