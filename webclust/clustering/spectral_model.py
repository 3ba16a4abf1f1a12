"""The eigenproblem of kernel spectral clustering (Alzate and Suykens, 2010), and its extension to unseen nodes."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse

_BATCH_CELLS = 10_000_000  # the most numbers in one dense batch of projections
_TABLE_CELLS = 100_000_000  # the most numbers in a table of each column's votes
_ZERO_EIGENVALUE = 1e-9  # a smaller one is rounding
_FULL_SOLVE_SIZE = 500  # up to this size, finding every eigenvector is quicker than finding some


class KernelModel:
    """Solve D⁻¹ M Ω alpha = λ alpha for up to `n_vectors` leading eigenvectors, given training rows of unit length.

    Ω holds the rows' cosines and D its row sums; M subtracts a mean weighted by D⁻¹. Any row x then projects to
    e(x) = sum_i alpha_i cos(x, x_i) + bias. Eigenvectors whose eigenvalue is zero say nothing and are left out.
    """

    def __init__(self, rows: sparse.csr_array, n_vectors: int) -> None:
        self.columns = rows.T.tocsr()
        if not rows.shape[0]:
            self.eigenvalues = np.empty(0)
            self.alpha = np.empty((0, 0))
            self.bias = np.empty(0)
            return
        kernel = (rows @ self.columns).toarray()
        degrees = kernel.sum(axis=1)
        weights = (1 / degrees) / (1 / degrees).sum()
        mean_row = weights @ kernel

        # A symmetric matrix has the same eigenvalues and is easier to solve: Ω centred, and scaled by D^(-1/2),
        # on both sides. It is made in place, since it can take 200 MB.
        kernel -= mean_row
        kernel -= (mean_row - mean_row @ weights)[:, None]
        kernel /= np.sqrt(degrees)
        kernel /= np.sqrt(degrees)[:, None]
        values, vectors = _leading_eigenvectors(kernel, min(n_vectors, len(degrees)))

        is_informative = values > _ZERO_EIGENVALUE
        alpha = vectors[:, is_informative] / np.sqrt(degrees)[:, None]
        # An eigenvector's sign is arbitrary, so make its largest entry positive.
        largest_entries = alpha[np.abs(alpha).argmax(axis=0), np.arange(alpha.shape[1])]
        self.eigenvalues = values[is_informative]
        self.alpha = alpha * np.sign(largest_entries) / np.linalg.norm(alpha, axis=0)
        self.bias = -mean_row @ self.alpha

    def truncate(self, n_vectors: int) -> None:
        """Forget all but the first eigenvectors."""
        self.eigenvalues = self.eigenvalues[:n_vectors]
        self.alpha = self.alpha[:, :n_vectors]
        self.bias = self.bias[:n_vectors]

    def reaches(self, rows: sparse.csr_array) -> np.ndarray:
        """Which rows share a column with a training row. The others all project to the bias alone."""
        training_rows_per_column = np.diff(self.columns.indptr)
        return rows @ training_rows_per_column > 0

    def project(self, rows: sparse.csr_array) -> np.ndarray:
        """The projection e(x) of each row x, which must have unit length."""
        return np.vstack(list(self._project_in_batches(rows, self.alpha, self.bias)))

    def nearest(self, rows: sparse.csr_array, prototypes: np.ndarray) -> np.ndarray:
        """The unit prototype with the highest cosine to each row's projection, or -1 if the row is not reached."""
        if not len(prototypes):
            return np.full(rows.shape[0], -1)
        # Projecting is linear, so the products with the prototypes can be had without the projections themselves.
        products = self._project_in_batches(rows, self.alpha @ prototypes.T, prototypes @ self.bias)
        best = [batch.round(12).argmax(axis=1) for batch in products]  # rounding errors must not decide a tie
        return np.where(self.reaches(rows), np.concatenate(best), -1)

    def _project_in_batches(self, rows: sparse.csr_array, alpha: np.ndarray, bias: np.ndarray) -> Iterator[np.ndarray]:
        """rows @ columns @ alpha + bias, a few rows at a time.

        For many rows it is quicker to work out columns @ alpha first, if that table fits in memory.
        """
        n_rows, n_columns = rows.shape
        n_training, n_vectors = alpha.shape
        use_table = n_rows > n_training and n_columns * n_vectors <= _TABLE_CELLS
        table = self.columns @ alpha if use_table else None
        width = n_vectors if use_table else n_training
        step = _BATCH_CELLS // max(width, 1)
        for start in range(0, max(n_rows, 1), step):
            batch = rows[start : start + step]
            if use_table:
                yield batch @ table + bias
            else:
                cosines = (batch @ self.columns).toarray()
                yield cosines @ alpha + bias


def _leading_eigenvectors(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A symmetric matrix's `count` largest eigenvalues, largest first, and their eigenvectors as columns."""
    size = len(matrix)
    values = np.empty(0)
    if size > _FULL_SOLVE_SIZE:
        values, vectors = linalg.eigh(matrix, subset_by_index=(size - count, size - 1))
    if len(values) < count:  # small, or so many equal eigenvalues that LAPACK could not cut between them
        values, vectors = linalg.eigh(matrix, driver="evd")
    return values[::-1][:count], vectors[:, ::-1][:, :count]
