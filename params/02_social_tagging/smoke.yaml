# Runs every cell in seconds. Too small for its verdicts to mean much.
max_pages: 300
n_samples: 3
max_k: 12
kmeans_starts: 1
kmeans_seeds: 1
n_orders: 1
n_graphs: 1
