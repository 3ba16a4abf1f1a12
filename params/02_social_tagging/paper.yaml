# The paper's protocol: 15 samples of 50,000 pages (or half the corpus, if that is less), against a thorough k-means.
max_pages: 50000
n_samples: 15
max_k: 40
kmeans_starts: 10
kmeans_seeds: 2
n_orders: 8
n_graphs: 20
