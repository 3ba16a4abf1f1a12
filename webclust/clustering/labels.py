"""Working with a partition, given as one label for each item. The label -1 is in no cluster."""

from typing import Any

import numpy as np
from scipy import sparse

from webclust.clustering.matrices import unit_rows

_BATCH = 5_000


def by_size(labels: np.ndarray) -> np.ndarray:
    """The same groups numbered 0, 1, ... from the largest; equal ones in order of their first members. -1 stays."""
    groups, first, codes, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.where(groups < 0, -1, np.argsort(np.lexsort((first, -sizes, groups < 0))))[codes]


def without_small(labels: np.ndarray, least: float) -> np.ndarray:
    """The groups of at least this size, numbered from the largest. The others' members get -1."""
    return by_size(np.where(np.bincount(labels + 1)[labels + 1] >= least, labels, -1))


def membership(labels: np.ndarray) -> sparse.csr_array:
    """The 0/1 matrix of groups by items, so that `membership(labels) @ rows` sums each group. -1 is in no group."""
    members = np.flatnonzero(labels >= 0)
    shape = (labels.max(initial=-1) + 1, len(labels))
    return sparse.csr_array((np.ones(len(members)), (labels[members], members)), shape=shape)


def centroids(rows: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """One unit row for each cluster: the direction of its members' sum."""
    sums = membership(labels).astype(rows.dtype) @ rows
    return unit_rows(sums)


def strongest(scores: Any, least: float = 0.0) -> np.ndarray:
    """The column of each row's highest score in a sparse matrix, the first on a tie, or -1 if none is above `least`."""
    cells = sparse.coo_array(scores)
    highest, best = np.zeros(cells.shape[0]), np.full(cells.shape[0], cells.shape[1])
    np.maximum.at(highest, cells.row, cells.data.astype(float))
    top = cells.data == highest[cells.row]
    np.minimum.at(best, cells.row[top], cells.col[top].astype(int))
    return np.where(highest > max(least, 0), best, -1)


def nearest(rows: sparse.csr_array, centres: sparse.csr_array, least: float = 0.0) -> np.ndarray:
    """Each row's most similar centre, or -1 where none is more similar than `least`."""
    labels, by_term = np.full(rows.shape[0], -1), centres.T.tocsr()
    for start in range(0, len(labels), _BATCH):
        labels[start : start + _BATCH] = strongest(rows[start : start + _BATCH] @ by_term, least)
    return labels


def fit_to_own(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Each unit row's cosine with the sum of the *other* members of its cluster; 0 if it has none."""
    sums, cells = (membership(labels + 1) @ rows).sorted_indices(), rows.tocoo()
    products = np.bincount(cells.row, cells.data * sums[labels[cells.row] + 1, cells.col], len(labels)) - 1
    lengths = np.sqrt(np.maximum(sums.power(2).sum(axis=1)[labels + 1] - 2 * products - 1, 1e-4))
    return np.where((labels >= 0) & (products > 1e-5), products / lengths, 0)


def join_clusters(rows: sparse.csr_array, labels: np.ndarray, wanted: int) -> np.ndarray:
    """Join clusters until `wanted` are left, first the pairs that least lower the total length of the sums."""
    sums = membership(labels) @ rows
    links = (sums @ sums.T).toarray()
    while (n := len(links)) > wanted:
        inner, owners = links.diagonal(), np.arange(n)
        losses = np.add.outer(inner**0.5, inner**0.5) - np.sqrt(np.add.outer(inner, inner) + links + links.T)
        np.fill_diagonal(losses, np.inf)
        best = losses.argmin(axis=1)
        mutual = np.flatnonzero((best[best] == owners) & (best > owners))
        chosen = mutual[np.argsort(losses[mutual, best[mutual]], kind="stable")[: 1 + (n - wanted) // 10]]
        owners[best[chosen]] = chosen
        joined = membership(owners := by_size(owners))
        labels, links = np.append(owners, -1)[labels], joined @ links @ joined.T
    return labels
