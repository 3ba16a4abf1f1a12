"""One trial of Direct clustering, with its inner loops compiled. Notebook 01 has the same search in plain NumPy.

The rows have length 1. D is the sum of a cluster's rows, and a trial raises I2, the total of |D| over the clusters.
The sums are kept with a row for each column of the data and a column for each cluster, so that one term's weights in
all the clusters lie side by side in memory. The compiled loops make no arrays, which keeps their compilation short.
"""

from collections.abc import Callable
from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from webclust.compiled import compiled

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # a CSR matrix: where each row starts, the columns, the values
_LEAST_GAIN = 1e-5  # above single-precision noise, which would move a row to and fro


class Trial(NamedTuple):
    """Where one search ended."""

    criterion: float  # I2
    labels: np.ndarray
    n_passes: int


def prepare_trials(rows: sparse.csr_array, max_iter: int = 10) -> Callable[[int, int], Trial]:
    """A function of (k, seed) that runs one trial on these unit rows. Unused columns are dropped once for all."""
    is_used = np.bincount(rows.indices, minlength=1) > 0
    new_column = (np.cumsum(is_used) - 1).astype(np.uint32)
    arrays = (rows.indptr.astype(np.uint64), new_column[rows.indices], rows.data.astype(np.float32))
    return partial(_trial, arrays, int(is_used.sum()), max_iter)


def _trial(rows: Rows, n_columns: int, max_iter: int, k: int, seed: int) -> Trial:
    """Start k clusters from random rows, then move rows until a pass moves none (Zhao and Karypis, 2001)."""
    random = np.random.RandomState(seed)
    n_rows = len(rows[0]) - 1
    sums = np.zeros((n_columns, k), np.float32)
    squares = np.zeros(k)  # |D|² of each cluster
    dots = np.zeros(k, np.float32)  # room for one row's product with each sum

    labels = np.full(n_rows, -1)
    labels[random.permutation(n_rows)[:k]] = np.arange(k)
    _add_labelled(rows, labels, sums, squares)
    _label_the_rest(rows, labels, sums, dots)
    sums.fill(0)
    squares.fill(0)
    _add_labelled(rows, labels, sums, squares)

    sizes = np.bincount(labels, minlength=k)
    lengths = np.sqrt(squares)
    n_passes = 0
    while n_passes < max_iter:
        n_passes += 1
        if not _move_rows(rows, random.permutation(n_rows), labels, sizes, sums, squares, lengths, dots):
            break
    return Trial(float(lengths.sum()), labels, n_passes)


@compiled
def _add_labelled(rows: Rows, labels: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> None:
    """Add each row that has a cluster to that cluster's sum."""
    for row in range(len(labels)):
        if labels[row] >= 0:
            squares[labels[row]] += _add(rows, row, 1.0, sums, labels[row])


@compiled
def _label_the_rest(rows: Rows, labels: np.ndarray, sums: np.ndarray, dots: np.ndarray) -> None:
    """Give each row that has no cluster to the one whose sum is most like it."""
    for row in range(len(labels)):
        if labels[row] < 0:
            _dot(rows, row, sums, dots)
            labels[row] = 0
            for cluster in range(len(dots)):
                if dots[cluster] > dots[labels[row]]:
                    labels[row] = cluster


@compiled
def _move_rows(
    rows: Rows,
    order: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    lengths: np.ndarray,
    dots: np.ndarray,
) -> bool:
    """One pass: move each row in turn to the cluster where it raises I2 most. True if any row moved.

    For a unit row d, |D ± d|² = |D|² ± 2 d·D + 1, so one product with each sum prices every move.
    `lengths` holds each |D|, and `squares` each |D|².
    """
    moved = False
    for row in order:
        home = labels[row]
        if sizes[home] == 1:  # no cluster may be emptied
            continue
        _dot(rows, row, sums, dots)
        loss = lengths[home] - sqrt(abs(squares[home] - 2.0 * dots[home] + 1))
        best = home
        best_gain = loss + _LEAST_GAIN
        for cluster in range(len(dots)):
            gain = sqrt(abs(squares[cluster] + 2.0 * dots[cluster] + 1)) - lengths[cluster]
            if gain > best_gain and cluster != home:
                best = cluster
                best_gain = gain
        if best != home:
            squares[home] += _add(rows, row, -1.0, sums, home)
            squares[best] += _add(rows, row, 1.0, sums, best)
            lengths[home] = sqrt(abs(squares[home]))
            lengths[best] = sqrt(abs(squares[best]))
            sizes[home] -= 1
            sizes[best] += 1
            labels[row] = best
            moved = True
    return moved


@compiled
def _dot(rows: Rows, row: int, sums: np.ndarray, dots: np.ndarray) -> None:
    """Fill `dots` with a row's product with each cluster's sum.

    Nearly all the time goes here. Taking four of the row's entries at a step halves it.
    """
    starts, columns, values = rows
    for cluster in range(len(dots)):
        dots[cluster] = 0
    start = np.int64(starts[row])
    end = np.int64(starts[row + 1])
    end_of_fours = end - (end - start) % 4
    for at in range(start, end_of_fours, 4):
        column_0, value_0 = columns[at], values[at]
        column_1, value_1 = columns[at + 1], values[at + 1]
        column_2, value_2 = columns[at + 2], values[at + 2]
        column_3, value_3 = columns[at + 3], values[at + 3]
        for cluster in range(len(dots)):
            dots[cluster] = (
                dots[cluster]
                + value_0 * sums[column_0, cluster]
                + value_1 * sums[column_1, cluster]
                + value_2 * sums[column_2, cluster]
                + value_3 * sums[column_3, cluster]
            )
    for at in range(end_of_fours, end):
        for cluster in range(len(dots)):
            dots[cluster] += values[at] * sums[columns[at], cluster]


@compiled
def _add(rows: Rows, row: int, sign: float, sums: np.ndarray, cluster: int) -> float:
    """Add a row to a cluster's sum D (sign 1) or take it away (sign -1), and give the change in |D|²."""
    starts, columns, values = rows
    change = 0.0
    for at in range(starts[row], starts[row + 1]):
        before = np.float64(sums[columns[at], cluster])
        sums[columns[at], cluster] += np.float32(sign) * values[at]
        after = np.float64(sums[columns[at], cluster])
        change += after * after - before * before
    return change
