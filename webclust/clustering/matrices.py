"""Putting sparse matrices into the forms that the algorithms expect."""

from typing import Any

import numpy as np
from scipy import sparse

from webclust.errors import InputError


def canonical(matrix: Any, dtype: type = float) -> sparse.csr_array:
    """A copy whose rows store each non-zero entry once, in order, and nothing else."""
    rows = sparse.csr_array(matrix, dtype=dtype, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def unit_rows(matrix: Any) -> sparse.csr_array:
    """A copy with each row scaled to length 1, in single precision if it had that. An empty row stays empty."""
    rows = sparse.csr_array(matrix, dtype=np.float32 if matrix.dtype == np.float32 else float, copy=True)
    rows.eliminate_zeros()
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows


def row_of_entry(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry, as `matrix.indices` gives its column."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def distinct_rows(rows: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The position of each different row, and which of those each row is, or -1 for an empty one.

    They come as if shuffled, in an order that depends only on what the rows hold. It goes by which columns a row has
    before it goes by their values, since processors round a logarithm's last digit differently.
    """
    filled = np.flatnonzero(np.diff(rows.indptr))
    ordered = rows.sorted_indices()[filled]
    pattern = sparse.csr_array((np.ones(ordered.nnz), ordered.indices, ordered.indptr), ordered.shape)
    # A key is the fraction of a large multiple of a row's product with a fixed random vector.
    direction = np.random.default_rng(0).random(rows.shape[1])
    by_columns, _ = np.modf(1e3 * (pattern @ direction))
    by_values, _ = np.modf(1e3 * (ordered @ direction))
    keys = by_columns + 1j * by_values  # complex numbers sort by their real part first
    copy_of = np.full(rows.shape[0], -1)
    _, firsts, copy_of[filled] = np.unique(keys, return_index=True, return_inverse=True)
    return filled[firsts], copy_of


def adjacency(graph: Any) -> sparse.csr_array:
    """A graph's matrix without its diagonal, checked to be square, finite and not negative. Directions are dropped."""
    links = sparse.csr_array(graph, dtype=float)
    if links.shape[0] != links.shape[-1] or links.ndim != 2:
        raise InputError(f"A graph needs a square matrix, with one row and one column a node, not {links.shape}.")
    if not np.isfinite(links.data).all() or (links.data < 0).any():
        raise InputError("A graph's weights must be finite and not negative. Remove or mend the other links.")
    links = links.maximum(links.T)
    return sparse.csr_array(links - sparse.diags_array(links.diagonal())).sorted_indices()
