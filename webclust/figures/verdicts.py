"""The replication's verdicts as pictures."""

from collections.abc import Mapping, Sequence
from math import isnan
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from webclust.evaluation import Headline, Verdict
from webclust.evaluation.headlines import under_each_reading
from webclust.report import PALETTE, use_style
from webclust.report.replication import measure

COLOURS = {
    Verdict.HELD: PALETTE[0],
    Verdict.NOT_HELD: PALETTE[1],
    Verdict.NO_DIFFERENCE: PALETTE[2],
    Verdict.INCONCLUSIVE: "#777777",
    Verdict.NOT_TESTABLE: "#c8c8c8",
}
FAINT = "#999999"


def plot_scoreboard(headlines: Mapping[str, Sequence[Headline]]) -> Figure:
    """Each paper's claims in words, with a verdict on the direction and one on the size. The keys name the papers."""
    use_style()
    rows = [(paper, found) for paper, own in headlines.items() for found in own]
    figure, axes = plt.subplots(figsize=(8.5, 0.6 + 0.46 * len(rows)))
    for y, (paper, found) in enumerate(rows):
        if found is headlines[paper][0]:
            axes.axhline(y - 0.5, color="#cccccc", linewidth=0.8)
            axes.text(0, y, paper, va="center", weight="bold")
        axes.text(0.1, y, fill(found.claim, 62), va="center", size=9)
        _draw_badge(axes, 0.74, y, found.direction)
        if not isnan(found.paper):
            _draw_badge(axes, 0.92, y, found.size)
    axes.text(0.74, -0.9, "The claim", ha="center", weight="bold")
    axes.text(0.92, -0.9, "The paper's figure", ha="center", weight="bold")
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -1.3))
    axes.set_axis_off()
    return figure


def plot_headlines(headlines: Sequence[Headline]) -> Figure:
    """Each claim's mean effect with its interval, beside each corpus's own and the paper's figure."""
    use_style()
    figure, panels = plt.subplots(len(headlines), figsize=(8, 0.6 + 0.95 * len(headlines)), squeeze=False)
    for panel, found in zip(panels.flat, headlines, strict=True):  # a panel each, as their units differ
        colour = COLOURS[found.direction]
        effects = found.by_corpus["effect"]
        panel.plot(effects, np.zeros(len(effects)), "|", color=FAINT, markersize=14, markeredgewidth=1.5)
        panel.plot([found.low, found.high], [0, 0], color=colour, linewidth=3)
        panel.plot(found.effect, 0, "o", color=colour, markersize=8)
        panel.plot(found.paper, 0, "*", color="black", markersize=12)
        _draw_threshold(panel, found.by_corpus)
        panel.set_yticks([0], [fill(found.claim, 34)])
        panel.set_xlabel(fill(measure(found.by_corpus), 85), size=8, labelpad=1)
        panel.text(1.02, 0.5, fill(found.direction, 14), color=colour, va="center", transform=panel.transAxes)
        panel.grid(visible=False)
    keys = [
        Line2D([], [], color=FAINT, marker="o", linewidth=3, label="our mean and its interval"),
        Line2D([], [], color=FAINT, marker="|", linestyle="", markersize=12, label="one collection"),
        Line2D([], [], color="black", linestyle="--", linewidth=0.8, label="what the claim must clear"),
    ]
    if not all(isnan(found.paper) for found in headlines):
        keys.append(Line2D([], [], color="black", marker="*", linestyle="", markersize=10, label="the paper's figure"))
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), fontsize=8)
    return figure


def plot_forest(rows: pd.DataFrame) -> Figure:
    """One claim under each of its readings, the main one first: the mean over the corpora, and each corpus's effect."""
    use_style()
    readings = under_each_reading(rows)
    tested_corpora = rows.dropna(subset="effect")["corpus"].unique()
    markers = dict(zip(tested_corpora, "^vsDPX<>ph*", strict=False))
    figure, axes = plt.subplots(figsize=(8, 1.5 + 0.36 * len(readings)))
    for y, found in enumerate(readings):
        colour = COLOURS[found.direction]
        for corpus, effect in found.by_corpus["effect"].items():
            axes.plot(effect, y + 0.28, markers.get(corpus, "."), color=FAINT, markersize=4)
        axes.plot([found.low, found.effect, found.high], [y, y, y], "-o", markevery=[1], color=colour, linewidth=2)
        axes.text(1.02, y, found.direction, color=colour, va="center", size=8, transform=axes.get_yaxis_transform())
    _draw_threshold(axes, rows)
    labels = [fill(found.reading or "the only reading", 40) for found in readings]
    axes.set_yticks(range(len(readings)), labels, size=8)
    axes.get_yticklabels()[0].set_fontweight("bold")
    axes.set_ylim(len(readings) - 0.3, -0.6)
    axes.set_xlabel(fill(measure(rows), 70), size=8)
    axes.grid(visible=False, axis="y")
    figure.suptitle(fill(rows["claim"].iloc[0], 85), size=10, weight="bold")
    keys = [Line2D([], [], color=FAINT, marker=mark, linestyle="", label=corpus) for corpus, mark in markers.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=max(len(keys), 1), fontsize=8)
    return figure


def plot_overview(table: pd.DataFrame) -> Figure:
    """A row for each primary claim and a square for each corpus and reading, in the colour of its verdict."""
    use_style()
    claims = table.groupby(["notebook", "claim"], sort=False)
    figure, axes = plt.subplots(figsize=(9, 0.8 + 0.5 * len(claims)))
    least_width = 9  # in squares, which leaves room for a corpus's name
    for y, (_, rows) in enumerate(claims):
        left = 0.0
        for corpus, own in rows.groupby("corpus", sort=False):
            lefts = left + np.arange(len(own))
            axes.barh(y, width=0.9, height=0.45, left=lefts, color=own["verdict"].map(COLOURS), linewidth=0)
            axes.text(left, y - 0.27, corpus, size=7, color="#444444")
            left += max(len(own), least_width) + 0.6
    labels = [fill(f"Paper {notebook[1]}: {claim}", 48) for (notebook, claim), _ in claims]
    axes.set_yticks(range(len(claims)), labels, size=8)
    axes.set(xticks=[], frame_on=False, ylim=(len(claims) - 0.6, -0.6))
    axes.grid(visible=False)
    met = set(table["verdict"])
    keys = [Patch(color=colour, label=verdict) for verdict, colour in COLOURS.items() if verdict in met]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), handlelength=1)
    return figure


def _draw_badge(axes: Axes, x: float, y: float, verdict: Verdict) -> None:
    box = {"boxstyle": "round,pad=0.3", "facecolor": COLOURS[verdict], "linewidth": 0}
    axes.text(x, y, fill(verdict, 14), color="white", weight="bold", size=8, ha="center", va="center", bbox=box)


def _draw_threshold(axes: Axes, rows: pd.DataFrame) -> None:
    """A dashed line that the effect must be to the right of, or two that it must lie between."""
    threshold = rows["threshold"].mean()
    edges = [-threshold, threshold] if rows["two_sided"].any() else [threshold]
    for edge in edges:
        axes.axvline(edge, color="black", linewidth=0.8, linestyle="--")
