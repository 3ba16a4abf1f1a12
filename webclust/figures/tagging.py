"""Figures for paper 2: graphs, the blocks from which kernel spectral clustering reads k, and scores."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy import sparse

from webclust.clustering.communities import find_communities
from webclust.report.replication import Study
from webclust.report.style import PALETTE
from webclust.tagging import Folksonomy

BLUE = PALETTE[0]
ORANGE = PALETTE[1]
LIGHT_BLUE = PALETTE[5]
GREY = "#c4c4c4"
DARK_GREY = "#555555"
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
EVERYDAY_NAMES = {
    "hetrec-lastfm": "musicians",
    "hetrec-movielens": "films",
    "delicious": "web pages",
    "blogcatalog": "blogs",
    "flickr": "photographers",
}


def draw_finding(study: Study) -> Figure:
    """The clusters found in each collection, against the topics that it holds, with one for each topic dashed."""
    rows = study.rows[study.rows["claim"] == "KSC finds more clusters than there are classes"]
    lines = {}
    for corpus, own in rows.groupby("corpus", sort=False):
        lines[EVERYDAY_NAMES.get(str(corpus), str(corpus))] = own.set_index("threshold")["effect"].sort_index()
    figure = draw_ladder(lines, "The number of groups found hardly follows the number of topics", "one for each topic")
    figure.axes[0].set_yticks([2, 4, 8, 16, 32])
    figure.axes[0].set(xlabel="topics in the collection", ylabel="groups that the method finds")
    return figure


def draw_ladder(lines: Mapping[str, pd.Series], title: str, right_answer: str = "the right answer") -> Figure:
    """Each named line of clusters found against classes present, on scales where every doubling is one step."""
    figure, axes = plt.subplots(figsize=(8, 3.6))
    lines = {name: line.clip(lower=1) for name, line in lines.items() if len(line)}
    counts = sorted({int(count) for line in lines.values() for count in line.index} | {2})
    ends = [2, max(counts[-1], 3)]
    axes.plot(ends, ends, color=DARK_GREY, linestyle="--", label=right_answer)
    for name, line in lines.items():
        axes.plot(line, marker="o", markersize=4, label=name)
    axes.set_xscale("log", base=2)
    axes.set_yscale("log", base=2)
    axes.set_xticks(counts)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="classes in the data", ylabel="clusters found")
    axes.set_title(title, loc="left", weight="bold")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def draw_tripartite(data: Folksonomy) -> Figure:
    """A small folksonomy's whole graph, with the pages, the tags and the users each along one side of a triangle."""
    figure, axes = plt.subplots(figsize=(7.5, 3.4))
    kinds = {  # the names, the two ends of their side, and where the heading goes
        "pages": (data.resources, (-0.9, 1), (0.9, 1), (0, 1.17)),
        "tags": (data.tags, (0.35, -0.1), (1.15, 0.45), (1.05, 0)),
        "users": (data.users, (-1.15, 0.45), (-0.35, -0.1), (-1.05, 0)),
    }
    places = []
    for (kind, (names, start, end, heading)), colour in zip(kinds.items(), PALETTE, strict=False):
        axes.annotate(kind, heading, color=colour, weight="bold", ha="center")
        for name, place in zip(names, np.linspace(start, end, len(names)), strict=True):
            box = {"boxstyle": "round", "color": colour}
            axes.annotate(name, place, ha="center", va="center", color="white", bbox=box)
            places.append(place)
    _draw_links(axes, data.whole_graph(), np.array(places), width=1.5)
    axes.set(xlim=(-1.4, 1.4), ylim=(-0.25, 1.3))
    return figure


def draw_picks(graph: sparse.csr_array, picks: Mapping[str, Sequence[int]]) -> Figure:
    """The same graph once for each named sample, with the picked nodes and their neighbours marked."""
    places = _ring_of_discs(find_communities(graph))
    figure, panels = plt.subplots(1, len(picks), figsize=(9, 3.8), squeeze=False)
    for axes, (name, nodes) in zip(panels.flat, picks.items(), strict=True):
        is_picked = np.isin(np.arange(len(places)), nodes)
        is_covered = is_picked | (graph[nodes].sum(axis=0) > 0)
        colours = np.select([is_picked, is_covered], [ORANGE, LIGHT_BLUE], GREY)
        _draw_links(axes, graph, places, width=0.3)
        axes.scatter(*places.T, c=colours, s=np.where(is_picked, 90, 18), zorder=2)
        axes.set_title(f"{name}: {is_covered.mean():.0%} of the nodes are picked or next to a pick")
    return figure


def draw_blocks(distances: np.ndarray, blocks: Sequence[Sequence[int]], names: Sequence[str], title: str) -> Figure:
    """The distances between nodes in the order of their blocks, which are outlined, and named where there is room."""
    figure, axes = plt.subplots(figsize=(8, 4.4))
    n_nodes = len(distances)
    in_blocks = [node for block in blocks for node in block]
    order = in_blocks + sorted(set(range(n_nodes)) - set(in_blocks))
    image = axes.imshow(
        distances[np.ix_(order, order)],
        plt.get_cmap("Blues_r", 10),
        vmin=0,
        vmax=1,
        extent=(0, n_nodes, n_nodes, 0),
        interpolation="nearest",
    )
    figure.colorbar(image, label="cosine distance", location="left", shrink=0.7, extend="max")
    line_of_text = n_nodes / 35
    start = 0
    for block, name in zip(blocks, names, strict=True):
        size = len(block)
        axes.add_patch(plt.Rectangle((start, start), size, size, fill=False, color=ORANGE, linewidth=1.5))
        if size > line_of_text:
            axes.text(1.02 * n_nodes, start + size / 2, name, va="center")
        start += size
    axes.set(title=title, xlabel="pages, block by block", xticks=[], yticks=[])
    return figure


def draw_lines(table: pd.DataFrame, ylabel: str, title: str) -> Figure:
    """A line for each column, named at its right end."""
    figure, axes = plt.subplots(figsize=(8, 3.6))
    line_of_text = 0.07 * (table.max(axis=None) - table.min(axis=None))
    name_height = -np.inf
    for name, end in table.tail(1).max().dropna().sort_values().items():
        (line,) = axes.plot(table[name], marker="o", markersize=4)
        name_height = max(end, name_height + line_of_text)  # clear of the name below
        axes.text(1, name_height, name, color=line.get_color(), va="center", transform=axes.get_yaxis_transform())
    axes.set(xlabel=table.index.name, ylabel=ylabel, title=title, xticks=table.index)
    return figure


def draw_samples(table: pd.DataFrame, xlabel: str) -> Figure:
    """A row of dots for each column of a table of samples by methods. KSC's rows have a colour of their own."""
    figure, axes = plt.subplots(figsize=(8, 0.8 + 0.3 * len(table.columns)))
    for row, (name, values) in enumerate(table.items()):
        colour = ORANGE if str(name).startswith("KSC") else BLUE
        axes.plot(values.to_numpy(), np.full(len(values), row), "o", color=colour, alpha=0.45, markersize=9)
    axes.set_yticks(range(len(table.columns)), table.columns)
    axes.set(xlabel=xlabel, ylim=(len(table.columns) - 0.5, -0.5))
    return figure


def top_tags(data: Folksonomy, pages: Sequence[int], most: int = 3) -> str:
    """The tags that are most over-represented on these pages. Tags known only by number say nothing, and give ""."""
    if data.tags.str.isdigit().all():
        return ""
    has_tag = data.resource_tags.sign()
    excess = has_tag[pages].mean(axis=0) - has_tag.mean(axis=0)
    return ", ".join(data.tags[np.argsort(-excess, kind="stable")[:most]])


def cluster_table(data: Folksonomy, labels: np.ndarray, most: int = 10) -> pd.DataFrame:
    """The largest clusters: their sizes and, where those are known, their top tags and their two largest classes."""
    rows = []
    for cluster in pd.Series(labels[labels >= 0]).value_counts().index[:most]:
        pages = np.flatnonzero(labels == cluster).tolist()
        shares = pd.Series(data.classes[pages]).value_counts(normalize=True).head(2)
        classes = ", ".join(f"{name} ({share:.0%})" for name, share in shares.items())
        rows.append({"pages": len(pages), "top tags": top_tags(data, pages, 5) or None, "classes": classes or None})
    return pd.DataFrame(rows).dropna(axis=1, how="all")


def _ring_of_discs(communities: np.ndarray) -> np.ndarray:
    """A place (x, y) for each node. The communities stand in a ring, each filling a disc as a sunflower's seeds do."""
    n_communities = communities.max() + 1
    radius = min(0.8 * np.pi / n_communities, 0.6)
    places = np.zeros(len(communities), complex)
    for community in range(n_communities):
        members = np.flatnonzero(communities == community)
        centre = np.exp(2j * np.pi * community / n_communities)
        steps = np.arange(len(members))
        distances = radius * np.sqrt((steps + 0.5) / len(members))
        places[members] = centre + distances * np.exp(1j * GOLDEN_ANGLE * steps)
    return np.column_stack([places.real, places.imag])


def _draw_links(axes: Axes, graph: sparse.csr_array, places: np.ndarray, width: float) -> None:
    """A grey line for each link between the nodes at `places`, on axes without a frame."""
    pairs = np.column_stack(sparse.triu(graph).nonzero())
    axes.add_collection(LineCollection(list(places[pairs]), colors=GREY, linewidths=width, zorder=1))
    axes.set_axis_off()
