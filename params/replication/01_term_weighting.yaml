# The published study of paper 1: one run for each collection of pages, with every reading inside it.
notebook: 01_term_weighting
base: default
grid:
  - corpus: [manual, chaos2017]
    repeats: [20]
    minor_repeats: [8]
    n_seeds: [3]
  # With one nominee a page, the paper's PF already keeps some 800 to 1,800 terms of these two.
  - corpus: [webkb, news2013]
    dimensions: [[500, 1000, 2000]]
    top_n: [[1]]
    repeats: [16]
    minor_repeats: [6]
    n_seeds: [3]
