# The paper's protocol in full: a whole range of supports, and enough repeats to narrow the intervals. A few minutes.
supports: [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
n_splits: 20
feed_repeats: 100
