"""Johnson's greedy search for a few attributes, or cuts, that discern all objects of different classes.

The pairs of objects are never listed. Those not yet discerned lie inside blocks, sets of objects that agree on
everything taken so far, and they can be counted from the blocks' sizes.
"""

from collections.abc import Callable
from heapq import heapreplace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.integer]
Choice = TypeVar("Choice")


def full_reduct(codes: Codes, classes: Codes, discern: float = 1.0) -> list[int]:
    """A minimal set of attributes that discerns this share of the pairs that the whole table discerns."""
    whole = undiscerned(distinct_rows(codes)[1], classes)
    allowed = whole + int((1 - discern) * (undiscerned(np.zeros_like(classes), classes) - whole))

    def offers(blocks: Codes) -> Callable[[int], tuple[int, int]]:
        left = undiscerned(blocks, classes)
        return lambda attribute: (left - undiscerned(refined(blocks, codes[:, attribute]), classes), attribute)

    return sorted(johnson(codes.shape[1], offers, lambda attribute: codes[:, attribute], classes, allowed))


def johnson(
    n_columns: int,
    offers: Callable[[Codes], Callable[[int], tuple[int, Choice]]],
    values: Callable[[Choice], Codes],
    classes: Codes,
    allowed: int = 0,
) -> list[Choice]:
    """Take the choice that discerns the most pairs until only `allowed` are left, then drop those made redundant.

    `offers(blocks)(column)` gives a column's best gain and choice; `values(choice)`, how the choice parts the objects.
    """
    blocks = np.zeros_like(classes)
    left, offer, taken = undiscerned(blocks, classes), offers(blocks), []
    # Gains are negated for the heap. A gain can only fall, so an old one is a bound, and most need no update.
    queue = [(-left, column) for column in range(n_columns)]
    fresh: dict[int, Choice] = {}
    while left > allowed and queue and queue[0][0] < 0:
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
        if undiscerned(refined(blocks, rest), classes) > max(left, allowed):
            blocks = refined(blocks, values(choice))
            kept.append(choice)
    return kept


def undiscerned(blocks: Codes, classes: Codes) -> int:
    """The pairs of objects that share a block but not a class."""
    return int((np.bincount(blocks) ** 2).sum() - (np.bincount(refined(blocks, classes)) ** 2).sum()) // 2


def distinct_rows(codes: Codes) -> tuple[Codes, Codes]:
    """The first of each kind of row, and each row's kind, numbered in order of appearance."""
    kinds: dict[bytes, int] = {}
    kind = np.array([kinds.setdefault(row.tobytes(), len(kinds)) for row in codes], dtype=np.int64)
    return np.unique(kind, return_index=True)[1], kind


def refined(blocks: Codes, values: Codes) -> Codes:
    """The blocks that remain when objects must also agree on `values`."""
    return np.unique(blocks.astype(np.int64) * (int(values.max()) + 1) + values, return_inverse=True)[1]
