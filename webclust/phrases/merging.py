"""Two ways from base clusters to clusters: STC's connected components and STCC's Chameleon."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np
from numba import njit

from webclust.clustering.chameleon import Dendrogram, build_dendrogram, strongest_edges
from webclust.phrases.base_clusters import BaseClusters

_SURPRISE = 4  # standard deviations by which a weak link's overlap must exceed chance
_WEAK_LINK_SHARE = 0.14  # weak links never make a cluster of more than this share of the documents
_SUBFOLDERS = 4


@dataclass(frozen=True)
class Cluster:
    """A named set of texts, given by their positions. Its documents and score are those of its children together.

    `bases` lists the base clusters in it, best first. A cluster with only one phrase has no children.
    """

    label: str
    documents: list[int]
    score: float
    children: list["Cluster"] = field(default_factory=list, repr=False)
    bases: list[int] = field(default_factory=list, repr=False)


class Branch(NamedTuple):
    """Base clusters, best first, and how they divide. With no branches they divide into single ones."""

    bases: list[int]
    branches: Sequence["Branch"] = ()


def merge_by_overlap(bases: BaseClusters, threshold: float, weak_links: bool) -> list[Branch]:
    """The connected components of the graph that links base clusters which overlap by more than `threshold`.

    Weak links then join small components whose phrases meet far more often than chance, greatest overlap first.
    """
    sizes, n_documents = bases.sizes, bases.members.shape[1]
    overlap = bases.overlap()
    strong = overlap > threshold
    expected = np.outer(sizes / n_documents, sizes)
    weak = weak_links & (bases.shared > 2) & (bases.shared - expected > _SURPRISE * np.sqrt(expected))
    ones, others = np.nonzero(np.triu(strong | weak))
    order = np.argsort(-overlap[ones, others], kind="stable")
    holds = np.zeros((len(bases), n_documents), dtype=bool)
    holds[np.repeat(np.arange(len(bases)), sizes), bases.members.indices] = True
    groups = _join(ones[order], others[order], strong, holds, _WEAK_LINK_SHARE * n_documents)
    return [Branch(members) for members in _members(groups).values()]


@njit(cache=True, nogil=True)
def _join(ones: np.ndarray, others: np.ndarray, strong: np.ndarray, holds: np.ndarray, largest: float) -> np.ndarray:
    """Follow links in order: a strong one always, a weak one only if the union holds at most `largest` documents."""
    groups = np.arange(len(holds))
    refused = np.zeros_like(strong)  # groups only grow, so a refusal is final
    for link in range(len(ones)):
        kept, joined = groups[ones[link]], groups[others[link]]
        if kept == joined or refused[kept, joined]:
            continue
        both = holds[kept] | holds[joined]
        if strong[ones[link], others[link]] or both.sum() <= largest:
            holds[kept] = both
            groups[groups == joined] = kept
        else:
            refused[kept, joined] = refused[joined, kept] = True
    return groups


def merge_by_chameleon(
    bases: BaseClusters, n_groups: int, n_neighbours: int, count_islands: bool
) -> tuple[list[Branch], Dendrogram]:
    """Chameleon on the Jaccard graph, stopped at `n_groups`. An island is a part with no edge to any other."""
    largest_part = max(1, min(max(5, ceil(0.02 * len(bases))), len(bases) // n_groups))
    tree = build_dendrogram(strongest_edges(bases.jaccard(), n_neighbours), largest_part)
    n_parts, members = tree.n_parts, _members(tree.parts)
    for node, (one, other) in enumerate(tree.merges, n_parts):
        members[node] = sorted(members[one] + members[other])

    def branch(node: int) -> Branch:
        """Undo the last few merges at once, since folders in twos would nest too deeply to browse."""
        inside = [node]
        while len(inside) < _SUBFOLDERS and (last := max(inside)) >= n_parts:
            inside.remove(last)
            inside += tree.merges[last - n_parts]
        return Branch(members[node], [branch(child) for child in inside if child != node])

    return [branch(node) for node in _members(tree.cut(n_groups, 0 if count_islands else largest_part + 1))], tree


def _members(groups: np.ndarray) -> dict[int, list[int]]:
    members: dict[int, list[int]] = {}
    for base, group in enumerate(groups.tolist()):
        members.setdefault(group, []).append(base)
    return members


def make_clusters(bases: BaseClusters, branches: Sequence[Branch], limit: int | None) -> list[Cluster]:
    """The best `limit` branches as named clusters, best first.

    Each takes its best phrase that names no cluster above it or before it, if it has one.
    """
    scores, spelling = bases.scores.tolist(), cache(bases.label)

    def total(branch: Branch) -> float:
        return sum(scores[base] for base in branch.bases)

    def divide(branch: Branch) -> Sequence[Branch]:
        """A branch's sub-folders. Phrases that are spelt alike, as the characters of one word are, stay together."""
        if len(branch.bases) == 1:
            return []
        alike: dict[str, list[int]] = {}
        for base in branch.bases:
            alike.setdefault(spelling(base).lower(), []).append(base)
        return [] if len(alike) == 1 else branch.branches or [Branch(same) for same in alike.values()]

    def build(siblings: Sequence[Branch], above: frozenset[str], most: int | None = None) -> list[Cluster]:
        clusters, taken = [], set(above)
        for branch in sorted(siblings, key=lambda branch: (-total(branch), branch.bases[0]))[:most]:
            best = branch.bases[0]
            label = next((name for name in map(spelling, branch.bases) if name.lower() not in taken), None)
            label = label or bases.label(best, avoid=taken - above)
            taken.add(label.lower())
            parts = divide(branch)
            children = build(parts, above | {label.lower()}) if parts else []
            held = [child.documents for child in children] or map(bases.documents, branch.bases)
            clusters.append(Cluster(label, sorted(set().union(*held)), total(branch), children, branch.bases))
        return clusters

    return build(branches, frozenset(), limit)
