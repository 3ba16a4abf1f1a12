"""One method against each of the others: a table and a plot of the paired differences, fit for a paper."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from webclust.errors import unknown_name
from webclust.evaluation import Verdict, interval
from webclust.evaluation.claims import MARGIN, verdict_on
from webclust.report.commentary import show_table
from webclust.report.style import PALETTE, show

OUTCOMES = {
    Verdict.HELD: "better",
    Verdict.NOT_HELD: "worse",
    Verdict.NO_DIFFERENCE: "level",
    Verdict.INCONCLUSIVE: "cannot tell",
}
COLOURS = {"better": PALETTE[0], "worse": PALETTE[1], "level": PALETTE[2]}
UNDECIDED = "#777777"


def against_rivals(
    scores: pd.DataFrame, subject: str, metric: str, *, share: float = 0.0, lower_is_better: bool = False
) -> None:
    """Display the table and the plot of `subject` against every other method. The arguments are `rival_table`'s."""
    table = rival_table(scores, subject, share=share, lower_is_better=lower_is_better)
    show_table(table)
    description = f"{subject} minus each other method, in {metric}, with 95% intervals"
    show(plot_rivals(table, subject, metric), "against-rivals", description)


def rival_table(
    scores: pd.DataFrame, subject: str, *, share: float = 0.0, lower_is_better: bool = False
) -> pd.DataFrame:
    """For each rival: its mean score, the subject's score minus its own with a 95% interval, and a verdict.

    `scores` has a column for each method and a row for each sample. Where the samples are disjoint halves, its index
    has a level "pair", with two rows for each value. Otherwise `share` is as for `judge`.
    """
    if subject not in scores:
        raise unknown_name("method", subject, scores.columns)
    outcomes = OUTCOMES
    if lower_is_better:
        outcomes = OUTCOMES | {Verdict.HELD: "worse", Verdict.NOT_HELD: "better"}
    columns = dict(zip(scores.columns, scores.to_numpy(float).T, strict=True))
    means = scores.mean().to_dict()
    samples = in_pairs(pd.Series(np.arange(len(scores)), scores.index)).astype(int)  # as row numbers
    rows = []
    for rival in scores.columns.drop(subject):
        differences = columns[subject][samples] - columns[rival][samples]
        difference, low, high = interval(differences, share=share)
        verdict = verdict_on(low, high, threshold=0, margin=MARGIN, two_sided=False)
        rows.append([rival, means[rival], difference, low, high, outcomes[verdict]])
    table = pd.DataFrame(rows, columns=["rival", "its score", "difference", "low", "high", "verdict"])
    return table.set_index("rival").sort_values("its score", ascending=lower_is_better, kind="stable")


def in_pairs(values: pd.Series) -> np.ndarray:
    """One value a sample as `judge` takes them: in rows of two if the index has a level "pair"."""
    if "pair" not in values.index.names:
        return values.to_numpy(float)
    pairs = [pair.to_numpy(float) for _, pair in values.groupby(level="pair") if len(pair) == 2]
    return np.reshape(pairs, (-1, 2))


def plot_rivals(table: pd.DataFrame, subject: str, metric: str) -> Figure:
    """A line for each row of `rival_table`: the difference, its interval, and the verdict in words."""
    figure, axes = plt.subplots(figsize=(7, 1.1 + 0.3 * len(table)))
    for y, row in enumerate(table.itertuples()):
        colour = COLOURS.get(row.verdict, UNDECIDED)
        axes.plot([row.low, row.high], [y, y], color=colour)
        axes.plot(row.difference, y, "o", color=colour)
        words = row.verdict if row.verdict == OUTCOMES[Verdict.INCONCLUSIVE] else f"{subject}: {row.verdict}"
        axes.text(1.02, y, words, color=colour, va="center", transform=axes.get_yaxis_transform())
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(range(len(table)), table.index)
    axes.locator_params(axis="x", nbins=5)
    axes.set_ylim(len(table) - 0.4, -0.6)
    axes.set_xlabel(f"{metric} of {subject} minus the rival's, with its 95% interval")
    axes.set_title(f"{subject} against each rival", loc="left", weight="bold")
    axes.grid(visible=False, axis="y")
    return figure
