"""Suffix tree clustering (Zamir and Etzioni, 1998), and Shi's variant that merges with Chameleon."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from webclust.checks import Between, Legal, check_parameters
from webclust.errors import InputError
from webclust.phrases.base_clusters import BaseClusters, find_base_clusters
from webclust.phrases.filler import BOILERPLATE, VAGUE_WORDS, WEB_WORDS
from webclust.phrases.merging import join_weak_links, merge_by_chameleon, merge_by_overlap, name_folders
from webclust.phrases.preparation import Sentences, prepare
from webclust.records import Document
from webclust.text import Language, get_language

MOST_BASE_CLUSTERS = 5_000  # every pair of them is compared
_SUBFOLDERS = 4  # in a folder, on average: folders in twos would nest too deeply to browse
_FEW_TEXTS = 10  # below this, a word that most texts hold need not be a query


class SuffixTreeClustering(ClusterMixin, BaseEstimator):
    """Overlapping, named clusters of short texts, made from the phrases that they share.

    A phrase and the texts that hold it are a base cluster. The best base clusters are merged into clusters. Nothing is
    random, and the order of the texts does not matter. The weights of phrase lengths and the settings of Chameleon are
    reconstructions.

    Parameters
    ----------
    merge : "overlap" is STC, which joins base clusters that share more than `threshold` of each. "chameleon" is STCC,
        which weighs them by the Jaccard coefficient and merges them into a hierarchy.
    max_clusters : how many of the best clusters to keep, or None for all.
    threshold : the overlap that links two base clusters, for STC.
    weak_links : for STC, also join small clusters whose phrases meet far more often than chance. This is our addition,
        for texts as short as headlines, where few phrases overlap by half. False gives plain STC.
    n_groups : for STCC, how many groups are left when merging stops. None means a third of the base clusters, and at
        least `max_clusters`, besides those that overlap no other. With much fewer, one group tends to swallow the rest.
    n_neighbours : for STCC, the edges that each base cluster chooses.
    max_base_clusters : how many of the best base clusters are merged; up to 5,000, since all pairs are compared.
    min_documents : the size of the smallest base cluster. None means 4, or fewer below 60 texts.
    max_share : a word in a greater share of the texts, as a query is, adds nothing to a phrase's score. This limit and
        the automatic `min_documents` are lifted if they leave no phrase.
    longest_only : of the phrases that the very same texts hold, keep only the best and longest. Otherwise every
        ending of a repeated sentence is a base cluster too.
    query : words that add nothing to a score, however few texts hold them.
    tokens : "characters" or "words", for Chinese. Other scripts always give words, and labels are always whole words.
    chinese_only : remove all text that is not Chinese.
    boilerplate : strings to remove.
    language : "en", "es", "zh", a Language, or None to detect it.

    Attributes
    ----------
    clusters_ : the clusters as Nodes, best first. Each has `label`, `documents` (positions), `score` and `children`.
    labels_ : for each text, the index of the best cluster that holds it, or -1.
    unclustered_ : the positions of the texts that are in no cluster.
    base_clusters_ : the base clusters that were merged.
    dendrogram_ : Chameleon's parts and merges, or None.
    """

    _legal: ClassVar[Legal] = {
        "merge": ("overlap", "chameleon"),
        "max_clusters": Between(1, optional=True),
        "threshold": Between(0.0, 1.0),
        "n_groups": Between(1, optional=True),
        "n_neighbours": Between(1),
        "max_base_clusters": Between(1, MOST_BASE_CLUSTERS),
        "min_documents": Between(2, optional=True),
        "max_share": Between(0.0, 1.0),
    }

    def __init__(
        self,
        merge: str = "overlap",
        *,
        max_clusters: int | None = 15,
        threshold: float = 0.5,
        weak_links: bool = True,
        n_groups: int | None = None,
        n_neighbours: int = 10,
        max_base_clusters: int = 500,
        min_documents: int | None = None,
        max_share: float = 0.6,
        longest_only: bool = True,
        query: str | None = None,
        tokens: str = "characters",
        chinese_only: bool = False,
        boilerplate: Iterable[str] = BOILERPLATE,
        language: str | Language | None = None,
    ) -> None:
        self.merge = merge
        self.max_clusters = max_clusters
        self.threshold = threshold
        self.weak_links = weak_links
        self.n_groups = n_groups
        self.n_neighbours = n_neighbours
        self.max_base_clusters = max_base_clusters
        self.min_documents = min_documents
        self.max_share = max_share
        self.longest_only = longest_only
        self.query = query
        self.tokens = tokens
        self.chinese_only = chinese_only
        self.boilerplate = boilerplate
        self.language = language

    def fit(self, X: Iterable[str | Document], y: None = None) -> Self:
        """Cluster strings or Documents."""
        check_parameters(self, self._legal)
        texts = _texts(X)
        language = get_language(self.language, sorted(texts)[:: min(max(len(texts) // 25, 1), 4)])  # a sample will do
        options: dict[str, Any] = {name: getattr(self, name) for name in ("tokens", "chinese_only", "boilerplate")}
        ignored = WEB_WORDS.union(VAGUE_WORDS, prepare([self.query], language, **options).terms if self.query else ())
        bases = self.base_clusters_ = self._base_clusters(prepare(texts, language, **options), ignored)

        self.dendrogram_ = None
        if self.merge == "overlap" or not len(bases):
            groups = merge_by_overlap(bases, self.threshold)
            groupings = [join_weak_links(bases, groups) if self.weak_links else groups]
        else:
            n_groups = self.n_groups or max(self.max_clusters or 15, len(bases) // 3)
            tree = self.dendrogram_ = merge_by_chameleon(bases, 3, self.n_neighbours)
            groupings = [tree.cut(n_groups * _SUBFOLDERS**depth) for depth in range(4)]
        self.clusters_ = list(islice(name_folders(bases, groupings), self.max_clusters))
        self.labels_ = np.full(len(texts), -1)
        for number, cluster in reversed(list(enumerate(self.clusters_))):
            self.labels_[list(cluster.members)] = number
        self.unclustered_ = np.flatnonzero(self.labels_ < 0).tolist()
        return self

    def _base_clusters(self, sentences: Sentences, ignored: frozenset[str]) -> BaseClusters:
        n = sentences.n_documents
        usual = self.min_documents or min(max(n // 15, 2), 4), self.max_share if n >= _FEW_TEXTS else 1.0
        for least, share in (usual, (self.min_documents or 2, 1.0)):
            bases = find_base_clusters(
                sentences,
                min_documents=least,
                max_share=share,
                ignored=ignored,
                longest_only=self.longest_only,
                limit=self.max_base_clusters,
            )
            if len(bases):
                break
        return bases


def _texts(items: Iterable[str | Document]) -> list[str]:
    if isinstance(items, str) or getattr(items, "ndim", 1) > 1:
        raise InputError(f"Give a list of texts or one column of a table, not a {type(items).__name__}.")
    texts = [f"{item.title}\n{item.text}" if isinstance(item, Document) else item for item in items]
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"Text {position} is {text!r:.40}, not a string. Give an empty string for a missing text.")
    return texts
