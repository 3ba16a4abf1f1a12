# The whole range of supports, and enough splits to narrow the intervals. About a quarter of an hour.
supports: [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
n_splits: 20
words_kept: [10, 30, 100, 300]
feed_repeats: 40
