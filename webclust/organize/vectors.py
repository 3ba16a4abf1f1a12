"""Small operations on sparse rows, for the recipes and for their results."""

import numpy as np
from scipy import sparse

from webclust.clustering.communities import membership

_BATCH = 5_000


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to length 1. An empty row stays empty."""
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


def nearest(rows: sparse.csr_array, centres: sparse.csr_array, least: float = 0.0) -> np.ndarray:
    """Each row's most similar centre, or -1 where none is more similar than `least`."""
    labels, by_term = np.full(rows.shape[0], -1), centres.T.tocsr()
    for start in range(0, rows.shape[0] if centres.shape[0] else 0, _BATCH):
        cosines = (rows[start : start + _BATCH] @ by_term).toarray()
        labels[start : start + _BATCH] = np.where(cosines.max(axis=1) > least, cosines.argmax(axis=1), -1)
    return labels


def fit_to_own(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Each unit row's cosine with the sum of the *other* members of its cluster; 0 if it has none."""
    fits, members = np.zeros(len(labels)), membership(labels) if labels.max(initial=-1) >= 0 else ()
    for cluster in members:
        own = rows[cluster.indices].astype(float)
        total = own.sum(axis=0)
        products, squares = own @ total, own.power(2).sum(axis=1)
        rest = total @ total - 2 * products + squares
        fits[cluster.indices] = np.where(rest > 1e-6, (products - squares) / np.sqrt(np.maximum(rest, 1e-6)), 0)
    return fits
