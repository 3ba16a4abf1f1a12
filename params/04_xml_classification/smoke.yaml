# Runs every cell in seconds. Too small for its verdicts to mean much.
classes: [Introduction, Methods, Results]
max_trees: 48
max_size: 1
supports: [0.7, 0.3]
n_splits: 3
feed_classes: [finance, sports]
feed_repeats: 1
headlines_per_item: 2
