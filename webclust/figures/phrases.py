"""Drawings for the suffix tree notebook."""

from collections.abc import Iterable
from itertools import count, pairwise
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from webclust.phrases import BaseClusters
from webclust.report import PALETTE
from webclust.text import shorten

_GREY, _DARK = "#b5b5b5", PALETTE[6]
_ON_WHITE = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
_ALL_NAMED = 15  # base clusters


def draw_suffix_tree(tree: dict[tuple, Any]) -> Figure:
    """A tree given as {edge: subtree}. An edge is a tuple of words, and a leaf's edge ends with its document."""
    figure, axes = plt.subplots(figsize=(8.5, 5))
    rows = count()

    def draw(node: dict[tuple, Any], depth: int) -> float:
        heights = {edge: draw(below, depth + 1) if below else float(next(rows)) for edge, below in node.items()}
        middle = float(np.mean(list(heights.values())))
        for edge, height in heights.items():
            words = edge if node[edge] else edge[:-1]
            axes.plot([depth, depth + 0.25, depth + 1], [middle, height, height], color=_GREY, zorder=1)
            axes.text(depth + 0.58, height - 0.12, " ".join(words), ha="center", va="bottom")
            if not node[edge]:
                box = {"boxstyle": "square,pad=0.25", "facecolor": "white", "edgecolor": _DARK}
                axes.text(depth + 1, height, str(edge[-1]), ha="center", va="center", bbox=box)
        axes.scatter(depth, middle, s=170, color=PALETTE[0] if depth else _DARK, zorder=2)
        return middle

    draw(tree, 0)
    axes.invert_yaxis()
    axes.set_axis_off()
    return figure


def draw_links(bases: BaseClusters, links: np.ndarray, groups: np.ndarray, title: str, chain: bool = True) -> Figure:
    """Base clusters as dots, coloured by group, with lines as heavy as `links`. The longest chain is drawn dark."""
    graph, few = nx.from_numpy_array(links.astype(float)), len(bases) <= _ALL_NAMED
    # Places do not depend on the links, so that a slider moves no dot.
    distances = 1.0 * (bases.jaccard() > 0.5 * chain) if few else 1.15 - np.sqrt(bases.jaccard())
    near = nx.from_numpy_array(distances)
    places = nx.kamada_kawai_layout(near, pos=nx.spring_layout(near, seed=0))
    paths = (path for _, reached in nx.all_pairs_shortest_path(graph) for path in reached.values())
    path: list[int] = max(paths, key=len, default=[]) if chain else []
    figure, axes = plt.subplots(figsize=(8, 3.4 if few else 6))
    widths = [(1.2 if chain else 5) * weight for *_, weight in graph.edges(data="weight")]
    nx.draw_networkx_edges(graph, places, ax=axes, width=widths, edge_color=_GREY)
    nx.draw_networkx_edges(graph, places, list(pairwise(path)), ax=axes, width=2.5, edge_color=_DARK)
    for number, group in enumerate(sorted(bases.ranked(groups), key=len, reverse=True)):
        colour = PALETTE[number % len(PALETTE)] if few or len(group) > 1 else _GREY
        x, y = np.array([places[base] for base in group]).T
        axes.scatter(x, y, s=130 if few else 45, color=colour, zorder=2)
    for base in graph if few else path[:1] + path[-1:]:
        offset: dict[str, Any] = {"xytext": (0, 9), "textcoords": "offset points"}
        axes.annotate(shorten(bases.label(base), 24), places[base], ha="center", bbox=_ON_WHITE, **offset)
    axes.set_title(title)
    figure.supxlabel("" if few else fill(" → ".join(shorten(bases.label(base), 24) for base in path), 100), size=9)
    axes.margins(0.08)
    axes.set_axis_off()
    return figure


def draw_curves(runs: pd.DataFrame, metric: str, methods: Iterable[str]) -> Figure:
    """Mean scores against mean coverage, a dot for each setting: the paper's pair, then each rival before them."""
    pair = ["STC", "STCC"]
    means = runs.groupby(["method", "setting"])[["coverage", metric]].mean().dropna()
    curves = {name: curve.to_numpy() for name, curve in means.groupby("method")}
    shown = [pair, *([name] for name in methods if name not in pair)]
    rows = ceil(len(shown) / 3)
    figure, panels = plt.subplots(rows, 3, figsize=(9, 2.9 * rows), sharex=True, sharey=True, squeeze=False)
    for axes, names in zip(panels.flat, shown, strict=False):
        for name in (name for name in dict.fromkeys([*pair, *names]) if name in curves):
            colour, curve = PALETTE[pair.index(name) if name in pair else 2], curves[name]
            axes.plot(*curve.T, "o-" if name in names else "-", ms=3.5, color=colour, alpha=1 if name in names else 0.3)
            if name in names and name in pair:
                shift = (0, 9) if name == pair[0] else (-8, -17)
                axes.annotate(name, curve[0], shift, textcoords="offset points", color=colour, ha="center")
        missing = "" if set(names) & set(curves) else ": not measured"
        axes.set_title(" and ".join(names) + missing, color=PALETTE[2] if len(names) == 1 else "black")
        axes.margins(0.12)
    for axes in panels.flat[len(shown) :]:
        axes.remove()
    figure.supxlabel("coverage", fontsize="medium")
    figure.supylabel(metric, fontsize="medium")
    return figure
