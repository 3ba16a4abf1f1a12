"""One trial of Direct clustering, compiled. Notebook 01 has the same loop in plain NumPy."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from webclust.compiled import compiled

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # a CSR matrix: where each row starts, the columns, the values
_LEAST_GAIN = 1e-5  # above single-precision noise, which would move a row to and fro


def prepare_trials(rows: sparse.csr_array, max_iter: int = 10) -> Callable[[int, int], tuple[float, np.ndarray, int]]:
    """A function of (k, seed) that runs one trial on these unit rows, and gives I2, the labels and the passes made."""
    used = np.bincount(rows.indices, minlength=1) > 0
    columns = (np.cumsum(used) - 1).astype(np.uint32)[rows.indices]
    arrays = rows.indptr.astype(np.int64), columns, rows.data.astype(np.float32)
    return lambda k, seed: _trial(arrays, rows.shape[0], used.sum(), k, max_iter, seed)


@compiled
def _trial(rows: Rows, n: int, n_columns: int, k: int, max_iter: int, seed: int) -> tuple[float, np.ndarray, int]:
    np.random.seed(seed)  # numba's generator, which is private to this thread
    labels, sums, dots = np.full(n, -1), np.zeros((n_columns, k), np.float32), np.zeros(k, np.float32)
    for cluster, row in enumerate(np.random.permutation(n)[:k]):
        labels[row] = cluster
        _add(rows, row, sums, cluster, 1)
    for row in np.flatnonzero(labels < 0):
        labels[row] = _dot(rows, int(row), sums, dots).argmax()
    sums[:], squares = 0, np.zeros(k)  # each cluster's sum D, and |D|^2
    for row in range(n):
        squares[labels[row]] += _add(rows, row, sums, labels[row], 1)

    sizes, passes, moved = np.bincount(labels, minlength=k), 0, True
    lengths = np.sqrt(np.abs(squares))
    while moved and passes < max_iter:
        passes, moved = passes + 1, False
        for row in np.random.permutation(n):
            home = labels[row]
            _dot(rows, row, sums, dots)  # for a unit row d, |D + d|^2 = |D|^2 + 2 d.D + 1
            best, best_gain = home, lengths[home] - np.sqrt(abs(squares[home] - 2.0 * dots[home] + 1)) + _LEAST_GAIN
            for cluster in range(k):
                gain = np.sqrt(abs(squares[cluster] + 2.0 * dots[cluster] + 1)) - lengths[cluster]
                if gain > best_gain and cluster != home:
                    best, best_gain = cluster, gain
            if best != home and sizes[home] > 1:
                for cluster, sign in ((home, -1), (best, 1)):
                    squares[cluster] += _add(rows, row, sums, cluster, sign)
                    lengths[cluster], sizes[cluster] = np.sqrt(abs(squares[cluster])), sizes[cluster] + sign
                labels[row], moved = best, True
    return lengths.sum(), labels, passes


@compiled
def _dot(rows: Rows, row: int, sums: np.ndarray, dots: np.ndarray) -> np.ndarray:
    """Fill `dots` with a row's product with every sum. The time goes here, and four terms at a step halve it."""
    starts, columns, values = rows
    rest = starts[row + 1] - (starts[row + 1] - starts[row]) % 4
    dots[:] = 0
    for n in range(starts[row], rest, 4):
        a, b, c, d = columns[n], columns[n + 1], columns[n + 2], columns[n + 3]
        p, q, r, s = values[n], values[n + 1], values[n + 2], values[n + 3]
        for j in range(len(dots)):
            dots[j] = dots[j] + p * sums[a, j] + q * sums[b, j] + r * sums[c, j] + s * sums[d, j]
    for n in range(rest, starts[row + 1]):
        for j in range(len(dots)):
            dots[j] += values[n] * sums[columns[n], j]
    return dots


@compiled
def _add(rows: Rows, row: int, sums: np.ndarray, cluster: int, sign: int) -> float:
    """Add a row to a cluster's sum, or take it away, and give the change in the sum's squared length."""
    starts, columns, values = rows
    change = 0.0
    for n in range(starts[row], starts[row + 1]):
        before = np.float64(sums[columns[n], cluster])
        sums[columns[n], cluster] += np.float32(sign) * values[n]
        change += np.float64(sums[columns[n], cluster]) ** 2 - before**2
    return change
