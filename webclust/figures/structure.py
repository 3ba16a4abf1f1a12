"""Notebook 04's figures: small trees, and scores with their intervals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webclust.evaluation import interval
from webclust.records import Tree
from webclust.report import PALETTE, counted
from webclust.report.replication import Study
from webclust.structure import Subtree, TreeMiner
from webclust.text import shorten

BLUE = PALETTE[0]
PALE_BLUE = "#cfe5f3"
GREY = "#666666"
MOST_CLASSES = 8  # that get a panel each
EVERYDAY_NAMES = {
    "plos": "article sections, one journal",
    "elife": "article sections, another journal",
    "sigmod-record": "bibliographic pages",
    "rss-sections": "news items",
}


def draw_finding(study: Study) -> Figure:
    """What a page's shape adds to a strong classifier in each collection, as the page keeps more of its words."""
    rows = study.rows[study.rows["claim"] == "Tag counts add to the words"]
    figure, axes = plt.subplots(figsize=(8, 3.6))
    for corpus, own in rows.groupby("corpus", sort=False):
        if own["effect"].isna().all():  # its trees have no words
            continue
        fewest_first = own[::-1]
        lengths = fewest_first["reading"].str.removesuffix(" words")
        points = 100 * fewest_first["effect"]
        axes.plot(lengths, points, "o-", label=EVERYDAY_NAMES.get(str(corpus), corpus))
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xlabel="words left in each page", ylabel="points of accuracy added")
    axes.set_title("The fewer words a page has, the more its shape helps", loc="left", weight="bold")
    axes.legend(title="gain from counting tags (not the paper's method)")
    return figure


def draw_tree(tree: Tree | Subtree, notes: Sequence[str] = (), axes: Axes | None = None) -> Figure:
    """A tree from the root down, with a note under each node's label. Leaves are the darker boxes."""
    axes = axes or plt.subplots(figsize=(7.5, 3.2))[1]
    parents = tree.parents
    depths = [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    # The leaves stand one step apart, and every other node over the middle of its children.
    leaves = sorted(set(range(len(parents))) - set(parents))
    across = {leaf: float(place) for place, leaf in enumerate(leaves)}
    for node in sorted(set(parents[1:]), reverse=True):
        children = [child for child, parent in enumerate(parents) if parent == node]
        across[node] = float(np.mean([across[child] for child in children]))

    for node, (label, parent) in enumerate(zip(tree.labels, parents, strict=True)):
        if parent >= 0:
            axes.plot([across[node], across[parent]], [depths[node], depths[parent]], color=GREY, linewidth=1)
        box = {"boxstyle": "round,pad=0.35", "facecolor": PALE_BLUE if node in leaves else "white", "edgecolor": BLUE}
        text = f"{label}\n{notes[node]}" if notes else shorten(label, 14)
        axes.text(across[node], depths[node], text, ha="center", va="center", bbox=box, fontsize=10 if notes else 9)
    axes.set(xlim=(-0.6, len(leaves) - 0.4), ylim=(max(*depths, 1) + 0.4, -0.4))
    axes.set_axis_off()
    return axes.get_figure(root=True)  # type: ignore[return-value]


def draw_subtrees(titled: Sequence[tuple[str, Subtree]], columns: int = 6) -> Figure:
    """Small trees in a grid, each under its title."""
    figure, grid = _grid(len(titled), columns, height=2.2)
    for axes, (title, subtree) in zip(grid, titled, strict=True):
        draw_tree(subtree, axes=axes)
        axes.set_title(title, fontsize=9)
    return figure


def draw_telling(miner: TreeMiner, labels: Sequence[str]) -> Figure:
    """For each of the largest classes, the frequent subtree whose support inside it most exceeds that outside."""
    largest = Counter(labels).most_common(MOST_CLASSES) if miner.patterns_ else []
    titled = []
    for name, size in sorted(largest):
        n_inside = miner.class_support_[:, miner.classes_.searchsorted(name)]
        inside = n_inside / size
        outside = (miner.support_ - n_inside) / (len(labels) - size)
        best = (inside - outside).argmax()
        title = f"{shorten(name, 28)}\nin {inside[best]:.0%} of these, {outside[best]:.0%} of others"
        titled.append((title, miner.patterns_[best]))
    figure = draw_subtrees(titled, columns=4)
    figure.suptitle(f"A minimum support of {miner.min_support:g} lets in {counted(len(miner.patterns_), 'subtree')}")
    return figure


def draw_scores(panels: Mapping[str, pd.DataFrame], label: str, line: float, share: float) -> Figure:
    """A panel for each table of splits by methods: means with 95% intervals, and a dotted `line`."""
    panels = {title: table for title, table in panels.items() if table.notna().any(axis=None)}
    methods = list(dict.fromkeys(method for table in panels.values() for method in table))
    rows = range(len(methods))
    least = -1 if line == 0 else 0  # gains are set against 0, and accuracies against a guess
    figure, grid = _grid(len(panels), len(panels), height=0.8 + 0.33 * len(methods), shared=True)
    for axes, (title, table) in zip(grid, panels.items(), strict=True):
        mean, low, high = np.clip([interval(table[method], share=share) for method in methods], least, 1).T
        axes.hlines(rows, low, high, color=BLUE)
        axes.plot(mean, rows, "o", color=BLUE)
        axes.axvline(line, color=GREY, linestyle=":")
        axes.set(title=title, xlabel=label, yticks=rows, yticklabels=methods)
        axes.set_ylim(len(methods) - 0.5, -0.5)
    if not panels:
        figure.suptitle("These features could not be made from this corpus")
    return figure


def draw_thinning(curves: Mapping[str, pd.DataFrame], share: float) -> Figure:
    """A line for each table of accuracies, with a row for each split and a column for each number of words kept."""
    curves = {name: table for name, table in curves.items() if table.notna().all(axis=None)}
    if len(curves) < 2:
        return draw_scores({}, "", 0, share)
    figure, axes = plt.subplots(figsize=(7.5, 3.4))
    for (name, table), colour in zip(curves.items(), PALETTE, strict=False):
        lengths = [str(length) for length in table]
        _draw_band(axes, lengths, [table[length] for length in table], share, colour, name)
    axes.set(xlabel="words left in each page", ylabel="accuracy of the SVM")
    axes.set_title("What does shape add to the words?", loc="left", weight="bold")
    axes.legend()
    return figure


def draw_support(curves: Mapping[str, Mapping[float, pd.DataFrame]], share: float) -> Figure:
    """A panel for each method, with a line for each curve: a table of splits by methods at each minimum support."""
    tables = [table for curve in curves.values() for table in curve.values()]
    methods = list(dict.fromkeys(method for table in tables for method in table))
    figure, grid = _grid(len(methods), 5, height=2.8, shared=True)
    for axes, method in zip(grid, methods, strict=True):
        for (name, curve), colour in zip(curves.items(), PALETTE, strict=False):
            levels = list(curve)
            _draw_band(axes, levels, [table[method] for table in curve.values()], share, colour, name)
        tick_step = 1 + len(levels) // 5
        axes.set(title=fill(method, 20), xticks=levels[::tick_step], xlim=(levels[0] + 0.05, levels[-1] - 0.05))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(labelbottom=True)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(curves))
    figure.supxlabel("minimum support, falling", fontsize=10)
    figure.supylabel("accuracy from structure alone", fontsize=10)
    return figure


def _draw_band(axes: Axes, x: list, accuracies: list[pd.Series], share: float, colour: str, name: str) -> None:
    """A line through the mean accuracy at each x, in a band of 95% intervals. `share` of the data tests each split."""
    mean, low, high = np.clip([interval(values, share=share) for values in accuracies], 0, 1).T
    axes.plot(x, mean, "o-", color=colour, markersize=4, label=name)
    axes.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)


def _grid(n_panels: int, columns: int, height: float, shared: bool = False) -> tuple[Figure, list[Axes]]:
    """A figure with rows of at most `columns` panels, each row `height` inches tall, and those panels."""
    columns = max(1, min(columns, n_panels))
    rows = max(1, ceil(n_panels / columns))
    size = (min(9, 2 + 3 * columns), height * rows)
    figure, grid = plt.subplots(rows, columns, figsize=size, sharex=shared, sharey=shared, squeeze=False)
    for axes in grid.flat[n_panels:]:
        axes.set_axis_off()
    return figure, list(grid.flat[:n_panels])
