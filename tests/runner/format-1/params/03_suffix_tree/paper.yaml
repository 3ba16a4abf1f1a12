# The paper's protocol: five queries, the first 500 results of each, and Chinese text only.
max_lists: 5
max_results: 500
tokens: characters
chinese_only: true
n_samples: 20
