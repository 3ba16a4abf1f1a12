"""A pattern: a small labelled tree that may occur inside documents."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, permutations, product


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
