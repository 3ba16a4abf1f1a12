"""Corrections to a tree of clusters. Each function gives a new tree, in which every node lies within its parent.

`level` is the level that the user works at, and `fresh` gives ids that were never used. A node that needs a new name
is left without one.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from webclust.clustering.labels import closest
from webclust.nodes import ROOT, Node, largest_first


def merge(root: Node, level: int, clusters: Sequence[int], fresh: Iterator[int]) -> Node:
    """Join clusters under the first one's id and parent. What was within them stays apart at the finer levels."""
    nodes = [find(root, cluster) for cluster in clusters]
    parts: list[Node] = []
    if any(node.children for node in nodes):
        for node in nodes:
            parts += node.children or [Node(next(fresh), "", node.members)]
        finer = min(child.level for node in nodes for child in node.children)
        parts = [replace(part, level=finer) for part in parts]
    members = _union(node.members for node in nodes)
    merged = replace(nodes[0], name="", members=members, children=largest_first(parts))
    return _replaced(root, merged.id, [merged], level, taking=set(members))


def split(root: Node, level: int, cluster: int, parts: Sequence[Collection[int]], fresh: Iterator[int]) -> Node:
    """Divide a cluster's members into these parts, of which the first keeps the id. Finer nodes are cut to fit."""
    whole = find(root, cluster)
    part_of = {member: number for number, part in enumerate(parts) for member in part}
    ids = [cluster, *(next(fresh) for _ in parts[1:])]

    def piece(node: Node, part: int) -> Node:
        """What a finer node has in this part. It keeps its id and name in the part that has most of it."""
        members = tuple(member for member in node.members if part_of[member] == part)
        home = Counter(part_of[member] for member in node.members).most_common(1)[0][0]
        cut = replace(node, members=members, children=pieces(node, part))
        return cut if part == home else replace(cut, id=next(fresh), name="")

    def pieces(node: Node, part: int) -> tuple[Node, ...]:
        present = [child for child in node.children if any(part_of[member] == part for member in child.members)]
        return largest_first(piece(child, part) for child in present)

    nodes = [Node(id, "", _union([parts[part]]), pieces(whole, part), level) for part, id in enumerate(ids)]
    if whole.level < level:  # it is also a cluster of coarser levels, where it stays whole
        nodes = [replace(whole, id=next(fresh), children=largest_first(nodes))]
    return _replaced(root, cluster, nodes, level)


def move(root: Node, level: int, items: Collection[int], cluster: int, vectors: sparse.csr_array) -> Node:
    """Put items in a cluster, and at each finer level in the nearest part of where they then are. -1 is none."""
    if cluster < 0:
        return replace(without(root, set(items), level), members=root.members)
    target = find(root, cluster)
    arrivals = set(items).difference(target.members)
    return _replaced(root, cluster, [_with_items(target, arrivals, vectors)], level, taking=arrivals)


def place(root: Node, level: int, items: Collection[int], cluster: int, vectors: sparse.csr_array) -> Node:
    """The same as `move`, for items that are in no node yet."""
    return _replaced(root, cluster, [_with_items(find(root, cluster), items, vectors)], level)


def insert(root: Node, level: int, node: Node) -> Node:
    """Make this node a cluster of the level, within the narrowest broader topic that holds all of its members."""
    members = set(node.members)
    parent = root
    for other in root.walk():  # parents come first, so the last to fit is the narrowest
        if _is_above(other, level) and members.issubset(other.members):
            parent = other
    newcomer = replace(node, level=parent.children[0].level if parent.children else 0)
    siblings = _all_without(parent.children, members, level)
    grown = replace(parent, children=largest_first([*siblings, newcomer]))
    return grown if parent is root else _replaced(root, parent.id, [grown], level)


def without(node: Node, items: set[int], level: int) -> Node:
    """The node without these items.

    A broad topic that loses all its clusters is emptied too, or its unclustered items would become a cluster.
    """
    if items.isdisjoint(node.members):
        return node
    children = _all_without(node.children, items, level)
    if _is_above(node, level) and not children:
        return replace(node, members=(), children=())
    members = tuple(member for member in node.members if member not in items)
    return replace(node, members=members, children=children)


def relisted(root: Node, new_positions: np.ndarray, n_items: int) -> Node:
    """The tree over another list of items, given each old item's position there, or -1. Empty nodes are kept."""

    def relist(node: Node) -> Node:
        positions = new_positions[np.array(node.members, dtype=int)]
        members = tuple(np.sort(positions[positions >= 0]).tolist())
        return replace(node, members=members, children=tuple(map(relist, node.children)))

    return replace(relist(root), members=tuple(range(n_items)))


def tidied(node: Node, level: int, kept: Collection[int]) -> Node:
    """The tree without empty nodes and, below the level, without those that hold all of their parent, unless `kept`."""
    children = largest_first(filter(_is_held, (tidied(child, level, kept) for child in node.children)))
    if node.id != ROOT and _is_above(node, level) and not children:
        return replace(node, members=(), children=())
    if len(children) == 1:
        child = children[0]
        if child.level > level and len(child.members) == len(node.members) and child.id not in kept:
            children = child.children
    return replace(node, children=children)


def find(root: Node, id: int) -> Node:
    """The node with this id."""
    return next(node for node in root.walk() if node.id == id)


def _replaced(root: Node, id: int, nodes: Sequence[Node], level: int, taking: set[int] | None = None) -> Node:
    """The tree with `nodes` in place of one node. Its ancestors gain their members, and all others lose `taking`."""
    parents = {child.id: parent for parent in [root, *root.walk()] for child in parent.children}
    while True:
        parent = parents[id]
        siblings: Sequence[Node] = [child for child in parent.children if child.id != id]
        if taking:
            siblings = _all_without(siblings, taking, level)
        children = largest_first([*siblings, *nodes])
        if parent is root:
            return replace(root, children=children)
        members = _union(node.members for node in [parent, *nodes])
        nodes = [replace(parent, members=members, children=children)]
        id = parent.id


def _with_items(node: Node, items: Collection[int], vectors: sparse.csr_array) -> Node:
    """The node with further members, each of which also joins the child whose centre is nearest."""
    if not len(items):
        return node
    arrivals = np.array(sorted(items), dtype=int)
    children = node.children
    if children:
        residents = np.array([member for child in children for member in child.members], dtype=int)
        homes = np.repeat([child.id for child in children], [len(child.members) for child in children])
        nearest, _ = closest(vectors[arrivals], vectors[residents], homes)
        children = largest_first(_with_items(child, arrivals[nearest == child.id], vectors) for child in children)
    return replace(node, members=_union([node.members, arrivals.tolist()]), children=children)


def _all_without(nodes: Iterable[Node], items: set[int], level: int) -> tuple[Node, ...]:
    """These nodes without the items, less those that this leaves empty."""
    return largest_first(filter(_is_held, (without(node, items, level) for node in nodes)))


def _is_above(node: Node, level: int) -> bool:
    """Whether the node is broader than the level's clusters, so that they are found among its descendants."""
    return bool(node.children) and node.children[0].level <= level


def _is_held(node: Node) -> bool:
    return bool(node.members)


def _union(groups: Iterable[Iterable[int]]) -> tuple[int, ...]:
    return tuple(sorted(set[int]().union(*groups)))
