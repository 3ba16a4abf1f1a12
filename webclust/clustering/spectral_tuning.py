"""Reading the number of clusters from projections, as blocks of nodes that point the same way."""

import numpy as np
from numpy.typing import ArrayLike

from webclust.clustering.labels import membership

THRESHOLDS = tuple(tenths / 10 for tenths in range(1, 11))


def directions(projections: np.ndarray) -> np.ndarray:
    """Rows scaled to unit length. A row that is zero but for rounding stays zero."""
    lengths = np.linalg.norm(projections, axis=1, keepdims=True)
    return projections / np.where(lengths > 1e-10, lengths, np.inf)


def cosine_distances(projections: np.ndarray) -> np.ndarray:
    """One minus the cosine, for each pair of rows."""
    unit = directions(projections)
    distances = 1 - unit @ unit.T
    np.fill_diagonal(distances, 0)
    return distances


def prototypes(blocks: np.ndarray, projections: np.ndarray) -> np.ndarray:
    """The mean direction of each block."""
    return directions(membership(blocks) @ directions(projections))


def find_blocks(distances: np.ndarray, threshold: float, min_size: int) -> np.ndarray:
    """Repeatedly remove the node with most others within `threshold`, and those others, as one block.

    Returns each node's block, in the order found, or -1 for the nodes left when no block of `min_size` remains.
    """
    close = distances <= threshold + 1e-9
    blocks, counts = np.full(len(close), -1), close.sum(axis=1)
    while counts.max(initial=0) >= min_size:
        members = np.flatnonzero(close[counts.argmax()] & (blocks < 0))
        blocks[members] = blocks.max() + 1
        counts -= close[members].sum(axis=0)
        counts[members] = 0
    return blocks


def block_score(sizes: ArrayLike, n_nodes: int) -> float:
    """The harmonic mean of the blocks' entropy, -sum p ln p with p = size / n_nodes, and balance, sum / max of sizes.

    It needs no classes. The paper names this score without defining it, so the formula is a reconstruction,
    chosen because it found the true number of communities in generated graphs.
    """
    shares = np.asarray(sizes) / n_nodes
    if not len(shares):
        return 0.0
    entropy, balance = shares @ np.log(1 / shares), shares.sum() / shares.max()
    return float(2 * entropy * balance / (entropy + balance))
