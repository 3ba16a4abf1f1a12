# Paper 4 on each collection of XML. docs/corpora.md says where the reference data comes from.
# To add INEX 2005 or CSLOGS, write it as XML and list the folder as a corpus:
#   python -m benchmarks.tree_formats reference-data/inex2005/inex05.train.elastic.tree inex-xml --every 4
notebook: 04_xml_classification
base: default
grid:
  - corpus: [plos]
  - corpus: [reference-data/sigmod-record]
    mask_root: [true]
