# The values in the notebook's parameters cell, which explains each. Read only with -f default.
corpus: manual
classes: null
max_pages: null
language: null
extra_stop_words: []
top_n: [1, 2, 4, 8]
dimensions: [100, 200, 500, 1000]
column_model: none
trials: 10
repeats: 6
seed: 0
