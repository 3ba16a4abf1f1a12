"""From base clusters to folders. A grouping gives each base cluster the number of its group."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from webclust.clustering.chameleon import Dendrogram, build_dendrogram, merge_score, strongest_edges
from webclust.nodes import Node
from webclust.phrases.base_clusters import BaseClusters

_NEIGHBOURS = 10  # the edges that each base cluster chooses in STCC
_SURPRISE = 4  # standard deviations by which a weak link's overlap must exceed chance
_WEAK_LINK_SHARE = 0.14  # weak links never make a cluster of more than this share of the documents


def merge_by_overlap(bases: BaseClusters, threshold: float = 0.5) -> np.ndarray:
    """STC: the connected components of the graph that links base clusters which overlap by more than `threshold`."""
    return connected_components(sparse.csr_array(bases.overlap() > threshold), connection="strong")[1]


def merge_by_chameleon(
    bases: BaseClusters, part_size: int = 5, fit: Callable = merge_score, weigh: Callable = BaseClusters.jaccard
) -> Dendrogram:
    """STCC: Chameleon, with `fit` as its merge score, on edges weighed by `weigh`. Each cut is a grouping."""
    if not len(bases):
        return Dendrogram(np.zeros(0, dtype=int), [], [])
    return build_dendrogram(strongest_edges(weigh(bases), _NEIGHBOURS), part_size, fit)


def join_weak_links(bases: BaseClusters, groups: np.ndarray) -> np.ndarray:
    """Our addition to STC: join small groups whose phrases meet far more often than chance, greatest overlap first."""
    n_documents, groups = bases.members.shape[1], groups.copy()
    expected = np.outer(bases.sizes / n_documents, bases.sizes)
    surprising = (bases.shared > 2) & (bases.shared - expected > _SURPRISE * np.sqrt(expected))
    links = np.argwhere(np.triu(surprising) & (groups[:, None] != groups))
    held, refused = {groups[group[0]]: set(bases.documents(*group)) for group in bases.ranked(groups)}, set()
    for one, other in links[np.argsort(-bases.overlap()[tuple(links.T)], kind="stable")].tolist():
        kept, joined = pair = groups[one], groups[other]
        if kept == joined or pair in refused:
            continue
        if len(both := held[kept] | held[joined]) <= _WEAK_LINK_SHARE * n_documents:
            held[kept], groups[groups == joined] = both, kept
        else:
            refused.add(pair)  # groups only grow, so a refusal is final
    return groups


def name_folders(bases: BaseClusters, groupings: Sequence[np.ndarray]) -> Iterator[Node]:
    """The groups of the first grouping, best first. Finer groupings, and last the single phrases, give sub-folders.

    A folder takes its best phrase that names no folder above it or before it. One with no such phrase is left out,
    since it would only repeat another; its texts stay in its parent.
    """
    spelling, ids = cache(bases.label), count()

    def divide(group: list[int]) -> list[list[int]]:
        finer = (bases.ranked(grouping, group) for grouping in (*groupings, np.arange(len(bases))))
        return next((parts for parts in finer if len(parts) > 1), [])

    def folders(siblings: list[list[int]], above: set[str], level: int) -> Iterator[Node]:
        taken = set(above)
        for group in siblings:
            name = next((name for name in map(spelling, group) if name.lower() not in taken), None)
            name = name or bases.label(group[0], avoid=taken)
            if name.lower() not in taken:
                taken.add(name.lower())
                number, score = next(ids), float(bases.scores[group].sum())
                children = folders(divide(group), above | {name.lower()}, level + 1) if len(group) > 1 else ()
                yield Node(number, name, tuple(bases.documents(*group)), tuple(children), level, score)

    return folders(bases.ranked(groupings[0]), set(), 0)
