"""Adding items to a result: one corpus from two, and a place in the tree for each newcomer."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from webclust.clustering.levels import find_levels
from webclust.nodes import grow
from webclust.records import Corpus, Document, Skipped
from webclust.topics import edits
from webclust.topics.error_pages import find_shells
from webclust.topics.placement import closest

if TYPE_CHECKING:
    from webclust.topics.result import Result

Origins = tuple[tuple[int, str], ...]
_FEWEST_FOR_A_TOPIC, _BACKGROUND = 3, 300


def resources_of(triples: pd.DataFrame) -> Corpus[Document]:
    """The resources of tag triples, in order of first appearance, as documents whose text is their tags."""
    titles, tags = triples.attrs.get("titles", {}), dict[str, dict[str, None]]()
    for resource, tag in zip(triples["resource"].tolist(), triples["tag"].tolist(), strict=True):
        tags.setdefault(resource, {})[tag] = None
    items = [Document(name, titles.get(name, ""), ", ".join(own), name) for name, own in tags.items()]
    labels = None
    if "class" in triples and triples["class"].notna().any():
        known = triples.dropna(subset="class").drop_duplicates("resource").set_index("resource")["class"].to_dict()
        labels = [known.get(item.id) for item in items]
    return Corpus(items, labels, skipped=list(triples.attrs.get("skipped", [])))


def origins_of(corpus: Corpus[Document], start: int = 0) -> Origins:
    """Where a batch of items begins and the address of its folder, if it came from files."""
    return ((start, corpus.root.as_uri()),) if corpus.root else ()


def joined(result: Result, data: Corpus[Document] | pd.DataFrame) -> tuple[Corpus, pd.DataFrame | None, Origins]:
    """The result's corpus, triples and origins, with the new items after the old."""
    old = result.corpus
    if isinstance(data, pd.DataFrame):
        triples = pd.concat([result.triples, data], ignore_index=True).drop_duplicates(["user", "resource", "tag"])
        titles = {item.id: item.title for item in old if item.title} | data.attrs.get("titles", {})
        triples.attrs = {"titles": titles, "skipped": [*old.skipped, *data.attrs.get("skipped", [])]}
        return resources_of(triples), triples, ()
    held = set(map(_identity, old))
    is_new = [_identity(item) not in held for item in data]
    again = [Skipped(data[n].id, "already in the result") for n in range(len(data)) if not is_new[n]]
    new = data.select(n for n in range(len(data)) if is_new[n])

    def both(first: list[Any] | None, second: list[Any] | None) -> list[Any]:
        return [*(first or [None] * len(old)), *(second or [None] * len(new))]

    lists = {name: both(getattr(old, name), getattr(new, name)) for name in ("labels", "groups", "files")}
    corpus = replace(
        old,
        items=[*old, *_with_free_ids(new, old)],
        skipped=list(dict.fromkeys([*old.skipped, *new.skipped, *again])),
        columns={name: both(old.columns.get(name), new.columns.get(name)) for name in old.columns | new.columns},
        index=None if old.index is None or new.index is None else old.index.append(new.index),
        **{name: values for name, values in lists.items() if any(values)},  # type: ignore[arg-type]
    )
    return corpus, None, (result.origins or origins_of(old)) + origins_of(new, len(old))


def extended(grown: Result, old_ids: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The table of ids with a column for each new item, given the old cluster that each fits, or -1."""
    ids, level, vectors = np.pad(old_ids, [(0, 0), (0, len(found))], constant_values=-1), grown.level, grown.vectors
    newcomers = np.arange(old_ids.shape[1], ids.shape[1])
    queries = np.array(grown.corpus.groups or [None] * ids.shape[1], dtype=object)
    homes = pd.DataFrame({"top": old_ids[0], "cluster": old_ids[level], "query": queries[: old_ids.shape[1]]})
    if level and homes["query"].nunique() == homes["top"].nunique() == len(homes[["top", "query"]].drop_duplicates()):
        wanted = homes.groupby("cluster")["query"].first().reindex(found).to_numpy()  # each query has a folder
        found = np.where((wanted == queries[newcomers]) | pd.isna(queries[newcomers]), found, -1)
    has_topic = ~find_shells(grown.own)[newcomers]
    left = newcomers[has_topic & (found < 0)]
    if len(left) >= _FEWEST_FOR_A_TOPIC:
        # A topic shows only against others, so some old items are clustered too. A group that is mostly old is none.
        background = np.arange(0, newcomers[0], 1 + newcomers[0] // max(_BACKGROUND, len(left)))
        levels, suggested = find_levels(grown.rows(np.r_[left, background]), None, grown.random_state)
        groups = levels[suggested] + 1
        n_new, n_all = (np.bincount(part)[groups[: len(left)]] for part in (groups[: len(left)], groups))
        is_topic = (n_new >= _FEWEST_FOR_A_TOPIC) & (n_new > n_all / 2)
        fresh = grow([np.where(is_topic, labels[: len(left)], -1) for labels in levels[suggested:]]).levels()
        fresh = fresh.take(np.arange(len(ids)) - level, axis=0, mode="clip")
        ids[:, left] = np.where(fresh < 0, -1, fresh + ids.max() + 1)
    placed = newcomers[has_topic & (found >= 0)]
    nearest = closest(vectors[placed], vectors, ids[level])[0]  # a new cluster may suit an item better than an old one
    targets = np.where(nearest > old_ids.max(), nearest, found[placed - old_ids.shape[1]])
    for cluster in np.unique(targets):
        edits.move(ids, level, placed[targets == cluster], cluster, vectors)
    return ids


def _identity(item: Document) -> tuple[str, str, str]:
    """A row's number says nothing of it, since it changes whenever a table is exported again."""
    return item.url or ("" if item.id.isdecimal() else item.id), item.title, item.text


def _with_free_ids(new: Corpus[Document], old: Corpus[Document]) -> list[Document]:
    """Row numbers that are taken go on from the last, and any other id that is taken is numbered: a, a (2)."""
    taken, items = {item.id for item in old}, []
    numbers = map(str, count(len(old)))
    for item in new:
        others = numbers if item.id.isdecimal() else (f"{item.id} ({n})" for n in count(2))
        items.append(replace(item, id=next(id for id in others if id not in taken)) if item.id in taken else item)
        taken.add(items[-1].id)
    return items
