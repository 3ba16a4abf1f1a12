"""Recipes for whole pages. benchmarks/pages.py shows what each step of the recommended one is worth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from scipy import sparse

from webclust import clustering
from webclust.clustering.consensus import consensus, stable_count
from webclust.clustering.labels import centroids, fit_to_own, nearest
from webclust.clustering.matrices import heaviest, unit_rows
from webclust.records import Document
from webclust.text import Language, TermCounts, count_terms
from webclust.weighting import weigh


@dataclass(eq=False)
class _PageRecipe:
    n_clusters: int | None = None
    random_state: int = 0
    _: KW_ONLY
    language: str | Language | None = None


class PageRecipe(_PageRecipe):
    """Mute the text that templates repeat, weigh what is left in several ways, and take the consensus of many trials.

    Everything is learned from a sample. The other pages join the nearest cluster, so the time is linear in the pages.
    """

    sample_size = 3_200
    template_pages = 3  # a line that this many pages have is a site's, not a page's
    template_weight = 0.2
    terms_per_page = 80
    # For each view, the power that damps a term's count (0 for the logarithm) and the title's weight against the body.
    views: Sequence[tuple[float, float]] = ((0, 0.3), (1, 0), (0, 0.6), (0.75, 0.15))
    misfit = 0.1  # a page is in no cluster if its fit is below this share of the median page's

    def fit(self, items: Sequence[Document]) -> Self:
        random = np.random.default_rng(self.random_state)
        originals = list({(page.title, page.text): n for n, page in enumerate(items)}.values())
        sample = np.sort(random.permutation(originals)[: max(self.sample_size, self.n_clusters or 0)])
        views = self._learn([items[n] for n in sample])
        filled = np.flatnonzero(np.min([np.diff(view.indptr) for view in views], axis=0))
        rest = np.setdiff1d(np.arange(len(items)), sample)
        rows = sparse.vstack([views[0], self.transform([items[n] for n in rest])], format="csr")
        self.vectors_ = rows[np.argsort(np.r_[sample, rest])]
        self.labels_, self.least_similarity_ = np.full(len(items), -1), 0.0
        if len(filled):
            self._assign(sample[filled], self._cluster([view[filled] for view in views], random))
        return self

    def transform(self, items: Sequence[Document]) -> sparse.csr_array:
        """Unit rows in the columns of `vectors_`. Pages are counted in batches, to bound the memory."""
        rows = [sparse.csr_array((0, len(self.terms_)), dtype=np.float32)]
        for start in range(0, len(items), self.sample_size):
            parts = self._split(items[start : start + self.sample_size])
            rows.append(self._view(*self._fields(count_terms(parts, like=self._counts)), *self.views[0]))
        return sparse.vstack(rows, format="csr")

    def _learn(self, pages: Sequence[Document]) -> list[sparse.csr_array]:
        lines = Counter(line for page in pages for line in set(page.text.split("\n")))
        self._template = {line for line, n_pages in lines.items() if n_pages >= self.template_pages}
        self._counts = count_terms(self._split(pages), self.language)
        self.terms_, self.language_ = self._counts.terms, self._counts.language
        title, body = self._fields(self._counts)
        spread = (title + body).sign().sum(axis=0)
        # A term of one page links nothing. It keeps a trace of weight, for the page that has no other.
        self._rarity = np.log((len(pages) + 1) / spread) * np.where(spread > 1, 1, 0.01)
        return [self._view(title, body, *view) for view in self.views]

    def _split(self, pages: Sequence[Document]) -> list[Document]:
        """Each page as two documents: its own text, then its template's."""
        parts = []
        for page in pages:
            lines = page.text.split("\n")
            own = "\n".join([line for line in lines if line not in self._template])
            repeated = "\n".join([line for line in lines if line in self._template])
            parts += [Document(page.id, page.title, own), Document(page.id, text=repeated)]
        return parts

    def _fields(self, counts: TermCounts) -> tuple[sparse.csr_array, sparse.csr_array]:
        return counts.title[::2], counts.body[::2] + self.template_weight * counts.body[1::2]

    def _view(self, title: sparse.csr_array, body: sparse.csr_array, power: float, share: float) -> sparse.csr_array:
        fields = title.log1p(), body.power(power) if power else body.log1p()
        for field in fields:
            field.data *= self._rarity[field.indices]
        # The title has some weight in every view, so that a page with nothing else has a direction.
        mixed = max(share, 1e-3) * unit_rows(fields[0]) + unit_rows(fields[1])
        return unit_rows(heaviest(mixed, self.terms_per_page)).astype(np.float32)

    def _cluster(self, views: list[sparse.csr_array], random: np.random.Generator) -> np.ndarray:
        return consensus(views, self.n_clusters and min(self.n_clusters, views[0].shape[0]), random)

    def _assign(self, learned: np.ndarray, labels: np.ndarray) -> None:
        """Put every page with its nearest centre, unless it fits nowhere."""
        centres = centroids(self.vectors_[learned], labels)
        self.least_similarity_ = self.misfit * float(np.median(fit_to_own(self.vectors_[learned], labels)))
        self.labels_ = nearest(self.vectors_, centres, self.least_similarity_)
        self.labels_[fit_to_own(self.vectors_, self.labels_) < self.least_similarity_] = -1
        if self.n_clusters:  # a count that was asked for is kept, even if a cluster is one odd page
            while (lost := np.isin(labels, self.labels_, invert=True) & (labels >= 0)).any():
                self.labels_[learned[lost]] = labels[lost]


@dataclass(eq=False, kw_only=True)
class WeightingRecipe(_PageRecipe):
    """Paper 1's method: one weighting, then Direct. Without a count, the stablest is used, which is our addition.

    The fuzzy weightings are reconstructions: see webclust.weighting.rules.
    """

    weighting: str

    def fit(self, items: Sequence[Document]) -> Self:
        self._counts = count_terms(items, self.language, min_count=2)
        self.terms_, self.language_ = self._counts.terms, self._counts.language
        self.vectors_ = unit_rows(weigh(self._counts, self.weighting))
        self.labels_ = np.full(len(items), -1)
        if self.vectors_.nnz:
            filled = self.vectors_[np.diff(self.vectors_.indptr) > 0]
            k = self.n_clusters or stable_count([filled], np.random.default_rng(self.random_state))
            self.labels_ = clustering.DirectClustering(k, random_state=self.random_state).fit_predict(self.vectors_)
        return self

    def transform(self, items: Sequence[Document]) -> sparse.csr_array:
        return unit_rows(weigh(count_terms(items, like=self._counts), self.weighting, self._counts))
