"""Cutting a weighted graph in two, each side getting at least a quarter of the nodes, through as little as possible."""

import heapq
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import sparse

from webclust.compiled import compiled

# A CSR matrix. Node i's edges are numbered from starts[i] up to starts[i + 1], and each has a far end and a weight.
Graph = tuple[np.ndarray, np.ndarray, np.ndarray]

_LEAST_SHARE = 0.25  # of the nodes, on each side
_STARTS = 10
_PATIENCE = 100  # moves that may fail to improve a cut before a pass gives up
_ROUNDING = 1e-12  # of the total weight: a smaller change is no improvement


class Cut(NamedTuple):
    """Which side each node is on, and the total weight and the number of the edges between the sides."""

    side: np.ndarray
    weight: float
    edges: int


def bisect(graph: sparse.csr_array, nodes: np.ndarray | None = None) -> Cut:
    """The lightest of several cuts of a symmetric graph without loops, or of the subgraph of `nodes` (in rising order).

    Each cut is grown outwards from one node, then refined by the method of Fiduccia and Mattheyses (1982). It is a
    heuristic: the problem is NP-hard.
    """
    arrays = _subgraph(graph, np.arange(graph.shape[0]) if nodes is None else np.asarray(nodes))
    starts, _, weights = arrays
    n = len(starts) - 1
    least = ceil(_LEAST_SHARE * n)
    least_gain = _ROUNDING * weights.sum()
    grown = [_grow(arrays, start, least) for start in range(0, n, ceil(n / _STARTS))]
    different = {side.tobytes(): side for side in grown}  # neighbouring starts often grow into the same side
    cuts = []
    for side in different.values():
        while _refine(arrays, side, least, least_gain):
            pass
        cuts.append(Cut(side, *_crossing(arrays, side)))
    return min(cuts, key=lambda cut: cut.weight)


def _subgraph(graph: sparse.csr_array, nodes: np.ndarray) -> Graph:
    """graph[nodes][:, nodes], without SciPy's checks, which take longer than cutting a small graph does."""
    degrees = graph.indptr[nodes + 1] - graph.indptr[nodes]
    starts = np.append(0, np.cumsum(degrees))
    edges = np.arange(starts[-1]) + np.repeat(graph.indptr[nodes] - starts[:-1], degrees)
    new_number = np.full(graph.shape[0], -1)
    new_number[nodes] = np.arange(len(nodes))
    ends = new_number[graph.indices[edges]]
    inside = np.flatnonzero(ends >= 0)
    return np.searchsorted(inside, starts), ends[inside], graph.data[edges[inside]].astype(float)


@compiled
def _crossing(graph: Graph, side: np.ndarray) -> tuple[float, int]:
    """The total weight and the number of the edges between the two sides."""
    starts, ends, weights = graph
    total = 0.0
    n_edges = 0
    for node in range(len(side)):
        for edge in range(starts[node], starts[node + 1]):
            if side[node] and not side[ends[edge]]:
                total += weights[edge]
                n_edges += 1
    return total, n_edges


@compiled
def _grow(graph: Graph, start: int, least: int) -> np.ndarray:
    """Take nodes breadth first, and stop where the cut is lightest with at least `least` nodes on each side."""
    starts, ends, weights = graph
    n = len(starts) - 1
    side = np.zeros(n, np.bool_)
    is_queued = np.zeros(n, np.bool_)
    is_queued[start] = True
    queue = [start]
    spare = 0  # where to look for a new start, when a component is used up
    cut = 0.0
    lightest = np.inf
    best_size = least
    for size in range(1, n - least + 1):
        if len(queue) < size:
            while is_queued[spare]:
                spare += 1
            is_queued[spare] = True
            queue.append(spare)
        node = queue[size - 1]
        side[node] = True
        for edge in range(starts[node], starts[node + 1]):
            other = ends[edge]
            cut += -weights[edge] if side[other] else weights[edge]
            if not is_queued[other]:
                is_queued[other] = True
                queue.append(other)
        if size >= least and cut < lightest:
            lightest = cut
            best_size = size
    for place in range(best_size, len(queue)):
        side[queue[place]] = False
    return side


@compiled
def _refine(graph: Graph, side: np.ndarray, least: int, least_gain: float) -> bool:
    """One pass of Fiduccia and Mattheyses. True if it lightened the cut by more than `least_gain`.

    Nodes cross over one by one, the cheapest first and each at most once, even if that makes the cut heavier for a
    while. Then the moves that came after the lightest cut are undone.
    """
    starts, ends, weights = graph
    n = len(side)
    cost = np.zeros(n, np.float64)  # what moving each node would add to the cut
    heap = [(np.inf, 0)]  # of (cost, node). This first entry, which is out of date, shows numba the type.
    size = 0
    for node in range(n):
        size += side[node]
        on_border = False
        for edge in range(starts[node], starts[node + 1]):
            crosses = side[ends[edge]] != side[node]
            cost[node] += -weights[edge] if crosses else weights[edge]
            on_border |= crosses
        if on_border:
            heapq.heappush(heap, (cost[node], node))

    has_moved = np.zeros(n, np.bool_)
    moves: list[int] = []
    n_kept = 0
    change = 0.0
    best_change = -least_gain
    while heap and len(moves) - n_kept < _PATIENCE:
        price, node = heapq.heappop(heap)
        new_size = size - 1 if side[node] else size + 1
        is_out_of_date = has_moved[node] or price != cost[node]
        if is_out_of_date or not least <= new_size <= n - least:
            continue
        side[node] = not side[node]
        has_moved[node] = True
        moves.append(node)
        size = new_size
        change += price
        if change < best_change:
            best_change = change
            n_kept = len(moves)
        for edge in range(starts[node], starts[node + 1]):
            other = ends[edge]
            if not has_moved[other]:
                cost[other] += 2 * weights[edge] if side[other] == side[node] else -2 * weights[edge]
                heapq.heappush(heap, (cost[other], other))

    while len(moves) > n_kept:
        node = moves.pop()
        side[node] = not side[node]
    return n_kept > 0
