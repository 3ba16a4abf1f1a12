"""Scope lists (Zaki 2002): where a pattern occurs, in a form that tells where it can grow.

Nodes are numbered in preorder, so the descendants of node l are the numbers after it up to some u. [l, u] is its scope.
TreeMiner lists every embedding, and 50 equal siblings have two million embeddings of five. Here, as in Zaki's
TreeMinerD, an entry holds only the nodes that match the pattern's rightmost path, which is all that growth depends on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from webclust.records import TEXT_LABEL, Tree
from webclust.structure.subtrees import Subtree

Numbers = NDArray[np.integer]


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
            yield ScopeList(self, Subtree(((0, self.names[self.labels[own[0]]]),)), own)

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
    nodes: Numbers  # what the pattern's last node matches
    prefix: ScopeList | None = None  # the list of the pattern without its last node
    sources: Numbers = field(default_factory=lambda: np.empty(0, np.int32))  # the run of `prefix` that each grew from
    _known_runs: dict[int, tuple[Numbers, Numbers, Numbers]] = field(default_factory=dict)

    @property
    def depth(self) -> int:
        """The depth of the last node."""
        return self.pattern.nodes[-1][0]

    @cached_property
    def paths(self) -> Numbers:
        """One row per entry, from the root's match down to the last node's."""
        if self.prefix is None:
            return self.nodes[:, None]
        starts = self.prefix._runs(self.depth)[0]
        return np.column_stack([self.prefix.paths[starts[self.sources], : self.depth], self.nodes])

    @property
    def roots(self) -> Numbers:
        """What the pattern's root matches, in each entry."""
        if self.prefix is None:
            return self.nodes
        return self.prefix.paths[self.prefix._runs(self.depth)[0][self.sources], 0]

    def grow(
        self, depth: int, keep: Callable[[Numbers, Numbers], Numbers], spend: Callable[[int], None] = lambda _: None
    ) -> Iterator[ScopeList]:
        """The lists of the patterns with one more node, at this depth.

        `keep` is given the label and tree of each new entry, sorted, and returns the labels worth a list.
        """
        forest = self.forest
        starts, _, after = self._runs(depth)
        # Of entries that agree down to the new node's parent, the one that ends first leaves the most room.
        sources, nodes = forest.below(self.paths[starts, depth - 1], np.minimum.reduceat(after, starts), spend)
        if not len(nodes):
            return
        order = np.argsort(forest.labels[nodes], kind="stable")
        sources, nodes = sources[order], nodes[order]
        labels = forest.labels[nodes]
        kept = np.asarray(keep(labels, forest.trees[nodes]), dtype=labels.dtype)
        for code, start, stop in zip(kept, labels.searchsorted(kept), labels.searchsorted(kept, "right"), strict=True):
            if start < stop:
                pattern = Subtree((*self.pattern.nodes, (depth, forest.names[code])))
                yield ScopeList(forest, pattern, nodes[start:stop], self, sources[start:stop])

    def matched(self) -> Iterator[Numbers]:
        """For each node of the pattern, last to first, what it matches in some embedding of the whole pattern."""
        step, live = self, np.ones(len(self.nodes), dtype=bool)
        while step.prefix is not None:
            yield step.nodes[live]
            starts, runs, after = step.prefix._runs(step.depth)
            latest = np.full(len(starts), -1, dtype=step.nodes.dtype)
            np.maximum.at(latest, step.sources[live], step.nodes[live])
            step, live = step.prefix, after < latest[runs]
        yield step.nodes[live]

    def _runs(self, depth: int) -> tuple[Numbers, Numbers, Numbers]:
        """Entries that agree above `depth` form a run. Gives the runs' starts, and each entry's run and last node used.

        A new sibling must come after the scope of the node now at that depth; a first child, after its parent.
        """
        if depth not in self._known_runs:
            is_start = np.append(True, (self.paths[1:, :depth] != self.paths[:-1, :depth]).any(axis=1))
            after = self.nodes if depth > self.depth else self.forest.ends[self.paths[:, depth]]
            self._known_runs[depth] = np.flatnonzero(is_start), is_start.cumsum(dtype=np.int32) - 1, after
        return self._known_runs[depth]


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
