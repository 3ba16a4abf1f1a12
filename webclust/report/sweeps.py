"""Compare the runs of a sweep, like with like. Tables are indexed by run, and a factor is any column of their own."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

# Columns that number the samples of the data. A score is averaged over these, and over nothing else.
SAMPLES = ["query", "split", "fold", "sample", "seed"]
_LOW = "entropy|error|loss|time|seconds|steps|cost|strangers|perplexity|distance|r?mse|mae|empty|davies|inertia|memory"


def is_better_low(metric: str, declared: Iterable[str] = ()) -> bool:
    """Whether less is better, by the notebook's word or by the metric's name."""
    return metric in declared or bool(re.search(rf"(?<![a-z])({_LOW})s?(?![a-z])", metric.lower()))


def like_with_like(
    results: pd.DataFrame, metric: str, method: str, where: Mapping[str, Mapping[str, object]]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Scores by run and sample, a column a method, read `where` each run says; and the factors that had to be fixed.

    A factor that still varies for the main method is fixed at its first value. A method that a factor does not apply
    to, such as a baseline, is kept.
    """
    rows, fixed = _rows(results, metric), {}
    for factor, wanted in pd.DataFrame(list(where.values()), index=list(where), dtype=object).items():
        rows = _at(rows, factor, rows["run"].map(_texts(wanted)).fillna("*")) if factor in rows else rows
    while varying := _varying(main := rows[rows["method"] == method]):
        fixed[varying[0]] = main[varying[0]].iloc[0]
        rows = _at(rows, varying[0], fixed[varying[0]])
    return _by_sample(rows), fixed


def every_measure(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Each run's mean scores, with a column for each method at each value of its factors."""
    return _by_sample(_rows(results, metric)).groupby("run", sort=False).mean()


def swings(means: pd.DataFrame, settings: pd.DataFrame, parameter: str) -> pd.DataFrame:
    """Highest minus lowest score in each set of runs that differ only in the parameter; missing without two scores."""
    others = settings.drop(columns=parameter).loc[means.index]
    groups = means.groupby([others[name] for name in others] or [pd.Series(0, means.index)])
    return (groups.max() - groups.min()).where(groups.count() > 1).round(9)


def _rows(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    rows = results[(results["metric"] == metric) & results["value"].notna()].drop(columns="metric")
    rows = rows.rename(columns={"run": "own run"}).reset_index(names="run")
    return rows.assign(**{name: _texts(rows[name]) for name in rows if name not in ("run", "method", "value")})


def _texts(values: pd.Series) -> pd.Series:
    """Values as text that is the same for 4, 4.0 and "4", and empty for a missing one."""
    texts = {value: str(value).removesuffix(".0") for value in values.dropna().unique()}
    return values.map(texts).astype(object).fillna("")


def _at(rows: pd.DataFrame, factor: object, wanted: pd.Series | str) -> pd.DataFrame:
    matches = (rows[factor] == wanted) | (wanted == "*")
    applies = matches.groupby([rows["run"], rows["method"]]).transform("any")
    return rows[matches | ((rows[factor] == "") & ~applies)]


def _varying(rows: pd.DataFrame) -> list[str]:
    """The factors that tell one sample's rows apart. One that follows from earlier ones is an outcome, so is not."""
    keys = [name for name in rows if name in ("run", *SAMPLES)]
    factors: list[str] = []
    repeats = rows.duplicated(keys).sum()
    for factor in rows.columns.difference([*keys, "method", "value"], sort=False):
        if repeats and (fewer := rows.duplicated([*keys, *factors, factor]).sum()) < repeats:
            factors, repeats = [*factors, factor], fewer
    return factors


def _by_sample(rows: pd.DataFrame) -> pd.DataFrame:
    measure, sample = rows["method"].astype(str), pd.Series("", rows.index, dtype=str)
    for _, own in rows.groupby("method"):
        for factor in _varying(own):
            measure[own.index] += (f", {factor}=" + own[factor]).where(own[factor] != "", "")
    for name in filter(rows.__contains__, SAMPLES):  # seeds within a query or a split are not samples of their own
        sample = sample.where(sample != "", rows[name])
    values = rows["value"].groupby([rows["run"], sample.rename("sample"), measure], sort=False).mean()
    return values.unstack().reindex(columns=measure.unique()).rename_axis(columns=None)
