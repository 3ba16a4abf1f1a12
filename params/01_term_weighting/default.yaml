# The values in the notebook's parameters cell, which explains each. Read only with -f default.
corpus: manual
classes: null
max_pages: null
language: null
extra_stop_words: []
dimensions: [100, 200, 500, 1000]
top_n: [1, 4]
column_model: idf
trials: 10
repeats: 10
n_seeds: 2
meaning: false
seed: 0
