"""Reducts by Johnson's greedy search: a few attributes, or cuts, that discern objects of different classes.

The pairs of objects are never listed. For a whole table, those not yet discerned lie inside blocks, sets of objects
that agree on everything taken so far, and are counted from the blocks' sizes. For one object, each condition (an
attribute with one of its intervals) is a set of objects, one bit each, and those not yet discerned are an AND.
"""

from collections.abc import Callable
from heapq import heapreplace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from webclust.compiled import compiled

Codes = NDArray[np.integer]
Bits = NDArray[np.uint64]
Choice = TypeVar("Choice")


def full_reduct(codes: Codes, classes: Codes) -> list[int]:
    """A minimal set of attributes that discerns all the pairs that the whole table discerns."""

    def offers(blocks: Codes) -> Callable[[int], tuple[int, int]]:
        left = undiscerned(blocks, classes)
        return lambda attribute: (left - undiscerned(refined(blocks, codes[:, attribute]), classes), attribute)

    return sorted(johnson(codes.shape[1], offers, lambda attribute: codes[:, attribute], classes))


def johnson(
    n_columns: int,
    offers: Callable[[Codes], Callable[[int], tuple[int, Choice]]],
    values: Callable[[Choice], Codes],
    classes: Codes,
) -> list[Choice]:
    """Take the choice that discerns the most pairs until none helps, then drop those made redundant.

    `offers(blocks)(column)` gives a column's best gain and choice; `values(choice)`, how the choice parts the objects.
    """
    blocks = np.zeros_like(classes)
    left, offer, taken = undiscerned(blocks, classes), offers(blocks), []
    # Gains are negated for the heap. A gain can only fall, so an old one is a bound, and most need no update.
    queue = [(-left, column) for column in range(n_columns)]
    fresh: dict[int, Choice] = {}
    while left and queue and queue[0][0] < 0:
        negated_gain, column = queue[0]
        if column in fresh:
            taken.append(fresh[column])
            blocks = refined(blocks, values(fresh[column]))
            left, offer, fresh = left + negated_gain, offers(blocks), {}
        else:
            gain, fresh[column] = offer(column)
            heapreplace(queue, (-gain, column))
    later = [np.zeros_like(classes)]
    for choice in reversed(taken):
        later.append(refined(later[-1], values(choice)))
    blocks, kept = later[0], []
    for choice, rest in zip(taken, reversed(later[:-1]), strict=True):
        if undiscerned(refined(blocks, rest), classes) > left:
            blocks = refined(blocks, values(choice))
            kept.append(choice)
    return kept


def undiscerned(blocks: Codes, classes: Codes) -> int:
    """The pairs of objects that share a block but not a class."""
    return int((np.bincount(blocks) ** 2).sum() - (np.bincount(refined(blocks, classes)) ** 2).sum()) // 2


def row_kinds(codes: Codes) -> Codes:
    """A number for each row, which equal rows share."""
    kinds: dict[bytes, int] = {}
    return np.array([kinds.setdefault(row.tobytes(), len(kinds)) for row in codes], dtype=np.int64)


def refined(blocks: Codes, values: Codes) -> Codes:
    """The blocks that remain when objects must also agree on `values`."""
    return np.unique(blocks.astype(np.int64) * (int(values.max()) + 1) + values, return_inverse=True)[1]


@compiled
def to_bits(codes: Codes, offsets: Codes) -> Bits:
    """For each condition, the objects that meet it."""
    bits = np.zeros((offsets[-1], -(-len(codes) // 64)), dtype=np.uint64)
    for word in range(bits.shape[1]):
        for attribute in range(codes.shape[1]):
            for row in range(64 * word, min(64 * word + 64, len(codes))):
                bits[offsets[attribute] + codes[row, attribute], word] |= np.uint64(1) << np.uint64(row % 64)
    return bits


@compiled
def _common(first: Bits, second: Bits) -> int:
    """How many objects are in both sets. The compiler turns the inner loop into the processor's count of set bits."""
    count = 0
    for word in range(len(first)):
        both = first[word] & second[word]
        while both:
            both &= both - np.uint64(1)
            count += 1
    return count


@compiled
def object_reduct(
    holders: Bits, own: Codes, rivals: Bits, hopeless: int, n_candidates: int, most: int, seed: int
) -> list[int]:
    """Take the condition that shuts out the most rivals until `hopeless` are left, then drop the redundant.

    Each step looks at `n_candidates` attributes drawn at random, and at more only if none of them helps.
    """
    remaining, left = rivals.copy(), _common(rivals, rivals)
    order, bounds = np.arange(len(own)), np.full(len(own), left)  # a gain can only fall, so an old one is a bound
    taken = [0][:0]
    while left > hopeless and len(taken) < most:
        best, best_gain = -1, 0
        for place in range(len(own)):
            if n_candidates < len(own):
                if place >= n_candidates and best >= 0:
                    break
                seed = seed * 48271 % 2147483647  # Park and Miller's generator: no state is shared between threads
                drawn = place + seed % (len(own) - place)
                order[place], order[drawn] = order[drawn], order[place]
            attribute = order[place]
            if bounds[attribute] > best_gain:
                bounds[attribute] = left - _common(remaining, holders[own[attribute]])
                if bounds[attribute] > best_gain:
                    best, best_gain = own[attribute], bounds[attribute]
        taken.append(best)
        left -= best_gain
        remaining &= holders[best]
    for condition in taken.copy():
        remaining[:] = rivals
        for other in taken:
            if other != condition:
                remaining &= holders[other]
        if _common(remaining, remaining) == left:
            taken.remove(condition)
    return taken
