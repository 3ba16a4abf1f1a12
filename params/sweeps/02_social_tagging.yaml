# Paper 2 on every folksonomy. docs/corpora.md says where the reference data comes from.
# lastfm and hetrec-lastfm hold the same triples; the second shows the tags by name.
notebook: 02_social_tagging
base: default
grid:
  corpus: [lastfm, reference-data/hetrec-lastfm, reference-data/hetrec-movielens]
