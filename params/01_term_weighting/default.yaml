# The values in the notebook's parameters cell, which explains each. Read only with -f default.
corpus: manual
classes: null
max_pages: null
language: null
extra_stop_words: []
subject: FCC
dimensions: [100, 200, 500, 1000]
top_n: [1, 4]
column_model: none
trials: 10
repeats: 10
minor_repeats: null
n_seeds: 2
meaning: false
seed: 0
