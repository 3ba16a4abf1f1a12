"""The tables of every method's scores, and of the runs."""

import pandas as pd

from webclust.outputs import csv_bytes
from webclust.report import counted, plain, say
from webclust.report.publishing import attach
from webclust.report.sweeps import DIGITS
from webclust.sweep_summary.comparison import Comparison, Scores
from webclust.sweep_summary.formats import MISSING, joined, latex, latex_table, led_by, number, show_rows, some

MOST_COLUMNS = 6
MOST_OPEN_CAUSES = 10  # longer tables are folded
MOST_OPEN_RUNS = 20
RUN_NAME_ENDING = 10  # characters: the checksum, which is enough to find a run's folder


def show_scores(comparison: Comparison) -> None:
    """Display each method's mean and interval at the subject's best few settings. A run saves scores.csv and .tex."""
    if not comparison.best:
        return
    headings = _headings(comparison)
    for metric, scores in comparison.scores.items():
        _show_metric(comparison, metric, scores, headings)
    if any(comparison.has_best(corpus) for corpus in comparison.best):
        n_settings = len(comparison.main.means)
        rest = f" The CSV file has all {n_settings:,} settings." if len(headings) < n_settings else ""
        say(f"A star marks the best setting for {plain(comparison.subject)}.{rest}")
    _show_other_factor_values(comparison, headings)


def show_runs(comparison: Comparison) -> None:
    """Display why any runs failed, and then each run's score and the way to its report."""
    settings = comparison.settings
    failures = comparison.sweep.failures
    if failures:
        _show_failures(comparison)
    standings = _standings(comparison)
    scores = comparison.main.run_means.get(comparison.subject, pd.Series(dtype=float)).reindex(settings.values.index)
    rows = []
    for run, score in scores.items():
        values = [plain(value) for value in settings.values.loc[run, settings.telling]]
        report = "failed" if run in failures else settings.linked(run, run[-RUN_NAME_ENDING:])
        rows.append([*values, number(score), standings.get(settings.of_run[run], MISSING), report])
    headings = [*settings.telling, comparison.metric or "Score", "Its setting is", "Run"]
    show_rows(headings, rows, f"All {len(rows):,} runs" if len(rows) > MOST_OPEN_RUNS else "")


def _headings(comparison: Comparison) -> dict[str, str]:
    """The heading of each setting that gets a column: the best few on each corpus, in the grid's order."""
    settings = comparison.settings
    n_each = max(1, MOST_COLUMNS // len(comparison.ranking))
    shown = {setting for best_first in comparison.ranking.values() for setting in best_first[:n_each]}
    starred = {best for corpus, best in comparison.best.items() if comparison.has_best(corpus)}
    headings = {}
    for setting in comparison.merit.index.intersection(list(shown), sort=False):
        corpus = settings.data[setting]
        label = settings.label[setting]
        heading = joined(corpus, label) if settings.has_several_corpora else label or corpus or "score"
        headings[setting] = f"{heading} *" if setting in starred else heading
    return headings


def _show_metric(comparison: Comparison, metric: str, scores: Scores, headings: dict[str, str]) -> None:
    """One metric's table, with the best method of each column in bold."""
    merits = (comparison.selection.sign(metric) * scores.means).round(DIGITS)
    is_best = merits.eq(merits.max(axis=1), axis=0)
    columns = [setting for setting in headings if setting in scores.means.index]
    page_rows = []
    latex_rows = []
    for method in scores.means:
        page_rows.append([plain(method)])
        latex_rows.append([latex(method)])
        for setting in columns:
            text = number(scores.means.at[setting, method], scores.half_widths.at[setting, method])
            is_bold = is_best.at[setting, method]
            page_rows[-1].append(f"**{text}**" if is_bold else text)
            latex_rows[-1].append(rf"\textbf{{{latex(text)}}}" if is_bold else latex(text))
    top_row = [metric, *(headings[setting] for setting in columns)]
    show_rows(top_row, page_rows)
    name = "scores" if metric == comparison.metric else f"scores_{metric}"
    attach(name, csv=_as_csv(comparison, metric, scores, is_best), tex=latex_table(top_row, latex_rows))


def _as_csv(comparison: Comparison, metric: str, scores: Scores, is_best: pd.DataFrame) -> bytes:
    """A row for each method at each setting."""
    columns = {
        "mean": scores.means,
        "low": scores.means - scores.half_widths,
        "high": scores.means + scores.half_widths,
        "best": is_best,
    }
    rows = pd.DataFrame({name: table.stack() for name, table in columns.items()}).dropna(subset="mean")
    rows = rows.rename_axis(["setting", "method"]).reset_index("method").assign(metric=metric)
    return csv_bytes(led_by(comparison.settings.for_files(), rows))


def _show_other_factor_values(comparison: Comparison, headings: dict[str, str]) -> None:
    """A folded table of the subject's scores at every value of the notebook's factors, not only where they are read."""
    is_subjects = comparison.measures.columns.str.startswith(f"{comparison.subject}, ")
    by_setting = comparison.measures.loc[:, is_subjects].groupby(comparison.settings.of_run).mean()
    rows = [[plain(measure), *map(number, means[list(headings)])] for measure, means in by_setting.items()]
    if rows:
        fold = f"{plain(comparison.subject)} at every value of its factors"
        show_rows([comparison.metric, *headings.values()], rows, fold)


def _show_failures(comparison: Comparison) -> None:
    settings = comparison.settings
    causes = pd.Series(comparison.sweep.failures)
    say(f"**{counted(len(causes), 'run')} failed.** Nothing above includes a failed run.")
    rows = []
    for cause, runs in causes.groupby(causes).groups.items():
        rows.append([plain(cause), some(plain(settings.describe(run, settings.telling)) for run in runs)])
    show_rows(["Cause", "Runs"], rows, f"The {len(rows):,} causes" if len(rows) > MOST_OPEN_CAUSES else "")


def _standings(comparison: Comparison) -> dict[str, str]:
    """How each setting stands beside the best one on its corpus, where there is a best one."""
    standings = {}
    for corpus, (best, *others) in comparison.ranking.items():
        if comparison.has_best(corpus):
            standings[best] = "**best**"
            standings |= dict.fromkeys(others, "worse")
            standings |= dict.fromkeys(comparison.level_with_best(corpus), "cannot be told from the best")
    return standings
