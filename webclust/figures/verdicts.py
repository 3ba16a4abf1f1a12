"""The replication's verdicts as pictures."""

from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from webclust.evaluation import Verdict
from webclust.report import PALETTE, say, show, use_style
from webclust.report.replication import in_short, measure, replication_table, sentence

COLOURS = {
    Verdict.HELD: PALETTE[0],
    Verdict.NOT_HELD: PALETTE[1],
    Verdict.NO_DIFFERENCE: PALETTE[2],
    Verdict.INCONCLUSIVE: "#777777",
    Verdict.NOT_TESTABLE: "#c8c8c8",
}
_MOST_NAMED = 20
# These hold between minus and plus their thresholds, and the others above them.
_TWO_SIDED = {"FCC is stable across dimensions", "KSC finds about the right number of clusters"}


def answer(notebook: str) -> None:
    """Display a paper's answer from the published table: what became of each primary claim, and their forest plot."""
    rows = replication_table().query("notebook == @notebook")
    say(f"**In short: over our corpora and readings of the paper, {in_short(rows)}.**")
    say("\n".join(f"- {sentence(own)}" for _, own in rows.groupby("claim", sort=False)))
    show(plot_forest(rows), "answer", "Each claim's effect, interval and verdict, for each corpus and reading")
    say(
        "A line is an interval on one corpus under one *reading*, a way to fill in what the paper leaves open. "
        "A claim holds if the line is wholly right of the dashes, or within a shaded band. "
        "It is *inconclusive* if the line crosses them: the data cannot tell. "
        "[Notebook 06](06_what_replicates.ipynb) has the details."
    )


def plot_forest(rows: pd.DataFrame) -> Figure:
    """A panel for each claim and a line for each corpus and reading. Too many readings are drawn close, and unnamed."""
    use_style()
    claims, rows = rows.groupby("claim", sort=False), rows.assign(y=pd.factorize(rows["corpus"])[0] / 2)
    rows["label"] = (rows["corpus"] + ", " + rows["reading"]).str.removesuffix(", ")
    if len(claims) > 1 and rows["label"].nunique() > _MOST_NAMED:
        rows = rows.assign(y=7 * rows["y"] + 0.32 * rows.groupby(["claim", "corpus"]).cumcount(), label=rows["corpus"])
    else:
        rows["y"] += rows.groupby(["corpus", "reading"], sort=False).ngroup()
    ticks = rows.groupby("label")["y"].mean()
    size = (min(9, 5 + 2.25 * len(claims)), 2.1 + 0.2 * rows["y"].max())
    figure, (panels,) = plt.subplots(1, len(claims), figsize=size, sharey=True, squeeze=False)
    for panel, (claim, own) in zip(panels, rows.groupby("claim", sort=False), strict=True):
        for row in own.dropna(subset="effect").itertuples():
            panel.plot([row.low, row.effect, row.high], [row.y] * 3, "-o", markevery=[1], ms=4, c=COLOURS[row.verdict])
        for y in ticks[own.groupby("label")["effect"].count().reindex(ticks.index) == 0]:
            place = {"transform": panel.get_yaxis_transform(), "ha": "center", "va": "center"}
            panel.text(0.5, y, "not testable", size=8, bbox={"fc": "white", "lw": 0, "pad": 1}, **place)
        threshold = own["threshold"].max()
        panel.axvspan(-threshold if claim in _TWO_SIDED else threshold, threshold, color="#0001", lw=0)
        for edge in {threshold, -threshold if claim in _TWO_SIDED else threshold}:
            panel.axvline(edge, color="black", lw=0.8, ls="--")
        panel.set_title(fill(claim, 78 // len(claims)), size=9, weight="bold")
        panel.set_xlabel(fill(measure(own), 110 // len(claims)), size=7.5)
        panel.grid(visible=False, axis="y")
    panels[0].set_yticks(ticks, ticks.index, size=8)
    panels[0].set_ylim(rows["y"].max() + 0.7, -0.7)
    _legend(figure, rows.dropna(subset="effect"))
    return figure


def plot_overview(table: pd.DataFrame) -> Figure:
    """A row for each primary claim and a square for each corpus and reading, in the colour of its verdict."""
    use_style()
    claims = table.groupby(["notebook", "claim"], sort=False)
    figure, axes = plt.subplots(figsize=(9, 0.8 + 0.46 * len(claims)))
    for y, (_, rows) in enumerate(claims):
        x = 0.0
        for corpus, own in rows.groupby("corpus", sort=False):
            axes.barh(y, 0.9, 0.45, x + np.arange(len(own)), color=own["verdict"].map(COLOURS), linewidth=0)
            axes.text(x, y - 0.26, corpus, size=7.5, color="#444444")
            x += max(len(own), 5) + 0.6
    axes.set_yticks(range(len(claims)), [fill(f"Paper {name[1]}: {claim}", 44) for (name, claim), _ in claims])
    axes.set(xticks=[], frame_on=False, ylim=(len(claims) - 0.6, -0.6))
    axes.grid(visible=False)
    _legend(figure, table)
    return figure


def _legend(figure: Figure, rows: pd.DataFrame) -> None:
    keys = [
        Patch(color=colour, label=verdict) for verdict, colour in COLOURS.items() if verdict in set(rows["verdict"])
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), handlelength=1)
