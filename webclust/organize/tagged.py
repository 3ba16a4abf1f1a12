"""Recipes for tag triples. benchmarks/tagging.py compares the recommended one with its alternatives."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from webclust.clustering.communities import find_communities
from webclust.clustering.direct import DirectClustering
from webclust.clustering.labels import by_size, centroids, join_clusters, membership, nearest, strongest
from webclust.clustering.neighbours import neighbour_graph
from webclust.clustering.spectral import KernelSpectralClustering
from webclust.tagging import Folksonomy

_MOST_JOINED = 300  # only the largest clusters are compared pair by pair


class TagRecipe:
    """Find small communities in the resources' neighbour graph, join those that lean the same way, and vote.

    `items` is a DataFrame of triples. Rows of `labels_` and `vectors_` follow `resources_`, the sorted resource names.
    The first `n_tags_` of `terms_` are tags; the rest are users, as "user: name".
    """

    user_weight = 0.75  # of a resource's users against its tags
    resolution = 1.5
    kinship = 0.15  # the cosine at which two communities are joined
    n_runs = 6
    n_votes = 2
    most_learned = 20_000  # further resources join the nearest cluster of a sample this large

    def __init__(self, n_clusters: int | None = None, random_state: int = 0) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(self, items: pd.DataFrame) -> Self:
        """Cluster the resources of these triples."""
        data = Folksonomy(items)
        n = len(data.resources)
        tag_counts, user_counts = data.resource_tags.sign().sum(axis=0), data.resource_users.sign().sum(axis=0)
        telling = (user_counts > 1) & (user_counts < n)
        self._tags, self._users = data.tags, data.users[telling]
        # A tag used once links nothing, so it counts only where a resource has no other.
        self._tag_weights = np.log((n + 1) / tag_counts) * np.where(tag_counts > 1, 1, 0.01)
        self._user_weights = np.log((n + 1) / user_counts[telling])
        # Where each resource has one user, users show whose list it came from rather than a shared taste.
        self._user_share = self.user_weight * np.sqrt(np.mean(np.diff(data.resource_users.indptr) > 1))
        self.resources_, self.n_tags_ = data.resources.tolist(), len(data.tags)
        self.terms_ = [*data.tags, *(f"user: {name}" for name in self._users)]
        self.vectors_ = self._vectors(data)

        self.labels_ = by_size(self._cluster(data)) if n > 1 else np.zeros(1, int)
        return self

    def transform(self, items: pd.DataFrame) -> sparse.csr_array:
        """One unit row for each resource of new triples, in sorted order. Unknown tags and users are left out."""
        return self._vectors(Folksonomy(items))

    def _vectors(self, data: Folksonomy) -> sparse.csr_array:
        tags = _weigh(data.resource_tags.sqrt(), data.tags, self._tags, self._tag_weights)
        users = _weigh(data.resource_users.sign(), data.users, self._users, self._user_weights * (self._user_share > 0))
        return _unit(sparse.hstack([tags, self._user_share * users], format="csr"))

    def _cluster(self, data: Folksonomy) -> np.ndarray:
        filled, labels = np.flatnonzero(np.diff(self.vectors_.indptr)), np.full(len(data.resources), -1)
        if not len(filled):
            return labels
        size = max(self.most_learned, 10 * (self.n_clusters or 0))
        sample = np.sort(np.random.default_rng(self.random_state).permutation(filled)[:size])
        rows = self.vectors_[sample]
        graph = neighbour_graph(rows, min(max(round(len(sample) ** 0.5), 3), 50))
        found = self._communities(graph, rows)
        for _ in range(self.n_votes):
            found = strongest((graph + sparse.eye_array(len(found)) / 2) @ membership(found).T)
        found = by_size(found)
        if self.n_clusters:
            found = _exactly(rows, found, min(self.n_clusters, len(sample)), self.random_state)
        labels[sample] = found
        rest = np.setdiff1d(filled, sample)
        labels[rest] = nearest(self.vectors_[rest], centroids(rows, found))
        return labels

    def _communities(self, graph: sparse.csr_array, rows: sparse.csr_array) -> np.ndarray:
        """The consensus of several runs: match their clusters by overlap, and put each row where most runs did."""
        resolution = self.resolution if graph.shape[0] >= 100 else 1.0  # a tiny graph would fall into single nodes
        seeds = np.random.default_rng(self.random_state).integers(2**31, size=self.n_runs)
        runs = [_join_kin(rows, find_communities(graph, resolution, random_state=seed), self.kinship) for seed in seeds]
        clusters = sparse.vstack([membership(labels) for labels in runs], format="csr")
        matched = find_communities(_unit(clusters) @ _unit(clusters).T, 0.5, "potts", self.random_state)
        labels = strongest(clusters.T @ membership(matched).T)
        return np.where(np.bincount(labels)[labels] > 1, labels, -1)


class SpectralTagRecipe(TagRecipe):
    """A reconstruction of paper 2's method, on the pages view. The weighted vectors only describe its clusters."""

    def _cluster(self, data: Folksonomy) -> np.ndarray:
        if not len(data.tags) + len(data.users):
            return np.full(len(data.resources), -1)
        graph, rows = data.pages_view()
        k = self.n_clusters and min(self.n_clusters, len(data.resources))
        model = KernelSpectralClustering(k, merge_blocks=False, random_state=self.random_state)
        return model.fit_predict(graph, features=rows)


def _join_kin(rows: sparse.csr_array, labels: np.ndarray, kinship: float) -> np.ndarray:
    """Keep joining the two clusters whose centres are most alike, down to a cosine of `kinship`.

    The cosine must hold both as it is and after taking away the mean row, which all clusters have in common.
    Modularity favours clusters of equal size and so cuts up large topics; this test does not depend on size.
    """
    sums, sizes, mean = membership(labels)[:_MOST_JOINED] @ rows, np.bincount(labels)[:_MOST_JOINED], rows.mean(axis=0)
    plain, shift = (sums @ sums.T).toarray(), np.outer(sizes, sums @ mean - sizes * (mean @ mean) / 2)
    products, owners = np.array([plain, plain - shift - shift.T]), np.arange(labels.max() + 1)
    while True:
        lengths = np.sqrt(np.maximum(products.diagonal(axis1=1, axis2=2), 1e-9))
        cosines = products / lengths[:, :, None] / lengths[:, None, :]
        alike = np.triu(np.where(cosines[0] > 0.95, cosines[0], cosines.min(axis=0)), 1)
        first, second = np.unravel_index(alike.argmax(), alike.shape)
        if alike[first, second] < kinship:
            return by_size(owners[labels])
        products[:, first] += products[:, second]
        products[:, :, first] += products[:, :, second]
        products[:, second] = products[:, :, second] = 0
        owners[owners == second] = first


def _exactly(rows: sparse.csr_array, labels: np.ndarray, k: int, random_state: int) -> np.ndarray:
    """k clusters: too many are joined, at the least loss of cohesion each time; with too few, start afresh."""
    labels = np.where(labels < _MOST_JOINED, labels, -1)
    if labels.max() + 1 < k:
        return DirectClustering(k, random_state=random_state).fit_predict(rows)
    labels = join_clusters(rows, labels, k)
    return np.where(labels < 0, nearest(rows, centroids(rows, labels)), labels)


def _weigh(counts: sparse.csr_array, names: pd.Index, columns: pd.Index, weights: np.ndarray) -> sparse.csr_array:
    """Unit rows over `columns`, from counts over `names`."""
    places = columns.get_indexer(names).astype(np.int32)
    known = np.flatnonzero(places >= 0).astype(np.int32)
    return _unit(
        counts @ sparse.csr_array((weights[places[known]], (known, places[known])), (len(names), len(columns)))
    )


def _unit(rows: sparse.csr_array) -> sparse.csr_array:
    return normalize(rows).sorted_indices() if rows.shape[1] else rows


def name_by_tags(recipe: TagRecipe, labels: np.ndarray) -> dict[int, str]:
    """Each cluster's heaviest tag, and the next ones if they are nearly as heavy or are needed to tell it apart."""
    names: dict[int, str] = {}
    for number, centre in enumerate(centroids(recipe.vectors_[:, : recipe.n_tags_], labels)):
        best = np.argsort(-centre.data.round(9), kind="stable")[:4]
        tags = [recipe.terms_[column] for column in centre.indices[best]]
        least = min(int((centre.data[best] > 0.75 * centre.data.max(initial=0)).sum()), 2)
        options = [", ".join(tags[:n]) for n in range(least, len(tags) + 1)] + [f"{', '.join(tags[:1])} ({number})"]
        names[number] = next(option for option in options if option and option not in names.values())
    return names
