"""Community detection by the Leiden algorithm (Traag, Waltman and van Eck, 2019), with a greedy refinement."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from webclust.clustering.labels import by_size, membership
from webclust.clustering.matrices import adjacency
from webclust.compiled import compiled

_PASSES = 3  # each starts from the last one's communities; further passes gain very little


def find_communities(graph: Any, resolution: float = 1.0, random_state: int = 0) -> np.ndarray:
    """Label the nodes of a symmetric weighted graph with connected communities, numbered from the largest.

    It maximises modularity: the sum, over pairs within a community, of the link's weight less resolution * d_i * d_j /
    sum(d), where d is the weighted degree. A higher resolution gives smaller communities. The diagonal is ignored.
    """
    links = adjacency(graph)
    if not links.nnz:
        return np.arange(links.shape[0])
    masses = links.sum(axis=1) * np.sqrt(resolution / links.sum())
    random, labels = np.random.default_rng(random_state), np.arange(len(masses))
    for _ in range(_PASSES):
        labels = _leiden_pass(links, masses, labels, random)
    return by_size(connected_components(_within(links, labels), directed=False)[1])


def _leiden_pass(links: sparse.csr_array, masses: np.ndarray, labels: np.ndarray, random: Any) -> np.ndarray:
    """Move nodes, split each community into well-knit parts, make those parts the nodes, and repeat."""

    def move(graph: sparse.csr_array, start: np.ndarray, refining: bool) -> np.ndarray:
        arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data, masses, start.copy()
        return np.unique(_move(*arrays, random.permutation(len(start)), refining), return_inverse=True)[1]

    node_of = np.arange(len(masses))
    while True:
        labels = move(links, labels, refining=False)
        parts = move(_within(links, labels), np.arange(len(labels)), refining=True)
        if parts.max() + 1 == len(masses):
            return labels[node_of]
        merge = membership(parts)
        links, masses, node_of = (merge @ links @ merge.T).tocsr(), merge @ masses, parts[node_of]
        labels = labels[merge.indices[merge.indptr[:-1]]]


def _within(links: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    inner = links.copy()
    inner.data *= np.repeat(labels, np.diff(links.indptr)) == labels[links.indices]
    inner.eliminate_zeros()
    return inner


@compiled
def _move(
    indptr: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    masses: np.ndarray,
    labels: np.ndarray,
    queue: np.ndarray,
    refining: bool,
) -> np.ndarray:
    """Move each node to the community where it gains most, and revisit the neighbours of those that moved.

    In refining, each node has one turn, and only if it is still alone.
    """
    n = len(masses)
    totals, sizes = np.bincount(labels, masses, n), np.bincount(labels, minlength=n)
    pull, met = np.zeros(n), np.empty(n, np.int64)
    unused = [label for label in range(n) if not sizes[label]]
    waiting, head, tail = np.ones(n, np.bool_), 0, n
    while head < tail:
        node, head, n_met = queue[head % n], head + 1, 0
        waiting[node], old, cost = False, labels[node], masses[node]
        if refining and sizes[old] > 1:
            continue
        for link in range(indptr[node], indptr[node + 1]):
            if ends[link] != node:
                if not pull[labels[ends[link]]]:
                    met[n_met], n_met = labels[ends[link]], n_met + 1
                pull[labels[ends[link]]] += weights[link]
        totals[old] -= masses[node]
        sizes[old] -= 1
        # Staying gets a slight edge, so that rounding cannot send a node to and fro.
        new, best = old, pull[old] * (1 + 1e-9) - cost * totals[old] * (1 - 1e-9)
        for label in met[:n_met]:
            if label != old and pull[label] - cost * totals[label] > best:
                new, best = label, pull[label] - cost * totals[label]
            pull[label] = 0
        if best < 0 and sizes[old]:
            new = unused.pop()
        labels[node] = new
        totals[new] += masses[node]
        sizes[new] += 1
        if new != old:
            if not sizes[old]:
                unused.append(old)
            for other in ends[indptr[node] : indptr[node + 1]]:
                if not refining and not waiting[other] and labels[other] != new:
                    waiting[other], queue[tail % n], tail = True, other, tail + 1
    return labels
