"""A result's clusters against a column."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webclust.nodes import NO_CLUSTER
from webclust.report import PALETTE, use_style
from webclust.text import shorten

_MOST_ROWS = 40
_MOST_COLUMNS = 40
_NAME_LENGTH = 30
_FEWEST_FOR_A_SHARE = 10  # a share of fewer items is mostly chance
_LINES_IN_A_PANEL = 6
_MOST_PANELS = 4
_MOST_TICKS = 9
_LABEL_GAP = 0.09  # of a panel's height


def plot_cross(table: pd.DataFrame) -> Figure:
    """The table of `Result.by`: lines for shares over time, bars for a total, or else shaded counts."""
    use_style()
    if "period" in table.attrs:
        return _plot_trends(table)
    column = shorten(str(table.columns.name), 40)
    shown = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    n_rows, n_columns = shown.shape
    figure, axes = plt.subplots(figsize=(min(4.5 + 0.5 * n_columns, 16), 1.5 + 0.28 * n_rows))
    if list(shown) == ["count", "sum", "mean", "median"]:
        _draw_totals(axes, shown["sum"], column)
    else:
        _draw_counts(axes, shown, column)
    if shown.shape != table.shape:
        axes.set_title(f"The first {n_rows} rows and {n_columns} columns")
    return figure


def _draw_totals(axes: Axes, totals: pd.Series, column: str) -> None:
    axes.barh(range(len(totals)), totals, color=PALETTE[0], tick_label=_short(totals.index))
    axes.set(xlabel=f"total {column}", ylim=(len(totals) - 0.5, -0.5))
    axes.grid(visible=False, axis="y")


def _draw_counts(axes: Axes, counts: pd.DataFrame, column: str) -> None:
    """Counts, shaded by their share of the cluster. A tiny cluster is shaded as if it were larger."""
    sizes = counts.sum(axis=1).clip(lower=_FEWEST_FOR_A_SHARE)
    sns.heatmap(
        counts.div(sizes, axis=0),
        annot=counts.map("{:,}".format).mask(counts == 0, ""),
        fmt="",
        cmap="Blues",
        vmin=0,
        linewidths=1,
        xticklabels=_short(counts.columns),
        yticklabels=_short(counts.index),
        cbar_kws={"label": f"share of the cluster (at least {_FEWEST_FOR_A_SHARE})"},
        ax=axes,
    )
    axes.set(xlabel=column, ylabel="")


def _plot_trends(table: pd.DataFrame) -> Figure:
    """Each topic's share of each period's items, the largest topics first, with a few lines to a panel."""
    period = table.attrs["period"]
    counts = table.loc[:, [name[0].isdigit() for name in table]]  # without the column of undated items
    totals = counts.sum()
    fewest = min(_FEWEST_FOR_A_SHARE, totals[totals > 0].median() / 2)
    shares = counts / totals.where(totals >= fewest)
    by_size = np.argsort(-counts.sum(axis=1).to_numpy(), kind="stable")
    topics = [row for row in by_size if counts.index[row] != NO_CLUSTER] or list(by_size)
    shown = topics[: _LINES_IN_A_PANEL * _MOST_PANELS]
    n_panels = int(np.ceil(len(shown) / _LINES_IN_A_PANEL))

    figure, panels = plt.subplots(n_panels, figsize=(9, 1.2 + 2.1 * n_panels), sharex=True, squeeze=False)
    for axes, rows in zip(panels.flat, np.array_split(shown, n_panels), strict=True):
        _draw_lines(axes, shares.iloc[rows])
    ticks = range(0, len(totals), 1 + (len(totals) - 1) // _MOST_TICKS)
    starts = [totals.index[tick].partition("/")[0] for tick in ticks]  # a week goes by its first day
    panels[-1, 0].set_xticks(ticks, starts, rotation=30, ha="right")
    which = "Each topic's share" if len(shown) == len(topics) else f"The {len(shown)} largest topics' shares"
    panels[0, 0].set_title(f"{which} of the {period}'s items", loc="left")
    is_sparse = (totals > 0) & (totals < fewest)
    left_out = f" ({period}s of fewer than {np.ceil(fewest):.0f} items are left out)" if is_sparse.any() else ""
    panels[-1, 0].set_xlabel(shorten(str(table.columns.name), 40) + left_out)
    return figure


def _draw_lines(axes: Axes, shares: pd.DataFrame) -> None:
    """A line for each row, with its name at its end."""
    shares = shares.set_axis(range(shares.shape[1]), axis="columns").dropna(axis="columns")
    top = 1.05 * max(shares.max(axis=None), 0.01)
    ends = shares.iloc[:, -1].to_numpy()
    heights = _spread_out(ends / top)
    for row, name in enumerate(_short(shares.index)):
        colour = PALETTE[row]
        axes.plot(shares.columns, shares.iloc[row], color=colour, marker="o", markersize=3, label=name, clip_on=False)
        axes.annotate(
            name,
            (shares.columns[-1], ends[row]),
            (1.02, heights[row]),
            textcoords="axes fraction",
            color=colour,
            va="center",
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.5, "linestyle": ":", "relpos": (0, 0.5)},
        )
    axes.set_ylim(0, top)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def _spread_out(heights: np.ndarray) -> np.ndarray:
    """Heights from 0 to 1, in the same order but far enough apart for a label each."""
    order = np.argsort(heights, kind="stable")
    room_below = _LABEL_GAP * np.arange(len(heights))
    raised = np.maximum.accumulate(heights[order] - room_below)
    spread = np.empty(len(heights))
    spread[order] = np.minimum(raised, 1 - room_below[-1]) + room_below
    return spread


def _short(names: pd.Index) -> list[str]:
    return [shorten(str(name), _NAME_LENGTH) for name in names]
