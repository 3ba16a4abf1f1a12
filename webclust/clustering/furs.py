"""FURS: fast and unique representative subset selection (Mall, Langone and Suykens, 2013)."""

from typing import Any

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

_LEAST_PICKS = 5  # a component is treated on its own if its fair share of the sample is at least this


def furs(graph: Any, size: int, *, among: np.ndarray | None = None) -> np.ndarray:
    """Pick `size` well-connected nodes from all over a symmetric graph, or from its subgraph on the nodes `among`.

    Take the active candidate of highest degree, the lowest index on a tie, and deactivate its neighbours. When none
    is active, reactivate them all. The nodes are returned in the order picked.
    """
    links = sparse.csr_array(graph)
    if among is not None:
        return among[furs(links[among][:, among], size)]
    size = min(size, links.shape[0])
    if not size:
        return np.empty(0, np.intp)
    degrees = links.sum(axis=1)
    candidates = np.flatnonzero(_is_candidate(links, degrees, size))
    queue = candidates[np.argsort(-degrees[candidates], kind="stable")]
    links_in_queue = links[queue][:, queue]

    # From here on a node is known by its place in the queue, so the best active node is the first.
    is_unpicked = np.ones(len(queue), bool)
    is_active = is_unpicked.copy()
    picks = []
    for _ in range(size):
        if not is_active.any():
            is_active = is_unpicked.copy()
        best = is_active.argmax()
        picks.append(best)
        neighbours = links_in_queue.indices[links_in_queue.indptr[best] : links_in_queue.indptr[best + 1]]
        is_unpicked[best] = False
        is_active[best] = False
        is_active[neighbours] = False
    return queue[picks]


def _is_candidate(links: sparse.csr_array, degrees: np.ndarray, size: int) -> np.ndarray:
    """Which nodes are above the median degree; or all nodes, if those are fewer than the sample's `size`.

    Each large component has its own median, or a dense one would keep all the others out of the sample.
    """
    n_nodes = len(degrees)
    is_candidate = degrees > np.median(degrees)
    _, components = connected_components(links, directed=False)
    fair_picks = np.bincount(components) * size / n_nodes
    large_components = np.flatnonzero(fair_picks >= _LEAST_PICKS)
    if len(large_components) > 1:
        medians = ndimage.median(degrees, components, large_components)
        for component, median in zip(large_components, medians, strict=True):
            is_inside = components == component
            is_above = degrees[is_inside] > median
            has_enough = is_above.sum() >= fair_picks[component]
            is_candidate[is_inside] = is_above if has_enough else True
    return is_candidate if is_candidate.sum() >= size else np.ones(n_nodes, bool)
