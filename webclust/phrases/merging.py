"""From base clusters to folders. A grouping gives each base cluster the number of its group."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from webclust.clustering.chameleon import Dendrogram, build_dendrogram, merge_score, neighbour_graph
from webclust.nodes import Node
from webclust.phrases.base_clusters import BaseClusters

_NEIGHBOURS = 10  # the edges that each base cluster chooses in STCC
_SURPRISE = 4  # standard deviations by which a weak link's overlap must exceed chance
_LEAST_SHARED = 3  # documents in a weak link
_WEAK_LINK_SHARE = 0.14  # weak links never make a cluster of more than this share of the documents


def merge_by_overlap(bases: BaseClusters, threshold: float = 0.5) -> np.ndarray:
    """STC: the connected components of the graph that links base clusters which overlap by more than `threshold`."""
    links = sparse.csr_array(bases.overlap() > threshold, dtype=float)
    _, groups = connected_components(links, connection="strong")  # which, unlike "weak", needs no transpose
    return groups


def merge_by_chameleon(
    bases: BaseClusters, part_size: int = 5, fit: Callable = merge_score, weigh: Callable = BaseClusters.jaccard
) -> Dendrogram:
    """STCC: Chameleon, with `fit` as its merge score, on edges weighed by `weigh`. Each cut is a grouping."""
    if not len(bases):
        return Dendrogram(np.zeros(0, dtype=int), [], [])
    return build_dendrogram(neighbour_graph(weigh(bases), _NEIGHBOURS), part_size, fit)


def merge_by_linkage(similarities: np.ndarray, method: str, lots: np.ndarray | None = None) -> Dendrogram:
    """SciPy's "single" or "average" link, one merge at a time. Groups with no similarity between them stay apart.

    Equal merges are made in an order that comes from the base clusters' places, or from `lots`, a permutation of them.
    """
    n = len(similarities)
    order = np.arange(n) if lots is None else lots
    if n < 2:
        return Dendrogram(np.arange(n), [], [])
    distances = squareform(1 - similarities[np.ix_(order, order)], checks=False)
    merges = [(int(one), int(other)) for one, other, distance, _ in linkage(distances, method) if distance < 1]
    return Dendrogram(np.argsort(order), merges, [True] * len(merges))


def join_weak_links(bases: BaseClusters, groups: np.ndarray) -> np.ndarray:
    """Our addition to STC: join small groups whose phrases meet far more often than chance, greatest overlap first.

    Among n documents, unrelated A and B would share about |A| |B| / n, give or take the square root of that (Poisson).
    """
    n_documents = bases.sentences.n_documents
    expected = np.outer(bases.sizes / n_documents, bases.sizes)
    is_surprising = bases.shared - expected > _SURPRISE * np.sqrt(expected)
    is_link = is_surprising & (bases.shared >= _LEAST_SHARED) & (groups[:, None] != groups)
    ones, others = np.nonzero(np.triu(is_link))
    strongest_first = np.argsort(-bases.overlap()[ones, others], kind="stable")

    groups = groups.copy()
    documents_of = {groups[group[0]]: set(bases.documents(*group)) for group in bases.ranked(groups)}
    refused = set()  # groups only grow, so a refusal is final
    for link in strongest_first:
        kept = groups[ones[link]]
        joined = groups[others[link]]
        if kept == joined or (kept, joined) in refused:
            continue
        union = documents_of[kept] | documents_of[joined]
        if len(union) <= _WEAK_LINK_SHARE * n_documents:
            documents_of[kept] = union
            groups[groups == joined] = kept
        else:
            refused.add((kept, joined))
    return groups


def name_folders(bases: BaseClusters, groupings: Sequence[np.ndarray]) -> Iterator[Node]:
    """The groups of the first grouping, best first. Finer groupings, and last the single phrases, give sub-folders.

    A folder takes its best phrase that names no folder above it or before it. One with no such phrase is left out,
    since it would only repeat another; its texts stay in its parent.
    """
    spelling = cache(bases.label)
    ids = count()

    def subgroups(group: list[int]) -> list[list[int]]:
        """The parts of a group in the first grouping that divides it."""
        for grouping in groupings[1:]:
            parts = bases.ranked(grouping, group)
            if len(parts) > 1:
                return parts
        return [[base] for base in group] if len(group) > 1 else []

    def free_name(group: list[int], taken: set[str]) -> str | None:
        """The best phrase that is not taken or, failing that, a rarer spelling of the first."""
        for base in group:
            if spelling(base).lower() not in taken:
                return spelling(base)
        respelt = bases.label(group[0], avoid=taken)
        return None if respelt.lower() in taken else respelt

    def folders(siblings: list[list[int]], names_above: set[str], level: int) -> Iterator[Node]:
        taken = set(names_above)
        for group in siblings:
            name = free_name(group, taken)
            if name is None:
                continue
            taken.add(name.lower())
            number = next(ids)  # before its children take theirs
            children = tuple(folders(subgroups(group), names_above | {name.lower()}, level + 1))
            score = float(bases.scores[group].sum())
            yield Node(number, name, tuple(bases.documents(*group)), children, level, score)

    return folders(bases.ranked(groupings[0]), set(), 0)


def first_holders(folders: Sequence[Sequence[int]], n_texts: int) -> np.ndarray:
    """For each text, the number of the first of these overlapping folders that holds it, or -1."""
    labels = np.full(n_texts, -1)
    for number in reversed(range(len(folders))):
        labels[list(folders[number])] = number
    return labels
