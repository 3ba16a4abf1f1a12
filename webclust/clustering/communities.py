"""Community detection by the Leiden algorithm (Traag, Waltman and van Eck, 2019), with a greedy refinement."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from webclust.clustering.labels import by_size, membership
from webclust.clustering.matrices import adjacency
from webclust.compiled import compiled

_PASSES = 3  # each starts from the last one's communities; further passes gain very little
_STAYING_EDGE = 1e-9  # staying wins a near tie, so that rounding cannot send a node to and fro


def find_communities(graph: Any, resolution: float = 1.0, random_state: int = 0) -> np.ndarray:
    """Label the nodes of a symmetric weighted graph with connected communities, numbered from the largest.

    It maximises modularity: the sum, over pairs within a community, of the link's weight less resolution * d_i * d_j /
    sum(d), where d is the weighted degree. A higher resolution gives smaller communities. The diagonal is ignored.
    """
    links = adjacency(graph)
    if not links.nnz:
        return np.arange(links.shape[0])
    # Scaled so that the product of two nodes' masses is the weight that chance would put between them.
    masses = links.sum(axis=1) * np.sqrt(resolution / links.sum())
    random = np.random.default_rng(random_state)
    labels = np.arange(len(masses))
    for _ in range(_PASSES):
        labels = _leiden_pass(links, masses, labels, random)
    _, connected_parts = connected_components(_links_within(links, labels), directed=False)
    return by_size(connected_parts)


def _leiden_pass(
    links: sparse.csr_array, masses: np.ndarray, labels: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Move nodes, split each community into well-knit parts, make those parts the nodes, and repeat."""
    merged_into = np.arange(len(masses))  # for each original node, the present node that holds it
    while True:
        labels = _move_nodes(links, masses, labels, random, refining=False)
        each_alone = np.arange(len(labels))
        parts = _move_nodes(_links_within(links, labels), masses, each_alone, random, refining=True)
        if parts.max() + 1 == len(masses):  # nothing merged
            return labels[merged_into]
        members = membership(parts)
        links = (members @ links @ members.T).tocsr()
        masses = members @ masses
        merged_into = parts[merged_into]
        first_members = members.indices[members.indptr[:-1]]
        labels = labels[first_members]


def _links_within(links: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """The graph without the links that join different communities."""
    inner = links.copy()
    source_labels = np.repeat(labels, np.diff(links.indptr))
    inner.data[source_labels != labels[links.indices]] = 0
    inner.eliminate_zeros()
    return inner


def _move_nodes(
    links: sparse.csr_array, masses: np.ndarray, labels: np.ndarray, random: np.random.Generator, *, refining: bool
) -> np.ndarray:
    """The communities, numbered without gaps, once the nodes have left `labels` for better ones in random order.

    In refining, each node has one turn, and only if it is still alone.
    """
    n_nodes = len(labels)
    labels = labels.astype(np.int64)
    totals = np.bincount(labels, masses, n_nodes)
    sizes = np.bincount(labels, minlength=n_nodes)
    graph = (links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data)
    _move_until_settled(graph, masses, labels, totals, sizes, random.permutation(n_nodes), refining)
    return np.unique(labels, return_inverse=True)[1]


@compiled
def _move_until_settled(
    graph: tuple[np.ndarray, np.ndarray, np.ndarray],
    masses: np.ndarray,
    labels: np.ndarray,
    totals: np.ndarray,
    sizes: np.ndarray,
    queue: np.ndarray,
    refining: bool,
) -> None:
    """Move each node in the `queue` to the community where modularity gains most, and queue its neighbours again.

    A community's gain is the weight of the node's links into it, less the node's mass times the community's total.
    `graph` holds the three arrays of a CSR matrix. `labels`, and each community's `totals` and `sizes`, are updated.
    """
    starts, neighbours, weights = graph
    n_nodes = len(masses)
    weight_into = np.zeros(n_nodes)  # each community, from the node whose turn it is
    adjacent = np.empty(n_nodes, np.int64)  # the communities that it has links into
    empty_labels = [label for label in range(n_nodes) if not sizes[label]]
    is_queued = np.ones(n_nodes, np.bool_)
    head = 0  # the queue is a ring
    tail = n_nodes
    while head < tail:
        node = queue[head % n_nodes]
        head += 1
        is_queued[node] = False
        home = labels[node]
        if refining and sizes[home] > 1:
            continue

        n_adjacent = 0
        for link in range(starts[node], starts[node + 1]):
            if neighbours[link] != node:
                label = labels[neighbours[link]]
                if not weight_into[label]:
                    adjacent[n_adjacent] = label
                    n_adjacent += 1
                weight_into[label] += weights[link]

        totals[home] -= masses[node]
        sizes[home] -= 1
        best = home
        best_gain = weight_into[home] * (1 + _STAYING_EDGE) - masses[node] * totals[home] * (1 - _STAYING_EDGE)
        for place in range(n_adjacent):
            label = adjacent[place]
            gain = weight_into[label] - masses[node] * totals[label]
            if label != home and gain > best_gain:
                best = label
                best_gain = gain
            weight_into[label] = 0
        if best_gain < 0 and sizes[home]:  # the node is better off alone
            best = empty_labels.pop()
        labels[node] = best
        totals[best] += masses[node]
        sizes[best] += 1

        if best == home:
            continue
        if not sizes[home]:
            empty_labels.append(home)
        for link in range(starts[node], starts[node + 1]):
            neighbour = neighbours[link]
            if not refining and not is_queued[neighbour] and labels[neighbour] != best:
                is_queued[neighbour] = True
                queue[tail % n_nodes] = neighbour
                tail += 1
