# The published verdicts on paper 3. Every choice was settled on the first two corpora; the third is the confirmation.
notebook: 03_suffix_tree
base: default
grid:
  - corpus: [headlines, ambient, semeval2013]
