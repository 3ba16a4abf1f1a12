# A quick run, of 10 to 20 seconds. Too small for its verdicts to mean much.
classes: [Introduction, Methods, Results]
max_trees: 48
max_size: 1
supports: [0.7, 0.3]
n_splits: 2
words_kept: [10]
feed_repeats: 0
