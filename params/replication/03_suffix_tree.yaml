# The published study of paper 3. The design was settled on the first two corpora, and then run on the third.
notebook: 03_suffix_tree
base: default
grid:
  - corpus: [headlines, ambient, semeval2013]
    n_samples: [2]
