"""Figures that compare the runs of a sweep. Each takes its tables by the title of their panel."""

import textwrap
from collections.abc import Collection, Mapping
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webclust.report import PALETTE
from webclust.text import shorten

MOST_TICKS = 10
LABEL_GAP = 0.075  # between the names at the ends of curves, as a share of the panel's height
VERDICT_COLOURS = {"held": PALETTE[2], "not held": PALETTE[1]}
UNDECIDED_COLOUR = PALETTE[6]


def plot_curves(panels: Mapping[str, list[pd.DataFrame]], metric: str) -> Figure:
    """Curves, from means and their intervals' half widths: a row a value, a column a method. The first gets bars."""
    figure, axes = _panels(panels, height=3.4)
    room_for_ticks = 60 if len(axes) == 1 else 15  # in characters
    for panel, (means, half_widths) in zip(axes, panels.values(), strict=True):
        means = _in_order(means)
        positions = range(len(means))
        is_numeric = pd.to_numeric(means.index, errors="coerce").notna().all()
        colours = dict(zip(means, PALETTE, strict=False))
        for method, colour in reversed(colours.items()):  # so that the first lies on top
            panel.plot(positions, means[method], "o-" if is_numeric else "o:", color=colour)
        first = means.columns[0]
        bars = half_widths[first][means.index]
        panel.errorbar(positions, means[first], bars, fmt="none", color=colours[first], linewidth=0.8, capsize=2)
        _name_curves(panel, means, colours)
        _set_ticks(panel, means.index, room_for_ticks)
        panel.set(xlabel=means.index.name, ylabel=_cut(metric, 30), xlim=(-0.3, len(means) - 0.8))
        panel.grid(False, axis="x")
    return figure


def plot_heat(panels: Mapping[str, pd.DataFrame], *, is_low_better: bool = False) -> Figure:
    """Scores against two parameters, on one scale on which darker is better."""
    figure, axes = _panels(panels, height=3.3)
    all_scores = pd.concat([table.stack() for table in panels.values()])
    scale = {"vmin": all_scores.min(), "vmax": all_scores.max(), "cmap": "Blues_r" if is_low_better else "Blues"}
    room_for_columns = 12 if len(axes) == 1 else 6
    for panel, table in zip(axes, panels.values(), strict=True):
        table = _in_order(_in_order(table), "columns").rename(index=_cut, columns=_cut)
        numbers_fit = len(table.columns) <= room_for_columns and len(table) <= MOST_TICKS
        numbers = {"annot": numbers_fit, "fmt": "#.3g", "annot_kws": {"size": 8.5}}
        sns.heatmap(table, ax=panel, cbar=not numbers_fit, **numbers, **scale)
        panel.tick_params(axis="y", rotation=0)
        panel.grid(False)
    return figure


def plot_effects(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """For each claim, a line for each run in its table: the effect, its interval and the verdict."""
    most_runs = max(len(table) for table in panels.values())
    figure, axes = _panels(panels, height=1.1 + 0.22 * most_runs, most_columns=1)
    for panel, table in zip(axes, panels.values(), strict=True):
        threshold = table["threshold"].fillna(0).iloc[0]
        panel.axvline(threshold, color="#999999", linewidth=1)
        for y, row in enumerate(table.itertuples()):
            colour = VERDICT_COLOURS.get(row.verdict, UNDECIDED_COLOUR)
            panel.plot([row.low, row.high], [y, y], color=colour)
            panel.plot(row.effect, y, "o", color=colour)
            panel.text(1.01, y, row.verdict, color=colour, va="center", transform=panel.get_yaxis_transform())
        panel.set_yticks(range(len(table)), [_cut(run, 36) for run in table.index])
        panel.set(ylim=(len(table) - 0.4, -0.6), xlabel="effect")
        panel.locator_params(axis="x", nbins=5)
    return figure


def _panels(titles: Collection[str], height: float, most_columns: int = 2) -> tuple[Figure, list[Axes]]:
    """A figure with a titled panel, `height` inches tall, for each title."""
    n_columns = min(len(titles), most_columns)
    n_rows = ceil(len(titles) / n_columns)
    inches = 7 if n_columns == 1 else 8.5
    characters = 64 if n_columns == 1 else 40
    figure = plt.figure(figsize=(inches, n_rows * height))
    axes = []
    for number, title in enumerate(titles, 1):
        panel = figure.add_subplot(n_rows, n_columns, number)
        panel.set_title(textwrap.fill(title, characters, max_lines=3), loc="left", fontsize=10)
        axes.append(panel)
    return figure, axes


def _name_curves(panel: Axes, means: pd.DataFrame, colours: Mapping[str, str]) -> None:
    """Write each method's name to the right of the panel, as near its curve's end as the other names allow."""
    bottom, top = panel.get_ylim()
    gap = LABEL_GAP * (top - bottom)
    ends = means[list(colours)].ffill().iloc[-1].dropna().sort_values()
    y = -np.inf
    for n_below, (method, end) in enumerate(ends.items()):
        n_above = len(ends) - 1 - n_below
        y = min(max(end, y + gap), top - n_above * gap)
        panel.text(1, y, _cut(method, 26), color=colours[method], va="center", transform=panel.get_yaxis_transform())


def _set_ticks(panel: Axes, values: pd.Index, room: int) -> None:
    """Label the values along the bottom, at a slant if they need more than `room` characters."""
    step = ceil(len(values) / MOST_TICKS)
    labels = [_cut(value) for value in values[::step]]
    is_crowded = sum(map(len, labels)) > room
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    panel.set_xticks(range(0, len(values), step), labels, **slant)


def _in_order(table: pd.DataFrame, axis: str = "index") -> pd.DataFrame:
    """Values that are numbers first, from the smallest; the others stay in the grid's order."""
    return table.sort_index(axis=axis, key=lambda names: pd.to_numeric(names, errors="coerce"), kind="stable")


def _cut(text: object, width: int = 20) -> str:
    return shorten(str(text), width)
