"""One answer to a claim from all the corpora: the mean effect, and verdicts on its direction and its size."""

from dataclasses import dataclass, field
from math import isnan

import pandas as pd

from webclust.evaluation.claims import Verdict, exceeds, is_clear, verdict_on
from webclust.evaluation.intervals import Estimate, average


@dataclass(frozen=True)
class Headline:
    """What a claim comes to under one reading.

    Attributes
    ----------
    effect, low, high : the mean over the corpora and its 95% interval. A primary claim's is widened for the paper's
        other primary claims. It allows for the luck of the samples, and says nothing of other corpora.
    least, most : the smallest and the largest effect of any one corpus.
    direction : the verdict on the claim itself.
    paper, size : the paper's own figure, and the verdict on whether the effect is that large.
    depends_on : the other readings that give another verdict, and clearly another effect.
    by_corpus : the rows that were averaged, indexed by corpus.
    """

    claim: str
    reading: str
    effect: float
    low: float
    high: float
    least: float
    most: float
    threshold: float
    direction: Verdict
    paper: float
    size: Verdict
    depends_on: tuple[str, ...]
    by_corpus: pd.DataFrame = field(repr=False, compare=False)


def headline(rows: pd.DataFrame, reading: str | None = None) -> Headline:
    """The headline of one claim, from its rows of claims.csv with a column `corpus`. No `reading` is the main one."""
    chosen = rows[rows["main"]] if reading is None else rows[rows["reading"] == reading]
    if chosen.empty:
        raise KeyError(f"There is no row for the reading {reading!r}, only for {sorted(set(rows['reading']))}.")
    measured = chosen.dropna(subset="effect")
    effect, low, high, direction = _pooled(measured)
    paper = chosen["paper"].max()
    return Headline(
        claim=chosen["claim"].iloc[0],
        reading=" or ".join(chosen["reading"].unique()),  # the main reading may differ with the kind of data
        effect=effect,
        low=low,
        high=high,
        least=measured["effect"].min(),
        most=measured["effect"].max(),
        threshold=measured["threshold"].mean(),
        direction=direction,
        paper=paper,
        size=_verdict_on_size(low, high, paper, chosen["margin"].max()),
        depends_on=_dissenting_readings(rows) if reading is None else (),
        by_corpus=measured.set_index("corpus"),
    )


def under_each_reading(rows: pd.DataFrame) -> list[Headline]:
    """The headline of one claim under its main reading, and then under each of the others."""
    others = rows.loc[~rows["main"], "reading"].unique()
    return [headline(rows, reading) for reading in [None, *others]]


def _pooled(rows: pd.DataFrame) -> tuple[float, float, float, Verdict]:
    """The mean effect of these rows, one a corpus, the ends of its interval, and the verdict that they give."""
    mean = average([Estimate(row.effect, row.error, row.dof) for row in rows.itertuples()])
    if rows.empty:
        return mean.mean, mean.mean, mean.mean, Verdict.NOT_TESTABLE
    low, high = mean.bounds(family=int(rows["family"].max()))
    verdict = verdict_on(low, high, rows["threshold"].mean(), rows["margin"].max(), rows["two_sided"].all())
    return mean.mean, low, high, verdict


def _verdict_on_size(low: float, high: float, paper: float, margin: float) -> Verdict:
    """Not held if the interval ends below the paper's figure; held if it begins within the margin of it, or above."""
    if isnan(paper) or isnan(low):
        return Verdict.NOT_TESTABLE
    if exceeds(paper, high):
        return Verdict.NOT_HELD
    return Verdict.HELD if exceeds(low, paper - margin) else Verdict.INCONCLUSIVE


def _dissenting_readings(rows: pd.DataFrame) -> tuple[str, ...]:
    """The readings whose verdict differs from the main one's, on the corpora that ran both, by a clear mean shift."""
    main = rows[rows["main"]]
    others = rows[~rows["main"]].dropna(subset="shift")
    dissenting = []
    for reading, own in others.groupby("reading", sort=False):
        *_, verdict = _pooled(own)
        *_, main_verdict = _pooled(main[main["corpus"].isin(own["corpus"])])
        shift = average([Estimate(row.shift, row.shift_error, row.dof) for row in own.itertuples()])
        if verdict != main_verdict and is_clear(shift):
            dissenting.append(str(reading))
    return tuple(dissenting)
