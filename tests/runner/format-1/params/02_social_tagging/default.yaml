# The notebook's own values.
corpus: lastfm
classes: null
classified_only: true
max_pages: 50000
n_samples: 15
max_k: 30
kmeans_starts: 3
n_neighbours: 10
sample_share: 0.15
n_graphs: 5
seed: 0
