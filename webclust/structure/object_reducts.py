"""Object-related reducts: the few conditions that tell one object from all objects of other classes.

A condition is an attribute with one of its intervals. It is stored as a set of objects, one bit each, so the objects
that some conditions leave undiscerned are an AND, and no table of pairs is needed.
"""

import numpy as np
from numpy.typing import NDArray

from webclust.compiled import compiled
from webclust.structure.discernibility import Codes, row_kinds

Bits = NDArray[np.uint64]


def object_reducts(
    codes: Codes,
    offsets: Codes,
    classes: Codes,
    *,
    n_reducts: int | None,
    n_candidates: int,
    max_conditions: int,
    random: np.random.RandomState,
) -> set[tuple[int, ...]]:
    """Reducts as tuples of conditions. Attribute a in interval v is condition offsets[a] + v."""
    n_classes, kinds = classes.max() + 1, row_kinds(codes)
    _, firsts, twins, n_twins = np.unique(kinds * n_classes + classes, True, True, True)
    hopeless = np.bincount(kinds)[kinds] - n_twins[twins]  # of another class, yet equal in every attribute
    objects = firsts if n_reducts is None else np.resize(random.permutation(len(classes)), n_reducts)
    if n_candidates >= codes.shape[1]:  # nothing is left to chance, so an object has one reduct
        objects = np.unique(firsts[twins[objects]])
    holders, members = to_bits(codes, offsets), to_bits(classes[:, None], np.array([0, n_classes]))
    rivals = np.bitwise_or.reduce(members) ^ members
    found = set()
    for one, seed in zip(objects, random.randint(1, 2**31 - 1, len(objects)).tolist(), strict=True):
        own, start = offsets[:-1] + codes[one], rivals[classes[one]]
        found.add(tuple(sorted(_johnson(holders, own, start, hopeless[one], n_candidates, max_conditions, seed))))
    return found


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
def _johnson(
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
