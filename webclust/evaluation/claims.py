"""Verdicts on a paper's claims, from paired differences over samples of the data.

Every `judge` takes the same four options:

share : the share of the data in each sample, where samples overlap (0.5 for random halves; for repeated train/test
    splits, the share in each test set). It is 0 where each value comes from data of its own, such as one query.
family : for a primary claim, how many the paper has. Each interval then covers 1 - 0.05 / family (Bonferroni), so
    that all of them together cover 95%. It is 0 for an exploratory claim.
reading : which reading of the paper was run, where the paper leaves a choice open.
margin : the largest difference that does not matter.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

MARGIN = 0.02  # for scores between 0 and 1
OVERALL = "all readings"
_ROUNDING = 1e-12  # which must not decide a tie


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

    `basis` says what was measured, and over what.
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


def interval(values: ArrayLike, *, share: float = 0.0, family: int = 0) -> tuple[float, float, float]:
    """The mean and the ends of its 95% Student interval. NaNs are left out; one value gives no interval.

    Overlapping samples vary less than new data would, so the variance of their mean is taken as
    s² (1/n + share / (1 - share)). That is the delete-d jackknife's, and Nadeau and Bengio's (2003) for test sets.
    """
    sample = _known(values)
    if len(sample) < 2:
        return (float(sample[0]) if len(sample) else nan), nan, nan
    spread = np.sqrt(sample.var(ddof=1) * (1 / len(sample) + share / (1 - share)))
    mean, half = float(sample.mean()), float(stdtrit(len(sample) - 1, 1 - 0.025 / max(family, 1)) * spread)
    return mean, mean - half, mean + half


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
) -> Claim:
    """Judge the claim that the mean of the paired differences is greater than `above`.

    For "A beats B", `above` is 0, and an interval within the margin is no meaningful difference, whatever its sign.
    For "A is as good as B", `above` is minus the margin. For "A reaches a level", give A's scores and that level.
    """
    if len(sample := _known(differences)) > 1 and np.abs(sample).max() < _ROUNDING:
        return untestable(claim, "the two sides scored the same in every sample", family=family, reading=reading)
    effect, low, high = interval(sample, share=share, family=family)
    verdict = _side(held=_exceeds(low, above), failed=_exceeds(above, high))
    if above == 0 and _exceeds(low, -margin) and _exceeds(margin, high):
        verdict = Verdict.NO_DIFFERENCE
    return _measured(Claim(claim, verdict, effect, low, high, basis, bool(family), reading, above), family)


def judge_within(
    claim: str,
    differences: ArrayLike,
    basis: str,
    *,
    share: float = 0.0,
    family: int = 0,
    reading: str = "",
    margin: float = MARGIN,
) -> Claim:
    """Judge the claim that the mean of the paired differences is within `margin` of zero, which is its threshold."""
    effect, low, high = interval(differences, share=share, family=family)
    inside = _exceeds(low, -margin) and _exceeds(margin, high)
    verdict = _side(held=inside, failed=_exceeds(low, margin) or _exceeds(-margin, high))
    return _measured(Claim(claim, verdict, effect, low, high, basis, bool(family), reading, margin), family)


def untestable(claim: str, reason: str, *, family: int = 0, reading: str = "") -> Claim:
    """A claim whose test could not have come out the other way on this data."""
    return Claim(claim, Verdict.NOT_TESTABLE, basis=reason, primary=bool(family), reading=reading)


def beats_chance(differences: ArrayLike, *, share: float = 0.0) -> bool:
    """Whether scores clearly exceed chance, given each sample's score minus its score against shuffled classes.

    Where no method does, all are equally good and equally stable, and no claim can be tested.
    """
    _, low, _ = interval(differences, share=share)
    return _exceeds(low, MARGIN)


def overall(verdicts: Iterable[str]) -> Verdict:
    """One verdict for several readings. Those that could not be tested do not count."""
    found = set(map(Verdict, verdicts)) - {Verdict.NOT_TESTABLE}
    if len(found) < 2:
        return next(iter(found), Verdict.NOT_TESTABLE)
    if found == {Verdict.NO_DIFFERENCE, Verdict.INCONCLUSIVE}:
        return Verdict.INCONCLUSIVE
    return Verdict.NOT_HELD if found == {Verdict.NO_DIFFERENCE, Verdict.NOT_HELD} else Verdict.DEPENDS


def with_overall(claims: Iterable[Claim]) -> list[Claim]:
    """The claims grouped, primary ones first. One that has several readings is followed by its overall verdict."""
    groups: dict[str, list[Claim]] = {}
    for claim in sorted(claims, key=lambda claim: not claim.primary):
        if claim.reading != OVERALL:
            groups.setdefault(claim.claim, []).append(claim)
    for text, group in groups.items():
        if len(group) > 1:
            verdict, basis = overall(claim.verdict for claim in group), f"the {len(group)} readings together"
            threshold = next((claim.threshold for claim in group if not np.isnan(claim.threshold)), nan)
            group.append(Claim(text, verdict, nan, nan, nan, basis, group[0].primary, OVERALL, threshold))
    return [claim for group in groups.values() for claim in group]


def claims_frame(claims: Iterable[Claim]) -> pd.DataFrame:
    """One row per claim, and a column for each of its fields."""
    rows = [asdict(claim) | {"verdict": str(claim.verdict)} for claim in claims]
    return pd.DataFrame(rows, columns=[column.name for column in fields(Claim)])


def _known(values: ArrayLike) -> np.ndarray:
    sample = np.asarray(values, dtype=float).ravel()
    return sample[~np.isnan(sample)]


def _exceeds(larger: float, smaller: float) -> bool:
    return larger - smaller > _ROUNDING


def _side(*, held: bool, failed: bool) -> Verdict:
    return Verdict.HELD if held else Verdict.NOT_HELD if failed else Verdict.INCONCLUSIVE


def _measured(claim: Claim, family: int) -> Claim:
    if np.isnan(claim.effect):
        return untestable(claim.claim, "this run gave no pairs to compare", family=family, reading=claim.reading)
    return claim
