"""The Potts model on a dense matrix: the partition with the greatest sum of gains over the pairs within its groups."""

import numpy as np
from numpy.random import Generator

from webclust.compiled import compiled

AGREEMENT = 0.4  # the share of the runs in which a group's pairs must on average be together
MOST_SWEEPS = 12
LEAST_GAIN = 1e-5  # above rounding, which would send an item to and fro


def best_partition(gains: np.ndarray, random: Generator) -> np.ndarray:
    """Labels found by Louvain's method (Blondel and others, 2008). `gains` is symmetric, and its diagonal is ignored.

    Items move to the group where they gain most. Then whole groups move in the same way, and so on until none does.
    """
    labels = np.arange(len(gains))
    for _ in range(MOST_SWEEPS):
        labels, between_groups = _move(gains, labels, random)
        each_alone = np.arange(len(between_groups))
        joined, _ = _move(between_groups, each_alone, random)
        if joined.max() + 1 == len(between_groups):
            break
        labels = joined[labels]
    return labels


def agreed_partition(gains: np.ndarray, n_runs: int, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The groups that several runs agree on, and each item's stability.

    The stability is the share of an item's fellow members in one run that are with it in another too: 1 if all are,
    and 0 if no more are than by chance.
    """
    runs = np.array([best_partition(gains, random) for _ in range(n_runs)])
    if n_runs == 1:
        return runs[0], np.ones(len(gains))
    # Items that are together in every run form a block, and the vote is on blocks.
    blocks, block_of, sizes = np.unique(runs, axis=1, return_inverse=True, return_counts=True)
    block_of = block_of.ravel()
    n_together = sum(run[:, None] == run for run in blocks)
    votes = (n_together / n_runs - AGREEMENT) * np.outer(sizes, sizes)
    labels = best_partition(votes, random)

    # How many others are with an item in an average run, and in both of an average pair of runs. The 1 is itself.
    pairs_of_runs = n_runs * (n_runs - 1)
    pairs_together = n_together * (n_together - 1)
    fellows_in_one_run = n_together @ sizes / n_runs - 1
    fellows_in_two_runs = pairs_together @ sizes / pairs_of_runs - 1
    by_chance = fellows_in_one_run**2 / len(gains)
    stability = (fellows_in_two_runs - by_chance) / np.maximum(fellows_in_one_run - by_chance, 1e-9)
    return labels[block_of], stability[block_of]


def _move(gains: np.ndarray, labels: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The labels once the items have moved, numbered without gaps, and the summed gains between those groups."""
    n_items = len(labels)
    gains = np.ascontiguousarray(gains, np.float32)
    labels = labels.astype(np.int64)
    sizes = np.bincount(labels, minlength=n_items)
    pulls = np.zeros((n_items, n_items), np.float32)
    _sweep(gains, random.permutation(n_items), labels, sizes, pulls, np.zeros(n_items, np.int64))
    groups = np.flatnonzero(sizes)
    starts = np.cumsum(sizes[groups]) - sizes[groups]
    pulls_by_group = pulls[groups][:, np.argsort(labels, kind="stable")]
    return np.searchsorted(groups, labels), np.add.reduceat(pulls_by_group, starts, axis=1)


@compiled
def _sweep(
    gains: np.ndarray, order: np.ndarray, labels: np.ndarray, sizes: np.ndarray, pulls: np.ndarray, choices: np.ndarray
) -> None:
    """Move each item in `order` to the group where it gains most, or out on its own, until none moves.

    `labels` and the groups' `sizes` are updated. `pulls[group, item]` becomes what the group's other members give the
    item. `choices` is room for a list of groups.
    """
    n_items = len(labels)
    for item in range(n_items):
        _add_pull(gains, item, 1, pulls[labels[item]])
    for _ in range(MOST_SWEEPS):
        n_choices = 0
        has_empty_choice = False
        for group in range(n_items):
            if sizes[group] > 0 or not has_empty_choice:
                has_empty_choice = has_empty_choice or sizes[group] == 0
                choices[n_choices] = group
                n_choices += 1
        n_moved = 0
        for item in order:
            home = labels[item]
            best = home
            best_pull = pulls[home, item] + LEAST_GAIN
            for choice in range(n_choices):
                if pulls[choices[choice], item] > best_pull:
                    best = choices[choice]
                    best_pull = pulls[best, item]
            if best != home:
                _add_pull(gains, item, -1, pulls[home])
                _add_pull(gains, item, 1, pulls[best])
                labels[item] = best
                sizes[home] -= 1
                sizes[best] += 1
                n_moved += 1
        if n_moved == 0:
            return


@compiled
def _add_pull(gains: np.ndarray, item: int, sign: int, pull: np.ndarray) -> None:
    """Add an item's gains with all the others to a group's pull, or with sign -1 take them away."""
    on_itself = pull[item]
    for other in range(len(pull)):
        pull[other] += np.float32(sign) * gains[item, other]
    pull[item] = on_itself
