# Paper 1's rows of the replication table: one run for each collection of pages, with every reading inside it.
notebook: 01_term_weighting
base: default
grid:
  - corpus: [manual]
    n_seeds: [5]
  # With one nominee a page, the paper's PF already keeps some 800 to 1,800 terms of these two.
  - corpus: [webkb, news2013]
    dimensions: [[500, 1000, 2000]]
    top_n: [[1]]
    n_seeds: [4]
  - corpus: [chaos2017]
    n_seeds: [5]
