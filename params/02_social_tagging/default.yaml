# The notebook's own values.
corpus: lastfm
classes: null
classified_only: true
max_pages: 50000
n_samples: 10
max_k: 30
kmeans_starts: 3
kmeans_seeds: 1
n_orders: 2
n_neighbours: 10
sample_share: 0.15
k_factor: 1.5
n_graphs: 1
meaning: false
seed: 0
