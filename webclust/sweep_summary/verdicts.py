"""Which of the notebook's claims get another verdict from one run to the next."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from webclust.evaluation import Verdict
from webclust.evaluation.claims import OVERALL
from webclust.figures.sweeps import plot_effects
from webclust.report import counted, plain, say, show
from webclust.runner.summary import Sweep
from webclust.sweep_summary.comparison import Comparison
from webclust.sweep_summary.formats import show_rows, some
from webclust.sweep_summary.settings import Settings

MOST_CLAIMS_DRAWN = 3
MOST_RUNS_DRAWN = 12


def verdicts_by_claim(sweep: Sweep) -> dict[tuple[str, str], pd.DataFrame]:
    """For each claim and reading, the primary ones first, its rows of claims.csv: one for each run."""
    n_swept = len(sweep.settings.columns)
    claims = sweep.claims.iloc[:, n_swept:].sort_values("primary", ascending=False, kind="stable")
    return {key: rows[~rows.index.duplicated()] for key, rows in claims.groupby(["claim", "reading"], sort=False)}


def flips(rows: pd.DataFrame) -> bool:
    """Whether a claim has more than one verdict among the runs that could test it."""
    return len(set(rows["verdict"]) - {Verdict.NOT_TESTABLE}) > 1


def show_flips(comparison: Comparison) -> None:
    """Display the claims whose verdict flips, with where it does, and then the others."""
    flipping = []
    steady = []
    for rows in verdicts_by_claim(comparison.sweep).values():
        if flips(rows):
            flipping.append([plain(_wording(rows)), "<br>".join(_where_it_flips(rows, comparison.settings))])
        else:
            tallies = [_tally(verdict, count) for verdict, count in rows["verdict"].value_counts().items()]
            steady.append([plain(_wording(rows)), "<br>".join(tallies)])
    if flipping:
        show_rows(["Claim that flips", "Verdicts"], flipping)
    if steady:
        show_rows(["Claim that does not flip", "Verdict"], steady, "The claims that do not flip")
    if not flipping:
        say("No verdict flips." if steady else "No run gave a verdict.")


def show_effects(comparison: Comparison) -> None:
    """Display each run's effect and interval, for the first few claims whose verdict flips."""
    settings = comparison.settings
    claims = verdicts_by_claim(comparison.sweep).values()
    drawn = [rows for rows in claims if flips(rows) and rows["effect"].notna().any()][:MOST_CLAIMS_DRAWN]
    if not drawn:
        return
    text = """A verdict hides how large the difference was. Here each run has its effect and interval, and the grey line
is the claim's threshold."""
    if any(len(rows) > MOST_RUNS_DRAWN for rows in drawn):
        text += f" {MOST_RUNS_DRAWN} runs stand for the rest, from the least effect to the greatest."
    say(text)
    panels = {}
    for rows in drawn:
        panels[_wording(rows)] = _spread_of(rows).rename(index=lambda run: settings.describe(run, settings.telling))
    show(plot_effects(panels), "effects", "The effect and its interval in each run, for claims whose verdict flips")


def _spread_of(rows: pd.DataFrame) -> pd.DataFrame:
    """All the rows if they are few, or else some at even steps from the least effect to the greatest."""
    if len(rows) <= MOST_RUNS_DRAWN:
        return rows
    in_order = rows.dropna(subset="effect").sort_values("effect")
    positions = np.linspace(0, len(in_order) - 1, MOST_RUNS_DRAWN).round().astype(int)
    return in_order.iloc[np.unique(positions)]


def _where_it_flips(rows: pd.DataFrame, settings: Settings) -> Iterator[str]:
    """Each verdict, with the values of the one parameter that decides it or, failing that, with its runs."""
    values = settings.values.loc[rows.index]
    deciding = [name for name in values if rows["verdict"].groupby(values[name]).nunique().max() == 1]
    named = deciding[:1] or settings.telling
    for verdict, runs in rows.groupby("verdict", sort=False).groups.items():
        examples = values.loc[runs].drop_duplicates(named).index
        places = [settings.linked(run, settings.describe(run, named)) for run in examples]
        yield f"{_tally(verdict, len(runs))}: {some(places, most=6 if deciding else 3)}"


def _wording(rows: pd.DataFrame) -> str:
    """The claim that these rows judge, with its reading."""
    text = rows["claim"].iloc[0]
    reading = rows["reading"].iloc[0]
    if reading not in ("", OVERALL):
        text += f" ({reading})"
    return f"Primary: {text}" if rows["primary"].any() else text


def _tally(verdict: str, n_runs: int) -> str:
    return f"**{plain(verdict)}** in {counted(n_runs, 'run')}"
