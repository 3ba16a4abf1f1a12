"""Notebook 04's figures: small trees, and scores with their intervals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webclust.evaluation import interval
from webclust.records import Tree
from webclust.report import PALETTE, counted
from webclust.structure import Subtree, TreeMiner
from webclust.text import shorten

_GREY = "#666666"


def draw_tree(tree: Tree | Subtree, notes: Sequence[str] = (), axes: Axes | None = None) -> Figure:
    """A tree from the root down, with a note under each node's label. Leaves are the darker boxes."""
    axes = axes or plt.subplots(figsize=(7.5, 3.2))[1]
    parents, depths = tree.parents, [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    leaves = sorted(set(range(len(parents))) - set(parents))
    across = {leaf: float(place) for place, leaf in enumerate(leaves)}
    for node in sorted(set(parents[1:]), reverse=True):
        across[node] = float(np.mean([across[child] for child, parent in enumerate(parents) if parent == node]))
    for node, (label, parent) in enumerate(zip(tree.labels, parents, strict=True)):
        if parent >= 0:
            axes.plot([across[node], across[parent]], [depths[node], depths[parent]], color=_GREY, linewidth=1)
        box = {"boxstyle": "round,pad=0.35", "facecolor": "#cfe5f3" if node in leaves else "white", "ec": PALETTE[0]}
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
    titled = []
    for name, size in sorted(Counter(labels).most_common(8 if miner.patterns_ else 0)):
        held = miner.class_support_[:, miner.classes_.searchsorted(name)]
        inside, outside = held / size, (miner.support_ - held) / (len(labels) - size)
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
    figure, grid = _grid(len(panels), len(panels), height=0.8 + 0.33 * len(methods), shared=True)
    for axes, (title, table) in zip(grid, panels.items(), strict=True):
        mean, low, high = np.clip([interval(table[method], share=share) for method in methods], -1, 1).T
        axes.hlines(range(len(methods)), low, high, color=PALETTE[0])
        axes.plot(mean, range(len(methods)), "o", color=PALETTE[0])
        axes.axvline(line, color=_GREY, linestyle=":")
        axes.set(title=title, xlabel=label, yticks=range(len(methods)), yticklabels=methods)
        axes.set_ylim(len(methods) - 0.5, -0.5)
    if not panels:
        figure.suptitle("These features could not be made from this corpus")
    return figure


def draw_support(curves: Mapping[str, Mapping[float, pd.DataFrame]], share: float) -> Figure:
    """A panel for each method, with a line for each curve: a table of splits by methods at each minimum support."""
    methods = list(dict.fromkeys(method for curve in curves.values() for table in curve.values() for method in table))
    figure, grid = _grid(len(methods), 4, height=2.3, shared=True)
    for axes, method in zip(grid, methods, strict=True):
        for (name, curve), colour, offset in zip(curves.items(), PALETTE, (8, -14), strict=False):
            mean, low, high = np.clip([interval(table[method], share=share) for table in curve.values()], 0, 1).T
            axes.plot(list(curve), mean, "o-", color=colour, markersize=4)
            axes.fill_between(list(curve), low, high, color=colour, alpha=0.12, linewidth=0)
            if axes is grid[0]:
                axes.annotate(name, (max(curve), mean[0]), (0, offset), textcoords="offset points", color=colour)
        levels = list(curve)
        axes.set(
            title=fill(method, 24), xticks=levels[:: 1 + len(levels) // 6], xlim=(levels[0] + 0.05, levels[-1] - 0.05)
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(y=0.12)
        axes.tick_params(labelbottom=True)
    figure.supxlabel("minimum support, falling", fontsize=10)
    figure.supylabel("accuracy from structure alone", fontsize=10)
    return figure


def _grid(n_panels: int, columns: int, height: float, shared: bool = False) -> tuple[Figure, list[Axes]]:
    columns = max(1, min(columns, n_panels))
    rows = max(1, -(-n_panels // columns))
    size = min(9, 2 + 3 * columns), height * rows
    figure, grid = plt.subplots(rows, columns, figsize=size, sharex=shared, sharey=shared, squeeze=False)
    for axes in grid.flat[n_panels:]:
        axes.set_axis_off()
    return figure, list(grid.flat[:n_panels])
