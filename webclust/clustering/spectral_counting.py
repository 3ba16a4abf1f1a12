"""Two ways to read the number of clusters from spectral projections, both by Mall, Langone and Suykens (2013).

The self-tuned method counts blocks of nodes that point the same way. The earlier one tries each number in turn, and
keeps the one with the best balanced angular fit.
"""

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
    """The mean direction of each block, given each projection's block number (or -1 for none)."""
    return directions(membership(blocks) @ directions(projections))


def find_blocks(distances: np.ndarray, threshold: float, min_size: int) -> np.ndarray:
    """Repeatedly remove the node with most others within `threshold`, and those others, as one block.

    Returns each node's block, in the order found, or -1 for the nodes left when no block of `min_size` remains.
    """
    is_close = distances <= threshold + 1e-9
    n_close = is_close.sum(axis=1)  # among the nodes that are left
    blocks = np.full(len(distances), -1)
    while n_close.max(initial=0) >= min_size:
        centre = n_close.argmax()
        members = np.flatnonzero(is_close[centre] & (blocks < 0))
        blocks[members] = blocks.max() + 1
        n_close -= is_close[members].sum(axis=0)
        n_close[members] = 0
    return blocks


def block_score(sizes: ArrayLike, n_nodes: int) -> float:
    """The harmonic mean of the blocks' entropy, -sum p ln p with p = size / n_nodes, and balance, sum / max of sizes.

    It needs no classes. The paper names this score without defining it, so the formula is a reconstruction,
    chosen because it found the true number of communities in generated graphs.
    """
    shares = np.asarray(sizes) / n_nodes
    if not len(shares):
        return 0.0
    entropy = shares @ np.log(1 / shares)
    balance = shares.sum() / shares.max()
    return float(2 * entropy * balance / (entropy + balance))


def decode(training: np.ndarray, projections: np.ndarray, k: int) -> np.ndarray:
    """Put projections in k groups by the signs of their first k - 1 coordinates (Alzate and Suykens, 2010).

    The codebook holds the k commonest sign patterns of the `training` projections. A projection joins the one that
    differs from its own in the fewest places, the commoner on a tie.
    """
    training_signs = training[:, : k - 1] >= 0
    as_bytes = np.ascontiguousarray(training_signs).view(f"V{k - 1}").ravel()  # a row as one value, which sorts quickly
    _, first_rows, counts = np.unique(as_bytes, return_index=True, return_counts=True)
    commonest = first_rows[np.lexsort((first_rows, -counts))[:k]]
    codebook = np.where(training_signs[commonest], 1.0, -1.0)
    signs = np.where(projections[:, : k - 1] >= 0, 1.0, -1.0)
    agreement = signs @ codebook.T
    return agreement.argmax(axis=1)


def angular_fit(groups: np.ndarray, projections: np.ndarray, k: int) -> tuple[float, np.ndarray]:
    """The balanced angular fit (BAF) of k groups, and each projection's group by angle.

    In the first k - 1 coordinates, each projection joins the group whose mean has the highest cosine with it.
    BAF = (1/k) sum over the groups of their members' mean cosine. A group that is left empty adds 0.
    """
    points = projections[:, : k - 1]
    is_member = groups == np.unique(groups)[:, None]
    centres = directions(is_member @ points)
    cosines = directions(points) @ centres.T
    nearest = cosines.argmax(axis=1)
    sizes = np.bincount(nearest)
    mean_cosines = np.bincount(nearest, cosines.max(axis=1)) / np.maximum(sizes, 1)
    return float(mean_cosines.sum() / k), nearest
