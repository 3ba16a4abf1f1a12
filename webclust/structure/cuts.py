"""Discretisation: the cuts that turn each column of numbers into a few intervals [lower, upper)."""

from collections.abc import Iterator
from itertools import pairwise
from math import log2
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from webclust.compiled import compiled
from webclust.structure.reducts import Blocks, Codes, johnson, row_kinds
from webclust.structure.scopes import distinct

Discretisation = Literal["auto", "mdl", "boolean", "presence", "none"]
Cuts = NDArray[np.float64]
ABOVE_ZERO = np.finfo(float).smallest_normal  # a cut here parts zero from every positive value
TOLERATED_PAIRS = 0.02  # the share of pairs from different classes that MDL's cuts may leave undiscerned under "auto"
_ROUNDING = 1e-9  # bits


class _Column(NamedTuple):
    """A column of a sparse table, sorted. A value's rank is its place among the distinct `values`."""

    values: NDArray[np.float64]  # ascending
    rows: Codes  # those whose values are stored, by rising value
    ranks: Codes  # of those rows' values
    zero_rank: int  # that of all the other rows


def find_cuts(table: sparse.csc_matrix, classes: Codes, method: Discretisation) -> list[Cuts]:
    """The ascending cuts of each column. A column without cuts is of no use to the rules."""
    columns = list(_sorted_columns(table))
    match method:
        case "boolean":
            return _boolean_cuts(columns, classes)
        case "presence":
            return [_presence_cuts(column) for column in columns]
        case "none":
            return [_midpoints(column.values, np.arange(len(column.values) - 1)) for column in columns]
    class_sizes = np.bincount(classes)
    cuts = [_mdl_cuts(column, classes, class_sizes) for column in columns]
    if method == "mdl":
        return cuts

    # Among many columns and few objects some cuts pay their price by luck. Trust those that can pay to name the column.
    naming_cost = log2(len(columns))
    trusted = [
        _mdl_cuts(column, classes, class_sizes, naming_cost) if len(own) else own
        for column, own in zip(columns, cuts, strict=True)
    ]
    undiscerned = Blocks(classes, row_kinds(apply_cuts(table, trusted))).undiscerned
    if undiscerned <= TOLERATED_PAIRS * Blocks(classes).undiscerned:
        return cuts
    return [
        own if len(own) else _forced_cuts(column, classes, class_sizes)
        for column, own in zip(columns, cuts, strict=True)
    ]


def apply_cuts(table: sparse.csc_matrix, cuts: list[Cuts]) -> NDArray[np.unsignedinteger]:
    """The number of the interval that each value is in, for the columns that have cuts."""
    cut_columns = [column for column, own in enumerate(cuts) if len(own)]
    most_cuts = max(map(len, cuts), default=0)
    codes = np.empty((table.shape[0], len(cut_columns)), dtype=np.min_scalar_type(most_cuts))
    codes[:] = [cuts[column].searchsorted(0, side="right") for column in cut_columns]  # the interval of zero
    for attribute, column in enumerate(cut_columns):
        stored = slice(table.indptr[column], table.indptr[column + 1])
        codes[table.indices[stored], attribute] = cuts[column].searchsorted(table.data[stored], side="right")
    return codes


def describe_intervals(name: str, cuts: Cuts) -> list[str]:
    """Each interval of an attribute as a condition, with just enough digits to tell the cuts apart."""
    if cuts[-1] == ABOVE_ZERO:
        signs = [f"{name} < 0", f"{name} = 0", f"{name} > 0"]
        return signs if len(cuts) == 2 else signs[1:]
    whole_digits = len(f"{abs(cuts).max():.0f}")
    digits = max(3, whole_digits + 1)  # 1999.5 must not print as 2e+03
    while len({f"{cut:.{digits}g}" for cut in cuts}) < len(cuts):
        digits += 1
    edges = [f"{cut:.{digits}g}" for cut in cuts]
    middle = [f"{low} ≤ {name} < {high}" for low, high in pairwise(edges)]
    return [f"{name} < {edges[0]}", *middle, f"{name} ≥ {edges[-1]}"]


def _sorted_columns(table: sparse.csc_matrix) -> Iterator[_Column]:
    """Each column with its stored values in rising order. The zeros that are not stored count as one more value."""
    for start, stop in pairwise(table.indptr.tolist()):
        order = start + table.data[start:stop].argsort()
        stored = table.data[order]
        is_full = stop - start == table.shape[0]
        values = distinct(stored if is_full else np.sort(np.append(stored, 0)))
        zero_rank = min(int(values.searchsorted(0)), len(values) - 1)
        yield _Column(values, table.indices[order], values.searchsorted(stored), zero_rank)


def _midpoints(values: NDArray[np.float64], ranks: Codes | list[int]) -> Cuts:
    """The cut after the value of each of these ranks. Between neighbouring floats it is the upper one."""
    if not len(ranks):
        return np.empty(0)
    lower = values[ranks]
    upper = values[1:][ranks]
    return np.maximum(lower / 2 + upper / 2, np.nextafter(lower, np.inf))


def _presence_cuts(column: _Column) -> Cuts:
    """Cuts that part the negative values, zero and the positive values, as far as the column has them."""
    around_zero = np.array([0.0, ABOVE_ZERO])
    is_in_range = (column.values[0] < around_zero) & (around_zero <= column.values[-1])
    return around_zero[is_in_range]


def _forced_cuts(column: _Column, classes: Codes, class_sizes: Codes) -> Cuts:
    """Zero or not, for a column that is mostly zero; otherwise the cut of least entropy, whatever it costs."""
    n_nonzero = np.count_nonzero(column.values[column.ranks])
    if 2 * n_nonzero < len(classes):
        return _presence_cuts(column)
    return _mdl_cuts(column, classes, class_sizes, surcharge=-np.inf)


def _mdl_cuts(column: _Column, classes: Codes, class_sizes: Codes, surcharge: float = 0.0) -> Cuts:
    """Fayyad and Irani (1993): cut where the class entropy is lowest, and again on each side, while that saves bits.

    MDL stands for minimum description length. The first cut must save `surcharge` bits more.
    """
    n_values = len(column.values)
    n_classes = len(class_sizes)
    cells = (column.ranks + 1) * n_classes + classes[column.rows]
    counts = np.bincount(cells, minlength=(n_values + 1) * n_classes).reshape(-1, n_classes)
    counts[column.zero_rank + 1] += class_sizes - counts.sum(axis=0)
    below = counts.cumsum(axis=0)  # row r counts each class's objects of a rank under r

    cut_after: list[int] = []
    ranges = [(0, n_values)]
    while ranges:
        start, stop = ranges.pop()
        if stop - start < 2:
            continue
        middle, saving = _best_mdl_cut(below, start, stop)
        needed = 0 if cut_after else surcharge
        if saving > needed + _ROUNDING:
            cut_after.append(middle - 1)
            ranges += [(start, middle), (middle, stop)]
    return _midpoints(column.values, sorted(cut_after))


@compiled
def _best_mdl_cut(below: Codes, start: int, stop: int) -> tuple[int, float]:
    """The rank at which to part the ranks from `start` to `stop` for the least class entropy, and the bits saved.

    Row r of `below` counts each class's objects of a rank under r. For n objects of c classes with entropy H,
    saving = n H - n1 H1 - n2 H2 - price, and price = log2(n - 1) + log2(3^c - 2) - c H + c1 H1 + c2 H2.
    """
    best = start
    least_bits = np.inf
    for middle in range(start + 1, stop):
        bits = _class_bits(below, start, middle)[0] + _class_bits(below, middle, stop)[0]
        if bits < least_bits - _ROUNDING:
            best = middle
            least_bits = bits
    bits, size, n_classes = _class_bits(below, start, stop)
    bits_1, size_1, n_classes_1 = _class_bits(below, start, best)
    bits_2, size_2, n_classes_2 = _class_bits(below, best, stop)
    price = np.log2(size - 1) + np.log2(3.0 ** min(n_classes, 600.0) - 2)  # a higher power would overflow
    price += n_classes_1 * bits_1 / size_1 + n_classes_2 * bits_2 / size_2 - n_classes * bits / size
    return best, bits - least_bits - price


@compiled
def _class_bits(below: Codes, start: int, stop: int) -> tuple[float, float, float]:
    """For the n objects with ranks from `start` to `stop`: n times their class entropy, n, and the classes present.

    Row r of `below` counts each class's objects of a rank under r.
    With n_i of class i, n H = n log2 n - sum n_i log2 n_i.
    """
    bits = 0.0
    size = 0.0
    n_classes = 0.0
    for class_ in range(below.shape[1]):
        count = float(below[stop, class_] - below[start, class_])
        if count > 0:
            bits -= count * np.log2(count)
            size += count
            n_classes += 1
    return bits + size * np.log2(size), size, n_classes


def _boolean_cuts(columns: list[_Column], classes: Codes) -> list[Cuts]:
    """Boolean reasoning (Nguyen and Skowron 1995): the few cuts that Johnson's search needs to discern the classes.

    During the search a cut is a column's number, and the rank that it comes after.
    """

    def best_in(number: int, blocks: Blocks) -> tuple[int, tuple[int, int]]:
        column = columns[number]
        groups = (blocks.block_of, blocks.cell_of)
        sizes = (blocks.block_sizes, blocks.cell_sizes)
        gain, rank = _best_boolean_cut(column.rows, column.ranks, column.zero_rank, groups, sizes)
        return gain, (number, rank)

    def is_above(cut: tuple[int, int]) -> Codes:
        number, rank = cut
        ranks = np.full(len(classes), columns[number].zero_rank)
        ranks[columns[number].rows] = columns[number].ranks
        return (ranks > rank).astype(np.int64)

    cut_after: list[list[int]] = [[] for _ in columns]
    for number, rank in sorted(johnson(len(columns), best_in, is_above, classes)):
        cut_after[number].append(rank)
    return [_midpoints(column.values, ranks) for column, ranks in zip(columns, cut_after, strict=True)]


@compiled
def _best_boolean_cut(
    rows: Codes, ranks: Codes, zero_rank: int, groups: tuple[Codes, Codes], sizes: tuple[Codes, Codes]
) -> tuple[int, int]:
    """The most undiscerned pairs that one cut in a sorted column parts, and the rank that this cut comes after.

    A pair is undiscerned if it shares a block but not a cell (a class within a block). `groups` has each object's block
    and cell, and `sizes` their sizes. The cut sweeps from each end towards zero, so a sparse column's zeros are never
    visited. An object that it passes is parted from those of its group still ahead, and rejoins those behind.
    """
    block_of, cell_of = groups
    most_parted = 0
    best_rank = 0
    for step in (1, -1):
        entry = 0 if step > 0 else len(rows) - 1
        parted = 0
        block_surplus = sizes[0].copy()  # in each block, the objects ahead of the cut less those behind it
        cell_surplus = sizes[1].copy()
        while 0 <= entry < len(rows) and step * (zero_rank - ranks[entry]) > 0:
            block = block_of[rows[entry]]
            cell = cell_of[rows[entry]]
            rank = ranks[entry]
            parted += block_surplus[block] - cell_surplus[cell]
            block_surplus[block] -= 2
            cell_surplus[cell] -= 2
            entry += step
            if 0 <= entry < len(rows) and ranks[entry] == rank:
                continue  # no cut can part equal values
            rank_below = rank if step > 0 else rank - 1
            if parted > most_parted or (parted == most_parted and rank_below < best_rank):
                most_parted = parted
                best_rank = rank_below
    return most_parted, best_rank
