# Near the paper's protocol: 16 samples of 50,000 pages (or half the corpus, if that is less), against a thorough k-means.
max_pages: 50000
n_samples: 16
n_ladders: 16
n_rungs: 4
max_k: 40
kmeans_starts: 10
kmeans_seeds: 2
n_orders: 4
n_graphs: 20
