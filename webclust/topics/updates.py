"""Carrying a tree of clusters over to a later list of items, for `add` and `update`."""

from collections.abc import Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from webclust.errors import InputError
from webclust.nodes import Node
from webclust.records import Corpus, Document
from webclust.text import OwnPages, Template
from webclust.topics import newcomers, tree_edits, vocabulary
from webclust.topics.changes import Changes
from webclust.topics.items import Items

SAME_SUBJECT = 0.5  # the cosine with its earlier self from which a changed item stays in its cluster
MOST_LOST = 0.5  # the share of the items that an update may drop or replace without being confirmed


class MostlyLost(InputError):
    """An update would drop or replace most of the items, which is more likely a wrong path than what was meant."""


@dataclass(frozen=True, eq=False)
class Succession:
    """A result's items and the ones that follow them.

    Attributes
    ----------
    pairs : for each new item, the position of the old item that it is, or -1.
    changed : the positions of the new items whose own words are not what they were.
    """

    old: Items
    new: Items
    pairs: np.ndarray
    changed: np.ndarray

    def changes(self) -> Changes:
        """The ids of the new, the changed and the gone. A page that was renamed is gone, and new under another id."""
        pairs = np.where(self._is_renamed(), -1, self.pairs)
        gone = np.setdiff1d(np.arange(len(self.old.ids)), pairs)
        return Changes(
            new=tuple(self.new.ids[position] for position in np.flatnonzero(pairs < 0)),
            changed=tuple(self.new.ids[position] for position in self.changed if pairs[position] >= 0),
            gone=tuple(self.old.ids[position] for position in gone),
        )

    def rewritten(self) -> np.ndarray:
        """The positions of the changed items that are now about something else."""
        if not len(self.changed):
            return self.changed
        earlier = self.pairs[self.changed]
        if self.old.triples is None:
            before = self.new.vectorizer.transform(self.old.corpus.select(earlier.tolist()).items)
        else:
            before = self.new.vectorizer.transform(self.old.triples)[earlier]
        cosines = before.multiply(self.new.vectors[self.changed]).sum(axis=1)
        return self.changed[cosines < SAME_SUBJECT]

    def carry(self, root: Node, level: int, unsettled: Collection[int], fresh: Iterator[int]) -> Node:
        """The old items' tree over the new items. Those that are new or `unsettled` are placed, and no other moves."""
        is_arrival = (self.pairs < 0) | np.isin(np.arange(len(self.pairs)), list(unsettled))
        staying = np.flatnonzero(~is_arrival)
        new_positions = np.full(len(self.old.ids), -1)
        new_positions[self.pairs[staying]] = staying
        relisted = tree_edits.relisted(root, new_positions, len(self.pairs))

        arrivals = self.new.without_error_pages(np.flatnonzero(is_arrival))
        labels = root.levels()[level]
        if self.new.triples is None:
            found = self.old.predict(self.new.corpus.select(arrivals.tolist()), labels)
        else:
            found = self.old.predict(self.new.triples, labels)[arrivals]
        if level and self.old.corpus.groups and self.new.corpus.groups:
            queries = [self.new.corpus.groups[position] for position in arrivals]
            found = newcomers.within_own_query(found, queries, root, self.old.corpus.groups)
        return newcomers.settle(relisted, level, arrivals, found, self.new, fresh)

    def _is_renamed(self) -> list[bool]:
        """For each new item, whether it has another id than it had. A row's number or a leading folder is no change."""
        if self.old.corpus.positional or self.new.corpus.positional:
            return [False] * len(self.pairs)
        ids = ((f"/{id}", f"/{self.old.ids[before]}") for id, before in zip(self.new.ids, self.pairs, strict=True))
        return [not now.endswith(before) and not before.endswith(now) for now, before in ids]


def succeed(old: Items, corpus: Corpus[Document], triples: pd.DataFrame | None, pairs: np.ndarray) -> Succession:
    """The items of a later corpus, with their vectors. `pairs` gives each one's position among the old, or -1."""
    new = _with_vectors(old, corpus, triples, pairs)
    changed = _find_changed(old.corpus, corpus, pairs, [old.vectorizer.template_, new.vectorizer.template_])
    unread = np.union1d(np.flatnonzero(pairs < 0), changed)
    if old.embeddings is not None and (old.meaning or not len(unread)):  # a function or an array cannot be asked again
        embeddings = old.embeddings[pairs]
        if len(unread):
            embeddings[unread] = new.embed(corpus.select(unread.tolist()))
        new = replace(new, embeddings=embeddings)
    return Succession(old, new, pairs, changed)


def check_loss(n_items: int, n_gone: int, n_rewritten: int = 0) -> None:
    """Refuse an update that leaves little of the result."""
    if n_gone + n_rewritten > MOST_LOST * n_items:
        rewritten = f", and give {n_rewritten:,} quite another text" if n_rewritten else ""
        raise MostlyLost(
            f"This would drop {n_gone:,} of the {n_items:,} items{rewritten}. Check the path; a batch of new items "
            "goes to `add`. If it is what you mean, say --force (in Python, force=True)."
        )


def _with_vectors(old: Items, corpus: Corpus[Document], triples: pd.DataFrame | None, pairs: np.ndarray) -> Items:
    """The later items, without embeddings. They are all read again, unless they are the old ones and a few more."""
    new = replace(old, corpus=corpus, triples=triples, embeddings=None)
    added = [item for item, position in zip(corpus, pairs, strict=True) if position < 0]
    if triples is None and _are_all_kept(old.corpus, corpus, pairs):
        extension = vocabulary.extend(old, added) if added else (copy(old.vectorizer), old.vectors)
        if extension:
            vectorizer, rows = extension
            vectorizer.own_ = OwnPages([], vectorizer.template_)
            order = pairs.copy()
            order[pairs < 0] = np.arange(len(old.corpus), len(corpus))
            return replace(new, vectors=rows[order], vectorizer=vectorizer, n_added=old.n_added + len(added))
    vectorizer = copy(old.vectorizer)
    vectors = vectorizer.fit_transform(corpus.items if triples is None else triples)
    return replace(new, vectors=vectors, vectorizer=vectorizer, n_added=0)


def _are_all_kept(old: Corpus[Document], new: Corpus[Document], pairs: np.ndarray) -> bool:
    """Whether every old item is among the new ones, word for word."""
    kept = [(old.items[before], now) for now, before in zip(new, pairs.tolist(), strict=True) if before >= 0]
    return len(kept) == len(old) and all((was.title, was.text) == (now.title, now.text) for was, now in kept)


def _find_changed(
    old: Corpus[Document], new: Corpus[Document], pairs: np.ndarray, templates: Sequence[Template]
) -> np.ndarray:
    """The positions of the new items whose own words differ from those of the old items that they are.

    What the site repeated, then or now, does not count: a new year in the footer changes no page. Neither does the
    order of the words, which may be a resource's tags.
    """

    def own_words(item: Document) -> tuple[str, list[str]]:
        for template in templates:
            item = template.strip(item)
        return item.title, sorted(item.text.replace(",", " ").split())

    changed = []
    for position in np.flatnonzero(pairs >= 0).tolist():
        now = new[position]
        before = old[int(pairs[position])]
        if (now.title, now.text) != (before.title, before.text) and own_words(now) != own_words(before):
            changed.append(position)
    return np.array(changed, dtype=int)
