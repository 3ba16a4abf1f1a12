"""Self-tuned kernel spectral clustering of large graphs (Mall, Langone and Suykens, 2013)."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from math import ceil
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data
from threadpoolctl import threadpool_limits

from webclust.checks import Between, Legal, check_enough_rows, check_parameters
from webclust.clustering import spectral_model as steps
from webclust.clustering import spectral_repairs as repairs
from webclust.clustering.direct import DirectClustering
from webclust.clustering.furs import furs
from webclust.clustering.matrices import adjacency, canonical, unit_rows
from webclust.errors import InputError

LEAST_SAMPLE = 250
MOST_SAMPLE = 5_000


@dataclass(eq=False, repr=False)
class KernelSpectralClustering(ClusterMixin, BaseEstimator):
    """Cluster the nodes of a graph by the cosines between their rows of links, learning from a sample of them.

    The two sides of a bipartite graph share no neighbour, so cluster one side instead: a neighbour graph of it, with
    its rows as `features`. A node that the model cannot place follows its neighbours, and a component without a
    placed node becomes a cluster of its own, unless it is a lone node or a stray pair, which are labelled -1.

    Parameters
    ----------
    n_clusters : the number of clusters (fewer only if the nodes cannot be told apart), or None to find it.
    block_score : scores a threshold from its blocks' sizes and the number of validation nodes. None is our reading.
    merge_blocks : join blocks whose prototypes are within the threshold of each other. This is our addition:
        without it, the communities of a graph that has only a few are cut up.
    sample_share : the share of the nodes in each sample, which has from 250 to 5,000. A small graph serves as both.
    random_state : seeds the prototypes when `n_clusters` is given. Nothing else is random.

    Attributes
    ----------
    labels_, n_clusters_ : each node's cluster, or -1, and the number of clusters.
    training_, validation_, model_ : the sampled nodes, and the KernelModel.
    scores_, threshold_, blocks_ : each threshold's score, the best threshold, and each validation node's block or -1.
    """

    _legal: ClassVar[Legal] = {"n_clusters": Between(1, optional=True), "sample_share": Between(0.0, 1.0, above=True)}

    n_clusters: int | None = None
    _: KW_ONLY
    block_score: Callable[[np.ndarray, int], float] | None = None
    merge_blocks: bool = True
    sample_share: float = 0.15
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: Any, y: Any = None, *, features: Any = None) -> Self:
        """Cluster an adjacency matrix. The kernel compares its rows, or those of `features` if given."""
        check_non_negative(X := validate_data(self, X, accept_sparse="csr", dtype=float), "the graph")
        graph = adjacency(X)
        rows = _kernel_rows(graph if features is None else features)
        check_parameters(self, self._legal)
        check_enough_rows(self.n_clusters, n := graph.shape[0])
        if rows.shape[0] != n:
            raise InputError(f"The graph has {n} nodes but `features` has {rows.shape[0]} rows. Give one row a node.")

        # The paper's steps: two samples, the eigenproblem of one, the blocks of the other, and every node's prototype.
        self.training_, self.validation_ = self._samples(graph, np.flatnonzero(np.diff(rows.indptr)))
        min_size = min(max(len(self.validation_) // 8, 2), 5)
        most = self.n_clusters or ceil(len(self.training_) / min_size)
        with threadpool_limits(1):  # rounding, and so a close call, must not depend on the number of threads
            self.model_ = model = steps.KernelModel(rows[self.training_], most)
            model.truncate(most - 1 if self.n_clusters else repairs.untied_count(model.eigenvalues, most))
            points, reached = model.project(rows[self.validation_]), model.reaches(rows[self.validation_])
            self.blocks_ = np.full(len(points), -1)
            self.blocks_[reached] = self._blocks(points[reached], min_size)
            labels = model.nearest(rows, steps.prototypes(self.blocks_, points))

        # Our repairs, for the nodes that those steps miss.
        components, in_blocks = connected_components(graph, directed=False)[1], self.validation_[self.blocks_ >= 0]
        unlike_blocks = features is None or rows @ rows[in_blocks].sum(axis=0) == 0
        labels[repairs.astray(components, in_blocks, 1 if self.n_clusters else min_size) & unlike_blocks] = -1
        labels[labels >= 0] = np.unique(labels[labels >= 0], return_inverse=True)[1]
        labels = repairs.place_by_neighbours(labels, rows, graph)
        self.labels_ = repairs.place_components(labels, components, min(min_size, 3), self.n_clusters)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def project(self, X: Any) -> np.ndarray:
        """The projections on the eigenvectors of nodes, given as rows of links to the fitted nodes or of features."""
        check_is_fitted(self)
        rows, expected = _kernel_rows(X), self.model_.columns.shape[0]
        if rows.shape[1] != expected:
            raise InputError(f"Give rows of {expected} columns, as in fitting, not of {rows.shape[1]}.")
        return self.model_.project(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.pairwise = tags.input_tags.positive_only = True
        return tags

    def _samples(self, graph: sparse.csr_array, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size = min(max(ceil(self.sample_share * len(nodes)), LEAST_SAMPLE, 5 * (self.n_clusters or 0)), MOST_SAMPLE)
        if 2 * size > len(nodes) and len(nodes) <= MOST_SAMPLE:
            return nodes, nodes
        training = furs(graph, min(size, len(nodes) // 2), among=nodes)
        return training, furs(graph, len(training), among=np.setdiff1d(nodes, training, assume_unique=True))

    def _blocks(self, points: np.ndarray, min_size: int) -> np.ndarray:
        """Each point's block at the threshold that scores best or, if their number is given, its group."""
        self.scores_: dict[float, float] = {}
        self.threshold_: float | None = None
        if not points.size:
            return np.full(len(points), -1)
        if self.n_clusters:
            groups = DirectClustering(min(self.n_clusters, len(points)), random_state=self.random_state)
            return groups.fit_predict(steps.directions(points))
        distances, score = steps.cosine_distances(points), self.block_score or steps.block_score
        found = {t: steps.find_blocks(distances, t, min_size) for t in steps.THRESHOLDS}
        if self.merge_blocks:
            found = {t: repairs.merge_blocks(blocks, points, t) for t, blocks in found.items()}
        self.scores_ = {t: score(np.bincount(b[b >= 0]), len(b)) if b.max() >= 0 else 0 for t, b in found.items()}
        self.threshold_ = max(self.scores_, key=self.scores_.__getitem__)
        return found[self.threshold_]


def _kernel_rows(matrix: Any) -> sparse.csr_array:
    rows = canonical(check_array(matrix, accept_sparse="csr", dtype=float))
    check_non_negative(rows, "the cosine kernel")
    return unit_rows(rows)
