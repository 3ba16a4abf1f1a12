"""A result's items with their vectors: all that stays the same when the tree is edited."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.clustering.levels import find_levels
from webclust.clustering.matrices import distinct_rows, unit_rows
from webclust.errors import InputError
from webclust.nodes import Node
from webclust.records import Corpus, Document
from webclust.text import OwnPages
from webclust.text.detection import OPENING
from webclust.topics.error_pages import find_error_pages
from webclust.topics.flags import find_flags
from webclust.topics.keywords import keywords
from webclust.topics.mentions import Mentions
from webclust.topics.names import name_by_mentions, name_by_terms
from webclust.topics.placement import place
from webclust.topics.source import Data
from webclust.vectors import Vectorizer, blend, embed, weight_of_meaning


@dataclass(frozen=True, eq=False)
class Items:
    """Documents or tagged resources, and what is needed to cluster some, name a group or place another.

    The fields are those of `Result`, where they are described.
    """

    corpus: Corpus[Document]
    vectors: sparse.csr_array
    vectorizer: Vectorizer
    triples: pd.DataFrame | None
    embeddings: np.ndarray | None
    meaning: str | None
    random_state: int
    n_added: int

    @cached_property
    def ids(self) -> list[str]:
        """Each item's id."""
        return [item.id for item in self.corpus]

    @cached_property
    def own(self) -> OwnPages:
        """The items without what their sites repeat."""
        return self.vectorizer.own_ or OwnPages.of(self.corpus, self.vectorizer.template_)

    @cached_property
    def flags(self) -> pd.DataFrame:
        """What may be amiss with each item."""
        return find_flags(self.corpus, self.own, self.vectors, self.vectorizer)

    @cached_property
    def mentions(self) -> Mentions:
        """The words that could name a cluster. They are read once for any number of edits."""
        words = self.vectorizer
        return Mentions(self.own, words.language_, words.query, words.stop_words)

    @property
    def terms(self) -> np.ndarray:
        """The first columns of `vectors`, which can describe a cluster. For tagged resources, users come after them."""
        return self.vectorizer.terms_ if self.triples is None else self.vectorizer.terms_[: self.vectorizer.n_tags_]

    def positions(self, ids: Any) -> np.ndarray:
        """The positions, in order, of the items with these ids, or with this one id."""
        is_many = isinstance(ids, Iterable) and not isinstance(ids, str)
        wanted = [str(id) for id in ids] if is_many else [str(ids)]
        positions = pd.Index(self.ids).get_indexer(wanted)
        if (positions < 0).any():
            unknown = wanted[positions.argmin()]
            raise InputError(f"No item has the id {unknown!r}. Ids are in to_frame(), and look like {self.ids[0]!r}.")
        return np.unique(positions)

    def without_error_pages(self, positions: np.ndarray) -> np.ndarray:
        """These positions, but for those of error pages and empty ones, which have no topic."""
        if not len(positions):
            return positions
        is_error_page = find_error_pages(self.corpus, self.own) > 0
        return positions[~is_error_page[positions]]

    def count_different(self, positions: np.ndarray) -> int:
        """The most clusters that these items could make."""
        rows = self.vectors[positions] if self.embeddings is None else sparse.csr_array(self.embeddings[positions])
        return len(distinct_rows(rows)[0])

    def use_words_of(self, text: str) -> np.ndarray:
        """For each item, whether any word of this text is among its terms."""
        words = {*self.vectorizer.language_.terms(text), text.casefold()}  # a tag may be several words
        columns = [column for column, term in enumerate(self.terms) if term.casefold() in words]
        return self.vectors[:, columns].sum(axis=1) > 0

    def keywords(self, groups: Sequence[Sequence[int]]) -> list[list[str]]:
        """The terms that set each group of positions apart, best first."""
        return keywords(self.vectors, self.terms, groups)

    def levels_of(self, positions: np.ndarray, k: int | None = None) -> list[np.ndarray]:
        """Nested labels for these items, clustered on their own, from the suggested level to the finest."""
        rows = self.vectors[positions]
        if self.embeddings is not None:
            items = self.corpus.select(positions).items
            openings = [f"{self.own[n].title} {self.own[n].text[:OPENING]}" for n in positions]
            languages = [self.vectorizer.language_.of(opening).codes[0] for opening in openings]
            rows = blend(rows, self.embeddings[positions], languages, weight_of_meaning(items, languages))
        levels, suggested = find_levels(rows, k, self.random_state)
        return levels[suggested:]

    def named(self, root: Node) -> Node:
        """A tree of these items, with a name for each node that lacks one."""
        if all(node.name for node in root.walk()):
            return root
        if self.triples is not None:
            return name_by_terms(root, self.vectors, self.terms.tolist())
        return name_by_mentions(root, self.mentions, self.embeddings, self.meaning)

    def predict(self, new: Data, labels: np.ndarray) -> np.ndarray:
        """The cluster that each new item fits, or -1, where `labels` are the clusters of these items."""
        if not len(new):
            return np.zeros(0, int)
        found = place(self.vectorizer.transform(new), self.vectors, labels)
        if isinstance(new, pd.DataFrame):
            return found
        if self.meaning:  # what has too few of a cluster's words may still mean the same
            by_meaning = place(unit_rows(self.embed(new)), unit_rows(self.embeddings), labels, sure=1)
            found = np.where(found < 0, by_meaning, found)
        # A copy goes where its original is, even if the user put that there by hand.
        known = {(item.title, item.text): label for item, label in zip(self.corpus, labels.tolist(), strict=True)}
        return np.array([known.get((item.title, item.text), label) for item, label in zip(new, found, strict=True)])

    def embed(self, documents: Iterable[Document]) -> np.ndarray:
        """The meaning of further documents, by the model that gave `embeddings`."""
        return embed([self.vectorizer.template_.strip(document) for document in documents], self.meaning)


def typical_first(labels: np.ndarray, fits: np.ndarray) -> dict[int, list[int]]:
    """Each cluster's items, from the one that fits it best. The items in no cluster come last, under -1."""
    groups: dict[int, list[int]] = {number: [] for number in [*np.setdiff1d(labels, [-1]).tolist(), -1]}
    ranking = np.argsort(-fits.round(6), kind="stable")
    for position, number in zip(ranking.tolist(), labels[ranking].tolist(), strict=True):
        groups[number].append(position)
    return {number: members for number, members in groups.items() if members}
