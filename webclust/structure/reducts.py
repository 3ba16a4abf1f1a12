"""Reducts by Johnson's greedy search: a few attributes, or cuts, that discern objects of different classes.

An object is a row of a table, and an attribute a column, cut into numbered intervals. The pairs of objects are never
listed. For a whole table, those not yet discerned lie inside blocks, and are counted from the blocks' sizes. For one
object, each condition (an attribute with one of its intervals) is a set of objects, one bit each.
"""

from collections.abc import Callable
from heapq import heapreplace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from webclust.compiled import compiled

Codes = NDArray[np.integer]  # values numbered from 0
Bits = NDArray[np.uint64]  # a set of objects, 64 to a word
Choice = TypeVar("Choice")


class Blocks:
    """Objects sorted into blocks, within which nothing that has been chosen so far tells them apart.

    `block_of` and `cell_of` number each object's block and cell; a cell is the objects of one class in one block.
    `undiscerned` counts the pairs of objects that share a block but not a class.
    """

    def __init__(self, classes: Codes, block_of: Codes | None = None) -> None:
        self.classes = classes
        self.block_of = np.zeros(len(classes), np.int64) if block_of is None else block_of
        self.cell_of = _number_pairs(self.block_of, classes)
        self.block_sizes = np.bincount(self.block_of)
        self.cell_sizes = np.bincount(self.cell_of)
        self.undiscerned = int(self.block_sizes @ self.block_sizes - self.cell_sizes @ self.cell_sizes) // 2

    def split_by(self, values: Codes) -> "Blocks":
        """The blocks that remain when objects must also agree on `values`."""
        return Blocks(self.classes, _number_pairs(self.block_of, values))


def full_reduct(codes: Codes, classes: Codes) -> list[int]:
    """A minimal set of attributes that discerns all the pairs of different classes that the whole table discerns."""

    def values(attribute: int) -> Codes:
        return codes[:, attribute]

    def best_in(attribute: int, blocks: Blocks) -> tuple[int, int]:
        gain = blocks.undiscerned - blocks.split_by(values(attribute)).undiscerned
        return gain, attribute

    return sorted(johnson(codes.shape[1], best_in, values, classes))


def johnson(
    n_columns: int,
    best_in: Callable[[int, Blocks], tuple[int, Choice]],
    values: Callable[[Choice], Codes],
    classes: Codes,
) -> list[Choice]:
    """Take the choice that discerns the most pairs until none helps, then drop those made redundant (Johnson 1974).

    A choice is an attribute or a cut. `best_in(column, blocks)` gives the most pairs that a choice in that column
    newly discerns, and that choice. `values(choice)` says how it parts the objects.
    """
    blocks = Blocks(classes)
    taken = []
    # A column's gain can only fall, so its last one is a bound, and only the column on top of the heap needs a new one.
    heap = [(-blocks.undiscerned, column) for column in range(n_columns)]  # negated, as a heap gives its least first
    up_to_date: dict[int, Choice] = {}
    while blocks.undiscerned and heap:
        negated_gain, column = heap[0]
        if negated_gain == 0:
            break
        if column in up_to_date:
            taken.append(up_to_date[column])
            blocks = blocks.split_by(values(up_to_date[column]))
            up_to_date = {}
        else:
            gain, up_to_date[column] = best_in(column, blocks)
            heapreplace(heap, (-gain, column))
    return _without_redundant(taken, values, classes)


def _without_redundant(taken: list[Choice], values: Callable[[Choice], Codes], classes: Codes) -> list[Choice]:
    """Drop each choice, first to last, if those kept before it and all those after it discern as many pairs."""
    by_last = [Blocks(classes)]  # entry i has the blocks that the last i choices make
    for choice in reversed(taken):
        by_last.append(by_last[-1].split_by(values(choice)))
    by_all = by_last.pop()
    by_kept = Blocks(classes)
    kept = []
    for choice, by_later in zip(taken, reversed(by_last), strict=True):
        if by_kept.split_by(by_later.block_of).undiscerned > by_all.undiscerned:
            by_kept = by_kept.split_by(values(choice))
            kept.append(choice)
    return kept


def row_kinds(codes: Codes) -> Codes:
    """A number for each row, which equal rows share."""
    kinds: dict[bytes, int] = {}
    return np.array([kinds.setdefault(row.tobytes(), len(kinds)) for row in codes], dtype=np.int64)


def _number_pairs(first: Codes, second: Codes) -> Codes:
    """A number for each object, which those that agree on both `first` and `second` share."""
    pairs = first.astype(np.int64) * (int(second.max()) + 1) + second
    return np.unique(pairs, return_inverse=True)[1]


def to_bits(codes: Codes, offsets: Codes) -> Bits:
    """A row for each condition, with the set of objects that meet it. Attribute a in interval v is offsets[a] + v."""
    n_words = (len(codes) + 63) // 64
    bits = np.zeros((offsets[-1], n_words), dtype=np.uint64)
    _set_bits(bits, np.ascontiguousarray(codes), offsets)
    return bits


@compiled
def _set_bits(bits: Bits, codes: Codes, offsets: Codes) -> None:
    """Set each object's bit in the row of every condition that it meets, a word of 64 objects at a time."""
    n_objects, n_attributes = codes.shape
    for word in range(bits.shape[1]):
        for attribute in range(n_attributes):
            for row in range(64 * word, min(64 * word + 64, n_objects)):
                condition = offsets[attribute] + codes[row, attribute]
                bits[condition, word] |= np.uint64(1) << np.uint64(row % 64)


@compiled
def object_reduct(
    holders: Bits, conditions: Codes, rivals: Bits, n_inseparable: int, n_candidates: int, most: int, seed: int
) -> list[int]:
    """Up to `most` of one object's `conditions` that shut out its `rivals`, the objects of other classes.

    `holders[c]` is the set of objects that meet condition c. Each step takes the condition that shuts out the most
    rivals, until only the `n_inseparable` are left, which equal the object in every attribute. It looks at
    `n_candidates` conditions drawn at random, and at more only if none of them helps.
    """
    n_attributes = len(conditions)
    remaining = rivals.copy()
    n_remaining = _count_common(rivals, rivals)
    order = np.empty(n_attributes, np.int64)
    last_gain = np.empty(n_attributes, np.int64)  # a gain can only fall, so the last one is a bound
    for attribute in range(n_attributes):
        order[attribute] = attribute
        last_gain[attribute] = n_remaining
    taken: list[int] = []
    while n_remaining > n_inseparable and len(taken) < most:
        best = -1
        best_gain = 0
        for place in range(n_attributes):
            attribute = order[place]
            if n_candidates < n_attributes:
                if place >= n_candidates and best >= 0:
                    break
                seed = seed * 48271 % 2147483647  # Park and Miller's generator: no state is shared between threads
                drawn = place + seed % (n_attributes - place)  # one step of a Fisher-Yates shuffle
                order[place] = order[drawn]
                order[drawn] = attribute
                attribute = order[place]
            if last_gain[attribute] > best_gain:
                last_gain[attribute] = n_remaining - _count_common(remaining, holders[conditions[attribute]])
                if last_gain[attribute] > best_gain:
                    best = conditions[attribute]
                    best_gain = last_gain[attribute]
        taken.append(best)
        n_remaining -= best_gain
        for word in range(len(remaining)):
            remaining[word] &= holders[best, word]

    # Drop each condition, first to last, if the others shut out as many rivals.
    place = 0
    while place < len(taken):
        for word in range(len(remaining)):
            remaining[word] = rivals[word]
            for other in range(len(taken)):
                if other != place:
                    remaining[word] &= holders[taken[other], word]
        if _count_common(remaining, remaining) == n_remaining:
            taken.pop(place)
        else:
            place += 1
    return taken


@compiled
def _count_common(first: Bits, second: Bits) -> int:
    """How many objects are in both sets. The compiler turns the inner loop into the processor's count of set bits."""
    count = 0
    for word in range(len(first)):
        both = first[word] & second[word]
        while both:
            both &= both - np.uint64(1)  # clears the lowest bit
            count += 1
    return count
