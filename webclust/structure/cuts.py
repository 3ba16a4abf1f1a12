"""Discretisation: the cuts that turn each column of numbers into a few intervals [lower, upper)."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from webclust.compiled import compiled
from webclust.structure.reducts import Codes, johnson, refined, row_kinds, undiscerned
from webclust.structure.scopes import distinct

Discretisation = Literal["auto", "mdl", "boolean", "presence", "none"]
Cuts = NDArray[np.float64]
ABOVE_ZERO = np.finfo(float).smallest_normal
TOLERATED_PAIRS = 0.02  # the share of pairs from different classes that MDL's cuts may leave undiscerned under "auto"


class _Column(NamedTuple):
    """A column's distinct values, ascending; its stored rows in that order; each row's rank among them, and 0's."""

    values: NDArray[np.float64]
    rows: Codes
    ranks: Codes
    zero: int


def find_cuts(table: sparse.csc_matrix, classes: Codes, method: Discretisation) -> list[Cuts]:
    """The ascending cuts of each column. A column without cuts is of no use to the rules."""
    columns, sizes = list(_columns(table)), np.bincount(classes)
    if method == "boolean":
        return _boolean_cuts(columns, classes)
    if method == "presence":
        return [_presence_cuts(column) for column in columns]
    if method == "none":
        return [_midpoints(values, np.arange(len(values) - 1)) for values, *_ in columns]
    cuts = [_mdl_cuts(column, classes, sizes) for column in columns]
    if method == "mdl":
        return cuts
    # Among many columns and few objects some cuts pay their price by luck. Trust those that can pay to name the column.
    naming = np.log2(len(columns))
    pairs = list(zip(columns, cuts, strict=True))
    trusted = [_mdl_cuts(column, classes, sizes, naming) if len(own) else own for column, own in pairs]
    left = undiscerned(row_kinds(apply_cuts(table, trusted)), classes)
    if left <= TOLERATED_PAIRS * undiscerned(np.zeros_like(classes), classes):
        return cuts
    return [own if len(own) else _any_cut(column, classes, sizes) for column, own in pairs]


def apply_cuts(table: sparse.csc_matrix, cuts: list[Cuts]) -> NDArray[np.unsignedinteger]:
    """The number of the interval that each value is in, for the columns that have cuts."""
    table, cuts = table[:, np.flatnonzero(list(map(len, cuts)))], list(filter(len, cuts))
    codes = np.empty(table.shape, dtype=np.min_scalar_type(max(map(len, cuts), default=0)))
    codes[:] = [column.searchsorted(0, side="right") for column in cuts]
    for number, column in enumerate(cuts):
        stored = slice(*table.indptr[number : number + 2])
        codes[table.indices[stored], number] = column.searchsorted(table.data[stored], side="right")
    return codes


def describe_intervals(name: str, cuts: Cuts) -> list[str]:
    """Each interval of an attribute as a condition."""
    if cuts[-1] == ABOVE_ZERO:
        return [f"{name} < 0", f"{name} = 0", f"{name} > 0"][-len(cuts) - 1 :]
    digits = next(digits for digits in range(3, 18) if len({f"{cut:.{digits}g}" for cut in cuts}) == len(cuts))
    digits = max(digits, len(f"{abs(cuts).max():.0f}") + 1)  # 1999.5 must not print as 2e+03
    edges = [f"{cut:.{digits}g}" for cut in cuts]
    middle = (f"{low} ≤ {name} < {high}" for low, high in pairwise(edges))
    return [f"{name} < {edges[0]}", *middle, f"{name} ≥ {edges[-1]}"]


def _columns(table: sparse.csc_matrix) -> Iterator[_Column]:
    for start, stop in pairwise(table.indptr):
        order = table.data[start:stop].argsort() + start
        stored = table.data[order]
        values = distinct(stored if stop - start == table.shape[0] else np.sort(np.append(stored, 0)))
        zero = min(int(values.searchsorted(0)), len(values) - 1)
        yield _Column(values, table.indices[order], values.searchsorted(stored), zero)


def _presence_cuts(column: _Column) -> Cuts:
    around_zero = np.array([0.0, ABOVE_ZERO])
    return around_zero[(column.values[0] < around_zero) & (around_zero <= column.values[-1])]


def _any_cut(column: _Column, classes: Codes, sizes: Codes) -> Cuts:
    """Zero or not, for a column that is mostly zero; otherwise the best cut, at any price."""
    is_sparse = 2 * np.count_nonzero(column.values[column.ranks]) < len(classes)
    return _presence_cuts(column) if is_sparse else _mdl_cuts(column, classes, sizes, -np.inf)


def _mdl_cuts(column: _Column, classes: Codes, sizes: Codes, surcharge: float = 0.0) -> Cuts:
    cells = (column.ranks + 1) * len(sizes) + classes[column.rows]
    counts = np.bincount(cells, minlength=(len(column.values) + 1) * len(sizes)).reshape(-1, len(sizes))
    counts[column.zero + 1] += sizes - counts.sum(axis=0)
    return _midpoints(column.values, np.array(sorted(_mdl_splits(counts.cumsum(axis=0), surcharge)), dtype=int))


def _midpoints(values: NDArray[np.float64], splits: Codes) -> Cuts:
    """The cut after each of these values. Between neighbouring floats there is no midpoint but the upper one."""
    return np.maximum(values[splits] / 2 + values[splits + 1] / 2, np.nextafter(values[splits], np.inf))


@compiled
def _mdl_splits(below: Codes, surcharge: float) -> list[int]:
    """Fayyad and Irani (1993): split where the class entropy is lowest, while the gain pays for describing the cut.

    Row i of `below` counts, for each class, the objects under the i-th distinct value. The first cut costs
    `surcharge` bits more.
    """
    splits, ranges = [0][:0], [(0, len(below) - 1)]
    while ranges:
        start, stop = ranges.pop()
        if stop - start < 2:
            continue
        best, fewest = start, np.inf
        for middle in range(start + 1, stop):
            bits = _information(below, start, middle)[0] + _information(below, middle, stop)[0]
            if bits < fewest - 1e-9:
                best, fewest = middle, bits
        bits, size, present = _information(below, start, stop)
        price = np.log2(size - 1) + np.log2(3.0 ** min(present, 600) - 2) - present * bits / size
        for half_bits, half_size, half_present in _information(below, start, best), _information(below, best, stop):
            price += half_present * half_bits / half_size
        if bits - fewest > price + (0 if splits else surcharge) + 1e-9:
            splits.append(best - 1)
            ranges.append((start, best))
            ranges.append((best, stop))
    return splits


@compiled
def _information(below: Codes, start: int, stop: int) -> tuple[float, int, int]:
    """For a range of values: its size times its class entropy, in bits; its size; and the classes present."""
    bits, size, present = 0.0, 0, 0
    for class_ in range(below.shape[1]):
        count = below[stop, class_] - below[start, class_]
        if count > 0:
            bits -= count * np.log2(count)
            size += count
            present += 1
    return bits + size * np.log2(size), size, present


def _boolean_cuts(columns: list[_Column], classes: Codes) -> list[Cuts]:
    """Boolean reasoning (Nguyen and Skowron 1995): the few cuts that Johnson's search needs to discern the classes."""

    def offers(blocks: Codes) -> Callable[[int], tuple[int, tuple[int, int]]]:
        groups = np.stack([blocks, refined(blocks, classes) + len(blocks)])
        sizes = np.bincount(groups.ravel())

        def offer(number: int) -> tuple[int, tuple[int, int]]:
            gain, split = _best_split(*columns[number][1:], groups, sizes)
            return gain, (number, split)

        return offer

    def sides(cut: tuple[int, int]) -> Codes:
        column = columns[cut[0]]
        ranks = np.full(len(classes), column.zero)
        ranks[column.rows] = column.ranks
        return (ranks > cut[1]).astype(np.int64)

    splits: list[list[int]] = [[] for _ in columns]
    for number, split in sorted(johnson(len(columns), offers, sides, classes)):
        splits[number].append(split)
    return [_midpoints(column.values, np.array(own, dtype=int)) for column, own in zip(columns, splits, strict=True)]


@compiled
def _best_split(rows: Codes, ranks: Codes, zero: int, groups: Codes, sizes: Codes) -> tuple[int, int]:
    """The most pairs that one cut parts within blocks (groups[0]) but not classes (groups[1]), and the rank below it.

    When an object crosses the cut it is parted from those of its group that have yet to, and joins those that have.
    Objects cross from both ends towards 0, so the zeros of a sparse column are never visited.
    """
    most, best = 0, 0
    for step in 1, -1:
        entry, parted, balance = 0 if step > 0 else len(rows) - 1, 0, sizes.copy()
        while 0 <= entry < len(rows) and step * (zero - ranks[entry]) > 0:
            block, kin, rank = groups[0, rows[entry]], groups[1, rows[entry]], ranks[entry]
            parted += balance[block] - balance[kin]
            balance[block] -= 2
            balance[kin] -= 2
            entry += step
            split = rank if step > 0 else rank - 1
            is_between_values = not 0 <= entry < len(rows) or ranks[entry] != rank
            if is_between_values and (parted > most or (parted == most and split < best)):
                most, best = parted, split
    return most, best
