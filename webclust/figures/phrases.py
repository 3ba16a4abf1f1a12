"""Drawings for the suffix tree notebook."""

from collections.abc import Iterable, Sequence
from itertools import count
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.sparse.csgraph import shortest_path
from sklearn.manifold import smacof

from webclust.phrases import BaseClusters
from webclust.report import PALETTE
from webclust.report.replication import Study
from webclust.text import shorten

PURER = "Merging by Chameleon (STCC) makes purer folders than the classic rule (STC)"
_GREY = "#b5b5b5"
_DARK = PALETTE[6]
_ON_WHITE = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
_ALL_NAMED = 15  # with no more base clusters than this, each dot has its phrase
_LONGEST_LABEL = 24  # characters
_PAPERS_PAIR = ["STC", "STCC"]


def draw_finding(study: Study) -> Figure:
    """The paper reports ten points more purity. We find next to none, from its merging or from plain averaging."""
    chameleon = study.headline(PURER)
    ours = {
        "Our test of the paper's merging": chameleon,
        "Our test of a textbook merging": study.headline("Precision is higher for average link than for STC"),
    }
    figure, axes = plt.subplots(figsize=(7.5, 2.5))
    axes.barh(0, 100 * chameleon.paper, height=0.6, color=_GREY)
    axes.text(100 * chameleon.paper + 0.15, 0, f"nearly {100 * chameleon.paper:.0f}", va="center", weight="bold")
    for y, found in enumerate(ours.values(), 1):
        axes.barh(y, 100 * found.effect, height=0.6, color=PALETTE[0])
        axes.plot([100 * found.low, 100 * found.high], [y, y], color="black")
        axes.text(100 * found.high + 0.15, y, f"{100 * found.effect:.1f}", va="center", weight="bold")
    axes.axvline(0, color="black", linewidth=1)
    axes.set_yticks(range(1 + len(ours)), ["What the paper reports", *ours])
    axes.invert_yaxis()
    axes.set_xlim(right=100 * chameleon.paper + 2)
    axes.set_xlabel("Gain in purity over the classic rule, in points of 100 (black line: its uncertainty)")
    axes.grid(visible=False)
    figure.suptitle("Under our main reading, cleverer merging makes the folders no purer", weight="bold")
    return figure


def draw_suffix_tree(tree: dict[tuple, Any]) -> Figure:
    """A tree given as {edge: subtree}. An edge is a tuple of words, and a leaf's edge ends with its document."""
    figure, axes = plt.subplots(figsize=(8.5, 5))
    leaf_rows = count()

    def draw(node: dict[tuple, Any], depth: int) -> float:
        """Draw a node and all below it, and give its height."""
        heights = {edge: draw(below, depth + 1) if below else next(leaf_rows) for edge, below in node.items()}
        middle = float(np.mean(list(heights.values())))
        for edge, height in heights.items():
            is_leaf = not node[edge]
            words = edge[:-1] if is_leaf else edge
            axes.plot([depth, depth + 0.25, depth + 1], [middle, height, height], color=_GREY, zorder=1)
            axes.text(depth + 0.58, height - 0.12, " ".join(words), ha="center", va="bottom")
            if is_leaf:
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
    are_few = len(bases) <= _ALL_NAMED
    figure, axes = plt.subplots(figsize=(8, 2.8 if are_few else 5.5))
    axes.set_title(title)
    axes.set_axis_off()
    if not len(bases):
        return figure
    # The places do not depend on the links, so that a slider moves no dot.
    if are_few:
        distances = shortest_path(bases.jaccard() > (0.5 if chain else 0), unweighted=True)
    else:
        distances = 1.15 - np.sqrt(bases.jaccard())
    places = _places(distances)

    ones, others = np.nonzero(np.triu(links))
    lines = np.stack([places[ones], places[others]], axis=1)
    widths = links[ones, others] * (1.2 if chain else 5.0)
    axes.add_collection(LineCollection(list(lines), linewidths=widths, colors=_GREY, zorder=1))
    path = _longest_chain(links) if chain else []
    axes.plot(*places[path].T, color=_DARK, linewidth=2.5, zorder=1)
    for number, group in enumerate(sorted(bases.ranked(groups), key=len, reverse=True)):
        colour = PALETTE[number % len(PALETTE)] if are_few or len(group) > 1 else _GREY
        axes.scatter(places[group, 0], places[group, 1], s=130 if are_few else 45, color=colour, zorder=2)

    labels = [shorten(bases.label(base), _LONGEST_LABEL) for base in range(len(bases))]
    for base in range(len(bases)) if are_few else path[:1] + path[-1:]:
        axes.annotate(labels[base], places[base], (0, 9), textcoords="offset points", ha="center", bbox=_ON_WHITE)
    if not are_few:
        figure.supxlabel(fill(" → ".join(labels[base] for base in path), 100), size=9)
    axes.margins(0.08, 0.16 if are_few else 0.08)
    return figure


def _places(distances: np.ndarray) -> np.ndarray:
    """Points in the plane that are about this far apart (multidimensional scaling), with their long side level."""
    if len(distances) < 2:
        return np.zeros((len(distances), 2))
    is_reachable = np.isfinite(distances)
    distances = np.where(is_reachable, distances, distances[is_reachable].max() + 1)
    np.fill_diagonal(distances, 0)
    points, _ = smacof(distances, n_init=4, random_state=0, normalized_stress=False)
    _, _, principal_axes = np.linalg.svd(points - points.mean(axis=0))
    return points @ principal_axes.T


def _longest_chain(links: np.ndarray) -> list[int]:
    """The shortest way between the two connected points that are farthest apart."""
    steps, predecessors = shortest_path(links, unweighted=True, return_predecessors=True)
    steps[np.isinf(steps)] = 0
    start, end = np.unravel_index(steps.argmax(), steps.shape)
    path = [int(end)]
    while path[-1] != start:
        path.append(int(predecessors[start, path[-1]]))
    return path[::-1]


def draw_curves(runs: pd.DataFrame, metric: str, methods: Iterable[str]) -> Figure:
    """Mean scores against mean coverage, a dot for each setting: the paper's pair, then each rival before them."""
    curves = _mean_curves(runs, metric)
    rivals = [name for name in methods if name not in _PAPERS_PAIR]
    n_rows = ceil((1 + len(rivals)) / 3)
    figure, panels = plt.subplots(n_rows, 3, figsize=(9, 2.9 * n_rows), sharex=True, sharey=True, squeeze=False)
    first, *others = panels.flat
    for name, colour in zip(_PAPERS_PAIR, PALETTE, strict=False):
        if name in curves:
            first.plot(*curves[name].T, "o-", markersize=3.5, color=colour, label=name)
            for panel in others:
                panel.plot(*curves[name].T, color=colour, alpha=0.3)
    first.set_title(" and ".join(_PAPERS_PAIR))
    if first.lines:
        first.legend(loc="lower left")
    for panel, name in zip(others, rivals, strict=False):
        if name in curves:
            panel.plot(*curves[name].T, "o-", markersize=3.5, color=PALETTE[2])
        panel.set_title(name if name in curves else f"{name}: not measured", color=PALETTE[2])
    for panel in others[len(rivals) :]:
        panel.remove()
    figure.supxlabel("coverage", fontsize="medium")
    figure.supylabel(metric, fontsize="medium")
    return figure


def draw_cliff(runs: pd.DataFrame, thresholds: Sequence[float], methods: Sequence[str], enough: float) -> Figure:
    """The largest folder's share of the results: as STC's threshold falls, and as each method covers more."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True)
    at_thresholds = runs[runs["method"] == "STC at thresholds"].groupby("setting")["largest folder"].mean()
    left.plot([thresholds[setting] for setting in at_thresholds.index], at_thresholds, "o-", color=PALETTE[0])
    left.axvline(0.5, color=_DARK, linestyle=":")
    left.invert_xaxis()
    left.set(title="STC at thresholds", xlabel="threshold (the usual one is 0.5)")
    left.set(ylabel="results in the largest folder", ylim=(0, 1.03))
    left.yaxis.set_major_formatter(PercentFormatter(1))

    curves = _mean_curves(runs, "largest folder")
    for number, name in enumerate(methods):
        if name in curves:
            right.plot(*curves[name].T, "o-", markersize=3.5, color=PALETTE[number % len(PALETTE)], label=name)
    if right.lines:
        right.legend(loc="upper left")
    right.axvline(enough, color=_DARK, linestyle=":")
    right.set(title="One merge at a time", xlabel="coverage")
    right.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _mean_curves(runs: pd.DataFrame, metric: str) -> dict[str, np.ndarray]:
    """For each method, a row for each setting, with its mean coverage and its mean score."""
    means = runs.groupby(["method", "setting"])[["coverage", metric]].mean().dropna()
    return {str(name): curve.to_numpy() for name, curve in means.groupby("method")}
