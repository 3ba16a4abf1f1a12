"""The replication's verdicts as pictures."""

from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from webclust.evaluation import Verdict
from webclust.report import PALETTE, say, show, use_style
from webclust.report.replication import replication_table, sentence

COLOURS = {
    Verdict.HELD: PALETTE[0],
    Verdict.NOT_HELD: PALETTE[1],
    Verdict.NO_DIFFERENCE: PALETTE[2],
    Verdict.INCONCLUSIVE: "#777777",
    Verdict.NOT_TESTABLE: "#d5d5d5",
}


def answer(notebook: str) -> None:
    """Display a paper's answer from the published table: a sentence for each primary claim, and their forest plot."""
    rows = replication_table().query("notebook == @notebook")
    if rows.empty:
        return say("The replication table has no rows for this notebook yet.")
    say("\n".join(f"- {sentence(own)}" for _, own in rows.groupby("claim", sort=False)))
    return show(plot_forest(rows), "answer", "Each claim's effect, interval and verdict, for each corpus and reading")


def plot_forest(rows: pd.DataFrame) -> Figure:
    """A panel for each claim and a row for each corpus and reading. A dashed line is the threshold."""
    use_style()
    places = rows[["corpus", "reading"]].drop_duplicates().sort_values("corpus", kind="stable")
    heights = pd.Series(range(len(places)) + pd.factorize(places["corpus"])[0] / 2, pd.MultiIndex.from_frame(places))
    claims = rows.groupby("claim", sort=False)
    size = (min(9, 4.5 + 2.25 * len(claims)), 2.2 + 0.22 * heights.max())
    figure, (panels,) = plt.subplots(1, len(claims), figsize=size, sharey=True, squeeze=False)
    for panel, (claim, own) in zip(panels, claims, strict=True):
        for row in own.itertuples():
            y = heights[row.corpus, row.reading]
            panel.plot(
                [row.low, row.effect, row.high], [y] * 3, "-o", markevery=[1], ms=5, lw=2, color=COLOURS[row.verdict]
            )
            if pd.isna(row.effect):
                panel.annotate("not testable", (0.4, y), xycoords=panel.get_yaxis_transform(), va="center", size=8)
        for threshold in own["threshold"].dropna().unique():
            panel.axvline(threshold, color="black", lw=0.8, ls="--")
        panel.set_title(fill(claim, 84 // len(claims)), size=9, weight="bold")
        panel.set_xlabel(fill(next(iter(own.dropna(subset="effect")["basis"]), ""), 110 // len(claims)), size=7.5)
        panel.grid(visible=False, axis="y")
    panels[0].set_yticks(heights, [", ".join(filter(None, place)) for place in heights.index], size=8)
    panels[0].set_ylim(heights.max() + 0.7, -0.7)
    _legend(figure, rows)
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
            x += max(len(own), 4) + 0.6
    axes.set_yticks(range(len(claims)), [fill(f"{name[:2]}  {claim}", 48) for (name, claim), _ in claims])
    axes.set(xticks=[], frame_on=False, ylim=(len(claims) - 0.6, -0.6))
    axes.grid(visible=False)
    _legend(figure, table)
    return figure


def _legend(figure: Figure, rows: pd.DataFrame) -> None:
    keys = [
        Patch(color=colour, label=verdict) for verdict, colour in COLOURS.items() if verdict in set(rows["verdict"])
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), handlelength=1)
