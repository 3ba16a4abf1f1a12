"""The subject against each rival, as a table and a plot that can go into a paper."""

import textwrap

import pandas as pd

from webclust.outputs import csv_bytes
from webclust.report import plain, say, show
from webclust.report.publishing import attach
from webclust.report.rivals import plot_rivals
from webclust.sweep_summary.comparison import Comparison
from webclust.sweep_summary.formats import MISSING, latex, latex_table, led_by, number, show_rows, signed, some

MOST_FIGURES = 8
TITLE_CHARACTERS = 60


def show_rivals(comparison: Comparison) -> None:
    """Display a table and a plot for each corpus, at the subject's best setting. A run saves rivals.csv and .tex."""
    tables = {setting: comparison.against_rivals(setting) for setting in comparison.merit.index}
    tables = {setting: table for setting, table in tables.items() if len(table)}
    if not tables:
        say("No other method has a score on the same samples, so there is no rival.")
        return
    everywhere = pd.concat(tables, names=["setting"])
    printed = []
    for number_of_corpus, (corpus, best) in enumerate(comparison.best.items()):
        if best not in tables:
            continue
        on_corpus = everywhere.loc[[setting for setting in comparison.ranking[corpus] if setting in tables]]
        title = _title(comparison, corpus)
        headings, rows = _cells(comparison, tables[best], on_corpus)
        say(f"**{plain(title)}**")
        show_rows(headings, [[plain(cell) for cell in row] for row in rows])
        printed += [f"% {latex(title)}\n".encode(), latex_table(headings, [list(map(latex, row)) for row in rows])]
        if number_of_corpus < MOST_FIGURES:
            _show_plot(comparison, corpus, tables[best])
    _show_unmatched(comparison)
    attach("rivals", csv=_as_csv(comparison, everywhere), tex=b"".join(printed))


def _show_unmatched(comparison: Comparison) -> None:
    """Name the methods that have scores in the main metric, but none where the factors are read."""
    results = comparison.selection.results
    methods = results.loc[results["metric"] == comparison.metric, "method"].unique()
    columns = comparison.main.means.columns
    absent = [name for name in methods if name not in columns and not columns.str.startswith(f"{name}, ").any()]
    if absent:
        say(f"Left out, being measured only at other values of the factors: {some(map(plain, absent), 6)}.")


def _title(comparison: Comparison, corpus: str) -> str:
    """What a table or plot shows, and on a second line the setting, if anything was tuned."""
    title = f"{comparison.subject} against each rival"
    if corpus:
        title += f" on {corpus}"
    label = comparison.settings.label[comparison.best[corpus]]
    return f"{title},\nat {label}" if label else title


def _cells(comparison: Comparison, at_best: pd.DataFrame, on_corpus: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """The headings and rows of one corpus's table, as plain text.

    The setting was chosen to suit the subject. So, where there are several, two more columns speak for the rival.
    """
    has_several_settings = len(on_corpus.index.unique("setting")) > 1
    headings = ["Rival", f"Its {comparison.metric}", "Difference", "95% interval", "Verdict"]
    if has_several_settings:
        headings += ["Over all settings", "Rival's own best"]
    rows = []
    for rival, row in at_best.iterrows():
        interval = MISSING if pd.isna(row["low"]) else f"{signed(row['low'])} to {signed(row['high'])}"
        cells = [str(rival), number(row["its score"]), signed(row["difference"]), interval, row["verdict"]]
        if has_several_settings:
            own = on_corpus.xs(rival, level="rival")
            tally = ", ".join(f"{verdict} at {count:,}" for verdict, count in own["verdict"].value_counts().items())
            own_best = own["its score"].max() if comparison.sign > 0 else own["its score"].min()
            cells += [tally, number(own_best)]
        rows.append(cells)
    return headings, rows


def _show_plot(comparison: Comparison, corpus: str, table: pd.DataFrame) -> None:
    title = _title(comparison, corpus)
    figure = plot_rivals(table, comparison.subject, comparison.metric)
    lines = [textwrap.fill(line, TITLE_CHARACTERS) for line in title.splitlines()]
    figure.axes[0].set_title("\n".join(lines), loc="left", weight="bold")
    name = f"rivals_{corpus}" if comparison.settings.has_several_corpora else "rivals"
    show(figure, name, f"{' '.join(lines)}: the paired differences in {comparison.metric}, with 95% intervals")


def _as_csv(comparison: Comparison, everywhere: pd.DataFrame) -> bytes:
    rows = everywhere.reset_index("rival").rename(columns={"its score": "rival_score"})
    rows.insert(0, "subject", comparison.subject)
    rows.insert(0, "metric", comparison.metric)
    return csv_bytes(led_by(comparison.settings.for_files(), rows))
