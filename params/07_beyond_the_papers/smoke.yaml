# A quick check that the notebook runs.
max_items: 200
n_seeds: 1
