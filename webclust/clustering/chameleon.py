"""Chameleon (Karypis, Han and Kumar, 1999): cut a neighbour graph into small parts, then merge those that fit."""

import heapq
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import validate_data

from webclust.checks import Between, Legal, check_enough_rows, check_parameters
from webclust.clustering.graph_cut import bisect
from webclust.clustering.labels import by_size, membership
from webclust.clustering.matrices import adjacency
from webclust.errors import InputError

_STRAY_SHARE = 0.01  # an island with less than this share of the points does not use up one of n_clusters


@dataclass(frozen=True)
class Dendrogram:
    """`parts` gives each point's part. Merge i joins two nodes into node n_parts + i; the parts are the first nodes.

    Groups with no edge between them are never merged, so this may be a forest. `by_score` says of each merge
    whether the merge score chose it; the others took in lone points.
    """

    parts: np.ndarray
    merges: list[tuple[int, int]]
    by_score: list[bool]

    @property
    def n_parts(self) -> int:
        return int(self.parts.max(initial=-1)) + 1

    def after(self, n_merges: int) -> np.ndarray:
        """Each point's node after the first merges."""
        top = list(range(self.n_parts + len(self.merges)))
        for node, (one, other) in reversed(list(enumerate(self.merges[:n_merges], self.n_parts))):
            top[one] = top[other] = top[node]
        return np.array(top, dtype=int)[self.parts]

    def cut(self, n_groups: int, smallest: float = 0) -> np.ndarray:
        """Each point's node when `n_groups` are left, not counting islands of fewer than `smallest` points."""
        trees = self.after(len(self.merges))
        counted = np.bincount(trees)[trees] >= smallest
        n_merges = bisect_left(range(len(self.merges)), -n_groups, key=lambda n: -len(set(self.after(n)[counted])))
        return np.where(counted, self.after(n_merges), trees)


class Group(NamedTuple):
    """Points, with the total and the mean weight of the edges that the best bisection of them cuts."""

    points: np.ndarray
    connectivity: float
    closeness: float


def merge_score(one: Group, other: Group, weight: float, edges: float, alpha: float = 2.0) -> float:
    """Relative interconnectivity times relative closeness to the power alpha, given the edges between two groups."""
    interconnectivity = weight / ((one.connectivity + other.connectivity) / 2)
    m, n = len(one.points), len(other.points)
    usual_closeness = (m * one.closeness + n * other.closeness) / (m + n)
    return interconnectivity * (weight / edges / usual_closeness) ** alpha


def strongest_edges(similarities: Any, n_neighbours: int) -> sparse.csr_array:
    """The edges that are among the `n_neighbours` heaviest of either end."""
    if not sparse.issparse(similarities):  # thin it first: a full matrix is several times larger in sparse form
        rank = max(len(similarities) - n_neighbours - 1, 0)
        floors = np.array([np.partition(row, rank)[rank] for row in similarities])
        rows, columns = np.nonzero((similarities >= floors[:, None]) & (similarities > 0))
        similarities = sparse.coo_array((similarities[rows, columns], (rows, columns)), shape=similarities.shape)
    graph = adjacency(similarities)
    owners = np.repeat(np.arange(graph.shape[0]), np.diff(graph.indptr))
    order = np.lexsort((-graph.data, owners))
    graph.data[order[np.arange(graph.nnz) - graph.indptr[owners] >= n_neighbours]] = 0
    return adjacency(graph)


def build_dendrogram(
    graph: sparse.csr_array, largest_part: int, fit: Callable[..., float] = merge_score, lone_first: bool = False
) -> Dendrogram:
    """Both phases of Chameleon, on a symmetric graph without loops. `fit` is called as `merge_score` is.

    Two lone points have no inside to score against, so such pairs go first, the closest first. With `lone_first`
    every lone point does, so that no outlier is left as a cluster of its own.
    """
    parts = _partition(graph, largest_part)
    member = membership(parts)
    groups = [measure_group(graph, points) for points in np.split(member.indices, member.indptr[1:-1])]
    weights, edges = ((member @ cells @ member.T).sorted_indices().tocoo() for cells in (graph, graph.sign()))
    borders: list[dict[int, np.ndarray]] = [{} for _ in groups]  # to each neighbour: total weight, number of edges
    queue: list[tuple[bool, float, int, int]] = []

    def offer(one: int, other: int, border: np.ndarray) -> None:
        borders[one][other] = borders[other][one] = border
        measurable = (all if lone_first else any)([groups[one].connectivity, groups[other].connectivity])
        weight, n_edges = border.tolist()
        score = fit(groups[one], groups[other], weight, n_edges) if measurable else weight / n_edges
        heapq.heappush(queue, (measurable, -score, one, other))

    for one, other, *border in zip(weights.row.tolist(), weights.col.tolist(), weights.data, edges.data, strict=True):
        if one < other:
            offer(one, other, np.array(border))
    merges, by_score, used = [], [], set[int]()
    while queue:
        measurable, _, one, other = heapq.heappop(queue)
        if one in used or other in used:
            continue
        used |= {one, other}
        merges.append((one, other))
        by_score.append(measurable)
        groups.append(measure_group(graph, np.sort(np.concatenate([groups[one].points, groups[other].points]))))
        borders.append({})
        for third in sorted({*borders[one], *borders[other]}.difference(used)):
            offer(third, len(groups) - 1, np.add(borders[one].get(third, 0), borders[other].get(third, 0)))
    return Dendrogram(parts, merges, by_score)


def _partition(graph: sparse.csr_array, largest_part: int) -> np.ndarray:
    """Bisect until every part is small. A side that falls into pieces gives one part for each."""
    while True:
        parts = sparse.csgraph.connected_components(graph, connection="strong")[1]  # "strong" needs no transpose
        large, side = np.flatnonzero(np.bincount(parts) > largest_part), np.zeros(len(parts), dtype=bool)
        if not len(large):
            return by_size(parts)
        for points in (np.flatnonzero(parts == part) for part in large):
            side[points] = bisect(graph[points][:, points]).side
        graph = graph.copy()
        graph.data[np.repeat(side, np.diff(graph.indptr)) != side[graph.indices]] = 0
        graph.eliminate_zeros()


def measure_group(graph: sparse.csr_array, points: np.ndarray) -> Group:
    """Bisect connected points, given in rising order, to see how well they hold together."""
    if len(points) < 2:
        return Group(points, 0.0, 0.0)
    cut = bisect(graph[points][:, points])
    return Group(points, cut.weight, cut.weight / cut.edges)


@dataclass(eq=False, repr=False)
class Chameleon(ClusterMixin, BaseEstimator):
    """Hierarchical clustering that finds clusters of any shape, by judging each merge against the clusters' insides.

    The graph of nearest neighbours is cut into small parts. Then the two groups with the highest RI * RC**alpha are
    merged, again and again. RI compares the total weight of the edges between them with that of the edges which
    bisect each, and RC compares the mean weights. Nothing is random.

    Parameters
    ----------
    n_clusters : how many clusters to return. Where the graph has more islands than that, the smallest join the
        cluster nearest to them, or get the label -1 if their precomputed similarity to every cluster is 0.
    affinity : "euclidean" for points, or "precomputed" for a square matrix of non-negative similarities.
    n_neighbours : edges that each point chooses.
    part_share : the largest part, as a share of the points. Parts of five points are always small enough.
    alpha : above 1, closeness matters more than interconnectivity.

    Attributes
    ----------
    labels_ : each point's cluster, numbered from the largest.
    """

    _legal: ClassVar[Legal] = {
        "n_clusters": Between(1),
        "affinity": ("euclidean", "precomputed"),
        "n_neighbours": Between(1),
        "part_share": Between(0.0, 1.0, above=True),
        "alpha": Between(0.0),
    }

    n_clusters: int = 2
    _: KW_ONLY
    affinity: str = "euclidean"
    n_neighbours: int = 15
    part_share: float = 0.02
    alpha: float = 2.0

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster the rows of X."""
        X = validate_data(self, X, accept_sparse="csr", dtype=float)
        n = X.shape[0]
        check_parameters(self, self._legal)
        check_enough_rows(self.n_clusters, n)
        # Ties are broken by position, so the points are first put in an order of their own.
        if self.affinity == "precomputed":
            if X.min() < 0:
                raise InputError("Negative values in data: precomputed similarities must be 0 or more.")
            if X.shape[1] != n:
                raise InputError(f"Precomputed similarities must be a square matrix, not {X.shape}.")
            X = adjacency(X) if sparse.issparse(X) else X
            order = np.lexsort(((X**2).sum(axis=1).round(9), X.sum(axis=1).round(9)))
            X = X[np.ix_(order, order)] if isinstance(X, np.ndarray) else X[order][:, order]
            graph = strongest_edges(X, self.n_neighbours)
        else:
            order = np.argsort(X @ np.random.default_rng(0).random(X.shape[1]), kind="stable")
            X = X[order]
            graph = _euclidean_graph(X, self.n_neighbours)
        largest_part = min(max(5, int(np.ceil(self.part_share * n))), n // self.n_clusters)
        tree = build_dendrogram(graph, largest_part, partial(merge_score, alpha=self.alpha), lone_first=True)
        labels = by_size(tree.cut(self.n_clusters, _STRAY_SHARE * n))
        if labels.max() + 1 < self.n_clusters:  # the strays are needed after all
            labels = by_size(tree.cut(self.n_clusters))
        self.labels_ = self._adopt_islands(X, labels)[np.argsort(order)]
        return self

    def _adopt_islands(self, X: Any, labels: np.ndarray) -> np.ndarray:
        """Give each group beyond the n_clusters largest to the cluster of the point nearest to it."""
        kept, strays = np.flatnonzero(labels < self.n_clusters), np.flatnonzero(labels >= self.n_clusters)
        if not len(strays):
            return labels
        if self.affinity == "precomputed":
            between = sparse.csr_array(X[strays][:, kept])
            gaps = -between.max(axis=1).toarray().ravel()
            homes = np.where(gaps < 0, labels[kept[between.argmax(axis=1)]], -1)
        else:
            gaps, nearest = NearestNeighbors(n_neighbors=1).fit(X[kept]).kneighbors(X[strays])
            homes = labels[kept[nearest.ravel()]]
        closest_first = np.argsort(gaps.ravel(), kind="stable")
        leaders = closest_first[np.unique(labels[strays][closest_first], return_index=True)[1]]
        return by_size(np.concatenate([np.arange(self.n_clusters), homes[leaders]])[labels])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity == "precomputed"
        return tags


def _euclidean_graph(points: Any, n_neighbours: int) -> sparse.csr_array:
    """Edges to the nearest points, weighing 1 / (1 + distance²) with the mean such distance as the unit."""
    if points.shape[0] < 2:
        return sparse.csr_array((1, 1))
    search = NearestNeighbors(n_neighbors=min(n_neighbours, points.shape[0] - 1)).fit(points)
    graph = search.kneighbors_graph(mode="distance")
    graph.data = 1 / (1 + (graph.data / (graph.data.mean() or 1)) ** 2)
    return adjacency(graph)
