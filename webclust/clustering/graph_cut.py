"""Cutting a weighted graph in two, each side getting at least a quarter of the nodes, through as little as possible."""

import heapq
from typing import NamedTuple

import numpy as np
from scipy import sparse

from webclust.compiled import compiled

_STARTS = 10
_PATIENCE = 100  # moves that may fail to improve a cut before a pass gives up


class Cut(NamedTuple):
    side: np.ndarray  # one Boolean per node
    weight: float
    edges: int


def bisect(graph: sparse.csr_array) -> Cut:
    """The lightest of several cuts of a symmetric graph without loops. It is a heuristic: the problem is NP-hard.

    Each cut is grown outwards from one node, then refined by the method of Fiduccia and Mattheyses (1982).
    """
    return Cut(*_lightest_cut(graph.indptr, graph.indices, graph.data.astype(float, copy=False)))


@compiled
def _lightest_cut(indptr: np.ndarray, ends: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float, int]:
    n = len(indptr) - 1
    least, best = -(-n // 4), (np.zeros(n, np.bool_), np.inf, 0)
    for start in range(0, n, -(-n // _STARTS)):
        side = _grow(indptr, ends, weights, start, least)
        while _refine(indptr, ends, weights, side, least):
            pass
        crossing = weights[np.repeat(side, indptr[1:] - indptr[:-1]) & ~side[ends]]
        if crossing.sum() < best[1]:
            best = side, crossing.sum(), len(crossing)
    return best


@compiled
def _grow(indptr: np.ndarray, ends: np.ndarray, weights: np.ndarray, start: int, least: int) -> np.ndarray:
    """Take nodes breadth first, and stop at the balanced point where the cut is lightest."""
    n = len(indptr) - 1
    order, queued, side = np.full(n, start), np.zeros(n, np.bool_), np.zeros(n, np.bool_)
    queued[start] = True
    tail, spare, cut, lightest, best = 1, 0, 0.0, np.inf, least
    for taken in range(n - least):
        if taken == tail:  # this component is used up
            while queued[spare]:
                spare += 1
            order[tail], queued[spare], tail = spare, True, tail + 1
        node = order[taken]
        side[node] = True
        for edge in range(indptr[node], indptr[node + 1]):
            other = ends[edge]
            cut += -weights[edge] if side[other] else weights[edge]
            if not queued[other]:
                order[tail], queued[other], tail = other, True, tail + 1
        if taken + 1 >= least and cut < lightest:
            lightest, best = cut, taken + 1
    side[order[best:tail]] = False
    return side


@compiled
def _refine(indptr: np.ndarray, ends: np.ndarray, weights: np.ndarray, side: np.ndarray, least: int) -> bool:
    """Move nodes across, cheapest first and each at most once, then keep the best run of moves. True if it helped."""
    n = len(side)
    cost = np.zeros(n)  # what moving each node would add to the cut
    heap: list = [(0.0, 0)][:0]  # numba needs to see the type
    for node in range(n):
        on_border = False
        for edge in range(indptr[node], indptr[node + 1]):
            crosses = side[ends[edge]] != side[node]
            cost[node] += -weights[edge] if crosses else weights[edge]
            on_border |= crosses
        if on_border:
            heap.append((cost[node], node))
    heapq.heapify(heap)
    moved, locked, size = np.empty(n, np.int64), np.zeros(n, np.bool_), side.sum()
    n_moved, n_kept, change = 0, 0, 0.0
    best = -1e-12 * weights.sum()  # rounding error is no improvement
    while heap and n_moved - n_kept < _PATIENCE:
        price, node = heapq.heappop(heap)
        new_size = size - 1 if side[node] else size + 1
        if locked[node] or price != cost[node] or not least <= new_size <= n - least:
            continue
        side[node], locked[node], moved[n_moved] = not side[node], True, node
        size, change, n_moved = new_size, change + price, n_moved + 1
        if change < best:
            best, n_kept = change, n_moved
        for edge in range(indptr[node], indptr[node + 1]):
            other = ends[edge]
            if not locked[other]:
                cost[other] += 2 * weights[edge] if side[other] == side[node] else -2 * weights[edge]
                heapq.heappush(heap, (cost[other], np.int64(other)))
    for node in moved[n_kept:n_moved]:
        side[node] = not side[node]
    return n_kept > 0
