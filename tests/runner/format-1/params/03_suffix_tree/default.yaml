# The notebook's own values.
corpus: headlines
classes: null
queries: [中国, 美国, 北京, 市场, 世界]
max_lists: 50
max_results: 500
tokens: characters
chinese_only: true
n_shown: 10
n_samples: 5
english_corpus: wikipedia
english_query: star
seed: 0
