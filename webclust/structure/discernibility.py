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
