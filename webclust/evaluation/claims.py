"""Verdicts on a paper's claims, from paired differences and their 95% intervals."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from enum import StrEnum
from math import nan, sqrt

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit


class Verdict(StrEnum):
    HELD = "held"
    NOT_HELD = "not held"
    INCONCLUSIVE = "inconclusive"
    NOT_TESTABLE = "not testable here"


@dataclass(frozen=True)
class Claim:
    """A claim, its verdict, and the effect with its interval. `basis` says what was measured, and over what."""

    claim: str
    verdict: Verdict
    effect: float = nan
    low: float = nan
    high: float = nan
    basis: str = ""


def interval(values: ArrayLike, *, test_share: float = 0.0) -> tuple[float, float, float]:
    """The mean and the ends of its 95% Student interval. NaNs are left out; one value gives no interval.

    Repeated train/test splits of one data set overlap, which makes the plain interval too narrow. Give `test_share`,
    the share of the data in each test set, to widen it as Nadeau and Bengio (2003) do.
    """
    sample = np.asarray(values, dtype=float).ravel()
    sample = sample[~np.isnan(sample)]
    if len(sample) < 2:
        return (float(sample[0]) if len(sample) else nan), nan, nan
    spread = np.sqrt(sample.var(ddof=1) * (1 / len(sample) + test_share / (1 - test_share)))
    mean, half = float(sample.mean()), float(stdtrit(len(sample) - 1, 0.975) * spread)
    return mean, mean - half, mean + half


def judge(claim: str, differences: ArrayLike, basis: str, *, above: float = 0.0, test_share: float = 0.0) -> Claim:
    """Judge the claim that the mean of the paired differences is greater than `above`."""
    effect, low, high = interval(differences, test_share=test_share)
    return _decide(claim, effect, low, high, basis, held=_exceeds(low, above), failed=_exceeds(above, high))


def judge_within(claim: str, differences: ArrayLike, basis: str, *, margin: float, test_share: float = 0.0) -> Claim:
    """Judge the claim that the mean of the paired differences is within `margin` of zero."""
    effect, low, high = interval(differences, test_share=test_share)
    inside = _exceeds(low, -margin) and _exceeds(margin, high)
    outside = _exceeds(low, margin) or _exceeds(-margin, high)
    return _decide(claim, effect, low, high, basis, held=inside, failed=outside)


def judge_share(claim: str, outcomes: ArrayLike, basis: str, *, above: float) -> Claim:
    """Judge the claim that more than the share `above` of yes-or-no outcomes are yes, by Wilson's interval."""
    yes, z = np.asarray(outcomes, dtype=bool), 1.959964
    if not (n := yes.size):
        return judge(claim, [], basis)
    share = float(yes.mean())
    middle, half = share + z**2 / (2 * n), z * sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    low, high = min((middle - half) / (1 + z**2 / n), share), max((middle + half) / (1 + z**2 / n), share)
    return _decide(claim, share, max(low, 0), min(high, 1), basis, held=low > above, failed=high < above)


def judge_all(claim: str, differences: Mapping[str, ArrayLike], basis: str, *, test_share: float = 0.0) -> Claim:
    """Judge a claim that needs several differences, keyed by rival, to be positive. The weakest one is reported."""
    parts = {rival: judge(claim, values, basis, test_share=test_share) for rival, values in differences.items()}
    if not parts:
        return untestable(claim, "there is nothing to compare with")
    weakest_first = [Verdict.NOT_HELD, Verdict.NOT_TESTABLE, Verdict.INCONCLUSIVE, Verdict.HELD]
    rival = min(parts, key=lambda name: (weakest_first.index(parts[name].verdict), parts[name].effect))
    return replace(parts[rival], basis=f"against {rival}: {parts[rival].basis}")


def untestable(claim: str, reason: str) -> Claim:
    """A claim that this data cannot test."""
    return Claim(claim, Verdict.NOT_TESTABLE, basis=reason)


def claims_frame(claims: Iterable[Claim]) -> pd.DataFrame:
    """One row per claim: claim, verdict, effect, low, high, basis."""
    rows = [asdict(claim) | {"verdict": str(claim.verdict)} for claim in claims]
    return pd.DataFrame(rows, columns=[column.name for column in fields(Claim)])


def _exceeds(larger: float, smaller: float) -> bool:
    return larger - smaller > 1e-12  # rounding error must not decide a tie


def _decide(claim: str, effect: float, low: float, high: float, basis: str, *, held: bool, failed: bool) -> Claim:
    if np.isnan(effect):
        return untestable(claim, "this run gave no pairs to compare")
    verdict = Verdict.HELD if held else Verdict.NOT_HELD if failed else Verdict.INCONCLUSIVE
    return Claim(claim, verdict, effect, low, high, basis)
