"""Compare the runs of a sweep, like with like. Tables are indexed by run, and a factor is any column of their own."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

# Columns that number the samples of the data. A score is averaged over these, and over nothing else. The first that a
# row has names its sample, so seeds within one half, query or split are not samples of their own.
SAMPLES = ["half", "query", "split", "fold", "sample", "seed"]
PAIR = "pair"  # where samples are disjoint halves of the data, the two that were cut together share this number
ANY_VALUE = "*"
DIGITS = 9  # scores that agree to this many differ only by rounding
_LOW = "entropy|error|loss|time|seconds|steps|cost|strangers|perplexity|distance|r?mse|mae|empty|davies|inertia|memory"
_NAME_OF_A_LOW_METRIC = re.compile(rf"(?<![a-z])({_LOW})s?(?![a-z])")

Where = Mapping[str, Mapping[str, object]]  # for each run, the value at which to read each factor


def is_better_low(metric: str, declared: Iterable[str] = ()) -> bool:
    """Whether less is better, by the notebook's word or by the metric's name."""
    return metric in declared or bool(_NAME_OF_A_LOW_METRIC.search(metric.lower()))


def like_with_like(
    results: pd.DataFrame, metric: str, method: str, where: Where
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Scores by run, pair and sample, a column a method, read `where` each run says; and the factors that were fixed.

    A factor that still varies for the main `method` is fixed at its first value. A method that a factor does not apply
    to, such as a baseline, is kept.
    """
    rows = rows_at(results, metric, where)
    fixed: dict[str, str] = {}
    while True:
        main_rows = rows[rows["method"] == method]
        varying = _varying_factors(main_rows)
        if not varying:
            return _by_sample(rows), fixed
        factor = varying[0]
        fixed[factor] = main_rows[factor].iloc[0]
        rows = _read_at(rows, factor, fixed[factor])


def rows_at(results: pd.DataFrame, metric: str, where: Where) -> pd.DataFrame:
    """The metric's rows at each run's values of the factors, with the run as a column and every factor as text."""
    rows = _rows_of(results, metric)
    for factor in dict.fromkeys(factor for values in where.values() for factor in values):
        if factor in rows:
            of_run = pd.Series({run: values.get(factor, ANY_VALUE) for run, values in where.items()}, dtype=object)
            wanted = rows["run"].map(as_texts(of_run)).fillna(ANY_VALUE)
            rows = _read_at(rows, factor, wanted)
    return rows


def every_measure(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Each run's mean scores, with a column for each method at each value of its factors."""
    return _by_sample(_rows_of(results, metric)).groupby("run", sort=False).mean()


def swings(means: pd.DataFrame, settings: pd.DataFrame, parameter: str) -> pd.DataFrame:
    """Highest minus lowest score in each set of runs that differ only in the parameter; missing without two scores."""
    others = settings.drop(columns=parameter).loc[means.index]
    all_in_one = pd.Series(0, means.index)
    groups = means.groupby([others[name] for name in others] or [all_in_one])
    spread = groups.max() - groups.min()
    return spread.where(groups.count() > 1).round(DIGITS)


def as_texts(values: pd.Series) -> pd.Series:
    """Values as text that is the same for 4, 4.0 and "4", and empty for a missing one."""
    texts = {value: str(value).removesuffix(".0") for value in values.dropna().unique()}
    return values.map(texts).astype(object).fillna("")


def _rows_of(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The metric's scores, with the run as a column and every factor as text."""
    rows = results[(results["metric"] == metric) & results["value"].notna()].drop(columns="metric")
    rows = rows.rename(columns={"run": "own run"}).reset_index(names="run")
    factors = rows.columns.drop(["run", "method", "value"])
    return rows.assign(**{name: as_texts(rows[name]) for name in factors})


def _read_at(rows: pd.DataFrame, factor: str, wanted: pd.Series | str) -> pd.DataFrame:
    """The rows at the wanted value of a factor. A method with none in a run keeps its rows that have no value."""
    matches = (rows[factor] == wanted) | (wanted == ANY_VALUE)
    method_has_match = matches.groupby([rows["run"], rows["method"]]).transform("any")
    has_no_value = rows[factor] == ""
    return rows[matches | (has_no_value & ~method_has_match)]


def _varying_factors(rows: pd.DataFrame) -> list[str]:
    """The factors that tell apart one method's rows for one sample.

    A column that follows from the factors before it, such as the number of clusters found, tells no more rows apart,
    and so is not among them.
    """
    keys = [name for name in rows if name in ("run", PAIR, *SAMPLES)]
    factors: list[str] = []
    n_repeated = rows.duplicated(keys).sum()
    for factor in rows.columns.difference([*keys, "method", "value"], sort=False):
        if not n_repeated:
            break
        n_still_repeated = rows.duplicated([*keys, *factors, factor]).sum()
        if n_still_repeated < n_repeated:
            factors.append(factor)
            n_repeated = n_still_repeated
    return factors


def _by_sample(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each sample of each run, and a column for each method, or for each value of its varying factors."""
    measure = rows["method"].astype(str)
    for _, own in rows.groupby("method"):
        for factor in _varying_factors(own):
            suffix = f", {factor}=" + own[factor]
            measure[own.index] += suffix.where(own[factor] != "", "")
    blank = pd.Series("", rows.index, dtype=str)
    sample = blank
    for name in SAMPLES:
        sample = sample.where(sample != "", rows.get(name, blank))
    pair = rows.get(PAIR, blank)
    sample = sample.where(pair == "", pair + "/" + sample)  # every pair has a half 0 and a half 1
    keys = [rows["run"], pair.rename(PAIR), sample.rename("sample"), measure]
    values = rows["value"].groupby(keys, sort=False).mean()
    return values.unstack().reindex(columns=measure.unique()).rename_axis(columns=None)
