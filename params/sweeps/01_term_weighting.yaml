# Paper 1 on every collection of pages. docs/corpora.md says where the reference data comes from.
notebook: 01_term_weighting
base: default
grid:
  - corpus: [manual, reference-data/news2013.tar.xz, reference-data/chaos2017.tar.xz]
  - corpus: [reference-data/webkb.tar.xz]
    classes: [[course, faculty, project, student]]
