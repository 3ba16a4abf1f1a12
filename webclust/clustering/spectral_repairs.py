"""What kernel spectral clustering needs on small, sparse or disconnected graphs. None of it is in the paper."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from webclust.clustering.labels import centroids, nearest
from webclust.clustering.spectral_model import cosine_distances, find_blocks, prototypes


def untied_count(eigenvalues: np.ndarray, most: int) -> int:
    """How many of `most` eigenvectors to keep: all but the last, and fewer if that would cut between equal ones.

    Such a cut keeps arbitrary directions. Eigenvalues of 1 are separate components, and any of those will do.
    """
    if len(eigenvalues) == most > 0 and eigenvalues[-1] < 1 - 1e-6:
        return int((eigenvalues > eigenvalues[-1] + 1e-9).sum())
    return most - 1


def merge_blocks(blocks: np.ndarray, projections: np.ndarray, threshold: float) -> np.ndarray:
    """Join blocks whose prototypes are within `threshold`. Noise parts single nodes, but it cancels in a mean."""
    joined = find_blocks(cosine_distances(prototypes(blocks, projections)), threshold, min_size=1)
    return np.append(joined, -1)[blocks]


def astray(components: np.ndarray, in_blocks: np.ndarray, min_size: int) -> np.ndarray:
    """The nodes of components with under `min_size` nodes in blocks, which are near a prototype only by accident."""
    return np.bincount(components[in_blocks], minlength=len(components))[components] < min_size


def place_by_neighbours(labels: np.ndarray, rows: sparse.csr_array, graph: sparse.csr_array) -> np.ndarray:
    """Give each unplaced node the cluster it has most in common with, or else that of the nearest placed node."""
    labels = labels.copy()
    labels[labels < 0] = nearest(rows[labels < 0], centroids(rows, labels))
    if labels.min() < 0 <= labels.max():
        placed = np.flatnonzero(labels >= 0)
        sources = dijkstra(graph, indices=placed, unweighted=True, min_only=True, return_predecessors=True)[2]
        labels[sources >= 0] = labels[sources[sources >= 0]]
    return labels


def place_components(labels: np.ndarray, components: np.ndarray, min_size: int, n_clusters: int | None) -> np.ndarray:
    """Make a cluster of each unplaced component of `min_size` or more, largest first, up to `n_clusters` in all."""
    sizes = np.bincount(components[labels < 0], minlength=components.max() + 1)
    room = n_clusters and n_clusters - labels.max() - 1
    new = np.argsort(-sizes, kind="stable")[: (sizes >= min_size).sum()][:room]
    numbers = np.full(len(sizes), -1)
    numbers[new] = labels.max() + 1 + np.arange(len(new))
    return np.where(labels < 0, numbers[components], labels)
