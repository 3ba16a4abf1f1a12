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
    candidates = np.flatnonzero(_eligible(links, degrees, size))
    queue = candidates[np.argsort(-degrees[candidates], kind="stable")]
    place_of = np.full(len(degrees), len(queue))  # other nodes share a spare last place, which is never active
    place_of[queue] = np.arange(len(queue))
    unpicked = np.arange(len(queue) + 1) < len(queue)
    active, picks = unpicked.copy(), np.empty(size, np.intp)
    for turn in range(size):
        if not active[active.argmax()]:
            active = unpicked.copy()
        place = active.argmax()
        picks[turn] = node = queue[place]
        unpicked[place] = active[place] = False
        active[place_of[links.indices[links.indptr[node] : links.indptr[node + 1]]]] = False
    return picks


def _eligible(links: sparse.csr_array, degrees: np.ndarray, size: int) -> np.ndarray:
    """The nodes above the median degree, or all nodes if those are too few.

    Each large component has its own median, or a dense one would keep all the others out of the sample.
    """
    eligible = degrees > np.median(degrees)
    components = connected_components(links, directed=False)[1]
    large = np.flatnonzero(np.bincount(components) * size >= _LEAST_PICKS * len(degrees))
    if len(large) > 1:
        for component, median in zip(large, ndimage.median(degrees, components, large), strict=True):
            inside = components == component
            above = degrees[inside] > median
            eligible[inside] = above if above.mean() >= size / len(degrees) else True
    return eligible if eligible.sum() >= size else np.ones(len(degrees), bool)
