"""Self-tuned kernel spectral clustering of large graphs (Mall, Langone and Suykens, 2013)."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from math import ceil
from typing import Any, ClassVar, Literal, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative, validate_data
from threadpoolctl import threadpool_limits

from webclust.checks import Between, Legal, check_enough_rows, check_parameters
from webclust.clustering import spectral_counting as counting
from webclust.clustering import spectral_repairs as repairs
from webclust.clustering.direct import DirectClustering
from webclust.clustering.furs import furs
from webclust.clustering.matrices import adjacency, canonical, unit_rows
from webclust.clustering.spectral_model import KernelModel
from webclust.errors import InputError

LEAST_SAMPLE = 250
MOST_SAMPLE = 5_000
LEAST_BLOCK = 5  # validation nodes; fewer in a tiny graph
LEAST_COMPONENT = 3  # nodes that make a cluster of their own, when no link joins them to the others
FEWEST_BY_ANGLE = 3  # two clusters lie on a line, where the angular fit is always perfect
MOST_BY_ANGLE = 100


@dataclass(eq=False, repr=False)
class KernelSpectralClustering(ClusterMixin, BaseEstimator):
    """Cluster the nodes of a graph by the cosines between their rows of links, learning from a sample of them.

    The two sides of a bipartite graph share no neighbour, so cluster one side instead: a neighbour graph of it, with
    its rows as `features`. A node that the model cannot place follows its neighbours, and a component without a
    placed node becomes a cluster of its own, unless it is a lone node or a stray pair, which are labelled -1.

    Parameters
    ----------
    n_clusters : the number of clusters (fewer only if the nodes cannot be told apart), or None to find it.
    count_by : how the number is found. "blocks" is the self-tuned method. "angular fit" is its authors' earlier one,
        which tries each number from 3 to 100.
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
        By angular fit, `scores_` has each number of clusters' fit, and there is no threshold.
    """

    _legal: ClassVar[Legal] = {
        "n_clusters": Between(1, optional=True),
        "count_by": ("blocks", "angular fit"),
        "sample_share": Between(0.0, 1.0, above=True),
    }

    n_clusters: int | None = None
    _: KW_ONLY
    count_by: Literal["blocks", "angular fit"] = "blocks"
    block_score: Callable[[np.ndarray, int], float] | None = None
    merge_blocks: bool = True
    sample_share: float = 0.15
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: Any, y: Any = None, *, features: Any = None) -> Self:
        """Cluster an adjacency matrix. The kernel compares its rows, or those of `features` if given."""
        X = validate_data(self, X, accept_sparse="csr", dtype=float)
        check_non_negative(X, "the graph")
        graph = adjacency(X)
        n_nodes = graph.shape[0]
        rows = _kernel_rows(graph if features is None else features)
        check_parameters(self, self._legal)
        check_enough_rows(self.n_clusters, n_nodes)
        if rows.shape[0] != n_nodes:
            raise InputError(
                f"The graph has {n_nodes} nodes but `features` has {rows.shape[0]} rows. Give one row a node."
            )

        # The paper's steps: two samples, the eigenproblem of one, the blocks of the other, and every node's prototype.
        described_nodes = np.flatnonzero(np.diff(rows.indptr))
        self.training_, self.validation_ = self._pick_samples(graph, described_nodes)
        min_size = int(np.clip(len(self.validation_) // 8, 2, LEAST_BLOCK))
        with threadpool_limits(1):  # rounding, and so a close call, must not depend on the number of threads
            self.model_ = self._solve(rows[self.training_], min_size)
            self.blocks_ = self._group_validation_nodes(rows, min_size)
            prototypes = counting.prototypes(self.blocks_, self.model_.project(rows[self.validation_]))
            labels = self.model_.nearest(rows, prototypes)

        self.labels_ = self._repair(labels, graph, rows, min_size, has_features=features is not None)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def project(self, X: Any) -> np.ndarray:
        """The projections on the eigenvectors of nodes, given as rows of links to the fitted nodes or of features."""
        check_is_fitted(self)
        rows = _kernel_rows(X)
        n_columns = self.model_.columns.shape[0]
        if rows.shape[1] != n_columns:
            raise InputError(f"Give rows of {n_columns} columns, as in fitting, not of {rows.shape[1]}.")
        return self.model_.project(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = True
        tags.input_tags.positive_only = True
        return tags

    def _pick_samples(self, graph: sparse.csr_array, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Training nodes by FURS, and as many validation nodes by FURS on what is left. Few `nodes` serve as both."""
        least = max(LEAST_SAMPLE, LEAST_BLOCK * (self.n_clusters or 0))
        size = min(max(ceil(self.sample_share * len(nodes)), least), MOST_SAMPLE)
        if 2 * size > len(nodes) and len(nodes) <= MOST_SAMPLE:
            return nodes, nodes
        training = furs(graph, min(size, len(nodes) // 2), among=nodes)
        others = np.setdiff1d(nodes, training, assume_unique=True)
        return training, furs(graph, len(training), among=others)

    def _solve(self, training_rows: sparse.csr_array, min_size: int) -> KernelModel:
        """k clusters need k - 1 eigenvectors. If k is unknown, take it as the most blocks that the sample can hold."""
        most_clusters = self.n_clusters or ceil(training_rows.shape[0] / min_size)
        model = KernelModel(training_rows, most_clusters)
        if self.n_clusters:
            model.truncate(most_clusters - 1)
        else:
            model.truncate(repairs.untied_count(model.eigenvalues, most_clusters))
        return model

    def _group_validation_nodes(self, rows: sparse.csr_array, min_size: int) -> np.ndarray:
        """Each validation node's block, or -1 if it is in none or shares no neighbour with a training node."""
        self.scores_: dict[float, float] = {}
        self.threshold_: float | None = None
        is_reached = self.model_.reaches(rows[self.validation_])
        points = self.model_.project(rows[self.validation_])[is_reached]
        blocks = np.full(len(self.validation_), -1)
        if not points.size:
            return blocks
        if self.n_clusters:
            kmeans = DirectClustering(min(self.n_clusters, len(points)), random_state=self.random_state)
            blocks[is_reached] = kmeans.fit_predict(counting.directions(points))
        elif self.count_by == "blocks":
            blocks[is_reached] = self._best_blocks(points, min_size)
        else:
            blocks[is_reached] = self._best_angular_fit(self.model_.project(rows[self.training_]), points)
        return blocks

    def _best_blocks(self, points: np.ndarray, min_size: int) -> np.ndarray:
        """Each point's block, or -1, at the distance threshold whose blocks' sizes score best."""
        distances = counting.cosine_distances(points)
        score = self.block_score or counting.block_score
        blocks_at = {}
        for threshold in counting.THRESHOLDS:
            blocks = counting.find_blocks(distances, threshold, min_size)
            if self.merge_blocks:
                blocks = repairs.merge_blocks(blocks, points, threshold)
            sizes = np.bincount(blocks[blocks >= 0])
            self.scores_[threshold] = score(sizes, len(points)) if len(sizes) else 0
            blocks_at[threshold] = blocks
        self.threshold_ = max(self.scores_, key=lambda threshold: self.scores_[threshold])
        return blocks_at[self.threshold_]

    def _best_angular_fit(self, training_points: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Each point's group at the k with the best balanced angular fit. The model keeps k - 1 eigenvectors."""
        most = min(points.shape[1] + 1, MOST_BY_ANGLE)
        groups_at = {}
        for k in range(min(FEWEST_BY_ANGLE, most), most + 1):
            by_signs = counting.decode(training_points, points, k)
            self.scores_[k], groups_at[k] = counting.angular_fit(by_signs, points, k)
        best_k = max(groups_at, key=lambda k: self.scores_[k])
        self.model_.truncate(best_k - 1)
        return groups_at[best_k]

    def _repair(
        self, labels: np.ndarray, graph: sparse.csr_array, rows: sparse.csr_array, min_size: int, *, has_features: bool
    ) -> np.ndarray:
        """Our addition: place the nodes that the paper's steps miss (-1), or that they place only by accident."""
        _, components = connected_components(graph, directed=False)
        in_blocks = self.validation_[self.blocks_ >= 0]
        is_accident = repairs.in_unsampled_component(components, in_blocks, 1 if self.n_clusters else min_size)
        if has_features:  # a node may then resemble a block that no path leads to
            is_accident &= rows @ rows[in_blocks].sum(axis=0) == 0
        labels = np.where(is_accident, -1, labels)
        is_placed = labels >= 0
        _, labels[is_placed] = np.unique(labels[is_placed], return_inverse=True)  # numbered without gaps
        labels = repairs.place_by_neighbours(labels, rows, graph)
        return repairs.place_components(labels, components, min(min_size, LEAST_COMPONENT), self.n_clusters)


def _kernel_rows(matrix: Any) -> sparse.csr_array:
    """The rows scaled to unit length, so that their dot products are cosines. Negative entries are refused."""
    rows = canonical(check_array(matrix, accept_sparse="csr", dtype=float))
    check_non_negative(rows, "the cosine kernel")
    return unit_rows(rows)
