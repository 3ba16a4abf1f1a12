"""Paper 3: clusters of search results from the phrases that they share."""

from webclust.phrases.base_clusters import BaseClusters, find_base_clusters
from webclust.phrases.estimator import SuffixTreeClustering
from webclust.phrases.merging import Cluster
from webclust.phrases.preparation import Sentences, prepare

__all__ = ["BaseClusters", "Cluster", "Sentences", "SuffixTreeClustering", "find_base_clusters", "prepare"]
