# A quick run, of 10 to 20 seconds. Too small for its verdicts to mean much.
max_pages: 150
n_samples: 2
n_rungs: 2
max_k: 12
kmeans_starts: 1
n_graphs: 0
