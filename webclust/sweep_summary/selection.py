"""Choose what a summary is about: one method, its rivals, the metrics, and where to read the notebook's factors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from webclust.errors import InputError, unknown_name
from webclust.report.sweeps import ANY_VALUE, as_texts, is_better_low, rows_at
from webclust.runner.summary import Sweep


@dataclass(frozen=True)
class Selection:
    """The reader's choices, completed by what the swept notebook told `publish`.

    Attributes
    ----------
    results : the sweep's rows for the chosen methods and metrics, by run, without the swept parameters.
    subject : the method that the summary is about. It is empty if no run gave a score.
    metrics : those to show. The first is the main one, by which settings are ranked.
    where : for each run, the value at which to read each factor.
    share : the share of the data in each sample, where samples overlap.
    """

    sweep: Sweep
    results: pd.DataFrame
    subject: str
    metrics: list[str]
    where: dict[str, dict[str, object]]
    share: float
    lower_is_better: list[str]
    has_named_methods: bool

    def sign(self, metric: str) -> int:
        """What to multiply a score by, so that more is better."""
        return -1 if is_better_low(metric, self.lower_is_better) else 1


def select(
    sweep: Sweep,
    subject: str | None = None,
    *,
    metrics: Sequence[str] | None = None,
    methods: Sequence[str] | None = None,
    where: Mapping[str, object] | None = None,
    ablations: bool = False,
    lower_is_better: Iterable[str] = (),
) -> Selection:
    """Check the choices against the sweep, and complete them. An unknown name is refused, with the known ones."""
    metrics = list(dict.fromkeys(metrics or []))
    methods = list(methods or [])
    where = dict(where or {})
    subjects = [subject] if subject else []
    headline = next(iter(sweep.headlines.values()), {})

    n_swept = len(sweep.settings.columns)
    results = sweep.results.iloc[:, n_swept:].dropna(subset="value")
    if len(results):
        _refuse_unknown(results, [*subjects, *methods], metrics, where)
    if metrics:
        results = results[results["metric"].isin(metrics)]
    if methods:
        results = results[results["method"].isin([*subjects, *methods])]
    elif not ablations:
        left_out = {name for run in sweep.headlines.values() for name in run.get("ablations", [])}
        results = results[~results["method"].isin(left_out - {subject})]

    candidates = results[results["method"] == subject] if subject else results
    metric = _first_present([*metrics, headline.get("metric")], candidates["metric"])
    candidates = candidates[candidates["metric"] == metric]
    main = _first_present([headline.get("method"), *methods], candidates["method"])
    if sweep.results["value"].notna().any() and not main:
        raise InputError(f"This sweep has no score of {subject or 'these methods'} in {', '.join(metrics) or 'it'}.")
    other_metrics = [name for name in metrics if name != metric]
    return Selection(
        sweep=sweep,
        results=results,
        subject=main,
        metrics=[metric, *other_metrics],
        where=_where_to_read(sweep, candidates[candidates["method"] == main], where),
        share=headline.get("share", 0),
        lower_is_better=[*lower_is_better, *headline.get("lower_is_better", [])],
        has_named_methods=bool(methods),
    )


def _refuse_unknown(
    results: pd.DataFrame, methods: Iterable[str], metrics: Iterable[str], where: Mapping[str, object]
) -> None:
    factors = results.columns.drop(["method", "metric", "value"])
    _require("method", methods, results["method"])
    _require("metric", metrics, results["metric"])
    _require("factor in `where`", where, factors)
    for factor, value in where.items():
        if value != ANY_VALUE:
            _require(f"value of {factor}", as_texts(pd.Series([value])), as_texts(results[factor].dropna()))


def _require(kind: str, names: Iterable[str], present: pd.Series | pd.Index) -> None:
    known = list(present.unique())
    for name in names:
        if name not in known:
            raise unknown_name(kind, name, known)


def _first_present(wishes: Iterable[str | None], column: pd.Series) -> str:
    """The first wish that the column holds, or else its own first value, or else an empty text."""
    present = list(column.unique())
    return next((name for name in [*wishes, *present] if name and name in present), "")


def _where_to_read(sweep: Sweep, subject_rows: pd.DataFrame, chosen: dict[str, object]) -> dict[str, dict[str, object]]:
    """For each run, the reader's value of each factor and, for the other factors, the notebook's.

    The notebook chose its values for its own method, so one at which the subject has no score gives way to the
    subject's first.
    """
    where = {run: dict(chosen) for run in sweep.settings.index}
    if subject_rows.empty:
        return where
    subject = subject_rows["method"].iloc[0]
    metric = subject_rows["metric"].iloc[0]
    if rows_at(subject_rows, metric, where).empty:
        raise InputError(f"{subject} has no {metric} where {chosen}. Choose other values, or another subject.")
    proposed = {run: headline.get("where", {}) for run, headline in sweep.headlines.items()}
    factors = dict.fromkeys(factor for values in proposed.values() for factor in values if factor not in chosen)
    for factor in factors:
        trial = {run: values | {factor: proposed.get(run, {}).get(factor, ANY_VALUE)} for run, values in where.items()}
        if rows_at(subject_rows, metric, trial).empty:
            first_value = rows_at(subject_rows, metric, where)[factor].iloc[0]
            trial = {run: values | {factor: first_value} for run, values in where.items()}
        where = trial
    return where
