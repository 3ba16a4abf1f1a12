"""Self-tuned kernel spectral clustering of large graphs (Mall, Langone and Suykens, 2013)."""

from math import ceil
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data
from threadpoolctl import threadpool_limits

from webclust.checks import Between, Legal, check_enough_rows, check_parameters
from webclust.clustering import spectral_tuning as tuning
from webclust.clustering.direct import DirectClustering
from webclust.clustering.furs import furs
from webclust.clustering.labels import centroids, nearest
from webclust.clustering.matrices import adjacency, canonical
from webclust.clustering.spectral_model import KernelModel
from webclust.errors import InputError

LEAST_SAMPLE = 250
MOST_SAMPLE = 15_000  # its kernel takes 1.8 GB


class KernelSpectralClustering(ClusterMixin, BaseEstimator):
    """Cluster the nodes of a graph by the cosines between their rows of links, learning from a sample of them.

    FURS picks training nodes, whose kernel gives the eigenvectors, and validation nodes, whose projections give the
    clusters. Every node is then assigned by its own projection. The two sides of a bipartite graph share no
    neighbour, so cluster one side instead: a neighbour graph of it, with its rows as `features`.

    A node that shares no neighbour with the training nodes has no projection of its own. It joins the cluster it has
    most in common with, or else that of the nearest placed node. A component with no placed node becomes a cluster
    of its own, unless it is a lone node or a stray pair, which are labelled -1.

    Parameters
    ----------
    n_clusters : the number of clusters (fewer only if the nodes cannot be told apart), or None to find it.
    select : how to find it. "blocks" groups the validation nodes by direction; "baf" is the balanced angular fit.
    assign : "cosine" gives a node to the nearest prototype; "codebook" goes by the signs of its projection.
    merge_blocks : join blocks whose prototypes are within the threshold of each other. This is our addition:
        without it, the communities of a graph that has only a few are cut up.
    sample_share : the share of the nodes in each sample. A sample has at least 250 nodes, and a graph too small for
        two samples uses all its nodes as both.
    max_sample : the most nodes in each sample; up to 15,000, since the kernel grows with its square.
    min_size : the fewest validation nodes in a block. None means 5, or fewer in a graph of under 40 nodes.
    random_state : seeds the prototypes when they do not come from blocks. Nothing else is random.

    Attributes
    ----------
    labels_, n_clusters_ : each node's cluster, or -1, and the number of clusters.
    training_, validation_ : the sampled nodes.
    model_ : the KernelModel, with `eigenvalues`, `alpha` and `bias`.
    scores_ : the score of each threshold ("blocks") or number of clusters ("baf") that was tried.
    threshold_, blocks_ : the best threshold (None without blocks), and each validation node's group or -1.
    unreached_ : marks the nodes that share no neighbour with the training nodes.
    """

    _legal: ClassVar[Legal] = {
        "n_clusters": Between(1, optional=True),
        "select": ("blocks", "baf"),
        "assign": ("cosine", "codebook"),
        "sample_share": Between(0.0, 1.0, above=True),
        "max_sample": Between(1, MOST_SAMPLE),
        "min_size": Between(1, optional=True),
    }

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        select: str = "blocks",
        assign: str = "cosine",
        merge_blocks: bool = True,
        sample_share: float = 0.15,
        max_sample: int = 5_000,
        min_size: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.select = select
        self.assign = assign
        self.merge_blocks = merge_blocks
        self.sample_share = sample_share
        self.max_sample = max_sample
        self.min_size = min_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, features: Any = None) -> Self:
        """Cluster an adjacency matrix. The kernel compares its rows, or those of `features` if given."""
        X = validate_data(self, X, accept_sparse="csr", dtype=float)
        check_non_negative(X, "the graph")
        graph = adjacency(X)
        rows = _unit_rows(graph if features is None else features)
        check_parameters(self, self._legal)
        check_enough_rows(self.n_clusters, n := graph.shape[0])
        if rows.shape[0] != n:
            raise InputError(f"The graph has {n} nodes but `features` has {rows.shape[0]} rows. Give one row a node.")
        self.training_, self.validation_ = self._samples(graph, np.flatnonzero(np.diff(rows.indptr)))
        min_size = self.min_size or min(max(len(self.validation_) // 8, 2), 5)
        with threadpool_limits(1):  # rounding, and so a close call, must not depend on the number of threads
            self._learn(rows[self.training_], rows[self.validation_], min_size)
            labels = self._nearest(rows)
        self.unreached_ = ~self.model_.reaches(rows)

        # A component that could not fill a block by itself is near a prototype only by accident.
        components = connected_components(graph, directed=False)[1]
        grouped = self.validation_[self.blocks_ >= 0]
        astray = np.bincount(components[grouped], minlength=len(labels)) < (1 if self.n_clusters else min_size)
        labels[astray[components] & (features is None or rows @ rows[grouped].sum(axis=0) == 0)] = -1
        used = np.unique(labels[labels >= 0])
        self._prototypes: np.ndarray = self._prototypes[used]
        labels[labels >= 0] = np.searchsorted(used, labels[labels >= 0])
        self.labels_ = self._complete(labels, rows, graph, components, min(min_size, 3))
        self.n_clusters_ = int(self.labels_.max()) + 1
        self._centres = centroids(rows, self.labels_)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The clusters of new nodes, given as rows of links to the fitted nodes, or as rows of features."""
        rows = self._new_rows(X)
        labels, by_overlap = self._nearest(rows), nearest(rows, self._centres)
        return np.where((labels < 0) | (by_overlap < 0) | (by_overlap >= len(self._prototypes)), by_overlap, labels)

    def project(self, X: Any) -> np.ndarray:
        """The projections of nodes, given as for `predict`, on the eigenvectors."""
        rows = self._new_rows(X)
        return self.model_.project(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.pairwise = tags.input_tags.positive_only = True
        return tags

    def _samples(self, graph: sparse.csr_array, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wanted = max(ceil(self.sample_share * len(nodes)), LEAST_SAMPLE, 5 * (self.n_clusters or 0))
        size = min(wanted, self.max_sample)
        if 2 * size > len(nodes) and len(nodes) <= self.max_sample:
            return nodes, nodes
        training = furs(graph, min(size, len(nodes) // 2), among=nodes)
        return training, furs(graph, len(training), among=np.setdiff1d(nodes, training, assume_unique=True))

    def _learn(self, training: sparse.csr_array, validation: sparse.csr_array, min_size: int) -> None:
        """Solve the eigenproblem, group the validation nodes, and keep one prototype or codeword for each group."""
        most = self.n_clusters or ceil(training.shape[0] / min_size)
        self.model_ = model = KernelModel(training, min(most, 100) if self.select == "baf" else most)
        values = model.eigenvalues
        # One eigenvalue too many was asked for: a cut between equal ones would keep arbitrary directions.
        tied = not self.n_clusters and len(values) == most > 0 and values[-1] < 1 - 1e-6
        model.truncate(int((values > values[-1] + 1e-9).sum()) if tied else most - 1)

        points, reached = model.project(validation), model.reaches(validation)
        self.scores_: dict[float, float] = {}
        self.threshold_: float | None = None
        self.blocks_ = np.full(len(points), -1)
        if reached.any() and len(model.eigenvalues):
            self.blocks_[reached] = self._group(training, points[reached], min_size)
        points = points[:, : len(model.eigenvalues)]  # BAF keeps only those it chose
        k = self.blocks_.max(initial=-1) + 1
        if self.assign == "codebook" and k:
            self._prototypes = tuning.codebook(model.project(training), k)
        else:
            self._prototypes = tuning.prototypes(self.blocks_, points)

    def _group(self, training: sparse.csr_array, points: np.ndarray, min_size: int) -> np.ndarray:
        k = self.n_clusters
        if k is None and self.select == "blocks":
            distances = tuning.cosine_distances(points)
            found = {t: tuning.find_blocks(distances, t, min_size) for t in tuning.THRESHOLDS}
            if self.merge_blocks:
                found = {t: tuning.merge_blocks(blocks, points, t) for t, blocks in found.items()}
            self.scores_ = {t: tuning.block_score(np.bincount(b[b >= 0]), len(b)) for t, b in found.items()}
            self.threshold_ = max(self.scores_, key=self.scores_.__getitem__)
            return found[self.threshold_]
        if k is None:  # in one dimension every fit is perfect, so the search starts at three clusters
            own = self.model_.project(training)
            self.scores_ = {n: tuning.balanced_angular_fit(own, points, n) for n in range(3, points.shape[1] + 2)}
            k = int(max(self.scores_, key=self.scores_.__getitem__, default=2))
            self.model_.truncate(k - 1)
        groups = DirectClustering(min(k, len(points)), random_state=self.random_state)
        return groups.fit_predict(tuning.directions(points[:, : k - 1]))

    def _nearest(self, rows: sparse.csr_array) -> np.ndarray:
        """Each row's prototype or codeword, or -1 if the model does not reach it."""
        if not len(self._prototypes):
            return np.full(rows.shape[0], -1)
        if self.assign == "cosine":  # a projection's length does not change which cosine is largest
            parts = [dots.round(12).argmax(axis=1) for dots in self.model_.batches(rows, self._prototypes)]
        else:
            axes = np.eye(self._prototypes.shape[1], len(self.model_.eigenvalues))
            parts = [tuning.decode(points, self._prototypes) for points in self.model_.batches(rows, axes)]
        return np.where(self.model_.reaches(rows), np.concatenate(parts), -1)

    def _complete(
        self, labels: np.ndarray, rows: sparse.csr_array, graph: sparse.csr_array, components: np.ndarray, min_size: int
    ) -> np.ndarray:
        """Place the nodes that the model could not: by overlap, then by distance in the graph, then by component."""
        labels[labels < 0] = nearest(rows[labels < 0], centroids(rows, labels))
        if labels.min() < 0 <= labels.max():
            placed = np.flatnonzero(labels >= 0)
            sources = dijkstra(graph, indices=placed, unweighted=True, min_only=True, return_predecessors=True)[2]
            labels[sources >= 0] = labels[sources[sources >= 0]]
        sizes = np.bincount(components[labels < 0], minlength=components.max() + 1)
        room = self.n_clusters and self.n_clusters - labels.max() - 1
        new = np.argsort(-sizes, kind="stable")[: (sizes >= min_size).sum()][:room]
        numbers = np.full(len(sizes), -1)
        numbers[new] = labels.max() + 1 + np.arange(len(new))
        return np.where(labels < 0, numbers[components], labels)

    def _new_rows(self, X: Any) -> sparse.csr_array:
        check_is_fitted(self)
        rows = _unit_rows(X)
        if rows.shape[1] != (expected := self._centres.shape[1]):
            name = type(self).__name__
            raise InputError(f"X has {rows.shape[1]} features, but {name} is expecting {expected} features as input.")
        return rows


def _unit_rows(matrix: Any) -> sparse.csr_array:
    rows = canonical(check_array(matrix, accept_sparse="csr", dtype=float))
    check_non_negative(rows, "the cosine kernel")
    return normalize(rows, copy=False)
