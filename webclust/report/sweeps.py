"""Figures that compare the runs of a sweep."""

import textwrap
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from webclust.evaluation import Verdict
from webclust.report.figures import PALETTE

# A shape as well as a colour, for print and for colour-blind readers.
_VERDICT_STYLES: dict[str, dict[str, Any]] = {
    Verdict.HELD: {"color": PALETTE[2], "marker": "o"},
    Verdict.NOT_HELD: {"color": PALETTE[1], "marker": "X"},
    Verdict.INCONCLUSIVE: {"color": PALETTE[6], "marker": "o", "markerfacecolor": "white"},
}
_MOST_LABELS = 16


def plot_metrics(scores: pd.DataFrame, setting: pd.Series) -> Figure:
    """A panel for each metric against one parameter: a faint dot for each run, and a mark for their mean.

    `scores` has method, metric and value; `setting` has the parameter's value as text. Both are indexed by run.
    """
    values = pd.Series(setting.unique())
    numbers = pd.to_numeric(values, errors="coerce")
    ordered = numbers.notna().all()
    values = values[numbers.sort_values().index] if ordered else values
    scores = scores.assign(place=setting.map({value: place for place, value in enumerate(values)}))
    methods, metrics = scores["method"].unique(), scores["metric"].unique()
    styles: dict[str, dict[str, Any]] = {
        method: {"color": colour, "marker": "osD^vP"[number // len(PALETTE) % 6], "markersize": 5}
        for number, (method, colour) in enumerate(zip(methods, cycle(PALETTE)))
    }
    shifts = dict(zip(methods, np.linspace(-1, 1, len(methods) + 2)[1:-1] * (0.1 if ordered else 0.35), strict=True))
    labels = [_shorten(value, 24) for value in values]
    step = ceil(len(labels) / 10)
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if sum(map(len, labels[::step])) > 24 else {}
    figure, panels = _panels(len(metrics), 3, 3.1, 0.3 * ceil(len(methods) / 4))
    for panel, metric in zip(panels, metrics, strict=True):
        for method, rows in scores[scores["metric"] == metric].groupby("method", sort=False):
            means, style = rows.groupby("place")["value"].mean(), styles[method]
            panel.plot(rows["place"] + shifts[method], rows["value"], ".", color=style["color"], alpha=0.3)
            panel.plot(means.index + shifts[method], means, linestyle="-" if ordered else "", **style)
        panel.set(title=_shorten(metric, 36), xlabel=setting.name, xlim=(-0.5, len(labels) - 0.5))
        panel.set_xticks(range(0, len(labels), step), labels[::step], **slant)
        panel.grid(False, axis="x")
    _legend(figure, {_shorten(method, 28): style for method, style in styles.items()})
    return figure


def plot_effects(claims: pd.DataFrame) -> Figure:
    """A panel for each claim, with each run's effect and interval. The index of `claims` names the runs."""
    texts, runs = claims["claim"].unique(), list(claims.index.unique())
    figure, panels = _panels(len(texts), 2, 1.0 + 0.24 * min(len(runs), _MOST_LABELS), 0.4)
    for number, (panel, text) in enumerate(zip(panels, texts, strict=True)):
        panel.axvline(0, color="#999999", linewidth=1)
        for row in claims[claims["claim"] == text].itertuples():
            height = runs.index(row.Index)
            if style := _VERDICT_STYLES.get(row.verdict):
                panel.plot([row.low, row.high], [height, height], color=style["color"])
                panel.plot(row.effect, height, **style)
            elif len(runs) <= _MOST_LABELS:
                place: dict[str, Any] = {"transform": panel.get_yaxis_transform(), "va": "center"}
                panel.text(0.02, height, row.verdict, color="#777777", fontsize=8, style="italic", **place)
        panel.set_title(textwrap.fill(text, 56, max_lines=3), loc="left", fontsize=9)
        panel.set_ylim(len(runs) - 0.4, -0.6)
        shown = runs if len(runs) <= _MOST_LABELS else []
        panel.set_yticks(range(len(shown)), ["" if number % 2 else _shorten(run, 36) for run in shown])
        panel.tick_params(labelsize=8.5)
        panel.locator_params(axis="x", nbins=6)
    _legend(figure, {str(verdict): style for verdict, style in _VERDICT_STYLES.items()})
    return figure


def _panels(count: int, most_columns: int, height: float, legend_height: float) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, most_columns)
    rows = ceil(count / columns)
    figure = plt.figure(figsize=(7 if columns == 1 else 9.5, rows * height + legend_height))
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def _legend(figure: Figure, styles: dict[str, dict[str, Any]]) -> None:
    marks = [Line2D([], [], linestyle="", **style) for style in styles.values()]
    figure.legend(marks, list(styles), loc="outside lower center", ncols=4)


def _shorten(text: object, width: int) -> str:
    """Cut from the middle, since paths differ at the end and names at the start."""
    text = " ".join(str(text).split())
    return text if len(text) <= width else f"{text[: width // 3]}…{text[-(width - width // 3 - 1) :]}"
