"""Patterns and their scope lists (Zaki 2002): where each occurs, in a form that tells where it can grow.

Nodes are numbered in preorder, so the descendants of node l are the numbers after it up to some u. [l, u] is its scope.
TreeMiner lists every embedding, and 50 equal siblings have two million embeddings of five. Here, as in Zaki's
TreeMinerD, an entry holds only the nodes that match the pattern's rightmost path, which is all that growth depends on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, permutations, product

import numpy as np
from numpy.typing import NDArray

from webclust.records import TEXT_LABEL, Tree

Numbers = NDArray[np.integer]


@dataclass(frozen=True, slots=True, order=True, repr=False)
class Subtree:
    """Nodes in preorder, each as (depth, label). It prints as `root(child child(grandchild))`."""

    nodes: tuple[tuple[int, str], ...]

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        inside = " ".join(map(repr, self._branches()))
        return self.nodes[0][1] + (f"({inside})" if inside else "")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for _, label in self.nodes)

    @property
    def parents(self) -> tuple[int, ...]:
        """Each node's parent, as in a Tree."""
        latest = {-1: -1}  # the last node seen at each depth
        parents = []
        for node, (depth, _) in enumerate(self.nodes):
            parents.append(latest[depth - 1])
            latest[depth] = node
        return tuple(parents)

    def canonical(self) -> Subtree:
        """The ordering that stands for all orderings of this pattern: every node's branches sorted."""
        branches = sorted(branch.canonical().nodes for branch in self._branches())
        return Subtree(self.nodes[:1] + tuple(chain(*branches)))

    def orderings(self) -> set[Subtree]:
        """Every pattern that differs from this one only in the order of siblings."""
        choices = product(*(branch.orderings() for branch in self._branches()))
        orders = {order for choice in choices for order in permutations(branch.nodes for branch in choice)}
        return {Subtree(self.nodes[:1] + tuple(chain(*order))) for order in orders}

    def _branches(self) -> Iterator[Subtree]:
        """The subtree under each child of the root. Its nodes keep their depths."""
        root_depth = self.nodes[0][0]
        children = [node for node, (depth, _) in enumerate(self.nodes) if depth == root_depth + 1]
        for start, end in pairwise([*children, len(self)]):
            yield Subtree(self.nodes[start:end])


class Forest:
    """The nodes of many trees in one numbering. `#text` leaves are numbered, but no pattern matches them.

    Attributes
    ----------
    names, codes : the different labels, sorted, and each one's place among them.
    labels, trees, parents, ends : for each node, its label's code, its tree, its parent (or -1), and the end of its
        scope, which is its last descendant or itself.
    """

    def __init__(self, trees: Sequence[Tree], *, embedded: bool) -> None:
        self.embedded = embedded
        self.n_trees = len(trees)
        labels = list(chain.from_iterable(tree.labels for tree in trees))
        self.names = sorted(set(labels))
        self.codes = {name: code for code, name in enumerate(self.names)}
        code_type = np.min_scalar_type(len(self.names))  # small types sort in linear time
        self.labels = np.fromiter(map(self.codes.__getitem__, labels), code_type)
        sizes = np.array([len(tree.labels) for tree in trees], dtype=np.int64)
        self.trees = np.repeat(np.arange(len(trees), dtype=np.int32), sizes)
        roots = sizes.cumsum() - sizes
        parents_in_tree = np.fromiter(chain.from_iterable(tree.parents for tree in trees), np.int64)
        self.parents = np.where(parents_in_tree < 0, -1, parents_in_tree + roots[self.trees])
        self.ends = _last_descendants(self.parents)
        self.use_labels(self.names)

    def use_labels(self, names: Iterable[str]) -> None:
        """Let patterns grow by these labels only: index their nodes, sorted by `_key`."""
        codes = [self.codes[name] for name in names if name in self.codes and name != TEXT_LABEL]
        nodes = np.flatnonzero(np.isin(self.labels, codes))
        keys = self._key(self.parents[nodes], nodes)
        order = np.argsort(keys)
        self._nodes = nodes[order].astype(np.int32)
        self._keys = keys[order]

    def single_nodes(self) -> Iterator[ScopeList]:
        """The scope list of each label in use: all the nodes that have it."""
        nodes = np.sort(self._nodes)
        by_label = nodes[np.argsort(self.labels[nodes], kind="stable")]
        for same_label in np.split(by_label, run_starts(self.labels[by_label]))[1:]:
            name = self.names[self.labels[same_label[0]]]
            yield ScopeList(self, Subtree(((0, name),)), same_label[:, None])

    def below(self, parents: Numbers, after: Numbers, spend: Callable[[int], None]) -> tuple[Numbers, Numbers]:
        """Every (i, node), as two arrays, where the node comes after after[i] and can hang under parents[i].

        `spend` is told how many there are before they are made, and may refuse.
        """
        firsts = np.searchsorted(self._keys, self._key(parents, after), side="right")
        stops = np.searchsorted(self._keys, self._key(parents, self.ends[parents]), side="right")
        counts = stops - firsts
        spend(int(counts.sum()))
        # The ranges from firsts[i] to stops[i], laid end to end.
        which = np.repeat(np.arange(len(parents), dtype=np.int32), counts)
        shifts = stops - counts.cumsum()
        return which, self._nodes[np.arange(len(which)) + shifts[which]]

    def _key(self, parents: Numbers, nodes: Numbers) -> Numbers:
        """A sort key by which a node's descendants (embedded) or its children (induced) lie side by side."""
        if self.embedded:
            return nodes
        return parents.astype(np.int64) * len(self.labels) + nodes


@dataclass(eq=False)
class ScopeList:
    """The occurrences of one ordered pattern: an entry for each way to match its rightmost path, sorted."""

    forest: Forest
    pattern: Subtree
    paths: Numbers  # a row for each entry, from the root's match down to the last node's
    origin: tuple[ScopeList, Numbers] | None = None  # the list without the last node, and each entry's run in it

    def grow(
        self, depth: int, keep: Callable[[Numbers, Numbers], Numbers], spend: Callable[[int], None] = lambda _: None
    ) -> Iterator[ScopeList]:
        """The lists of the patterns with one more node, at this depth.

        `keep` is given the label and tree of each new entry, sorted, and returns the labels worth a list.
        `spend` is told the number of new entries, and may refuse.
        """
        forest = self.forest
        starts, last_used = self._runs(depth)
        parents = self.paths[starts, depth - 1]
        # Of entries that agree down to the new node's parent, the one that ends first leaves the most room.
        runs, nodes = forest.below(parents, np.minimum.reduceat(last_used, starts), spend)
        by_label = np.argsort(forest.labels[nodes], kind="stable")
        runs = runs[by_label]
        nodes = nodes[by_label]
        labels = forest.labels[nodes]
        kept = np.asarray(keep(labels, forest.trees[nodes]), dtype=labels.dtype)
        for code, start, stop in zip(kept, labels.searchsorted(kept), labels.searchsorted(kept, "right"), strict=True):
            if start < stop:
                pattern = Subtree((*self.pattern.nodes, (depth, forest.names[code])))
                paths = np.empty((stop - start, depth + 1), nodes.dtype)
                paths[:, :depth] = self.paths[starts[runs[start:stop]], :depth]
                paths[:, depth] = nodes[start:stop]
                yield ScopeList(forest, pattern, paths, (self, runs[start:stop]))

    def matched(self) -> Iterator[Numbers]:
        """For each node of the pattern, last to first, what it matches in some embedding of the whole pattern.

        It retraces the pattern's growth. An entry of a shorter list is part of a whole embedding if it ends before
        a node that its run grew by, in an entry that is part of one too.
        """
        scopes = self
        is_part = np.ones(len(self.paths), dtype=bool)
        while scopes.origin:
            nodes = scopes.paths[is_part, -1]
            yield nodes
            shorter, runs = scopes.origin
            starts, last_used = shorter._runs(depth=scopes.paths.shape[1] - 1)
            latest_growth = np.full(len(starts), -1, dtype=nodes.dtype)
            np.maximum.at(latest_growth, runs[is_part], nodes)
            run_lengths = np.diff(starts, append=len(last_used))
            is_part = last_used < np.repeat(latest_growth, run_lengths)
            scopes = shorter
        yield scopes.paths[is_part, -1]

    def _runs(self, depth: int) -> tuple[Numbers, Numbers]:
        """Entries that agree above `depth` form a run. Gives the runs' starts, and the last node that each entry uses.

        A new sibling must come after the scope of the node now at that depth; a first child, after its parent.
        """
        has_elder_sibling = depth < self.paths.shape[1]
        last_used = self.forest.ends[self.paths[:, depth]] if has_elder_sibling else self.paths[:, -1]
        return run_starts(*self.paths[:, :depth].T), last_used


def distinct(ascending: NDArray) -> NDArray:
    """A sorted array without its repeats."""
    return ascending[run_starts(ascending)]


def run_starts(*columns: Numbers) -> Numbers:
    """The positions at which any of the columns takes a new value."""
    is_start = np.zeros(len(columns[0]), dtype=bool)
    is_start[:1] = True
    for column in columns:
        is_start[1:] |= column[1:] != column[:-1]
    return is_start.nonzero()[0]


def _last_descendants(parents: Numbers) -> Numbers:
    """Each node's last descendant in preorder, or itself for a leaf: its last child's last child, and so on."""
    ends = np.arange(len(parents))
    children = np.flatnonzero(parents >= 0)
    np.maximum.at(ends, parents[children], children)
    while True:
        further = ends[ends]  # each pass doubles the number of steps taken
        if np.array_equal(further, ends):
            return ends.astype(np.int32)
        ends = further
