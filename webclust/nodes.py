"""The one tree of clusters, for `cluster()`, suffix tree clustering and the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

ROOT = -1
NO_CLUSTER = "(in no cluster)"


@dataclass(frozen=True)
class Node:
    """A cluster and the clusters within it. `members` are positions in the items, the children's included.

    A node is a cluster from its `level` on, until the level of its children. The root holds every item.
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
        ids = np.full((1 + max((node.level for node in self.walk()), default=0), len(self.members)), -1)
        for node in self.walk():
            ids[node.level : min((child.level for child in node.children), default=None), node.members] = node.id
        return ids


def from_ids(ids: np.ndarray, members: np.ndarray | None = None, level: int = -1) -> Node:
    """The unnamed tree whose `levels()` these are. Children come largest first."""
    members = np.arange(ids.shape[1]) if members is None else members
    own = ROOT if level < 0 else int(ids[level, members[0]])
    below = level + 1
    while below < len(ids) and (ids[below, members] == own).all():
        below += 1
    groups = _groups(ids[below, members]) if below < len(ids) else []
    children = sorted((from_ids(ids, members[group], below) for group in groups), key=lambda n: (-len(n.members), n.id))
    return Node(own, "", tuple(members.tolist()), tuple(children), level)


def grow(levels: Sequence[np.ndarray], suggested: int = 0) -> Node:
    """The unnamed tree of nested label arrays, coarse to fine, in which -1 is in no cluster.

    The clusters of the suggested level are numbered 0, 1, ... from the largest, equal ones in order of their labels,
    and the other nodes follow. A cluster that stays whole, or gives no finer one, is one node over those levels.
    """
    ids, n_nodes = np.full((len(levels), len(levels[0])), -1), 0
    for depth, labels in enumerate(map(np.asarray, levels)):
        for members in _groups(ids[depth - 1]) if depth else [np.arange(len(labels))]:
            groups = _groups(labels[members])
            if depth and (not groups or len(groups[0]) == len(members)):
                ids[depth, members] = ids[depth - 1, members]
                continue
            for group in groups:
                ids[depth, members[group]], n_nodes = n_nodes, n_nodes + 1
    first = np.bincount(ids[suggested] + 1, minlength=n_nodes + 1)[1:]
    numbers = np.argsort(np.argsort(-first, kind="stable"))
    return from_ids(np.append(numbers, -1)[ids])


def disjoint(clusters: Sequence[Node], n_items: int) -> Node:
    """The named tree in which each item is in the first of these overlapping clusters to hold it, at every level."""
    levels, found = list[np.ndarray](), [(cluster, np.arange(n_items)) for cluster in clusters]
    names: list[list[str]] = []
    while found or not levels:
        labels = np.full(n_items, -1)
        for number, (cluster, inside) in reversed(list(enumerate(found))):
            labels[np.intersect1d(cluster.members, inside)] = number
        levels.append(labels)
        names.append([cluster.name for cluster, _ in found])
        found = [(child, np.flatnonzero(labels == n)) for n, (node, _) in enumerate(found) for child in node.children]
    root = grow(levels)
    return root.named({node.id: names[node.level][levels[node.level][node.members[0]]] for node in root.walk()})


def _groups(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label but -1, in order of the labels."""
    order = np.argsort(labels, kind="stable")
    order = order[labels[order] >= 0]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
