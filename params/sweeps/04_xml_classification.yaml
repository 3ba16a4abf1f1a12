# Paper 4 on each collection of XML. docs/corpora.md says where the reference data comes from.
# INEX 2005 and CSLOGS are not XML files, so tools/replication.py converts samples of them and adds their runs.
# To sweep one by hand, convert it and list the folder as a corpus:
#   python -m benchmarks.tree_formats reference-data/inex2005/inex05.train.elastic.tree inex-xml --every 8
notebook: 04_xml_classification
base: default
grid:
  - corpus: [plos]
  - corpus: [reference-data/sigmod-record]
    mask_root: [true]
