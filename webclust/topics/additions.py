"""One corpus from a result's items and a later input: with a batch added, or brought up to date."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from webclust.records import Corpus, Document, Skipped

ALREADY_THERE = "already in the result"
CHANGED_SINCE = "already in the result with other text, which `update` would read"


def resources_of(triples: pd.DataFrame) -> Corpus[Document]:
    """The resources of tag triples, in order of first appearance, as documents whose text is their tags."""
    tags: dict[str, dict[str, None]] = {}  # a dict keeps each tag once, and in order
    for resource, tag in zip(triples["resource"].tolist(), triples["tag"].tolist(), strict=True):
        tags.setdefault(resource, {})[tag] = None
    titles = triples.attrs.get("titles", {})
    items = [Document(name, titles.get(name, ""), ", ".join(own), name) for name, own in tags.items()]
    labels = None
    if "class" in triples and triples["class"].notna().any():
        classed = triples.dropna(subset="class").drop_duplicates("resource")
        classes = dict(zip(classed["resource"], classed["class"], strict=True))
        labels = [classes.get(item.id) for item in items]
    return Corpus(items, labels, skipped=list(triples.attrs.get("skipped", [])))


def with_triples(old: Corpus[Document], triples: pd.DataFrame, batch: pd.DataFrame) -> pd.DataFrame:
    """The triples of the resources `old`, followed by those of the batch that they lack."""
    joined = pd.concat([triples, batch], ignore_index=True).drop_duplicates(["user", "resource", "tag"])
    titles = batch.attrs.get("titles", {}) | {item.id: item.title for item in old if item.title}
    joined.attrs = {"titles": titles, "skipped": _all_skipped(old.skipped, batch.attrs.get("skipped", []))}
    return joined


def with_batch(
    old: Corpus[Document], batch: Corpus[Document], pairs: np.ndarray
) -> tuple[Corpus[Document], list[tuple[str, str]]]:
    """The old items and then the batch's new ones, and the ids of the user's own that had to be numbered.

    `pairs` gives each item of the batch its position among the old, or -1 if it is new.
    """
    repeats = []
    for item, position in zip(batch, pairs.tolist(), strict=True):
        if position >= 0:
            is_same = (item.title, item.text) == (old[position].title, old[position].text)
            repeats.append(Skipped(item.id, ALREADY_THERE if is_same else CHANGED_SINCE))
    new = batch.select(np.flatnonzero(pairs < 0).tolist())
    is_positional = new.positional or [False] * len(new)
    ids = _free_ids([item.id for item in new], is_positional, {item.id for item in old})

    def both(first: list[Any] | None, second: list[Any] | None) -> list[Any]:
        return [*(first or [None] * len(old)), *(second or [None] * len(new))]

    def both_if_any(first: list[Any] | None, second: list[Any] | None) -> list[Any] | None:
        return both(first, second) if first or second else None

    corpus = replace(
        old,
        items=[*old, *(replace(item, id=id) for item, id in zip(new, ids, strict=True))],
        labels=both_if_any(old.labels, new.labels),
        groups=both_if_any(old.groups, new.groups),
        files=both_if_any(old.files, new.files),
        positional=both_if_any(old.positional, new.positional),
        skipped=_all_skipped(old.skipped, [*batch.skipped, *repeats]),
        columns={name: both(old.columns.get(name), new.columns.get(name)) for name in old.columns | new.columns},
        index=_joined_index(old, new),
        root=old.root if old.root == batch.root else None,  # the result's source knows each batch's folder
    )
    rows = zip(new, ids, is_positional, strict=True)
    return corpus, [(item.id, id) for item, id, is_position in rows if id != item.id and not is_position]


def with_notes(
    new: Corpus[Document], old: Corpus[Document], pairs: np.ndarray, notes: Collection[str]
) -> Corpus[Document]:
    """The new items, with what the user wrote in the columns `notes` of the old items that they are."""
    columns = dict(new.columns)
    for name in notes:
        written = [old.columns[name][position] if position >= 0 else None for position in pairs.tolist()]
        given = new.columns.get(name, written)  # the input may since have gained a column of that name
        columns[name] = [theirs if ours is None else ours for ours, theirs in zip(written, given, strict=True)]
    return replace(new, columns=columns)


def _free_ids(ids: Sequence[str], is_positional: Sequence[bool], taken: set[str]) -> list[str]:
    """The ids, each replaced if it is taken: a row's number by the next free one, and any other as in "a (2)"."""
    used = taken.union(ids)
    row_numbers = map(str, count(len(taken)))
    free = []
    for id, is_position in zip(ids, is_positional, strict=True):
        if id in taken:
            others = row_numbers if is_position and id.isdecimal() else (f"{id} ({n})" for n in count(2))
            id = next(other for other in others if other not in used)
            used.add(id)
        free.append(id)
    return free


def _joined_index(old: Corpus[Document], new: Corpus[Document]) -> pd.Index | None:
    if not len(new):
        return old.index
    return None if old.index is None or new.index is None else old.index.append(new.index)


def _all_skipped(old: Sequence[Skipped], new: Sequence[Skipped]) -> list[Skipped]:
    """What either reading skipped, without listing twice what both did, or an earlier batch's repeats at all."""
    lasting = [entry for entry in old if entry.reason not in (ALREADY_THERE, CHANGED_SINCE)]
    return list((Counter(lasting) | Counter(new)).elements())
