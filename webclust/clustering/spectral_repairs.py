"""What kernel spectral clustering needs on small, sparse or disconnected graphs. None of it is in the paper."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from webclust.clustering.labels import closest
from webclust.clustering.spectral_counting import cosine_distances, find_blocks, prototypes


def untied_count(eigenvalues: np.ndarray, most: int) -> int:
    """How many of `most` eigenvectors to keep: all but the last, and fewer if that would cut between equal ones.

    Such a cut keeps arbitrary directions. Eigenvalues of 1 are separate components, and any of those will do.
    """
    if len(eigenvalues) == most > 0 and eigenvalues[-1] < 1 - 1e-6:
        return int((eigenvalues > eigenvalues[-1] + 1e-9).sum())
    return most - 1


def merge_blocks(blocks: np.ndarray, projections: np.ndarray, threshold: float) -> np.ndarray:
    """Join blocks whose prototypes are within `threshold`. Noise parts single nodes, but it cancels in a mean."""
    between_blocks = cosine_distances(prototypes(blocks, projections))
    merged = find_blocks(between_blocks, threshold, min_size=1)
    return np.append(merged, -1)[blocks]  # a node in no block, -1, stays so


def in_unsampled_component(components: np.ndarray, in_blocks: np.ndarray, min_size: int) -> np.ndarray:
    """Which nodes lie in a component that has fewer than `min_size` of the nodes `in_blocks`.

    Such a node is near a prototype only by accident.
    """
    n_in_blocks = np.bincount(components[in_blocks], minlength=len(components))
    return n_in_blocks[components] < min_size


def place_by_neighbours(labels: np.ndarray, rows: sparse.csr_array, graph: sparse.csr_array) -> np.ndarray:
    """Give each unplaced node (-1) the cluster most like its row, or else that of the nearest placed node."""
    labels = labels.copy()
    labels[labels < 0] = closest(rows[labels < 0], rows, labels)[0]
    placed = np.flatnonzero(labels >= 0)
    if 0 < len(placed) < len(labels):
        *_, nearest_placed = dijkstra(graph, indices=placed, unweighted=True, min_only=True, return_predecessors=True)
        is_connected = nearest_placed >= 0
        labels[is_connected] = labels[nearest_placed[is_connected]]
    return labels


def place_components(labels: np.ndarray, components: np.ndarray, min_size: int, n_clusters: int | None) -> np.ndarray:
    """Make a cluster of each unplaced component of `min_size` or more, largest first, up to `n_clusters` in all."""
    n_found = labels.max() + 1
    sizes = np.bincount(components[labels < 0], minlength=components.max() + 1)
    largest_first = np.argsort(-sizes, kind="stable")
    chosen = largest_first[sizes[largest_first] >= min_size]
    if n_clusters:
        chosen = chosen[: n_clusters - n_found]
    label_of_component = np.full(len(sizes), -1)
    label_of_component[chosen] = n_found + np.arange(len(chosen))
    return np.where(labels < 0, label_of_component[components], labels)
