"""Figures for notebook 04: small trees, and scores with their intervals."""

from collections.abc import Mapping, Sequence
from textwrap import shorten

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webclust.evaluation import interval
from webclust.records import Tree
from webclust.report.figures import PALETTE
from webclust.structure import Subtree

_LONGEST_LABEL = 14


def draw_tree(tree: Tree | Subtree, notes: Sequence[str] = (), axes: Axes | None = None) -> Figure:
    """A tree from the root down, with a note under each node's label. Leaves are the darker boxes."""
    axes = axes or plt.subplots(figsize=(7.5, 3.4))[1]
    parents, depths = tree.parents, [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    leaves = sorted(set(range(len(parents))) - set(parents))
    across = {leaf: float(place) for place, leaf in enumerate(leaves)}
    for node in sorted(set(parents[1:]), reverse=True):
        across[node] = float(np.mean([across[child] for child, parent in enumerate(parents) if parent == node]))
    for node, (label, parent) in enumerate(zip(tree.labels, parents, strict=True)):
        if parent >= 0:
            axes.plot([across[node], across[parent]], [depths[node], depths[parent]], color="#888888", linewidth=1)
        label = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
        box = {"boxstyle": "round,pad=0.35", "facecolor": "#cfe5f3" if node in leaves else "white", "ec": PALETTE[0]}
        text = f"{label}\n{notes[node]}" if notes else label
        axes.text(across[node], depths[node], text, ha="center", va="center", bbox=box, fontsize=10 if notes else 9)
    axes.set(xlim=(-0.6, len(leaves) - 0.4), ylim=(max(*depths, 1) + 0.4, -0.4))
    axes.set_axis_off()
    return axes.get_figure(root=True)  # type: ignore[return-value]


def draw_subtrees(titled: Sequence[tuple[str, Subtree]], columns: int = 6) -> Figure:
    """Small trees in a grid, each under its title."""
    columns = max(1, min(columns, len(titled)))
    rows = max(1, -(-len(titled) // columns))
    figure, grid = plt.subplots(rows, columns, figsize=(min(10, 2.5 * columns), 1.8 * rows), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (title, subtree) in zip(grid.flat, titled, strict=False):
        draw_tree(subtree, axes=axes)
        axes.set_title("\n".join(shorten(line, 34) for line in title.splitlines()), fontsize=9)
    return figure


def draw_scores(
    panels: Mapping[str, pd.DataFrame], colours: Mapping[str, str], floor: float, label: str, test_share: float = 0
) -> Figure:
    """A panel for each table of features, method and value: means with 95% intervals, and a line at `floor`."""
    first = next(iter(panels.values()))
    rows, methods = list(first["features"].unique()), list(first["method"].unique())
    size = (9.5, 1.3 + len(rows) * (0.2 + 0.11 * len(methods)))
    figure, grid = plt.subplots(1, len(panels), figsize=size, sharex=True, sharey=True, squeeze=False)
    for axes, (title, table) in zip(grid.flat, panels.items(), strict=True):
        for number, method in enumerate(methods):
            own = table[table["method"] == method]
            scores = [interval(own["value"][own["features"] == row], test_share=test_share) for row in rows]
            mean, low, high = np.clip(scores, 0, 1).T
            heights = np.arange(len(rows)) + (number - (len(methods) - 1) / 2) * 0.17
            axes.hlines(heights, low, high, color=colours[method], linewidth=1.2)
            axes.plot(
                mean,
                heights,
                "os^D"[list(colours).index(method) % 4],
                color=colours[method],
                markersize=5,
                label=method,
            )
        axes.axvline(floor, color="#555555", linestyle=":", label="guessing the largest class")
        for edge in range(len(rows) - 1):
            axes.axhline(edge + 0.5, color="#dddddd", linewidth=0.8)
        axes.set(title=title, xlabel=label, yticks=range(len(rows)), yticklabels=rows, ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="y", visible=False)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def draw_support(curve: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    """Accuracy, and the number of subtrees, as minimum support falls."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.4), sharex=True, width_ratios=[3, 2])
    if len(curve):
        sns.lineplot(
            curve, x="min_support", y="value", hue="method", palette=colours, marker="o", errorbar="se", ax=left
        )
        sns.lineplot(curve, x="min_support", y="subtrees", color="#555555", marker="o", errorbar=None, ax=right)
        left.legend(title=None, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    left.set(xlabel="minimum support", ylabel="accuracy, ± one standard error")
    left.invert_xaxis()
    right.set(xlabel="minimum support", ylabel="frequent subtrees", ylim=(0, None))
    return figure
