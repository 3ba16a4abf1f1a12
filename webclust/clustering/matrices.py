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


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to length 1. An empty row stays empty, and there may be no rows or columns at all."""
    rows = sparse.csr_array(matrix, dtype=float, copy=True)
    rows.eliminate_zeros()
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows


def heaviest(rows: sparse.csr_array, n: int) -> sparse.csr_array:
    """Keep, in place, each row's n largest entries and any that tie with them."""
    for row in np.flatnonzero(np.diff(rows.indptr) > n):
        values = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        values[values < np.partition(values, -n)[-n]] = 0
    rows.eliminate_zeros()
    return rows


def adjacency(graph: Any) -> sparse.csr_array:
    """A graph's matrix without its diagonal, checked to be square, finite and not negative. Directions are dropped."""
    links = sparse.csr_array(graph, dtype=float)
    if links.shape[0] != links.shape[-1] or links.ndim != 2:
        raise InputError(f"A graph needs a square matrix, with one row and one column a node, not {links.shape}.")
    if not np.isfinite(links.data).all() or (links.data < 0).any():
        raise InputError("A graph's weights must be finite and not negative. Remove or mend the other links.")
    links = links.maximum(links.T)
    return sparse.csr_array(links - sparse.diags_array(links.diagonal())).sorted_indices()
