"""Recipes for short texts: our recommendation, and the suffix tree methods in the same form."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from webclust import clustering, phrases
from webclust.clustering.communities import find_communities
from webclust.clustering.labels import by_size, join_clusters, membership
from webclust.clustering.matrices import adjacency, unit_rows
from webclust.phrases.filler import WEB_WORDS
from webclust.records import Document
from webclust.text import Language
from webclust.text.chinese import HAS_HAN
from webclust.text.counts import count_terms

SAMPLE = 1_200  # texts whose every pair is compared; the others join the clusters found among these
_RESOLUTIONS = (1.0, 1.0, 1.15, 1.15, 1.3, 1.3)  # in units of the mean similarity
_AGREEMENT = 0.4  # the share of those runs in which a cluster's pairs must on average be together
_ROUNDS = 10
_QUERY_SHARE = 0.7


@dataclass(eq=False)
class _ShortTextRecipe:
    """Log TF-IDF of words, and of the characters of Chinese words, without the query and the web's filler."""

    n_clusters: int | None = None
    random_state: int = 0
    _: KW_ONLY
    query: str | None = None
    language: str | Language | None = None

    def transform(self, items: Sequence[Document]) -> sparse.csr_array:
        """Unit rows in the columns of `vectors_`."""
        counts = count_terms(items, self.language_)
        return self._weigh(counts.total @ _features(counts.terms, self.terms_))

    def _fit_vectors(self, items: Sequence[Document]) -> None:
        counts, n = count_terms(items, self.language), len(items)
        self.language_ = counts.language
        terms = np.array(sorted({feature for term in counts.terms for feature in _split(term)}), dtype=object)
        total = counts.total @ _features(counts.terms, terms)
        spread = np.bincount(total.indices, minlength=len(terms))
        # A term that one text holds links nothing, but a handful of texts may have no others.
        wanted = spread >= (2 if n >= max(20, 3 * (self.n_clusters or 0)) else 1)
        # A few words in nearly every text are the query. If there are many, the texts are copies of each other.
        everywhere = spread > max(_QUERY_SHARE * n, 5)
        if spread[everywhere].sum() < total.nnz / 2:
            wanted &= ~everywhere
        asked = {feature for term in self.language_.terms(self.query or "") for feature in _split(term)}
        wanted &= np.array([term not in asked and term not in WEB_WORDS for term in terms], dtype=bool)
        if not wanted.any():
            wanted[:] = True
        self.terms_, self._rarity = terms[wanted], np.log((n + 1) / spread[wanted])
        self.vectors_ = self._weigh(total[:, wanted])

    def _weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        rows = sparse.csr_array(counts, dtype=float).sorted_indices()
        rows.data = (1 + np.log(rows.data)) * self._rarity[rows.indices]
        return unit_rows(rows)


def _split(term: str) -> list[str]:
    return [term, *term] if len(term) > 1 and HAS_HAN.match(term) else [term]


def _features(terms: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    """How often each term holds each column's word or character."""
    number = {name: column for column, name in enumerate(columns)}
    cells = [(row, number[part]) for row, term in enumerate(terms) for part in _split(term) if part in number]
    places = np.array(cells, dtype=np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(cells)), tuple(places)), shape=(len(terms), len(columns)))


class SnippetRecipe(_ShortTextRecipe):
    """Groups whose texts are more alike than two texts taken at random: the constant Potts model on all cosines.

    Communities are found several times in a sample, and their consensus is kept. Then every text moves to the cluster
    where it gains most. A text's summed similarity to a cluster is one product with the cluster's sum, so that step
    takes linear time. A text that shares no term with any cluster is in none.
    """

    def fit(self, items: Sequence[Document]) -> Self:
        self._fit_vectors(items)
        self.labels_ = np.full(len(items), -1)
        usable = np.flatnonzero(np.diff(self.vectors_.indptr))
        if len(usable):
            self.labels_[usable] = by_size(self._cluster(self.vectors_[usable]))
        return self

    def _cluster(self, vectors: sparse.csr_array) -> np.ndarray:
        n, wanted = vectors.shape[0], self.n_clusters
        if n == 1 or wanted == 1:
            return np.zeros(n, dtype=int)
        random = np.random.default_rng(self.random_state)
        rows, sample = _damp_hubs(vectors), np.sort(random.permutation(n)[:SAMPLE])
        graph = adjacency(rows[sample] @ rows[sample].T)
        mean = graph.sum() / (len(sample) * (len(sample) - 1))
        for scale in 1.5 ** np.arange(4 if wanted else 1):
            groups = _without_crumbs(self._consensus(graph, scale * mean))
            if groups.max() + 1 >= (wanted or 0):
                break
        if wanted and groups.max() + 1 < wanted:
            return clustering.DirectClustering(min(wanted, n), random_state=self.random_state).fit_predict(vectors)
        if groups.max() < 0:  # no pair stands out, as among copies of one text
            groups = _without_crumbs(connected_components(graph, directed=False)[1])
        labels = np.full(n, -1)
        labels[sample] = groups
        labels = _settle(rows, labels, float(np.mean(_RESOLUTIONS) * mean), random, keep_count=bool(wanted))
        return join_clusters(vectors, labels, wanted) if wanted else labels

    def _consensus(self, graph: sparse.csr_array, unit: float) -> np.ndarray:
        runs = [
            membership(find_communities(graph, resolution * unit, "potts", self.random_state + run))
            for run, resolution in enumerate(_RESOLUTIONS)
        ]
        votes = sparse.vstack(runs)
        return find_communities(votes.T @ votes / len(runs), _AGREEMENT, "potts", self.random_state)


def _damp_hubs(vectors: sparse.csr_array) -> sparse.csr_array:
    """Shorten the rows that resemble everything, or a long list gathers round them in one vague cluster.

    A short list is left nearly alone: there, many similar texts are usually a query's main meaning.
    """
    degrees = np.maximum(vectors @ vectors.sum(axis=0) - 1, 0)
    floor = max(1e-3 * degrees.mean(), 1e-9)
    return sparse.diags_array(np.maximum(degrees, floor) ** (-0.4 * min(1, len(degrees) / 500))) @ vectors


def _without_crumbs(labels: np.ndarray) -> np.ndarray:
    """Dissolve lone texts, and clusters that are tiny both beside the whole and beside the typical text's cluster."""
    placed = labels[labels >= 0]
    sizes = np.bincount(placed)[placed]
    kept = np.flatnonzero(labels >= 0)[sizes >= max(2, min(len(placed) / 100, np.median(sizes) / 4))]
    result = np.full(len(labels), -1)
    result[kept] = by_size(labels[kept])
    return result


def _settle(
    rows: sparse.csr_array, labels: np.ndarray, resolution: float, random: np.random.Generator, keep_count: bool
) -> np.ndarray:
    """Move texts to the related cluster where their similarities most exceed `resolution` for each member."""
    own = rows.power(2).sum(axis=1)
    for _ in range(_ROUNDS if labels.max() >= 0 else 0):
        member, placed = membership(labels), np.flatnonzero(labels >= 0)
        gains = rows @ (member @ rows).T.toarray()
        gains[placed, labels[placed]] -= own[placed]
        gains[gains < 1e-9] = -np.inf
        gains -= resolution * member.sum(axis=1)
        gains[placed, labels[placed]] += resolution + 1e-9
        # If all moved at once, pairs of texts would swap clusters for ever.
        moving = np.isfinite(gains.max(axis=1)) & ((labels < 0) | (random.random(len(labels)) < 0.7))
        moved = np.where(moving, gains.argmax(axis=1), labels)
        if keep_count:
            while (emptied := np.isin(labels, moved, invert=True) & (labels >= 0)).any():
                moved[emptied] = labels[emptied]
        elif (moved := _without_crumbs(moved)).max() < 0:
            break
        labels = moved
    return labels


@dataclass(eq=False, kw_only=True)
class PhraseRecipe(_ShortTextRecipe):
    """STC (merge="overlap") or STCC (merge="chameleon") as a partition: a text goes to its best cluster.

    clusters_[number] is that cluster with its phrase, overlaps and sub-folders. Its documents are positions in the
    items.
    """

    merge: str = "overlap"

    def fit(self, items: Sequence[Document]) -> Self:
        self._fit_vectors(items)
        model = phrases.SuffixTreeClustering(self.merge, query=self.query, language=self.language_)
        if self.n_clusters:
            model.set_params(max_clusters=None)
        best = model.fit(items).labels_
        # A cluster whose every text is in a better one would be an empty part.
        kept = np.unique(best[best >= 0])[: self.n_clusters]
        self.labels_ = np.where(np.isin(best, kept), np.searchsorted(kept, best), -1)
        self.clusters_ = [model.clusters_[index] for index in kept]
        return self
