# The notebook's own values.
corpus: headlines
classes: null
queries: null
max_lists: 100
max_results: 500
tokens: characters
part_sizes: [5, 10]
min_results: [2, 3]
chinese_only: true
subject: STCC
n_shown: 10
enough: 0.8
n_samples: 1
meaning: false
english_corpus: wikipedia
english_query: star
seed: 0
