"""Figures that compare the runs of a sweep."""

import textwrap
from collections.abc import Mapping
from math import ceil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webclust.report import PALETTE
from webclust.text import shorten


def plot_curves(panels: Mapping[str, list[pd.DataFrame]], metric: str) -> Figure:
    """For each title, means and half widths: a row a value, and a column a method. The first method gets bars."""
    figure, axes = _panels(panels, 3.2)
    for panel, (means, halves) in zip(axes, panels.values(), strict=True):
        means, step = _in_order(means), ceil(len(means) / 10)
        is_numeric, ends = pd.to_numeric(means.index, errors="coerce").notna().all(), []
        for method, colour in zip(means, PALETTE, strict=False):
            panel.plot(range(len(means)), means[method], "o-" if is_numeric else "o:", color=colour)
            ends += [(end, method, colour) for end in means[method].dropna()[-1:]]
        (bottom, top), main = panel.get_ylim(), means.columns[0]
        panel.errorbar(range(len(means)), means[main], halves[main][means.index], fmt="none", color=PALETTE[0], lw=0.7)
        if means.stack().nunique() > 1:  # long intervals run off the panel, rather than flatten its curves
            panel.set_ylim(*np.clip(panel.get_ylim(), 1.5 * bottom - top / 2, 1.5 * top - bottom / 2))
        gap, height = 0.075 * np.ptp(panel.get_ylim()), -np.inf
        for end, method, colour in sorted(ends):
            height = max(end, height + gap)
            panel.text(1, height, _cut(method, 26), color=colour, va="center", transform=panel.get_yaxis_transform())
        labels = [_cut(value, 20) for value in means.index[::step]]
        is_crowded = sum(map(len, labels)) > 60 / min(len(axes), 2) ** 2
        panel.set_xticks(range(0, len(means), step), labels, rotation=35 * is_crowded)
        plt.setp(panel.get_xticklabels(), ha="right" if is_crowded else "center")
        panel.set(xlabel=means.index.name, ylabel=_cut(metric, 30), xlim=(-0.3, len(means) - 0.8))
        panel.grid(False, axis="x")
    return figure


def plot_heat(panels: Mapping[str, pd.DataFrame], *, is_low_better: bool = False) -> Figure:
    """For each title, scores against two parameters, on one scale on which darker is better."""
    figure, axes = _panels(panels, 3.3)
    known = pd.concat([table.stack() for table in panels.values()])
    scale = {"vmin": known.min(), "vmax": known.max(), "cmap": "Blues_r" if is_low_better else "Blues"}
    for panel, table in zip(axes, panels.values(), strict=True):
        table = _in_order(_in_order(table).T).T.rename(index=_cut, columns=_cut)
        is_small = table.shape[1] <= 12 / min(len(axes), 2) and len(table) <= 10
        sns.heatmap(table, ax=panel, annot=is_small, fmt="#.3g", cbar=not is_small, annot_kws={"size": 8.5}, **scale)
        panel.tick_params(axis="y", rotation=0)
        panel.grid(False)
    return figure


def plot_effects(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """For each claim, a row for each run in its table: the effect, its interval and the verdict."""
    figure, axes = _panels(panels, 1.1 + 0.22 * max(map(len, panels.values())), most_columns=1)
    for panel, table in zip(axes, panels.values(), strict=True):
        panel.axvline(table["threshold"].fillna(0).iloc[0], color="#999999", linewidth=1)
        for height, row in enumerate(table.itertuples()):
            colour = {"held": PALETTE[2], "not held": PALETTE[1]}.get(row.verdict, PALETTE[6])
            panel.plot([row.low, row.effect, row.high], [height] * 3, "o-", markevery=[1], color=colour)
            panel.text(1.01, height, row.verdict, color=colour, va="center", transform=panel.get_yaxis_transform())
        panel.set_yticks(range(len(table)), [_cut(run, 36) for run in table.index])
        panel.set(ylim=(len(table) - 0.4, -0.6), xlabel="effect")
        panel.locator_params(axis="x", nbins=5)
    return figure


def _panels(titles: Mapping[str, object], height: float, most_columns: int = 2) -> tuple[Figure, list[Axes]]:
    rows = ceil(len(titles) / (columns := min(len(titles), most_columns)))
    figure = plt.figure(figsize=(7 if columns == 1 else 8.5, rows * height))
    axes = [figure.add_subplot(rows, columns, number + 1) for number in range(len(titles))]
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(textwrap.fill(title, 64 if columns == 1 else 40, max_lines=3), loc="left", fontsize=10)
    return figure, axes


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Rows with numbers for names first, from the smallest; the others stay in the grid's order."""
    return table.sort_index(key=lambda names: pd.to_numeric(names, errors="coerce"), kind="stable")


def _cut(text: object, width: int = 20) -> str:
    return shorten(str(text), width)
