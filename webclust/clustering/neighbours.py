"""The graph that links each row of a matrix to its most similar rows."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from joblib import cpu_count
from scipy import sparse

from webclust.checks import Between, check_value
from webclust.clustering.matrices import canonical, unit_rows
from webclust.compiled import compiled
from webclust.errors import InputError

EXACT_ROWS = 5_000
_VISITS_PER_ENTRY = 100  # index entries that a row of a larger matrix may read, for each entry of its own
_MOST_ROUNDS, _WORTH_A_ROUND = 7, 0.2  # rounds stop once they improve less than this share of the places
_INTRODUCERS = 12  # how many of a row's neighbours pass on theirs in a round


def neighbour_graph(rows: Any, n_neighbours: int) -> sparse.csr_array:
    """Link each row to the `n_neighbours` others with the highest positive cosine, which is the link's weight.

    A link chosen by either end is kept, so the graph is symmetric. Up to EXACT_ROWS rows the search is exact, with
    ties going to the lowest index. Beyond that each row gets a fixed amount of work: it reads the index of its rarest
    columns, then improves on those candidates by trying its neighbours' neighbours (Dong, Charikar and Li, 2011).
    """
    check_value("n_neighbours", n_neighbours, Between(1))
    unit = unit_rows(canonical(rows, np.float32))
    if not np.isfinite(unit.data).all():
        raise InputError("The rows hold NaN or infinite values. Remove or mend them.")
    n_rows, kept, width = unit.shape[0], min(n_neighbours, unit.shape[0] - 1), max(n_neighbours, _INTRODUCERS)
    if n_rows < 2 or not unit.nnz:
        return sparse.csr_array((n_rows, n_rows))
    matrix = (unit.indptr.astype(np.int64), unit.indices.astype(np.uint32), unit.data, unit.shape[1])
    is_exact, budget = n_rows <= EXACT_ROWS, _VISITS_PER_ENTRY * max(unit.nnz // n_rows, 20)
    effort = (kept, unit.nnz) if is_exact else (4 * width, budget)
    nearest, cosines = _in_threads(_search, n_rows, matrix, _index(unit), *effort)
    known = np.zeros((n_rows, 0), np.int32)
    for _ in range(0 if is_exact else _MOST_ROUNDS):
        before, (nearest, cosines) = cosines, _in_threads(_improve, n_rows, matrix, nearest, known, width)
        if known.size and (cosines > before).mean() < _WORTH_A_ROUND:
            break
        admirers = np.full((n_rows + 1, _INTRODUCERS), -1, np.int32)  # the spare last row absorbs the gaps
        admirers[nearest[:, :_INTRODUCERS], np.arange(_INTRODUCERS)] = np.arange(n_rows)[:, None]
        known = np.hstack([nearest[:, :_INTRODUCERS], admirers[:-1]])
    found = np.nonzero(nearest[:, :kept] >= 0)
    ends = found[0].astype(np.int32), nearest[found]
    graph = sparse.csr_array((np.minimum(cosines[found], 1, dtype=float), ends), shape=(n_rows, n_rows))
    return graph.maximum(graph.T).tocsr()


def strongest_links(graph: sparse.csr_array, n: int) -> sparse.csr_array:
    """The graph with only the n heaviest links of each row, the first stored on a tie. It need not be symmetric."""
    row_of_link = np.repeat(np.arange(graph.shape[0]), np.diff(graph.indptr))
    heaviest_first = np.lexsort((-graph.data, row_of_link))
    rank_in_row = np.arange(graph.nnz) - graph.indptr[row_of_link]
    kept = heaviest_first[rank_in_row < n]
    return sparse.csr_array((graph.data[kept], (row_of_link[kept], graph.indices[kept])), graph.shape)


def _index(unit: sparse.csr_array) -> tuple[np.ndarray, ...]:
    """Each column's rows and values in order of value, and the place there of each entry of the matrix."""
    order = np.argsort(unit.indices + unit.data.astype(float) / 4, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    owners = np.repeat(np.arange(unit.shape[0], dtype=np.uint32), np.diff(unit.indptr))
    starts = np.r_[0, np.cumsum(np.bincount(unit.indices, minlength=unit.shape[1]))]
    return starts, owners[order], unit.data[order], places


def _in_threads(kernel: Callable, n_rows: int, *arguments: Any) -> list[np.ndarray]:
    """Run a kernel on ranges of rows. No row's result depends on another's, nor therefore on the ranges."""
    bounds = np.linspace(0, n_rows, 1 + (4 * cpu_count() if n_rows > 1_000 else 1), dtype=np.int64)
    with ThreadPoolExecutor(cpu_count()) as pool:
        parts = pool.map(lambda start, stop: kernel(start, stop, *arguments), bounds[:-1], bounds[1:])
        return [np.concatenate(part) for part in zip(*parts, strict=True)]


@compiled
def _insert(nearest: np.ndarray, cosines: np.ndarray, other: int, cosine: np.float32) -> None:
    """Put a row into a list that is sorted by falling cosine, then by index, if it is good enough."""
    place = len(nearest)
    while place and (cosine > cosines[place - 1] or (cosine == cosines[place - 1] and other < nearest[place - 1])):
        place -= 1
        if place + 1 < len(nearest):
            nearest[place + 1], cosines[place + 1] = nearest[place], cosines[place]
        nearest[place], cosines[place] = other, cosine


@compiled
def _search(start: int, stop: int, matrix: tuple, index: tuple, width: int, budget: int) -> tuple:
    """Each row's best matches by the products found within `budget` entries of the index."""
    (indptr, columns, values, _), (starts, owners, weights, places) = matrix, index
    nearest, cosines = np.full((stop - start, width), -1, np.int32), np.zeros((stop - start, width), np.float32)
    sums, met = np.zeros(len(indptr), np.float32), np.empty(min(budget, len(owners)) + 1, np.uint32)
    for row in range(start, stop):
        own = columns[indptr[row] : indptr[row + 1]]
        lengths = starts[1:][own] - starts[own]
        left, n_met = budget, 0
        for offset in np.argsort(lengths / np.abs(values[indptr[row] : indptr[row + 1]]), kind="mergesort"):
            entry, first = indptr[row] + offset, starts[own[offset]]
            length = lengths[offset] if budget >= len(owners) else min(lengths[offset], left, budget // 4)
            # Of a column that is too long, read the rows whose values are closest to this row's.
            first = max(first, min(places[entry] - length // 2, first + lengths[offset] - length))
            others, theirs, value = owners[first : first + length], weights[first : first + length], values[entry]
            for place in range(length):
                met[n_met] = others[place]
                n_met += sums[others[place]] == 0
                sums[others[place]] += value * theirs[place]
            left -= length
            if not left:
                break
        best, scores = nearest[row - start], cosines[row - start]
        for other in met[:n_met]:
            if sums[other] >= scores[-1] and other != row:
                _insert(best, scores, other, sums[other])
            sums[other] = 0
    return nearest, cosines


@compiled
def _improve(start: int, stop: int, matrix: tuple, candidates: np.ndarray, known: np.ndarray, width: int) -> tuple:
    """Each row's best, by true cosine, among its candidates, its acquaintances and theirs. -1 fills gaps."""
    indptr, columns, values, n_columns = matrix
    nearest, cosines = np.full((stop - start, width), -1, np.int32), np.zeros((stop - start, width), np.float32)
    dense, tried = np.zeros(n_columns, np.float32), np.full(len(indptr), -1, np.int32)
    for row in range(start, stop):
        own, best, scores = columns[indptr[row] : indptr[row + 1]], nearest[row - start], cosines[row - start]
        dense[own], tried[row], tried[-1] = values[indptr[row] : indptr[row + 1]], row, row
        for other in np.concatenate((candidates[row], known[row], known[known[row]].ravel())):
            if tried[other] != row:
                tried[other], cosine = row, np.float32(0)
                for entry in range(np.uint64(indptr[other]), np.uint64(indptr[other + 1])):
                    cosine += dense[columns[entry]] * values[entry]
                if cosine >= scores[-1]:
                    _insert(best, scores, other, cosine)
        dense[own] = 0
    return nearest, cosines
