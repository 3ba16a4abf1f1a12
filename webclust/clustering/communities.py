"""Community detection by the Leiden algorithm (Traag, Waltman and van Eck, 2019), with a greedy refinement."""

from typing import Any, Literal

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from webclust.checks import check_value
from webclust.clustering.labels import by_size, membership
from webclust.clustering.matrices import adjacency

_PASSES = 3  # each starts from the last one's communities; further passes gain very little


def find_communities(
    graph: Any,
    resolution: float = 1.0,
    objective: Literal["modularity", "potts"] = "modularity",
    random_state: int = 0,
) -> np.ndarray:
    """Label the nodes of a symmetric weighted graph with connected communities, numbered from the largest.

    It maximises the sum, over pairs within a community, of the link's weight less what is expected of the pair:
    resolution * d_i * d_j / sum(d) for "modularity", where d is the weighted degree, or plain `resolution` for the
    constant Potts model. A higher resolution gives smaller communities. The diagonal is ignored.
    """
    check_value("objective", objective, ("modularity", "potts"))
    links = adjacency(graph)
    if not links.nnz:
        return np.arange(links.shape[0])
    degrees = links.sum(axis=1)
    masses = degrees / np.sqrt(degrees.sum()) if objective == "modularity" else np.ones(len(degrees))
    random, labels = np.random.default_rng(random_state), np.arange(len(masses))
    for _ in range(_PASSES):
        labels = _leiden_pass(links, masses, labels, float(resolution), random)
    inner = links.copy()
    inner.data *= np.repeat(labels, np.diff(links.indptr)) == labels[links.indices]
    inner.eliminate_zeros()
    return by_size(connected_components(inner, directed=False)[1])


def _leiden_pass(
    links: sparse.csr_array, masses: np.ndarray, labels: np.ndarray, resolution: float, random: np.random.Generator
) -> np.ndarray:
    """Move nodes, split each community into well-knit parts, make those parts the nodes, and repeat."""
    node_of = np.arange(len(masses))
    while True:
        arrays = (links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data, masses, resolution)
        labels = _move(*arrays, labels.copy(), random.permutation(len(masses)))
        parts = np.unique(_refine(*arrays, labels, random.permutation(len(masses))), return_inverse=True)[1]
        labels = np.unique(labels, return_inverse=True)[1]
        if parts.max() + 1 == len(masses):
            return labels[node_of]
        merge = membership(parts)
        links, masses, node_of = (merge @ links @ merge.T).tocsr(), merge @ masses, parts[node_of]
        labels = labels[merge.indices[merge.indptr[:-1]]]


@njit(cache=True, nogil=True)
def _move(
    indptr: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    masses: np.ndarray,
    resolution: float,
    labels: np.ndarray,
    queue: np.ndarray,
) -> np.ndarray:
    """Move each node to the community where it gains most, and revisit the neighbours of those that moved."""
    n = len(masses)
    totals, sizes, pull, met = np.zeros(n), np.zeros(n, np.int64), np.zeros(n), np.empty(n, np.int64)
    for node in range(n):
        totals[labels[node]] += masses[node]
        sizes[labels[node]] += 1
    unused = [label for label in range(n) if not sizes[label]]
    waiting, head, tail = np.ones(n, np.bool_), 0, n
    while head < tail:
        node, head, n_met = queue[head % n], head + 1, 0
        waiting[node], old, cost = False, labels[node], resolution * masses[node]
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
                if not waiting[other] and labels[other] != new:
                    waiting[other], queue[tail % n], tail = True, other, tail + 1
    return labels


@njit(cache=True, nogil=True)
def _refine(
    indptr: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    masses: np.ndarray,
    resolution: float,
    labels: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Grow parts within each community: a node that is still alone joins the linked part where it gains most."""
    n = len(masses)
    parts, totals, alone = np.arange(n), masses.copy(), np.ones(n, np.bool_)
    pull, met = np.zeros(n), np.empty(n, np.int64)
    for node in order:
        if not alone[node]:
            continue
        n_met, best = 0, 0.0
        for link in range(indptr[node], indptr[node + 1]):
            if ends[link] != node and labels[ends[link]] == labels[node]:
                if not pull[parts[ends[link]]]:
                    met[n_met], n_met = parts[ends[link]], n_met + 1
                pull[parts[ends[link]]] += weights[link]
        for part in met[:n_met]:
            if pull[part] - resolution * masses[node] * totals[part] > best:
                parts[node], best = part, pull[part] - resolution * masses[node] * totals[part]
            pull[part] = 0
        if parts[node] != node:
            totals[parts[node]] += masses[node]
            alone[parts[node]] = False
    return parts
