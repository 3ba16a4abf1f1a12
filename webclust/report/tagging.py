"""Figures for paper 2: graphs, the steps by which kernel spectral clustering finds k, and top tags."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy import sparse

from webclust.report.figures import PALETTE

_GREY = "#c4c4c4"


def draw_tripartite(graph: sparse.csr_array, pages: Sequence[str], tags: Sequence[str], users: Sequence[str]) -> Figure:
    """A small graph whose nodes are the pages, the tags and then the users, each kind along one side of a triangle."""
    figure, axes = plt.subplots(figsize=(7.5, 4.2))
    sides = {"pages": (pages, (-0.9, 1), (0.9, 1)), "tags": (tags, (0.35, -0.1), (1.15, 0.45))}
    sides["users"] = users, (-1.15, 0.45), (-0.35, -0.1)
    places = np.vstack([np.linspace(start, end, len(names)) for names, start, end in sides.values()])
    for ends in zip(*sparse.triu(graph).nonzero(), strict=True):
        axes.plot(*places[list(ends)].T, color=_GREY, zorder=1)
    spots = iter(places)
    for (kind, (names, _, _)), colour in zip(sides.items(), PALETTE, strict=False):
        axes.scatter([], [], color=colour, marker="s", label=kind)
        for name in names:
            box = {"boxstyle": "round,pad=0.4", "color": colour}
            axes.annotate(name, next(spots), ha="center", va="center", color="white", bbox=box)
    axes.set_axis_off()
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def draw_picks(graph: sparse.csr_array, picks: Mapping[str, np.ndarray]) -> Figure:
    """The same graph once for each named sample, with the picked nodes and their neighbours marked."""
    network = nx.from_scipy_sparse_array(graph)
    places = nx.spring_layout(network, seed=1, iterations=200)
    figure, panels = plt.subplots(1, len(picks), figsize=(10, 4.4))
    for axes, (name, nodes) in zip(panels, picks.items(), strict=True):
        roles = (graph[nodes].sum(axis=0) > 0).astype(int)
        roles[nodes] = 2
        colours, sizes = np.array([_GREY, PALETTE[5], PALETTE[1]])[roles], np.array([18, 18, 90])[roles]
        nx.draw(network, places, ax=axes, node_color=colours, node_size=sizes, edge_color="#e2e2e2", width=0.6)
        axes.set_title(f"{name}: {np.mean(roles > 0):.0%} of the nodes are picked or next to a pick")
    return figure


def draw_tuning(projections: np.ndarray, blocks: np.ndarray, scores: Mapping[float, float]) -> Figure:
    """The validation nodes' first two coordinates, their distances in block order, and each threshold's score."""
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(11.5, 3.7), width_ratios=[1, 1.15, 1])
    flat = np.pad(projections, [(0, 0), (0, 2)])  # a tiny graph may have fewer than two coordinates
    left.scatter(*flat[:, :2].T, s=12, c=[PALETTE[block % len(PALETTE)] if block >= 0 else _GREY for block in blocks])
    left.plot(0, 0, "k+", markersize=12)
    left.set(title="Projections, coloured by block", xlabel="first coordinate", ylabel="second coordinate")

    order = np.argsort(np.where(blocks < 0, len(blocks), blocks), kind="stable")[:: 1 + len(blocks) // 1000]
    unit = flat[order] / np.maximum(np.linalg.norm(flat[order], axis=1, keepdims=True), 1e-12)
    figure.colorbar(middle.imshow(1 - unit @ unit.T, cmap="Blues_r", vmin=0, vmax=1), shrink=0.8, extend="max")
    middle.set(title="Cosine distances, in block order", xlabel="validation node", xticks=[], yticks=[])

    right.plot(list(scores), list(scores.values()), marker="o")
    if scores:
        best = max(scores, key=scores.__getitem__)
        right.plot(best, scores[best], "o", color=PALETTE[1], markersize=10, label=f"best: {blocks.max() + 1} blocks")
        right.legend(loc="lower center")
    right.set(title="Score at each threshold", xlabel="threshold t", ylabel="block score")
    right.set_ylim(0, 1.1 * max(scores.values(), default=0) or 1)
    return figure


def draw_across_k(scores: pd.DataFrame, best_k: int) -> Figure:
    """A line for each column of a table indexed by k, with the best k marked."""
    figure, axes = plt.subplots()
    scores.plot(marker=".", ylabel="score", ylim=(0, 1.02), title="k-means at each k", ax=axes)
    axes.axvline(best_k, color="grey", linestyle=":")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def draw_samples(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each named table of samples by methods, with a row of dots for each method."""
    figure, panels = plt.subplots(1, len(tables), figsize=(10, 2.8), sharey=True, squeeze=False)
    for axes, (name, table) in zip(panels[0], tables.items(), strict=True):
        sns.stripplot(table, orient="h", jitter=False, alpha=0.45, size=9, ax=axes)
        axes.set(xlabel=name, ylabel="")
    return figure


def draw_mixing(runs: pd.DataFrame) -> Figure:
    """Each method's ARI and k against the mixing: means, with bands from the lowest to the highest."""
    figure, panels = plt.subplots(1, 2, figsize=(10, 3.6))
    for axes, y in zip(panels, ["ARI", "k"], strict=True):
        sns.lineplot(runs, x="mixing", y=y, hue="method", marker="o", errorbar=("pi", 100), legend=y == "k", ax=axes)
    return figure


def top_tags(
    counts: sparse.csr_array, tags: Sequence[str], labels: np.ndarray, classes: np.ndarray | None, most: int = 20
) -> pd.DataFrame:
    """The largest clusters: their sizes, the tags most over-represented in them and, if known, their largest class."""
    tagged, rows = counts.sign(), []
    for cluster in pd.Series(labels[labels >= 0]).value_counts().index[:most]:
        inside = labels == cluster
        excess = tagged[inside].mean(axis=0) - tagged.mean(axis=0)
        best = [tags[tag] for tag in np.argsort(-excess, kind="stable")[:5] if excess[tag] > -1e-9]
        rows.append({"pages": inside.sum(), "top tags": ", ".join(best)})
        if classes is not None and len(shares := pd.Series(classes[inside]).value_counts(normalize=True)):
            rows[-1]["largest class"] = f"{shares.index[0]} ({shares.iloc[0]:.0%})"
    return pd.DataFrame(rows)
