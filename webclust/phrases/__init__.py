"""Paper 3: clusters of search results from the phrases that they share."""

from typing import TYPE_CHECKING

from webclust.lazy import lazy_exports
from webclust.phrases.base_clusters import BaseClusters, find_base_clusters
from webclust.phrases.preparation import Sentences, prepare

if TYPE_CHECKING:
    from webclust.phrases.estimator import SuffixTreeClustering
    from webclust.phrases.merging import Cluster

__all__ = ["BaseClusters", "Cluster", "Sentences", "SuffixTreeClustering", "find_base_clusters", "prepare"]
__getattr__ = lazy_exports(__name__, {"SuffixTreeClustering": "estimator", "Cluster": "merging"})
