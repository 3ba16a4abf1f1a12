"""Drawings for the suffix tree notebook."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from webclust.clustering.chameleon import Dendrogram
from webclust.phrases.preparation import shorten
from webclust.report.figures import PALETTE

_GREY = "#b5b5b5"
_ON_WHITE = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}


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
                box = {"boxstyle": "square,pad=0.25", "facecolor": "white", "edgecolor": PALETTE[6]}
                axes.text(depth + 1, height, str(edge[-1]), ha="center", va="center", bbox=box)
        axes.scatter(depth, middle, s=170, color=PALETTE[0 if depth else 6], zorder=2)
        return middle

    draw(tree, 0)
    axes.invert_yaxis()
    axes.set_axis_off()
    return figure


def draw_links(
    links: np.ndarray, names: Sequence[str], sizes: np.ndarray, groupings: Mapping[str, Sequence[int]]
) -> Figure:
    """Base clusters as dots and links as lines, coloured once for each grouping. The longest chain is drawn heavily."""
    graph = nx.from_numpy_array(links.astype(int))
    places = nx.kamada_kawai_layout(graph, pos=nx.spring_layout(graph, seed=0))
    chain, few = longest_chain(links), len(graph) <= 8
    figure, panels = plt.subplots(1, len(groupings), figsize=(5.5 * len(groupings), 3.2 if few else 4.8), squeeze=False)
    for axes, (title, groups) in zip(panels[0], groupings.items(), strict=True):
        nx.draw_networkx_edges(graph, places, ax=axes, edge_color=_GREY)
        nx.draw_networkx_edges(graph, places, list(nx.utils.pairwise(chain)), ax=axes, width=2.5, edge_color=PALETTE[6])
        x, y = np.array(list(places.values())).T
        axes.scatter(x, y, s=50 + 250 * sizes / sizes.max(), c=_colours(groups), zorder=2)
        for node in graph if few else (chain[0], chain[-1]):
            offset: dict[str, Any] = {"xytext": (0, 12), "textcoords": "offset points"}
            axes.annotate(shorten(names[node], 28), places[node], ha="center", bbox=_ON_WHITE, **offset)
        n = len(set(groups))
        axes.set_title(title and f"{title}: in {n} cluster{'s' * (n > 1)}")
        axes.margins(0.15)
        axes.set_axis_off()
    return figure


def draw_steps(points: np.ndarray, steps: Mapping[str, np.ndarray]) -> Figure:
    """Points in a plane, coloured once for each named grouping."""
    figure, panels = plt.subplots(1, len(steps), figsize=(10, 2.7))
    for axes, (title, groups) in zip(panels, steps.items(), strict=True):
        axes.scatter(*points.T, s=9, c=_colours(groups))
        axes.set(title=title, xticks=[], yticks=[])
    return figure


def draw_by_query(runs: pd.DataFrame, metrics: Sequence[str]) -> Figure:
    """A panel for each metric, with a bar for each query and method, and whiskers that span the runs."""
    n = runs["query"].nunique()
    size = (12 if n > 10 else 8, 2.6 * len(metrics))
    figure, panels = plt.subplots(len(metrics), figsize=size, sharex=True, squeeze=False)
    for axes, metric in zip(panels[:, 0], metrics, strict=True):
        sns.barplot(runs, x="query", y=metric, hue="method", errorbar=("pi", 100), err_kws={"lw": 1}, ax=axes)
        axes.set(ylim=(0, 1), xlabel="")
        axes.tick_params(axis="x", rotation=90 if n > 6 else 0)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def draw_by_threshold(runs: pd.DataFrame, metrics: Sequence[str]) -> Figure:
    """A panel for each metric, with each method's mean and its standard error as the threshold falls."""
    figure, panels = plt.subplots(1, len(metrics), figsize=(10.5, 3.2))
    for axes, y in zip(panels, metrics, strict=True):
        sns.lineplot(runs, x="threshold", y=y, hue="method", marker="o", errorbar="se", legend=y == metrics[0], ax=axes)
        axes.set_xlabel("STC's threshold")
        axes.invert_xaxis()
    return figure


def longest_chain(links: np.ndarray) -> list[int]:
    """The shortest path between the two connected nodes that are farthest apart."""
    paths = nx.all_pairs_shortest_path(nx.from_numpy_array(links.astype(int)))
    return max((path for _, reached in paths for path in reached.values()), key=len)


def draw_dendrogram(dendrogram: Dendrogram, point_names: Sequence[str], n_groups: int) -> Figure:
    """Chameleon's merges over its parts, each named by its first points and coloured by its group of `n_groups`."""
    n, merges = dendrogram.n_parts, dendrogram.merges
    parts = [np.flatnonzero(dendrogram.parts == part) for part in range(n)]
    names = [", ".join(point_names[point] for point in part[:3]) for part in parts]
    groups = dendrogram.cut(n_groups)[[part[0] for part in parts]]
    figure, axes = plt.subplots(figsize=(8.5, 1 + 0.2 * n))
    leaves = [[leaf] for leaf in range(n)]
    for one, other in merges:
        leaves.append(leaves[one] + leaves[other])
    joined = {node for pair in merges for node in pair}
    order = [leaf for node in reversed(range(len(leaves))) if node not in joined for leaf in leaves[node]]
    heights, steps = np.argsort(order).astype(float).tolist(), [0] * n
    in_order = list(dict.fromkeys(groups[leaf] for leaf in order))
    colours = [PALETTE[in_order.index(group) % len(PALETTE)] for group in groups]
    for step, (one, other) in enumerate(merges, 1):
        within = len({groups[leaf] for leaf in leaves[n + step - 1]}) == 1
        corners = [steps[one], step, step, steps[other]], [heights[one], heights[one], heights[other], heights[other]]
        axes.plot(*corners, color=colours[leaves[one][0]] if within else _GREY)
        heights.append((heights[one] + heights[other]) / 2)
        steps.append(step)
    axes.set_yticks(range(n), [shorten(names[leaf], 45) for leaf in order])
    for text, leaf in zip(axes.get_yticklabels(), order, strict=True):
        text.set_color(colours[leaf])
    axes.set(xlabel="order of merging", xlim=(0, len(merges) + 0.5), ylim=(n - 0.3, -0.7))
    axes.grid(False)
    return figure


def _colours(groups: Sequence[int] | np.ndarray) -> list[str]:
    return [PALETTE[group % len(PALETTE)] for group in np.unique(groups, return_inverse=True)[1]]
