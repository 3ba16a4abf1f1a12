"""A place in the tree for each item that has none: in an old cluster, in a new one, or in no cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from webclust.clustering.labels import closest
from webclust.nodes import Node, grow
from webclust.topics import tree_edits
from webclust.topics.items import Items

FEWEST_FOR_A_TOPIC = 3
BACKGROUND = 300  # about how many old items are clustered beside the refused ones


def settle(root: Node, level: int, arrivals: np.ndarray, found: np.ndarray, items: Items, fresh: Iterator[int]) -> Node:
    """The tree with the `arrivals` in it, given the old cluster that each was `found` to fit, or -1.

    Those that fit none may form new clusters. No other item moves.
    """
    refused = arrivals[found < 0]
    residents = np.setdiff1d(np.arange(len(root.members)), arrivals)
    topics = _topics_among(refused, residents, items)
    n_levels = len(root.levels())  # a new topic adds none
    new_ids = []
    for node in _nodes_of(topics[: n_levels - level], refused, level, fresh):
        root = tree_edits.insert(root, level, node)
        new_ids.append(node.id)
    accepted = arrivals[found >= 0]
    targets = found[found >= 0]
    if new_ids:  # a new cluster may suit an item better than the old one that would have it
        nearest, _ = closest(items.vectors[accepted], items.vectors, root.levels()[level])
        targets = np.where(np.isin(nearest, new_ids), nearest, targets)
    for cluster in np.unique(targets).tolist():
        root = tree_edits.place(root, level, accepted[targets == cluster].tolist(), cluster, items.vectors)
    return root


def within_own_query(
    found: np.ndarray, queries: Sequence[str | None], root: Node, old_queries: Sequence[str | None]
) -> np.ndarray:
    """The clusters `found`, but -1 for each search result that would enter the folder of another query."""
    held = [{old_queries[member] for member in folder.members} - {None} for folder in root.children]
    has_folder_per_query = all(len(own) <= 1 for own in held) and len(set().union(*held)) == sum(map(len, held))
    if not has_folder_per_query:
        return found
    owners: dict[int, set[str | None]] = {}
    for folder, own in zip(root.children, held, strict=True):
        owners |= dict.fromkeys([folder.id, *(node.id for node in folder.walk())], own)
    is_welcome = [
        query is None or not owners.get(cluster) or query in owners[cluster]
        for cluster, query in zip(found.tolist(), queries, strict=True)
    ]
    return np.where(is_welcome, found, -1)


def _topics_among(refused: np.ndarray, residents: np.ndarray, items: Items) -> list[np.ndarray]:
    """Nested labels for the refused items, with -1 for each that is in no new topic.

    A topic shows only against others, so a sample of the old items is clustered too. A group is a new topic if it has
    a few refused items, and they are most of it.
    """
    if len(refused) < FEWEST_FOR_A_TOPIC:
        return []
    step = 1 + len(residents) // max(BACKGROUND, len(refused))
    levels = items.levels_of(np.concatenate([refused, residents[::step]]))
    groups = levels[0] + 1  # so that "no cluster" can be counted like any group
    own_groups = groups[: len(refused)]
    n_refused = np.bincount(own_groups)[own_groups]
    n_members = np.bincount(groups)[own_groups]
    is_in_topic = (n_refused >= FEWEST_FOR_A_TOPIC) & (n_refused > n_members / 2)
    return [np.where(is_in_topic, labels[: len(refused)], -1) for labels in levels]


def _nodes_of(levels: Sequence[np.ndarray], positions: np.ndarray, level: int, fresh: Iterator[int]) -> list[Node]:
    """Unnamed nodes for the clusters that nested labels make of the items at `positions`, from `level` down."""

    def adopted(node: Node) -> Node:
        members = tuple(np.sort(positions[list(node.members)]).tolist())
        id = next(fresh)
        children = tuple(map(adopted, node.children))
        return replace(node, id=id, members=members, level=level + node.level, children=children)

    return [adopted(node) for node in grow(levels).children] if len(levels) else []
