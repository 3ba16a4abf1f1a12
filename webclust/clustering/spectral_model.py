"""The steps of kernel spectral clustering, as published.

First the eigenproblem (Alzate and Suykens, 2010) and its extension to unseen nodes; then reading the number of
clusters from projections, as blocks of nodes that point the same way.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from webclust.clustering.labels import membership

THRESHOLDS = tuple(tenths / 10 for tenths in range(1, 11))
_BATCH_CELLS = 10_000_000
_TABLE_CELLS = 100_000_000
_NEGLIGIBLE = 1e-9


class KernelModel:
    """Solve D⁻¹ M Ω alpha = λ alpha for up to `n_vectors` leading eigenvectors, given training rows of unit length.

    Ω holds the rows' cosines and D its row sums; M centres with the weights D⁻¹. Any row x then projects to
    e(x) = sum_i alpha_i cos(x, x_i) + bias. Eigenvectors whose eigenvalue is zero say nothing and are left out.
    """

    def __init__(self, rows: sparse.csr_array, n_vectors: int) -> None:
        self.columns = rows.T.tocsr()
        if not rows.shape[0]:
            self.eigenvalues, self.alpha, self.bias = np.empty(0), np.empty((0, 0)), np.empty(0)
            return
        kernel = (rows @ self.columns).toarray()
        degrees = kernel.sum(axis=1)
        mean_row = (1 / degrees) @ kernel / (1 / degrees).sum()
        # The symmetric matrix with the same eigenvalues: centre Ω on both sides, then scale both by D^(-1/2).
        kernel -= mean_row
        kernel -= (mean_row - mean_row @ (1 / degrees) / (1 / degrees).sum())[:, None]
        kernel /= np.sqrt(degrees)
        kernel /= np.sqrt(degrees)[:, None]
        values, vectors = _leading_eigenvectors(kernel, min(n_vectors, len(degrees)))
        self.eigenvalues = values[values > _NEGLIGIBLE]
        alpha = vectors[:, values > _NEGLIGIBLE] / np.sqrt(degrees)[:, None]
        signs = np.sign(alpha[np.abs(alpha).argmax(axis=0), np.arange(alpha.shape[1])])
        self.alpha = alpha * signs / np.linalg.norm(alpha, axis=0)
        self.bias = -mean_row @ self.alpha

    def truncate(self, n_vectors: int) -> None:
        """Forget all but the first eigenvectors."""
        self.eigenvalues, self.bias = self.eigenvalues[:n_vectors], self.bias[:n_vectors]
        self.alpha = self.alpha[:, :n_vectors]

    def reaches(self, rows: sparse.csr_array) -> np.ndarray:
        """Which rows share a column with a training row. The others all project to the bias alone."""
        return rows @ np.diff(self.columns.indptr) > 0

    def project(self, rows: sparse.csr_array) -> np.ndarray:
        """The projections of rows of unit length."""
        return np.vstack(list(self._batches(rows, self.alpha, self.bias)))

    def nearest(self, rows: sparse.csr_array, prototypes: np.ndarray) -> np.ndarray:
        """The unit prototype with the highest cosine to each row's projection, or -1 if the row is not reached."""
        if not len(prototypes):
            return np.full(rows.shape[0], -1)
        dots = self._batches(rows, self.alpha @ prototypes.T, prototypes @ self.bias)
        return np.where(self.reaches(rows), np.concatenate([part.round(12).argmax(axis=1) for part in dots]), -1)

    def _batches(self, rows: sparse.csr_array, alpha: np.ndarray, bias: np.ndarray) -> Iterator[np.ndarray]:
        # The kernel is a dot product, so one table with a line per column can stand in for all the training rows.
        tabulate = rows.shape[0] > len(alpha) and rows.shape[1] * len(bias) <= _TABLE_CELLS
        table = self.columns @ alpha if tabulate else None
        step = _BATCH_CELLS // max(len(bias) if tabulate else len(alpha), 1)
        for start in range(0, max(rows.shape[0], 1), step):
            batch = rows[start : start + step]
            yield (batch @ table if tabulate else (batch @ self.columns).toarray() @ alpha) + bias


def _leading_eigenvectors(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values = np.empty(0)
    if len(matrix) > 500:
        values, vectors = linalg.eigh(matrix, subset_by_index=(len(matrix) - count, len(matrix) - 1))
    if len(values) < count:  # small, or so many equal eigenvalues that LAPACK could not cut between them
        values, vectors = linalg.eigh(matrix, driver="evd")
    return values[::-1][:count], vectors[:, ::-1][:, :count]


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
