"""Means with their uncertainty, for samples that are independent, that overlap, or that come in disjoint pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

ALPHA = 0.05  # the chance that an interval misses the truth


@dataclass(frozen=True)
class Estimate:
    """A mean, its standard error, and the degrees of freedom of that error."""

    mean: float = nan
    error: float = nan
    dof: float = nan

    def bounds(self, family: int = 1) -> tuple[float, float]:
        """The ends of Student's 95% interval. A `family` of several is widened to cover 95% together (Bonferroni)."""
        tail = ALPHA / 2 / max(family, 1)
        half_width = float(stdtrit(self.dof, 1 - tail)) * self.error
        return self.mean - half_width, self.mean + half_width


def estimate(values: ArrayLike, *, share: float = 0.0) -> Estimate:
    """The mean of one value a sample, or of a row of two for each pair of disjoint halves. NaNs are left out.

    `share` is the share of the data in each sample, where samples overlap. It does not apply to pairs.
    """
    table = np.asarray(values, dtype=float)
    if table.ndim == 2 and table.shape[1] == 2:
        is_whole_pair = ~np.isnan(table).any(axis=1)
        return _from_pairs(table[is_whole_pair])
    return _from_samples(table[~np.isnan(table)], share)


def interval(values: ArrayLike, *, share: float = 0.0, family: int = 0) -> tuple[float, float, float]:
    """The mean and the ends of its 95% interval, as `estimate` and `Estimate.bounds` define them."""
    found = estimate(values, share=share)
    low, high = found.bounds(family)
    return found.mean, low, high


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The plain mean of m independent estimates, such as one for each corpus. It speaks for those corpora only.

    Its variance is the sum of theirs over m², and its degrees of freedom are Welch and Satterthwaite's:
    (sum of variances)² / sum of (variance² / dof).
    """
    if not estimates:
        return Estimate()
    mean = float(np.mean([one.mean for one in estimates]))
    variances = np.array([one.error for one in estimates]) ** 2
    dofs = np.array([one.dof for one in estimates])
    error = float(np.sqrt(variances.sum()) / len(estimates))
    if error == 0:
        return Estimate(mean, error, float(dofs.sum()))
    dof = variances.sum() ** 2 / (variances**2 / dofs).sum()
    return Estimate(mean, error, float(dof))


def disjoint_halves(
    n_items: int, n_pairs: int, seed: int = 0, strata: ArrayLike | None = None, groups: ArrayLike | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Cut the items in two at random, `n_pairs` times. Each half is a sorted array of positions.

    Each value of `strata`, such as a class, is divided evenly. Items with one value of `groups` stay together.
    """
    group_of = np.arange(n_items) if groups is None else _codes(groups)
    stratum_of = np.zeros(n_items, int) if strata is None else _codes(strata)
    _, first_members = np.unique(group_of, return_index=True)
    group_strata = stratum_of[first_members]
    random = np.random.default_rng(seed)
    pairs = []
    for _ in range(n_pairs):
        # Dealing the groups out in turn, one stratum after another, gives each half its share of each stratum.
        deck = np.lexsort((random.random(len(group_strata)), group_strata))
        first_hand = deck[random.integers(2) :: 2]
        is_in_first = np.isin(group_of, first_hand)
        pairs.append((np.flatnonzero(is_in_first), np.flatnonzero(~is_in_first)))
    return pairs


def _from_samples(samples: np.ndarray, share: float) -> Estimate:
    """The mean of n samples, each of which holds `share` of the data. One sample gives no error.

    Overlapping samples vary less than new data would, so the variance of their mean is taken as
    s² (1/n + share / (1 - share)). That is the delete-d jackknife's, and Nadeau and Bengio's (2003) for test sets.
    """
    n = len(samples)
    if n < 2:
        return Estimate(float(samples[0]) if n else nan)
    overlap = share / (1 - share)
    variance = samples.var(ddof=1) * (1 / n + overlap)
    return Estimate(float(samples.mean()), float(np.sqrt(variance)), n - 1)


def _from_pairs(pairs: np.ndarray) -> Estimate:
    """The mean of pairs (a, b) of disjoint halves. One pair gives no error.

    The halves of a pair share no data, so (a - b)² / 2 estimates the variance of a half, as in Nadeau and Bengio's
    (2003) conservative test. The mean of a pair has half of that variance. The mean of many pairs has no more, and we
    claim no less, since all the pairs are cut from the same data.
    """
    if len(pairs) < 2:
        return Estimate(float(pairs.mean()) if len(pairs) else nan)
    gaps = pairs[:, 0] - pairs[:, 1]
    variance_of_a_half = np.mean(gaps**2) / 2
    return Estimate(float(pairs.mean()), float(np.sqrt(variance_of_a_half / 2)), len(pairs))


def _codes(values: ArrayLike) -> np.ndarray:
    """A number from 0 up for each different value."""
    codes, _ = pd.factorize(np.asarray(values, dtype=object), use_na_sentinel=False)
    return codes
