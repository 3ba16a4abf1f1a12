"""One trial of Direct clustering, compiled."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

_LANES = 8


def prepare_trials(rows: sparse.csr_array, max_iter: int = 10) -> Callable[[int, int], tuple[float, np.ndarray, int]]:
    """A function of (k, seed) that runs one trial on these unit rows, and gives I2, the labels and the passes made."""
    used = np.bincount(rows.indices, minlength=1) > 0
    columns = (np.cumsum(used) - 1).astype(np.uint32)[rows.indices]
    arrays = rows.indptr.astype(np.int64), columns, rows.data.astype(np.float32), int(used.sum())
    return lambda k, seed: _trial(*arrays, k, max_iter, seed)


@njit(cache=True, nogil=True)
def _trial(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, n_columns: int, k: int, max_iter: int, seed: int
) -> tuple[float, np.ndarray, int]:
    """One random start on unit rows in CSR form. Returns I2, the labels and the number of passes."""
    np.random.seed(seed)  # numba's generator, which is private to this thread
    n = len(starts) - 1
    labels = np.full(n, -1)
    # Term-major and padded, so that one term's share of every cluster is read in a few vector instructions.
    sums = np.zeros((n_columns, -(-k // _LANES) * _LANES), np.float32)
    dots = np.zeros(sums.shape[1], np.float32)

    seeds = np.random.permutation(n)[:k]
    for cluster, row in enumerate(seeds):
        labels[row] = cluster
        _add(starts, columns, values, row, sums, cluster, 1)
    for row in np.flatnonzero(labels < 0):
        _dot(starts, columns, values, row, sums, dots)  # type: ignore[arg-type]
        labels[row] = dots[:k].argmax()
    sums[:] = 0
    sizes = np.bincount(labels, minlength=k)
    for row in range(n):
        _add(starts, columns, values, row, sums, labels[row], 1)

    squares = _squared_lengths(sums, k)
    lengths = np.sqrt(squares)
    passes, moved = 0, True
    while moved and passes < max_iter:
        passes, moved = passes + 1, False
        for row in np.random.permutation(n):
            home = labels[row]
            if sizes[home] == 1:
                continue
            _dot(starts, columns, values, row, sums, dots)
            home_square = max(squares[home] - 2.0 * dots[home] + 1, 0.0)
            best, best_gain = home, lengths[home] - np.sqrt(home_square) + 1e-5  # above single-precision noise
            for cluster in range(k):
                gain = np.sqrt(max(squares[cluster] + 2.0 * dots[cluster] + 1, 0.0)) - lengths[cluster]
                if gain > best_gain and cluster != home:
                    best, best_gain = cluster, gain
            if best != home:
                squares[home], squares[best] = home_square, max(squares[best] + 2.0 * dots[best] + 1, 0.0)
                for cluster, sign in ((home, -1), (best, 1)):
                    _add(starts, columns, values, row, sums, cluster, sign)
                    lengths[cluster] = np.sqrt(squares[cluster])
                    sizes[cluster] += sign
                labels[row], moved = best, True
    return np.sqrt(_squared_lengths(sums, k)).sum(), labels, passes


@njit(cache=True, nogil=True)
def _dot(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, row: int, sums: np.ndarray, dots: np.ndarray
) -> None:
    """Fill `dots` with a row's dot product with every cluster's sum."""
    for block in range(0, len(dots), _LANES):
        _dot_block(columns, values, starts[row], starts[row + 1], sums, len(dots), block, dots)  # type: ignore[call-arg]


@intrinsic
def _dot_block(
    typing: Any, columns: Any, values: Any, start: Any, stop: Any, sums: Any, width: Any, block: Any, dots: Any
) -> tuple[Any, Any]:
    """dots[block : block + 8] = values[start:stop] @ sums[columns[start:stop], block : block + 8].

    Nearly all the time goes here, and numba does not vectorise so short a loop, so this spells it out in LLVM vectors.
    """
    signature = types.void(columns, values, start, stop, sums, width, block, dots)

    def generate(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        columns, values, start, stop, sums, width, block, dots = (
            context.make_array(kind)(context, code, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        vector = ir.VectorType(ir.FloatType(), _LANES)
        total = cgutils.alloca_once_value(code, vector(None))
        with cgutils.for_range_slice(code, start, stop, start.type(1)) as (entry, _):
            term = code.zext(code.load(code.gep(columns, [entry])), width.type)
            shares = code.bitcast(code.gep(sums, [code.add(code.mul(term, width), block)]), vector.as_pointer())
            weight = code.insert_element(vector(None), code.load(code.gep(values, [entry])), ir.IntType(32)(0))
            weights = code.shuffle_vector(weight, weight, ir.VectorType(ir.IntType(32), _LANES)(None))
            code.store(code.fadd(code.load(total), code.fmul(weights, code.load(shares, align=4))), total)
        code.store(code.load(total), code.bitcast(code.gep(dots, [block]), vector.as_pointer()), align=4)

    return signature, generate


@njit(cache=True, nogil=True)
def _add(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, row: int, sums: np.ndarray, cluster: int, sign: int
) -> None:
    for entry in range(starts[row], starts[row + 1]):
        sums[columns[entry], cluster] += np.float32(sign) * values[entry]


@njit(cache=True, nogil=True)
def _squared_lengths(sums: np.ndarray, k: int) -> np.ndarray:
    squares = np.zeros(k)
    for term in range(len(sums)):
        for cluster in range(k):
            squares[cluster] += np.float64(sums[term, cluster]) ** 2
    return squares
