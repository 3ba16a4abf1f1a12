"""Patterns and their scope lists (Zaki 2002): where each occurs, in a form that tells where it can grow.

Nodes are numbered in preorder, so the descendants of node l are the numbers after it up to some u. [l, u] is its scope.
TreeMiner lists every embedding, and 50 equal siblings have two million embeddings of five. Here, as in Zaki's
TreeMinerD, an entry holds only the nodes that match the pattern's rightmost path, which is all that growth depends on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, permutations, product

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
        latest, parents = {-1: -1}, []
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
        starts = [node for node, (depth, _) in enumerate(self.nodes) if depth == self.nodes[0][0] + 1]
        return (Subtree(self.nodes[start:end]) for start, end in zip(starts, [*starts[1:], len(self)], strict=False))


class Forest:
    """The nodes of many trees in one numbering. `#text` leaves are numbered, but no pattern matches them."""

    def __init__(self, trees: Sequence[Tree], *, embedded: bool) -> None:
        self.embedded, self.n_trees = embedded, len(trees)
        sizes = np.array([len(tree.labels) for tree in trees], dtype=np.int64)
        self.names = sorted({label for tree in trees for label in tree.labels})
        self.codes = {name: code for code, name in enumerate(self.names)}
        labels = map(self.codes.__getitem__, chain.from_iterable(tree.labels for tree in trees))
        self.labels = np.fromiter(labels, np.min_scalar_type(len(self.names)))  # small types sort in linear time
        self.trees = np.repeat(np.arange(len(trees), dtype=np.int32), sizes)
        parents = np.fromiter(chain.from_iterable(tree.parents for tree in trees), np.int64)
        self.parents = np.where(parents < 0, -1, parents + (sizes.cumsum() - sizes)[self.trees])
        self.ends = _last_descendants(self.parents)
        self.use_labels(self.names)

    def use_labels(self, names: Iterable[str]) -> None:
        """Let patterns grow by these labels only."""
        codes = [self.codes[name] for name in names if name in self.codes and name != TEXT_LABEL]
        nodes = np.flatnonzero(np.isin(self.labels, codes))
        keys = self._key(self.parents[nodes], nodes)
        order = np.argsort(keys)
        self._nodes, self._keys = nodes[order].astype(np.int32), keys[order]

    def single_nodes(self) -> Iterator[ScopeList]:
        """The scope list of each label."""
        nodes = np.sort(self._nodes)
        nodes = nodes[np.argsort(self.labels[nodes], kind="stable")]
        for own in np.split(nodes, run_starts(self.labels[nodes]))[1:]:
            yield ScopeList(self, Subtree(((0, self.names[self.labels[own[0]]]),)), own[:, None])

    def below(self, tops: Numbers, after: Numbers, spend: Callable[[int], None]) -> tuple[Numbers, Numbers]:
        """Every (i, node) where the node comes after after[i] and can hang under tops[i]."""
        first = np.searchsorted(self._keys, self._key(tops, after), side="right")
        counts = np.searchsorted(self._keys, self._key(tops, self.ends[tops]), side="right") - first
        spend(int(counts.sum()))
        which = np.repeat(np.arange(len(tops), dtype=np.int32), counts)
        return which, self._nodes[np.arange(len(which)) + (first - counts.cumsum() + counts)[which]]

    def _key(self, tops: Numbers, nodes: Numbers) -> Numbers:
        """An order in which a node's descendants (embedded) or its children (induced) lie side by side."""
        return nodes if self.embedded else tops.astype(np.int64) * len(self.labels) + nodes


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
        """
        forest = self.forest
        starts, after = self._runs(depth)
        # Of entries that agree down to the new node's parent, the one that ends first leaves the most room.
        sources, nodes = forest.below(self.paths[starts, depth - 1], np.minimum.reduceat(after, starts), spend)
        order = np.argsort(forest.labels[nodes], kind="stable")
        sources, nodes = sources[order], nodes[order]
        labels = forest.labels[nodes]
        kept = np.asarray(keep(labels, forest.trees[nodes]), dtype=labels.dtype)
        for code, start, stop in zip(kept, labels.searchsorted(kept), labels.searchsorted(kept, "right"), strict=True):
            if start < stop:
                pattern = Subtree((*self.pattern.nodes, (depth, forest.names[code])))
                paths = np.column_stack([self.paths[starts[sources[start:stop]], :depth], nodes[start:stop]])
                yield ScopeList(forest, pattern, paths, (self, sources[start:stop]))

    def matched(self) -> Iterator[Numbers]:
        """For each node of the pattern, last to first, what it matches in some embedding of the whole pattern."""
        step, live = self, np.ones(len(self.paths), dtype=bool)
        while step.origin:
            yield (nodes := step.paths[live, -1])
            prefix, sources = step.origin
            starts, after = prefix._runs(step.paths.shape[1] - 1)
            latest = np.full(len(starts), -1, dtype=nodes.dtype)
            np.maximum.at(latest, sources[live], nodes)
            step, live = prefix, after < np.repeat(latest, np.diff(starts, append=len(after)))
        yield step.paths[live, -1]

    def _runs(self, depth: int) -> tuple[Numbers, Numbers]:
        """Entries that agree above `depth` form a run. Gives the runs' starts, and the last node that each entry uses.

        A new sibling must come after the scope of the node now at that depth; a first child, after its parent.
        """
        after = self.forest.ends[self.paths[:, depth]] if depth < self.paths.shape[1] else self.paths[:, -1]
        return run_starts(*self.paths[:, :depth].T), after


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
    ends = np.arange(len(parents))
    children = np.flatnonzero(parents >= 0)
    np.maximum.at(ends, parents[children], children)
    while not np.array_equal(further := ends[ends], ends):  # the last child's last child, and so on, by doubling
        ends = further
    return ends.astype(np.int32)
