"""Verdicts on a paper's claims, from paired differences over samples of one corpus.

`judge` and `judge_within` take one difference a sample, or a row of two for each pair of disjoint halves, and these
options:

share : the share of the data in each sample, where samples overlap (0.5 for random halves; for repeated train/test
    splits, the share in each test set). It is 0 where each value comes from data of its own, such as one query.
family : for a primary claim, how many the paper has, which its headline over all corpora is corrected for. It is 0 for
    an exploratory claim. The interval of a single run is a plain 95% one either way.
reading : which reading of the paper was run, where the paper leaves a choice open.
main : whether that is the main reading. Where no reading of a claim says so, its first is the main one.
paper : the paper's own figure, in the units of the differences.
margin : the largest difference that does not matter.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from math import isnan, nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from webclust.evaluation.intervals import Estimate, estimate, interval

MARGIN = 0.02  # for scores between 0 and 1
OVERALL = "all readings"
NO_PAIRS = "this run gave no pairs to compare"
ROUNDING = 1e-12  # a difference this small is floating-point error, and must not decide a tie


class Verdict(StrEnum):
    HELD = "held"
    NOT_HELD = "not held"
    NO_DIFFERENCE = "no meaningful difference"
    DEPENDS = "depends on the reading"
    INCONCLUSIVE = "inconclusive"
    NOT_TESTABLE = "not testable here"


@dataclass(frozen=True)
class Claim:
    """A claim, its verdict, and the effect with its interval, which had to clear `threshold`.

    Attributes
    ----------
    basis : what was measured and over what, or why nothing could be.
    two_sided : whether the claim is that the effect lies within the threshold on either side of zero.
    error, dof : the effect's standard error and its degrees of freedom, from which corpora are averaged.
    shift, shift_error : this reading's effect minus the main reading's, paired by sample, and its standard error.
    differences, share : what was judged. These two are not in claims.csv.
    """

    claim: str
    verdict: Verdict
    effect: float = nan
    low: float = nan
    high: float = nan
    basis: str = ""
    primary: bool = False
    reading: str = ""
    threshold: float = nan
    main: bool = False
    paper: float = nan
    family: int = 0
    margin: float = MARGIN
    two_sided: bool = False
    error: float = nan
    dof: float = nan
    shift: float = nan
    shift_error: float = nan
    differences: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False, compare=False)
    share: float = field(default=0.0, repr=False)


COLUMNS = [column.name for column in fields(Claim) if column.repr]


def judge(
    claim: str,
    differences: ArrayLike,
    basis: str,
    *,
    above: float = 0.0,
    share: float = 0.0,
    family: int = 0,
    reading: str = "",
    margin: float = MARGIN,
    main: bool = False,
    paper: float = nan,
) -> Claim:
    """Judge the claim that the mean of the paired differences is greater than `above`.

    For "A beats B", `above` is 0, and an interval within the margin is no meaningful difference, whatever its sign.
    For "A is as good as B", `above` is minus the margin. For "A reaches a level", give A's scores and that level.
    """
    untested = untestable(claim, NO_PAIRS, family=family, reading=reading, main=main, paper=paper)
    values = np.asarray(differences, dtype=float)
    known = values[~np.isnan(values)]
    if above == 0 and len(known) > 1 and np.abs(known).max() < ROUNDING:
        return replace(untested, basis="the two sides scored the same in every sample")
    return _tested(replace(untested, threshold=above, margin=margin), values, basis, share)


def judge_within(
    claim: str,
    differences: ArrayLike,
    basis: str,
    *,
    share: float = 0.0,
    family: int = 0,
    reading: str = "",
    margin: float = MARGIN,
    main: bool = False,
    paper: float = nan,
) -> Claim:
    """Judge the claim that the mean of the paired differences is within `margin` of zero, which is its threshold."""
    untested = untestable(claim, NO_PAIRS, family=family, reading=reading, main=main, paper=paper)
    untested = replace(untested, threshold=margin, margin=margin, two_sided=True)
    return _tested(untested, np.asarray(differences, dtype=float), basis, share)


def untestable(
    claim: str, reason: str, *, family: int = 0, reading: str = "", main: bool = False, paper: float = nan
) -> Claim:
    """A claim whose test cannot be run on this data, or could not have come out the other way."""
    return Claim(
        claim,
        Verdict.NOT_TESTABLE,
        basis=reason,
        primary=family > 0,
        reading=reading,
        main=main,
        paper=paper,
        family=family,
    )


def verdict_on(low: float, high: float, threshold: float, margin: float, two_sided: bool) -> Verdict:
    """Where an interval lies: on the claim's side of the threshold, on the other side, or across it."""
    is_negligible = exceeds(low, -margin) and exceeds(margin, high)
    if two_sided:
        holds = is_negligible
        fails = exceeds(low, margin) or exceeds(-margin, high)
    elif threshold == 0 and is_negligible:
        return Verdict.NO_DIFFERENCE
    else:
        holds = exceeds(low, threshold)
        fails = exceeds(threshold, high)
    if holds:
        return Verdict.HELD
    return Verdict.NOT_HELD if fails else Verdict.INCONCLUSIVE


def beats_chance(differences: ArrayLike, *, share: float = 0.0) -> bool:
    """Whether scores clearly exceed chance, given each sample's score minus its score against shuffled classes.

    Where no method does, all are equally good and equally stable, and no claim can be tested. A single sample has no
    interval, so its own value decides; any claim judged on it is inconclusive.
    """
    mean, low, _ = interval(differences, share=share)
    return exceeds(mean if isnan(low) else low, MARGIN)


def is_clear(difference: Estimate) -> bool:
    """Whether the 95% interval of a difference leaves out zero."""
    low, high = difference.bounds()
    return exceeds(low, 0) or exceeds(0, high)


def exceeds(larger: float, smaller: float) -> bool:
    """Whether one number is above another by more than rounding. NaN exceeds nothing, and nothing exceeds it."""
    return larger - smaller > ROUNDING


def claims_frame(claims: Iterable[Claim]) -> pd.DataFrame:
    """The table of claims.csv, with a row for each claim."""
    rows = [[getattr(claim, column) for column in COLUMNS] for claim in claims]
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["verdict"] = table["verdict"].map(str)
    return table


def _tested(claim: Claim, differences: np.ndarray, basis: str, share: float) -> Claim:
    """The claim with its effect, interval and verdict filled in; or as it was, if every difference is missing."""
    found = estimate(differences, share=share)
    if isnan(found.mean):
        return claim
    low, high = found.bounds()
    return replace(
        claim,
        verdict=verdict_on(low, high, claim.threshold, claim.margin, claim.two_sided),
        effect=found.mean,
        low=low,
        high=high,
        basis=basis,
        error=found.error,
        dof=found.dof,
        differences=differences,
        share=share,
    )
