"""The partition with the greatest sum of gains within its groups, by Louvain's moves on a dense matrix."""

import numpy as np

from webclust.compiled import compiled

_AGREEMENT = 0.4  # the share of the runs in which a group's pairs must on average be together
_SWEEPS = 12
_LEAST_GAIN = 1e-5  # above rounding, which would send an item to and fro


def agreed_partition(gains: np.ndarray, n_runs: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The groups that several runs agree on, and each item's steadiness.

    That is the share of its company in one run that it also has in another: 1 for all of it, and 0 for chance.
    """
    gains = gains.astype(np.float32)
    runs = np.array([_partition(gains, seed) for seed in random.integers(2**31, size=n_runs)])
    if n_runs == 1:
        return runs[0], np.ones(len(gains))
    kinds, kind_of, sizes = np.unique(runs, axis=1, return_inverse=True, return_counts=True)
    together = sum(run[:, None] == run for run in kinds) / n_runs
    company, twice = together @ sizes - 1, together * (n_runs * together - 1) / (n_runs - 1) @ sizes - 1
    chance = company**2 / len(gains)
    labels = _partition(((together - _AGREEMENT) * np.outer(sizes, sizes)).astype(np.float32), 0)
    return labels[kind_of.ravel()], ((twice - chance) / np.maximum(company - chance, 1e-9))[kind_of.ravel()]


@compiled
def _partition(gains: np.ndarray, seed: int) -> np.ndarray:
    """Move items, then move whole groups, and repeat until no groups join. The diagonal is ignored, and set to 0."""
    np.random.seed(seed)
    labels = np.arange(len(gains))
    for _ in range(_SWEEPS):
        between = _move(gains, labels)
        joined = np.arange(len(between))
        if len(_move(between, joined)) == len(between):
            break
        labels = joined[labels]
    return labels


@compiled
def _move(gains: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Move each item to the group where it gains most, or out on its own. Gives the gains between the new groups."""
    n, sizes = len(gains), np.zeros(len(gains), np.int64)
    pulls = np.zeros((n, n), np.float32)  # what each group would give each item
    for item in range(n):
        gains[item, item] = 0
        sizes[labels[item]] += 1
        for other in range(n):
            pulls[labels[item], other] += gains[item, other]
    for _ in range(_SWEEPS):
        before, open_groups = labels.copy(), np.append(np.flatnonzero(sizes), sizes.argmin())
        for item in np.random.permutation(n):
            new = old = labels[item]
            most = pulls[old, item] + _LEAST_GAIN
            for group in open_groups:
                if pulls[group, item] > most:
                    new, most = group, pulls[group, item]
            if new != old:
                labels[item], sizes[old], sizes[new] = new, sizes[old] - 1, sizes[new] + 1
                for other in range(n):
                    pulls[old, other] -= gains[item, other]
                    pulls[new, other] += gains[item, other]
        if (labels == before).all():
            break
    groups = np.flatnonzero(sizes)
    labels[:], between = np.searchsorted(groups, labels), np.zeros((len(groups), len(groups)), np.float32)
    for number, group in enumerate(groups):
        for item in range(n):
            between[number, labels[item]] += pulls[group, item]
    return between
