"""What the map is drawn from, and the sentences that sum it up."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from webclust.clustering.labels import fit_by_term
from webclust.errors import counted
from webclust.nodes import Node
from webclust.records import Corpus, Document
from webclust.vectors import Vectorizer

CLOSE_AGREEMENT = 0.8  # the F-measure from which clusters follow the classes closely
PARTIAL_AGREEMENT = 0.5
ONE_SITE = 0.9  # the share of the items that a host must have


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents:
    """Items in a tree of named topics.

    Attributes
    ----------
    corpus, own : the items, and each without its site's template.
    root, level : the tree, and which of its levels holds the clusters.
    vectors, vectorizer : a unit row of terms for each item, and what made them.
    title : the input's name, without any folder above it.
    scores : the clusters' agreement with the items' classes, if they have any.
    """

    corpus: Corpus[Document]
    own: Sequence[Document]
    root: Node
    level: int
    vectors: sparse.csr_array
    vectorizer: Vectorizer
    title: str = ""
    scores: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def levels(self) -> np.ndarray:
        """Each item's topic at each level, coarse to fine. -1 is in none."""
        return self.root.levels()

    @property
    def labels(self) -> np.ndarray:
        """Each item's cluster, or -1."""
        return self.levels[self.level]

    @cached_property
    def fit_by_term(self) -> sparse.csr_array:
        """Each item's cosine with the rest of its cluster, split among its terms."""
        return fit_by_term(self.vectors, self.labels)

    @property
    def heading(self) -> str:
        """What the topics are of: the input's name or, if it has none, the site that nearly all items are from."""
        if self.title:
            return f"Topics of {self.title}"
        hosts = Counter(item.url.split("/")[2] for item in self.corpus if item.url.startswith(("http://", "https://")))
        for host, n_items in hosts.most_common(1):
            if n_items >= ONE_SITE * len(self.corpus):
                return f"Topics of {host.rpartition('@')[2].removeprefix('www.')}"
        return "Topics"

    @property
    def headline(self) -> str:
        """How many items and clusters there are, and what was left out."""
        parts = [f"{counted(len(self.labels), 'item')} in {counted(_count_topics(self.labels), 'cluster')}"]
        n_unclustered = int((self.labels < 0).sum())
        if n_unclustered:
            parts.append(f"{n_unclustered:,} in no cluster")
        if self.corpus.skipped:
            parts.append(f"{len(self.corpus.skipped):,} skipped")
        return "; ".join(parts) + "."

    @property
    def notes(self) -> list[str]:
        """Sentences on the other levels, the languages, and last the agreement with any classes."""
        notes = []
        if len(self.levels) > 1:
            sizes = ", ".join(f"{_count_topics(labels):,}" for labels in self.levels)
            notes.append(f"Levels 0 to {len(self.levels) - 1} have {sizes} clusters. These are level {self.level}.")
        if self.vectorizer.languages_:
            languages = ", ".join(f"{code} ({n:,})" for code, n in self.vectorizer.languages_.items())
            notes.append(f"Languages: {languages}.")
        if self.scores:
            notes.append(_agreement(self.scores, len(self.corpus.classes)))
        return notes


def _count_topics(labels: np.ndarray) -> int:
    return len(np.unique(labels[labels >= 0]))


def _agreement(scores: Mapping[str, float], n_classes: int) -> str:
    if scores["F"] >= CLOSE_AGREEMENT:
        extent = "closely"
    elif scores["F"] >= PARTIAL_AGREEMENT:
        extent = "in part"
    else:
        extent = "only loosely"
    return (
        f"The clusters follow the input's {n_classes:,} folders or classes {extent}: "
        f"{scores['purity']:.0%} of the items are in the commonest one of their cluster (F {scores['F']:.2f}, "
        f"ARI {scores['ARI']:.2f}). Folders are one way to sort pages, not an answer key."
    )
