"""The one tree of clusters, for `cluster()`, suffix tree clustering and the report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

ROOT = -1
NO_CLUSTER = "(in no cluster)"


@dataclass(frozen=True)
class Node:
    """A cluster and the clusters within it. `members` are positions in the items, the children's included.

    A node is a cluster from its `level` on, until the level of its children. A member that is in none of the children
    is in no cluster from there on. The root holds every item.
    """

    id: int
    name: str
    members: tuple[int, ...] = field(repr=False)
    children: tuple["Node", ...] = ()
    level: int = 0
    score: float = 0.0

    @property
    def label(self) -> str:
        """The name, as suffix tree clustering calls it."""
        return self.name

    @property
    def documents(self) -> tuple[int, ...]:
        """The members, as suffix tree clustering calls them."""
        return self.members

    def walk(self) -> Iterator["Node"]:
        """Every node below this one, parents before their children."""
        for child in self.children:
            yield child
            yield from child.walk()

    def named(self, names: Mapping[int, str]) -> "Node":
        """The same tree, with new names for the nodes whose ids are given."""
        children = tuple(child.named(names) for child in self.children)
        return replace(self, name=names.get(self.id, self.name), children=children)

    def levels(self) -> np.ndarray:
        """A root as a row of node ids for each level, and a column for each item. -1 is in no node."""
        n_levels = 1 + max((node.level for node in self.walk()), default=0)
        ids = np.full((n_levels, len(self.members)), -1)
        for node in self.walk():
            end = min((child.level for child in node.children), default=n_levels)
            ids[node.level : end, np.array(node.members, dtype=int)] = node.id
        return ids


def largest_first(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """The order of a node's children: by size, and equal ones by id."""
    return tuple(sorted(nodes, key=lambda node: (-len(node.members), node.id)))


def from_ids(ids: np.ndarray) -> Node:
    """The unnamed tree whose `levels()` these are."""

    def subtree(id: int, members: np.ndarray, level: int) -> Node:
        below = level + 1
        while below < len(ids) and id != ROOT and (ids[below, members] == id).all():
            below += 1  # the node is still a cluster at this level
        parts = [members[group] for group in _groups(ids[below, members])] if below < len(ids) else []
        children = (subtree(int(ids[below, part[0]]), part, below) for part in parts)
        return Node(id, "", tuple(members.tolist()), largest_first(children), level)

    return subtree(ROOT, np.arange(ids.shape[1]), -1)


def grow(levels: Sequence[np.ndarray], suggested: int = 0) -> Node:
    """The unnamed tree of nested label arrays, coarse to fine, in which -1 is in no cluster.

    The clusters of the suggested level are numbered 0, 1, ... from the largest, equal ones in order of their labels,
    and the other nodes follow. A cluster that stays whole, or gives no finer one, is one node over those levels.
    """
    ids = np.full((len(levels), len(levels[0])), -1)
    n_nodes = 0
    for depth, labels in enumerate(map(np.asarray, levels)):
        parents = _groups(ids[depth - 1]) if depth else [np.arange(len(labels))]
        for members in parents:
            groups = _groups(labels[members])
            stays_whole = not groups or len(groups[0]) == len(members)
            if depth and stays_whole:
                ids[depth, members] = ids[depth - 1, members]
                continue
            for group in groups:
                ids[depth, members[group]] = n_nodes
                n_nodes += 1
    clustered = ids[suggested][ids[suggested] >= 0]
    sizes = np.bincount(clustered, minlength=n_nodes)  # 0 for the nodes of other levels
    ranking = np.argsort(-sizes, kind="stable")
    numbers = np.append(np.argsort(ranking), -1)  # the last is what -1 picks
    return from_ids(numbers[ids])


def disjoint(clusters: Sequence[Node], n_items: int) -> Node:
    """The named tree in which each item is in the first of these overlapping clusters to hold it, at every level."""
    levels: list[np.ndarray] = []
    names: list[list[str]] = []
    # Each cluster of a level, with the items that it may take: those that its parent got.
    candidates = [(cluster, np.arange(n_items)) for cluster in clusters]
    while candidates or not levels:
        labels = np.full(n_items, -1)
        for label, (cluster, allowed) in enumerate(candidates):
            members = np.intersect1d(cluster.members, allowed).astype(int)
            labels[members[labels[members] < 0]] = label
        levels.append(labels)
        names.append([cluster.name for cluster, _ in candidates])
        candidates = [
            (child, np.flatnonzero(labels == label))
            for label, (parent, _) in enumerate(candidates)
            for child in parent.children
        ]

    def name_of(node: Node) -> str:
        label = levels[node.level][node.members[0]]
        return names[node.level][label]

    root = grow(levels)
    return root.named({node.id: name_of(node) for node in root.walk()})


def _groups(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label but -1, in order of the labels."""
    order = np.argsort(labels, kind="stable")
    order = order[labels[order] >= 0]
    if not len(order):
        return []
    starts = np.flatnonzero(np.diff(labels[order])) + 1
    return np.split(order, starts)
