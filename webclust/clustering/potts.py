"""The partition with the greatest sum of gains within its groups, by Louvain's moves on a dense matrix."""

import numpy as np
from numba import njit

_AGREEMENT = 0.4  # the share of the runs in which a group's pairs must on average be together
_SWEEPS = 12
_LEAST_GAIN = 1e-6  # above rounding, which would send an item to and fro


def agreed_partition(gains: np.ndarray, n_runs: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The groups that several runs agree on, and each item's steadiness.

    That is the share of its company in one run that it also has in another: 1 for all of it, and 0 for chance.
    """
    runs = np.array([_partition(gains.astype(np.float32), seed) for seed in random.integers(2**31, size=n_runs)])
    if n_runs == 1:
        return runs[0], np.ones(len(gains))
    kinds, kind_of, sizes = np.unique(runs, axis=1, return_inverse=True, return_counts=True)
    together = sum(run[:, None] == run for run in kinds) / n_runs
    company, twice = together @ sizes - 1, together * (n_runs * together - 1) / (n_runs - 1) @ sizes - 1
    chance = company**2 / len(gains)
    labels = _partition(((together - _AGREEMENT) * np.outer(sizes, sizes)).astype(np.float32), 0)
    return labels[kind_of.ravel()], ((twice - chance) / np.maximum(company - chance, 1e-9))[kind_of.ravel()]


@njit(cache=True, nogil=True)
def _partition(gains: np.ndarray, seed: int) -> np.ndarray:
    """Move items, then move whole groups, and repeat until no groups join. The diagonal is ignored."""
    np.random.seed(seed)
    labels = np.arange(len(gains))
    for _ in range(_SWEEPS):
        n_groups = _move(gains, labels)
        between, joined = np.zeros((n_groups, n_groups), np.float32), np.arange(n_groups)
        for item in range(len(gains)):
            for other in range(len(gains)):
                between[labels[item], labels[other]] += gains[item, other]
        if _move(between, joined) == n_groups:
            break
        labels = joined[labels]
    return labels


@njit(cache=True, nogil=True)
def _move(gains: np.ndarray, labels: np.ndarray) -> int:
    """Move each item to the group where it gains most, or out on its own. Gives the number of groups, renumbered."""
    for _ in range(_SWEEPS):
        before = labels.copy()
        for item in np.random.permutation(len(gains)):
            pulls = np.zeros(len(gains), np.float32)
            for other in range(len(gains)):
                pulls[labels[other]] += gains[item, other]
            pulls[labels[item]] += _LEAST_GAIN - gains[item, item]
            labels[item] = pulls.argmax()
        if (labels == before).all():
            break
    numbers = np.cumsum(np.bincount(labels) > 0)
    labels[:] = numbers[labels] - 1
    return numbers[-1]
