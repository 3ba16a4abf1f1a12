# The values in the notebook.
corpus: manual
max_items: 1000
n_seeds: 5
seed: 0
