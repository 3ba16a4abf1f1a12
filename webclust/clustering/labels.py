"""Working with a partition, given as one label for each item. The label -1 is in no cluster."""

import numpy as np
from scipy import sparse

from webclust.clustering.matrices import row_of_entry, unit_rows

_CELLS_AT_A_TIME = 10_000_000
_ROWS_AT_A_TIME = 10_000


def by_size(labels: np.ndarray) -> np.ndarray:
    """The same groups numbered 0, 1, ... from the largest; equal ones in order of their first members. -1 stays."""
    groups, first, codes, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    largest_first = np.lexsort((first, -sizes, groups < 0))
    ranks = np.argsort(largest_first)
    return np.where(groups < 0, -1, ranks)[codes]


def without_small(labels: np.ndarray, least: float) -> np.ndarray:
    """The groups of at least this size, numbered from the largest. The others' members get -1."""
    own_sizes = np.bincount(labels + 1)[labels + 1]
    return by_size(np.where(own_sizes >= least, labels, -1))


def membership(labels: np.ndarray) -> sparse.csr_array:
    """The 0/1 matrix of groups by items, so that `membership(labels) @ rows` sums each group. -1 is in no group."""
    members = np.flatnonzero(labels >= 0)
    shape = (labels.max(initial=-1) + 1, len(labels))
    return sparse.csr_array((np.ones(len(members)), (labels[members], members)), shape=shape)


def centroids(rows: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """One unit row for each cluster: the direction of its members' sum."""
    sums = membership(labels).astype(rows.dtype) @ rows
    return unit_rows(sums)


def closest(
    new: sparse.csr_array, rows: sparse.csr_array, labels: np.ndarray, besides: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each new unit row, the label of the cluster of `rows` whose centre is most similar, and that cosine.

    `besides` gives each new row a label that it may not take. A row that shares nothing with any centre gets -1 and 0.
    """
    names, codes = np.unique(np.append(labels, -1), return_inverse=True)
    centres = centroids(rows, np.where(labels < 0, -1, codes[:-1]))  # the first is empty, and stands for no cluster
    by_term = centres.T.tocsr()
    best = np.zeros(new.shape[0], int)
    cosines = np.zeros(new.shape[0])
    if len(names) == 1:
        return names[best], cosines
    step = max(_CELLS_AT_A_TIME // len(names), 1)
    for start in range(0, len(best), step):
        batch = slice(start, start + step)
        table = (new[batch] @ by_term).toarray()
        if besides is not None:
            table[names == besides[batch, None]] = 0
        best[batch] = table.argmax(axis=1)
        cosines[batch] = table.max(axis=1)
    return names[best], cosines


def fit_by_term(rows: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """Each unit row's cosine with the rest of its cluster, split among its terms: x[t] * R[t] / |R|.

    R is the sum of the cluster's other members. A row in no cluster, or alone in one, gets zeros.
    """
    if not rows.nnz:
        return rows.copy()
    sums = (membership(labels + 1) @ rows).sorted_indices()
    squared_sums = sums.power(2).sum(axis=1)
    parts = []
    for start in range(0, len(labels), _ROWS_AT_A_TIME):
        batch = slice(start, start + _ROWS_AT_A_TIME)
        parts.append(_fits_of_entries(rows[batch], labels[batch], sums, squared_sums))
    return sparse.csr_array((np.concatenate(parts), rows.indices, rows.indptr), rows.shape)


def _fits_of_entries(
    rows: sparse.csr_array, labels: np.ndarray, sums: sparse.csr_array, squared_sums: np.ndarray
) -> np.ndarray:
    """x[t] * R[t] / |R| for each entry of these rows. The sums and their squared lengths begin with the label -1."""
    if not rows.nnz:
        return np.zeros(0)
    row = row_of_entry(rows)
    in_cluster = sums[labels[row] + 1, rows.indices.copy()]
    in_rest = np.where(labels[row] >= 0, in_cluster - rows.data, 0)
    products = rows.data * in_rest
    # The cluster's sum is R + x, and |x| = 1, so |R|^2 = |R + x|^2 - 2 x.R - 1.
    squared_rests = squared_sums[labels + 1] - 2 * np.bincount(row, products, len(labels)) - 1
    rest_lengths = np.sqrt(np.maximum(squared_rests, 1e-6))
    return products / rest_lengths[row]


def fit_to_own(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Each unit row's cosine with the sum of the other members of its cluster; 0 if it has none."""
    return fit_by_term(rows, labels).sum(axis=1)


def join_clusters(rows: sparse.csr_array, labels: np.ndarray, wanted: int) -> np.ndarray:
    """Join clusters until `wanted` are left, first the pairs that lose least of |A| + |B| - |A + B|.

    A and B are the clusters' sums, so that is the loss in the criterion of k-means with cosines. A round joins the best
    few of the pairs that are each other's first choice.
    """
    sums = membership(labels) @ rows
    products = (sums @ sums.T).toarray()
    while len(products) > wanted:
        squares = products.diagonal()
        lengths_apart = np.add.outer(np.sqrt(squares), np.sqrt(squares))
        lengths_joined = np.sqrt(np.add.outer(squares, squares) + products + products.T)
        losses = lengths_apart - lengths_joined
        np.fill_diagonal(losses, np.inf)
        choice = losses.argmin(axis=1)
        clusters = np.arange(len(products))
        mutual = np.flatnonzero((choice[choice] == clusters) & (choice > clusters))
        least_loss_first = mutual[np.argsort(losses[mutual, choice[mutual]], kind="stable")]
        joining = least_loss_first[: 1 + (len(products) - wanted) // 10]
        clusters[choice[joining]] = joining
        renumbered = by_size(clusters)
        labels = np.append(renumbered, -1)[labels]
        members = membership(renumbered)
        products = members @ products @ members.T
    return labels
