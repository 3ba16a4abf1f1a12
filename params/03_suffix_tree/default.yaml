# The notebook's own values.
corpus: headlines
classes: null
queries: [中国, 美国, 北京, 学生, 市场, 公司, 世界, 国际, 投资, 上海, 手机, 英国, 银行, 日本, 专家, 政府, 活动, 反弹, 调查, 经济]
max_lists: 100
max_results: 500
tokens: characters
part_sizes: [5, 10]
min_results: [2, 3]
chinese_only: true
n_shown: 10
n_samples: 2
meaning: false
english_corpus: wikipedia
english_query: star
seed: 0
