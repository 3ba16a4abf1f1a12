"""Suffix tree clustering (Zamir and Etzioni, 1998), and Shi's variant that merges with Chameleon."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from webclust.checks import Between, Legal, check_parameters
from webclust.errors import InputError
from webclust.phrases.base_clusters import BaseClusters, find_base_clusters
from webclust.phrases.merging import first_holders, join_weak_links, merge_by_chameleon, merge_by_overlap, name_folders
from webclust.phrases.preparation import prepare, scoreless_terms
from webclust.records import Document
from webclust.text import Language, get_language
from webclust.text.sentences import Sentences

_MERGED_BASES = 500  # the best base clusters, of which every pair is compared
_MAX_SHARE = 0.6  # a word in a greater share of the texts, as a query is, adds nothing to a phrase's score
_MERGED_SHARE = 0.2  # of the merges that Chameleon could make
_SUBFOLDERS = 4  # in a folder, on average: folders in twos would nest too deeply to browse
_LEVELS = 4  # of folders that Chameleon's merges give
_USUAL_HOLDERS = 4  # texts that must hold a phrase
_TEXTS_PER_HOLDER = 15  # a short list asks for fewer holders: one for each so many texts
_LANGUAGE_SAMPLE = 25  # texts, at the least
_FEW_TEXTS = 10  # below this, a word that most texts hold need not be a query


@dataclass(eq=False, repr=False)
class SuffixTreeClustering(ClusterMixin, BaseEstimator):
    """Overlapping, named clusters of short texts, made from the phrases that they share.

    A phrase and the texts that hold it are a base cluster; of phrases that the very same texts hold, the best is kept.
    The best base clusters are merged into clusters. Nothing is random, and the order of the texts does not matter.
    The weights of phrase lengths and the settings of Chameleon are reconstructions.

    Parameters
    ----------
    merge : "overlap" is STC, which joins base clusters that share more than `threshold` of each. "chameleon" is STCC,
        which weighs them by the Jaccard coefficient and merges them into a hierarchy.
    max_clusters : how many of the best clusters to keep, or None for all.
    threshold : the overlap that links two base clusters, for STC.
    weak_links : for STC, also join small clusters whose phrases meet far more often than chance. This is our addition,
        for texts as short as headlines, where few phrases overlap by half. False gives plain STC.
    n_groups : for STCC, merging stops when this many groups are left. None makes a fifth of the possible merges;
        with many more, one group tends to swallow the rest.
    part_size : for STCC, the most base clusters in one of the parts that merging starts from.
    min_documents : the size of the smallest base cluster. None means 4, or fewer below 60 texts or if none is found.
    query : words that add nothing to a score, however few texts hold them.
    tokens : "characters" or "words", for Chinese. Other scripts always give words, and labels are always whole words.
    language : a code such as "zh", a Language, or None to detect it.

    Attributes
    ----------
    clusters_ : the clusters as Nodes, best first. Each has `label`, `documents` (positions), `score` and `children`.
    labels_ : for each text, the index of the best cluster that holds it, or -1.
    unclustered_ : the positions of the texts that are in no cluster.
    base_clusters_ : the base clusters that were merged.
    dendrogram_ : Chameleon's parts and merges, or None for STC.
    """

    _legal: ClassVar[Legal] = {
        "merge": ("overlap", "chameleon"),
        "max_clusters": Between(1, optional=True),
        "threshold": Between(0.0, 1.0),
        "n_groups": Between(1, optional=True),
        "part_size": Between(1),
        "min_documents": Between(2, optional=True),
    }

    merge: str = "overlap"
    _: KW_ONLY
    max_clusters: int | None = 15
    threshold: float = 0.5
    weak_links: bool = True
    n_groups: int | None = None
    part_size: int = 5
    min_documents: int | None = None
    query: str | None = None
    tokens: str = "characters"
    language: str | Language | None = None

    def fit(self, X: Iterable[str | Document], y: None = None) -> Self:
        """Cluster strings or Documents."""
        check_parameters(self, self._legal)
        texts = _texts(X)
        language = get_language(self.language, _sample(texts))
        sentences = prepare(texts, language, tokens=self.tokens)
        bases = self._base_clusters(sentences, scoreless_terms(self.query, language, self.tokens))
        self.base_clusters_ = bases

        if self.merge == "overlap":
            self.dendrogram_ = None
            groups = merge_by_overlap(bases, self.threshold)
            groupings = [join_weak_links(bases, groups) if self.weak_links else groups]
        else:
            tree = merge_by_chameleon(bases, self.part_size)
            self.dendrogram_ = tree
            n_groups = self.n_groups or tree.n_parts - round(_MERGED_SHARE * len(tree.merges))
            groupings = [tree.cut(n_groups * _SUBFOLDERS**level) for level in range(_LEVELS)]
        self.clusters_ = list(islice(name_folders(bases, groupings), self.max_clusters))
        self.labels_ = first_holders([cluster.members for cluster in self.clusters_], len(texts))
        self.unclustered_ = np.flatnonzero(self.labels_ < 0).tolist()
        return self

    def _base_clusters(self, sentences: Sentences, ignored: frozenset[str]) -> BaseClusters:
        """The best base clusters under the usual limits or, if those leave none, under the loosest."""
        find = partial(find_base_clusters, sentences, ignored=ignored, longest_only=True, limit=_MERGED_BASES)
        n_texts = sentences.n_documents
        usual_size = min(max(n_texts // _TEXTS_PER_HOLDER, 2), _USUAL_HOLDERS)
        max_share = _MAX_SHARE if n_texts >= _FEW_TEXTS else 1.0
        bases = find(min_documents=self.min_documents or usual_size, max_share=max_share)
        return bases if len(bases) else find(min_documents=self.min_documents or 2)


def _sample(texts: list[str]) -> list[str]:
    """Enough texts to tell their languages by, whatever their order: every fourth, or more if they are few."""
    step = min(max(len(texts) // _LANGUAGE_SAMPLE, 1), 4)
    return sorted(texts)[::step]


def _texts(items: Iterable[str | Document]) -> list[str]:
    """The items as strings. A document gives its title and its text."""
    if isinstance(items, str) or getattr(items, "ndim", 1) > 1:
        raise InputError(f"Give a list of texts or one column of a table, not a {type(items).__name__}.")
    texts = [f"{item.title}\n{item.text}" if isinstance(item, Document) else item for item in items]
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"Text {position} is {text!r:.40}, not a string. Give an empty string for a missing text.")
    return texts
