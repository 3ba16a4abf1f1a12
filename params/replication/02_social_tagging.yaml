# Paper 2 on each independent folksonomy, with the paper's 15 samples and a thorough k-means.
# lastfm holds the same rows as hetrec-lastfm, so it is not a corpus of its own here.
notebook: 02_social_tagging
base: default
grid:
  corpus: [hetrec-lastfm, hetrec-movielens]
  n_samples: [15]
  kmeans_starts: [10]
  kmeans_seeds: [3]
  n_orders: [8]
