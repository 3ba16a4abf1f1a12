"""A result's clusters against a column."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from webclust.report import PALETTE, use_style
from webclust.text import shorten

_MOST_ROWS, _MOST_COLUMNS = 40, 40


def plot_cross(table: pd.DataFrame) -> Figure:
    """The table of `Result.by`: bars for a total, or counts shaded by their share of the cluster."""
    use_style()
    name, shown = shorten(str(table.columns.name), 40), table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    labels, headings = ([shorten(str(text), 30) for text in texts] for texts in shown.axes)
    figure, axes = plt.subplots(figsize=(min(4.5 + 0.5 * len(headings), 16), 1.5 + 0.28 * len(labels)))
    if headings == ["count", "sum", "mean", "median"]:
        axes.barh(range(len(labels)), shown["sum"], color=PALETTE[0], tick_label=labels)
        axes.set(xlabel=f"total {name}", ylim=(len(labels) - 0.5, -0.5))
        axes.grid(visible=False, axis="y")
    else:
        shares, counts = (
            shown.div(shown.sum(axis=1).clip(lower=10), axis=0),
            shown.map("{:,}".format).mask(shown == 0, ""),
        )
        ticks = {
            "xticklabels": headings,
            "yticklabels": labels,
            "cbar_kws": {"label": "share of the cluster (at least 10)"},
        }
        sns.heatmap(shares, annot=counts, fmt="", cmap="Blues", vmin=0, linewidths=1, ax=axes, **ticks)
        axes.set(xlabel=name, ylabel="")
    axes.set_title(f"The first {len(labels)} rows and {len(headings)} columns" * (shown.shape != table.shape))
    return figure
