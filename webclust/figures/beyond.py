"""Notebook 07's answer and figures."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from webclust.report import PALETTE, say, show, use_style
from webclust.report.beyond import methods_table

AUTO = ("auto", "no")
WITH_MEANING = ("auto, with meaning", "no")
GREY = "#999999"


def best_of_the_papers(table: pd.DataFrame) -> pd.Series:
    """For each kind of data, the highest score of any paper's method, whether it was told k or not."""
    is_a_papers = table.index.get_level_values("method").str.startswith("Paper")
    return table[is_a_papers].max()


def which_method() -> None:
    """Display the answer to notebook 07's title, with the benchmarks' figures filled in."""
    table = methods_table()
    auto = 100 * table.loc[AUTO]
    meaning = 100 * table.loc[WITH_MEANING]
    papers = 100 * best_of_the_papers(table)
    say(
        "**Start with this project's own method, `auto`, and add a language model's sense of meaning if your texts "
        "are short.**\n\n"
        "It needs no number of topics, and it matched known topics better than our reconstructions of the papers' "
        "methods on each of four kinds of data. Out of 100, it scored "
        f"{auto['pages']:.0f} on whole pages against their best {papers['pages']:.0f}, and "
        f"{auto['short texts']:.0f} on short texts against {papers['short texts']:.0f}. "
        f"Meaning raised the short texts to {meaning['short texts']:.0f}.\n\n"
        "It joins items that are more alike than chance, and lets unrelated parts leave, so it can find a small topic "
        "beside a large one. We tuned it on most of this data, so expect a smaller lead on yours."
    )
    use_style()
    show(draw_choice(table), "answer", "auto, with and without meaning, beside the best of the papers' methods")


def draw_choice(table: pd.DataFrame) -> Figure:
    """Bars for each kind of data: the best of the papers' methods, `auto`, and `auto` with meaning."""
    bars = {
        "the best of the papers' methods": best_of_the_papers(table),
        "auto": table.loc[AUTO],
        "auto with meaning, where tried": table.loc[WITH_MEANING],
    }
    figure, axes = plt.subplots(figsize=(7.5, 3.4))
    (100 * pd.DataFrame(bars)).plot.bar(ax=axes, color=[GREY, PALETTE[0], PALETTE[2]], rot=0, width=0.8, legend=False)
    for container in axes.containers:
        axes.bar_label(container, fmt=lambda value: f"{value:.0f}" if value else "")  # type: ignore[arg-type]
    axes.set(ylabel="Match with known topics, out of 100", ylim=(0, 100))
    axes.set_title("auto leads on each kind of data, and meaning helps short texts", loc="left", weight="bold")
    axes.grid(visible=False, axis="x")
    figure.legend(loc="outside lower center", ncols=len(bars))
    return figure


def draw_similarities(alike: np.ndarray, labels: np.ndarray, captions: Sequence[str]) -> Figure:
    """The matrix of similarities with its rows sorted by cluster, and a box around each cluster."""
    order = np.argsort(labels, kind="stable")
    figure, axes = plt.subplots(figsize=(6.5, 3))
    image = axes.imshow(alike[np.ix_(order, order)], cmap="Blues")
    figure.colorbar(image, label="times chance")
    corner = -0.5
    for size in np.bincount(labels):
        axes.add_patch(Rectangle((corner, corner), size, size, fill=False, edgecolor=PALETTE[1], linewidth=2))
        corner += size
    axes.set_yticks(range(len(order)), [captions[item] for item in order])
    axes.set_xticks([])
    axes.grid(visible=False)
    return figure
