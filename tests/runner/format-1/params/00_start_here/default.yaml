# The values in the notebook's parameters cell, which explains each. Read only with -f default.
corpus: wikipedia
spanish_corpus: wikipedia-es
chinese_corpus: headlines
every: 1
seed: 0
