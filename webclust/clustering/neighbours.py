"""The graph that links each row of a matrix to its most similar rows."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from joblib import cpu_count
from scipy import sparse

from webclust.checks import Between, check_value
from webclust.clustering.matrices import canonical, row_of_entry, unit_rows
from webclust.compiled import compiled
from webclust.errors import InputError

EXACT_ROWS = 5_000
_VISITS_PER_ENTRY = 100  # postings that a row of a larger matrix may read, for each entry of its own
_FEWEST_ENTRIES = 20  # shorter rows may read as much as rows of this length
_CANDIDATES_PER_PLACE = 4  # rows taken from the index, for each neighbour that is wanted
_INTRODUCERS = 12  # how many of a row's neighbours pass on theirs in a round
_MOST_ROUNDS = 7
_WORTH_A_ROUND = 0.2  # rounds stop once they improve less than this share of the neighbours
_BATCH = 1_000  # rows that a thread takes at a time


class _Matches(NamedTuple):
    """For each row, the numbers of its best matches so far and their cosines, best first. -1 and 0 fill gaps."""

    rows: np.ndarray
    cosines: np.ndarray


class _Index(NamedTuple):
    """An inverted index. Column c's postings, starts[c] : starts[c + 1], are its rows and values, by rising value."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    posting_of_entry: np.ndarray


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
    n_rows = unit.shape[0]
    if n_rows < 2 or not unit.nnz:
        return sparse.csr_array((n_rows, n_rows))
    n_kept = min(n_neighbours, n_rows - 1)
    if n_rows <= EXACT_ROWS:
        matches = _in_threads(partial(_search, unit, _index(unit), None), n_rows, n_kept)
    else:
        matches = _approximate(unit, max(n_neighbours, _INTRODUCERS))
    row, rank = np.nonzero(matches.rows[:, :n_kept] >= 0)
    weights = np.minimum(matches.cosines[row, rank], 1, dtype=float)
    graph = sparse.csr_array((weights, (row.astype(np.int32), matches.rows[row, rank])), shape=(n_rows, n_rows))
    return graph.maximum(graph.T).tocsr()


def strongest_links(graph: sparse.csr_array, n: int) -> sparse.csr_array:
    """The graph with only the n heaviest links of each row, the first stored on a tie. It need not be symmetric."""
    row_of_link = row_of_entry(graph)
    heaviest_first = np.lexsort((-graph.data, row_of_link))
    rank_in_row = np.arange(graph.nnz) - graph.indptr[row_of_link]
    kept = heaviest_first[rank_in_row < n]
    return sparse.csr_array((graph.data[kept], (row_of_link[kept], graph.indices[kept])), graph.shape)


def _approximate(unit: sparse.csr_array, width: int) -> _Matches:
    """About the `width` best matches of each row: candidates from part of the index, then rounds of NN-descent."""
    n_rows = unit.shape[0]
    budget = _VISITS_PER_ENTRY * max(unit.nnz // n_rows, _FEWEST_ENTRIES)
    candidates = _in_threads(partial(_search, unit, _index(unit), budget), n_rows, _CANDIDATES_PER_PLACE * width)
    nobody = np.zeros((n_rows, 0), np.int32)
    matches = _in_threads(partial(_improve, unit, candidates.rows, nobody), n_rows, width)
    for _ in range(_MOST_ROUNDS - 1):
        before = matches
        chosen = before.rows[:, :_INTRODUCERS]
        chosen_by = np.full((n_rows + 1, _INTRODUCERS), -1, np.int32)  # the spare last row absorbs the gaps
        chosen_by[chosen, np.arange(_INTRODUCERS)] = np.arange(n_rows)[:, None]
        introducers = np.hstack([chosen, chosen_by[:-1]])
        matches = _in_threads(partial(_improve, unit, before.rows, introducers), n_rows, width)
        if (matches.cosines > before.cosines).mean() < _WORTH_A_ROUND:
            break
    return matches


def _index(unit: sparse.csr_array) -> _Index:
    by_column_then_value = np.argsort(unit.indices + unit.data.astype(float) / 4, kind="stable")  # |value| <= 1
    posting_of_entry = np.empty(unit.nnz, unit.indptr.dtype)
    posting_of_entry[by_column_then_value] = np.arange(unit.nnz)
    starts = np.r_[0, np.cumsum(np.bincount(unit.indices, minlength=unit.shape[1]))]
    rows = row_of_entry(unit).astype(np.uint32)[by_column_then_value]
    return _Index(starts, rows, unit.data[by_column_then_value], posting_of_entry)


def _in_threads(fill: Callable[[slice, _Matches], None], n_rows: int, width: int) -> _Matches:
    """Have `fill` find `width` matches for each batch of rows. No row's result depends on the batches or threads."""
    matches = _Matches(np.full((n_rows, width), -1, np.int32), np.zeros((n_rows, width), np.float32))
    batches = [slice(start, min(start + _BATCH, n_rows)) for start in range(0, n_rows, _BATCH)]
    with ThreadPoolExecutor(cpu_count()) as pool:
        for job in [pool.submit(fill, batch, matches) for batch in batches]:
            job.result()
    return matches


def _search(unit: sparse.csr_array, index: _Index, budget: int | None, batch: slice, matches: _Matches) -> None:
    """Fill in a batch's matches from the index. Each row reads `budget` postings, or with None all of its columns'.

    A row starts with the columns that are short and weigh much in it. Of a column that would take over a quarter of
    the budget, it reads the postings whose values are closest to its own.
    """
    rows = unit[batch]
    row = row_of_entry(rows)
    column_lengths = index.starts[rows.indices + 1] - index.starts[rows.indices]
    order = np.lexsort((column_lengths / np.abs(rows.data), row))
    column_lengths = column_lengths[order]
    firsts = index.starts[rows.indices[order]]
    lengths = column_lengths
    if budget is not None:
        lengths = np.minimum(column_lengths, budget // 4)
        spent = np.r_[0, np.cumsum(lengths)]
        spent_by_row = spent[:-1] - spent[rows.indptr[row]]
        lengths = np.clip(budget - spent_by_row, 0, lengths)
        own_postings = index.posting_of_entry[unit.indptr[batch.start] + order]
        firsts = np.clip(own_postings - lengths // 2, firsts, firsts + column_lengths - lengths)
    sums = np.zeros(unit.shape[0], np.float32)
    met = np.empty(np.bincount(row, lengths, 1).max().astype(int) + 1, np.uint32)
    reading = (rows.indptr.astype(np.int64), rows.data[order], firsts.astype(np.uint64), lengths.astype(np.uint64))
    _read_postings(batch.start, *reading, index.rows, index.values, sums, met, *matches)


def _improve(
    unit: sparse.csr_array, candidates: np.ndarray, introducers: np.ndarray, batch: slice, matches: _Matches
) -> None:
    """Fill in a batch's matches by their true cosines, from its candidates, its introducers, and theirs."""
    own = introducers[batch]
    introduced = introducers[own].reshape(len(own), -1)
    others = np.hstack([candidates[batch], own, introduced])
    dense_row = np.zeros(unit.shape[1], np.float32)
    last_tried_by = np.full(unit.shape[0], -1, np.int32)
    columns = unit.indices.view(f"u{unit.indices.itemsize}")  # unsigned, or every look-up checks for a negative index
    _compare(batch.start, others, unit.indptr.astype(np.uint64), columns, unit.data, dense_row, last_tried_by, *matches)


@compiled
def _read_postings(
    first_row: int,
    row_starts: np.ndarray,
    values: np.ndarray,
    firsts: np.ndarray,
    lengths: np.ndarray,
    posted_rows: np.ndarray,
    posted_values: np.ndarray,
    sums: np.ndarray,
    met: np.ndarray,
    nearest: np.ndarray,
    cosines: np.ndarray,
) -> None:
    """Add up each row's products with the rows that it meets in its postings, and keep those with the highest sums.

    An entry of a row has a value, and reads `length` postings from `first` on. `sums` and `met` are scratch space.
    """
    for offset in range(len(row_starts) - 1):
        row = first_row + offset
        n_met = 0
        for entry in range(row_starts[offset], row_starts[offset + 1]):
            value = values[entry]
            for posting in range(firsts[entry], firsts[entry] + lengths[entry]):
                other = posted_rows[posting]
                met[n_met] = other
                n_met += sums[other] == 0  # it stays on the list only if it is new; an `if` here is far slower
                sums[other] += value * posted_values[posting]
        for place in range(n_met):
            other = met[place]
            if other != row and sums[other] >= cosines[row, -1]:
                _insert(nearest[row], cosines[row], np.int32(other), sums[other])
            sums[other] = 0


@compiled
def _compare(
    first_row: int,
    others: np.ndarray,
    row_starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    dense_row: np.ndarray,
    last_tried_by: np.ndarray,
    nearest: np.ndarray,
    cosines: np.ndarray,
) -> None:
    """Work out each row's cosine with each of its `others` once, and keep the best. -1 among the others is a gap.

    `dense_row` and `last_tried_by` are scratch space.
    """
    for offset in range(len(others)):
        row = first_row + offset
        for entry in range(row_starts[row], row_starts[row + 1]):
            dense_row[columns[entry]] = values[entry]
        for other in others[offset]:
            if other < 0 or other == row or last_tried_by[other] == row:
                continue
            last_tried_by[other] = row
            cosine = np.float32(0)
            for entry in range(row_starts[other], row_starts[other + 1]):
                cosine += dense_row[columns[entry]] * values[entry]
            if cosine >= cosines[row, -1]:
                _insert(nearest[row], cosines[row], other, cosine)
        for entry in range(row_starts[row], row_starts[row + 1]):
            dense_row[columns[entry]] = 0


@compiled
def _insert(nearest: np.ndarray, cosines: np.ndarray, other: int, cosine: np.float32) -> None:
    """Put a row into a list that is sorted by falling cosine, then by index, if it is good enough."""
    for place in range(len(nearest) - 1, -1, -1):
        is_better = cosine > cosines[place] or (cosine == cosines[place] and other < nearest[place])
        if not is_better:
            return
        if place + 1 < len(nearest):
            nearest[place + 1] = nearest[place]
            cosines[place + 1] = cosines[place]
        nearest[place] = other
        cosines[place] = cosine
