"""Chameleon (Karypis, Han and Kumar, 1999): cut a neighbour graph into small parts, then merge those that fit."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from math import ceil
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import validate_data

from webclust.checks import Between, Legal, check_enough_rows, check_parameters
from webclust.clustering.graph_cut import bisect
from webclust.clustering.labels import by_size, membership
from webclust.clustering.matrices import adjacency
from webclust.clustering.neighbours import strongest_links
from webclust.errors import InputError

_STRAY_SHARE = 0.01  # an island with less than this share of the points does not use up one of n_clusters
_SMALL_PART = 5  # a part of this many points is never cut, however few the points are
_DECIMALS = 9  # beyond which a sum depends on the order of its terms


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
        made = list(enumerate(self.merges[:n_merges], self.n_parts))
        top = list(range(self.n_parts + len(made)))  # the highest node above each
        for node, (one, other) in reversed(made):
            top[one] = top[other] = top[node]
        return np.array(top, dtype=int)[self.parts]

    def cut(self, n_groups: int, smallest: float = 0) -> np.ndarray:
        """Each point's node when `n_groups` are left. Islands under `smallest` points stay whole and do not count."""
        islands = self.after(len(self.merges))
        is_counted = np.bincount(islands)[islands] >= smallest

        def is_enough(n_merges: int) -> bool:
            return len(np.unique(self.after(n_merges)[is_counted])) <= n_groups

        fewest_merges = bisect_left(range(len(self.merges)), True, key=is_enough)
        return np.where(is_counted, self.after(fewest_merges), islands)


class Group(NamedTuple):
    """Points, with the total and the mean weight of the edges that the best bisection of them cuts."""

    points: np.ndarray
    connectivity: float
    closeness: float


class Seam(NamedTuple):
    """The total weight and the number of the edges between two groups."""

    weight: float = 0.0
    edges: float = 0.0


def measure_group(graph: sparse.csr_array, points: np.ndarray) -> Group:
    """Bisect connected points, given in rising order, to see how well they hold together. A lone point has zeros."""
    if len(points) < 2:
        return Group(points, 0.0, 0.0)
    cut = bisect(graph, points)
    return Group(points, cut.weight, cut.weight / cut.edges)


def merge_score(one: Group, other: Group, weight: float, edges: float, alpha: float = 2.0) -> float:
    """RI * RC**alpha, given the total weight and the number of the edges between two groups (Karypis and others, 1999).

    RI, the relative interconnectivity, is that weight over the mean of the groups' connectivities. RC, the relative
    closeness, is the mean weight of those edges over the groups' closeness, averaged over their points.
    """
    relative_interconnectivity = weight / ((one.connectivity + other.connectivity) / 2)
    m = len(one.points)
    n = len(other.points)
    usual_closeness = (m * one.closeness + n * other.closeness) / (m + n)
    relative_closeness = weight / edges / usual_closeness
    return relative_interconnectivity * relative_closeness**alpha


def neighbour_graph(similarities: Any, n_neighbours: int) -> sparse.csr_array:
    """The symmetric graph of the edges that are among the `n_neighbours` heaviest of either end."""
    if not sparse.issparse(similarities):  # thin it first: a full matrix is several times larger in sparse form
        rank = max(len(similarities) - n_neighbours - 1, 0)
        floors = np.array([np.partition(row, rank)[rank] for row in similarities])
        rows, columns = np.nonzero((similarities >= floors[:, None]) & (similarities > 0))
        similarities = sparse.coo_array((similarities[rows, columns], (rows, columns)), shape=similarities.shape)
    return adjacency(strongest_links(adjacency(similarities), n_neighbours))


def build_dendrogram(
    graph: sparse.csr_array, largest_part: int, fit: Callable[..., float] = merge_score, lone_first: bool = False
) -> Dendrogram:
    """Both phases of Chameleon, on a symmetric graph without loops. `fit` is called as `merge_score` is.

    Two lone points have no inside to score against, so such pairs go first, the closest first. With `lone_first`
    every lone point does, so that no outlier is left as a cluster of its own.
    """
    parts = _partition(graph, largest_part)
    members = membership(parts)
    groups = [measure_group(graph, points) for points in np.split(members.indices, members.indptr[1:-1])]
    seams: list[dict[int, Seam]] = [{} for _ in groups]  # from each group to those that it touches
    queue: list[tuple[bool, float, int, int]] = []  # possible merges, the best first

    def offer(one: int, other: int, seam: Seam) -> None:
        seams[one][other] = seams[other][one] = seam
        have_insides = [groups[one].connectivity > 0, groups[other].connectivity > 0]
        is_scored = all(have_insides) if lone_first else any(have_insides)
        score = fit(groups[one], groups[other], *seam) if is_scored else seam.weight / seam.edges
        heapq.heappush(queue, (is_scored, -score, one, other))

    for one, other, seam in _seams_between(graph, members):
        offer(one, other, seam)
    merges = []
    by_score = []
    merged: set[int] = set()
    while queue:
        is_scored, _, one, other = heapq.heappop(queue)
        if one in merged or other in merged:
            continue
        merged |= {one, other}
        merges.append((one, other))
        by_score.append(is_scored)
        union = len(groups)
        groups.append(measure_group(graph, np.union1d(groups[one].points, groups[other].points)))
        seams.append({})
        for neighbour in {*seams[one], *seams[other]}.difference(merged):
            first = seams[one].get(neighbour, Seam())
            second = seams[other].get(neighbour, Seam())
            offer(neighbour, union, Seam(first.weight + second.weight, first.edges + second.edges))
    return Dendrogram(parts, merges, by_score)


def _partition(graph: sparse.csr_array, largest_part: int) -> np.ndarray:
    """Each point's part, after bisecting until all are small. A side that falls into pieces gives a part for each."""
    graph = graph.copy()
    while True:
        _, parts = connected_components(graph, connection="strong")  # which, unlike "weak", needs no transpose
        too_large = np.flatnonzero(np.bincount(parts) > largest_part)
        if not len(too_large):
            return by_size(parts)
        side = np.zeros(len(parts), dtype=bool)
        for part in too_large:
            points = np.flatnonzero(parts == part)
            side[points] = bisect(graph, points).side
        is_cut = np.repeat(side, np.diff(graph.indptr)) != side[graph.indices]
        graph.data[is_cut] = 0
        graph.eliminate_zeros()


def _seams_between(graph: sparse.csr_array, members: sparse.csr_array) -> Iterator[tuple[int, int, Seam]]:
    """Each two groups that touch, with their seam. `members` has a row for each group, which marks its points."""
    weights = (members @ graph @ members.T).sorted_indices().tocoo()
    edges = (members @ graph.sign() @ members.T).sorted_indices()
    seams = map(Seam, weights.data.tolist(), edges.data.tolist())
    for one, other, seam in zip(weights.row.tolist(), weights.col.tolist(), seams, strict=True):
        if one < other:
            yield one, other, seam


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
        # Ties are broken by position, so the points are first put in an order that depends only on their values.
        if self.affinity == "precomputed":
            X, order = _sorted_similarities(X)
            graph = neighbour_graph(X, self.n_neighbours)
        else:
            order = np.argsort(X @ np.random.default_rng(0).random(X.shape[1]), kind="stable")
            X = X[order]
            graph = _euclidean_graph(X, self.n_neighbours)
        largest_part = max(_SMALL_PART, ceil(self.part_share * n))
        largest_part = min(largest_part, n // self.n_clusters)  # so that there are enough parts
        tree = build_dendrogram(graph, largest_part, partial(merge_score, alpha=self.alpha), lone_first=True)
        labels = by_size(tree.cut(self.n_clusters, _STRAY_SHARE * n))
        if labels.max() + 1 < self.n_clusters:  # the small islands are needed after all
            labels = by_size(tree.cut(self.n_clusters))
        self.labels_ = self._adopt_islands(X, labels)[np.argsort(order)]
        return self

    def _adopt_islands(self, X: Any, labels: np.ndarray) -> np.ndarray:
        """Give each group beyond the n_clusters largest to the cluster of the point nearest to it."""
        settled = np.flatnonzero(labels < self.n_clusters)
        strays = np.flatnonzero(labels >= self.n_clusters)
        if not len(strays):
            return labels
        if self.affinity == "precomputed":
            between = sparse.csr_array(X[strays][:, settled])
            distances = -between.max(axis=1).toarray().ravel()
            nearest_cluster = labels[settled[between.argmax(axis=1)]]
            nearest_cluster[distances == 0] = -1
        else:
            distances, nearest = NearestNeighbors(n_neighbors=1).fit(X[settled]).kneighbors(X[strays])
            nearest_cluster = labels[settled[nearest.ravel()]]
        closest_first = np.argsort(distances.ravel(), kind="stable")
        _, first_of_island = np.unique(labels[strays[closest_first]], return_index=True)
        cluster_of_island = nearest_cluster[closest_first[first_of_island]]
        new_label = np.concatenate([np.arange(self.n_clusters), cluster_of_island])
        return by_size(new_label[labels])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity == "precomputed"
        return tags


def _sorted_similarities(similarities: Any) -> tuple[Any, np.ndarray]:
    """A checked matrix with its points in order of their total similarity, and that order."""
    if similarities.min() < 0:
        raise InputError("Negative values in data: precomputed similarities must be 0 or more.")
    if similarities.shape[0] != similarities.shape[1]:
        raise InputError(f"Precomputed similarities must be a square matrix, not {similarities.shape}.")
    if sparse.issparse(similarities):
        similarities = adjacency(similarities)
    totals = similarities.sum(axis=1).round(_DECIMALS)
    squares = (similarities**2).sum(axis=1).round(_DECIMALS)
    order = np.lexsort((squares, totals))
    if sparse.issparse(similarities):
        return similarities[order][:, order], order
    return similarities[np.ix_(order, order)], order


def _euclidean_graph(points: Any, n_neighbours: int) -> sparse.csr_array:
    """Edges to the nearest points, weighing 1 / (1 + distance²) with the mean such distance as the unit."""
    if points.shape[0] < 2:
        return sparse.csr_array((1, 1))
    search = NearestNeighbors(n_neighbors=min(n_neighbours, points.shape[0] - 1)).fit(points)
    graph = search.kneighbors_graph(mode="distance")
    distances = graph.data / (graph.data.mean() or 1)
    graph.data = 1 / (1 + distances**2)
    return adjacency(graph)
