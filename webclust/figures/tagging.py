"""Figures for paper 2: graphs, the blocks from which kernel spectral clustering reads k, and scores."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy import sparse

from webclust.report.style import PALETTE
from webclust.tagging import Folksonomy

_GREY = "#c4c4c4"


def draw_tripartite(data: Folksonomy) -> Figure:
    """A small folksonomy's whole graph, with the pages, the tags and the users each along one side of a triangle."""
    figure, axes = plt.subplots(figsize=(7.5, 3.8))
    names = {"pages": data.resources, "tags": data.tags, "users": data.users}
    sides = [((-0.9, 1), (0.9, 1)), ((0.35, -0.1), (1.15, 0.45)), ((-1.15, 0.45), (-0.35, -0.1))]
    places = [np.linspace(*side, len(nodes)) for side, nodes in zip(sides, names.values(), strict=True)]
    axes.plot(*np.vstack(places)[np.array(data.whole_graph().nonzero())].transpose(2, 0, 1), color=_GREY)
    for (kind, nodes), spots, colour in zip(names.items(), places, PALETTE, strict=False):
        axes.annotate(kind, 1.4 * spots.mean(axis=0) - [0, 0.23], color=colour, weight="bold", ha="center")
        for name, spot in zip(nodes, spots, strict=True):
            axes.annotate(name, spot, ha="center", va="center", color="w", bbox={"boxstyle": "round", "color": colour})
    axes.set(xlim=(-1.4, 1.4), ylim=(-0.25, 1.3))
    axes.set_axis_off()
    return figure


def draw_picks(graph: sparse.csr_array, picks: Mapping[str, Sequence[int]]) -> Figure:
    """The same graph once for each named sample, with the picked nodes and their neighbours marked."""
    network = nx.from_scipy_sparse_array(graph)
    places = nx.spring_layout(network, seed=1, iterations=200)
    figure, panels = plt.subplots(1, len(picks), figsize=(9, 3.8))
    for axes, (name, nodes) in zip(panels, picks.items(), strict=True):
        roles = (graph[nodes].sum(axis=0) > 0).astype(int)
        roles[nodes] = 2
        colours, sizes = np.array([_GREY, PALETTE[5], PALETTE[1]])[roles], np.array([18, 18, 90])[roles]
        nx.draw(network, places, ax=axes, node_color=colours, node_size=sizes, edge_color="#e2e2e2", width=0.6)
        axes.set_title(f"{name}: {np.mean(roles > 0):.0%} of the nodes are picked or next to a pick")
    return figure


def draw_blocks(distances: np.ndarray, blocks: Sequence[Sequence[int]], names: Sequence[str], title: str) -> Figure:
    """The distances between nodes in the order of their blocks, which are outlined, and named where there is room."""
    figure, axes = plt.subplots(figsize=(8, 5))
    placed = [node for block in blocks for node in block]
    order = np.r_[placed, np.setdiff1d(range(len(distances)), placed)].astype(int)
    extent, shades = (0, len(distances), len(distances), 0), plt.get_cmap("Blues_r", 10)
    image = axes.imshow(distances[np.ix_(order, order)], shades, vmin=0, vmax=1, extent=extent, interpolation="nearest")
    figure.colorbar(image, label="cosine distance", location="left", shrink=0.7, extend="max")
    for end, size, name in zip(np.cumsum(sizes := list(map(len, blocks))), sizes, names, strict=True):
        axes.add_patch(plt.Rectangle((end - size, end - size), size, size, fill=False, color=PALETTE[1], linewidth=1.5))
        axes.text(1.02 * len(distances), end - size / 2, name if 35 * size > len(distances) else "", va="center")
    axes.set(title=title, xlabel="pages, block by block", xticks=[], yticks=[])
    return figure


def draw_lines(table: pd.DataFrame, ylabel: str, title: str) -> Figure:
    """A line for each column, named at its right end."""
    figure, axes = plt.subplots(figsize=(8, 3.6))
    gap, height = 0.07 * (table.max(axis=None) - table.min(axis=None)), -np.inf
    for name, end in table.tail(1).max().dropna().sort_values().items():
        colour = axes.plot(table[name], marker="o", markersize=4)[0].get_color()
        height = max(end, height + gap)
        axes.text(1, height, name, color=colour, va="center", transform=axes.get_yaxis_transform())
    axes.set(xlabel=table.index.name, ylabel=ylabel, title=title, xticks=table.index)
    return figure


def draw_samples(table: pd.DataFrame, xlabel: str) -> Figure:
    """A row of dots for each column of a table of samples by methods. KSC's rows have a colour of their own."""
    figure, axes = plt.subplots(figsize=(8, 0.8 + 0.3 * len(table.columns)))
    colours = [PALETTE[1] if name.startswith("KSC") else PALETTE[0] for name in table]
    sns.stripplot(table, orient="h", jitter=False, alpha=0.45, size=9, palette=colours, ax=axes)
    axes.set(xlabel=xlabel, ylabel="")
    return figure


def top_tags(data: Folksonomy, pages: Sequence[int], most: int = 3) -> str:
    """The tags that are most over-represented on these pages. Tags known only by number say nothing, and give ""."""
    tagged = data.resource_tags.sign()
    best = np.argsort(tagged.mean(axis=0) - tagged[pages].mean(axis=0), kind="stable")[:most]
    return "" if data.tags.str.isdigit().all() else ", ".join(data.tags[best])


def cluster_table(data: Folksonomy, labels: np.ndarray, most: int = 10) -> pd.DataFrame:
    """The largest clusters: their sizes and, where those are known, their top tags and their two largest classes."""
    rows = []
    for cluster in pd.Series(labels[labels >= 0]).value_counts().index[:most]:
        pages = np.flatnonzero(labels == cluster).tolist()
        shares = pd.Series(data.classes[pages]).value_counts(normalize=True).head(2)
        classes = ", ".join(f"{name} ({share:.0%})" for name, share in shares.items())
        rows.append({"pages": len(pages), "top tags": top_tags(data, pages, 5) or None, "classes": classes or None})
    return pd.DataFrame(rows).dropna(axis=1, how="all")
