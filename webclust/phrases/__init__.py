"""Paper 3: clusters of search results from the phrases that they share."""

from webclust.phrases.base_clusters import BaseClusters, find_base_clusters
from webclust.phrases.estimator import SuffixTreeClustering
from webclust.phrases.merging import join_weak_links, merge_by_chameleon, merge_by_linkage, merge_by_overlap
from webclust.phrases.preparation import prepare, scoreless_terms
