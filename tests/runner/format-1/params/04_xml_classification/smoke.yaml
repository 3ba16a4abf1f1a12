# Runs every cell in seconds. Too small for its verdicts to mean much.
max_trees: 80
supports: [0.9, 0.4]
n_splits: 2
feed_repeats: 2
