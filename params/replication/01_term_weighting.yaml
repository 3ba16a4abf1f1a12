# Paper 1's rows of the replication table: one run for each collection of pages, with every reading inside it.
notebook: 01_term_weighting
base: default
grid:
  - corpus: [manual, webkb, news2013, chaos2017]
