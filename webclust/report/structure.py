"""Figures for notebook 04 (small trees, and scores with their intervals), and the sentences that read them."""

from collections.abc import Mapping, Sequence
from textwrap import shorten

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from webclust.evaluation import Verdict, interval, judge
from webclust.records import Tree
from webclust.report.commentary import listing, plain
from webclust.report.figures import PALETTE
from webclust.structure import Subtree

_LONGEST_LABEL = 14
_READINGS = {
    Verdict.HELD: "helps",
    Verdict.NOT_HELD: "hurts",
    Verdict.INCONCLUSIVE: "cannot tell",
    Verdict.NOT_TESTABLE: "could not be tried",
}


def draw_tree(tree: Tree | Subtree, notes: Sequence[str] = (), axes: Axes | None = None) -> Figure:
    """A tree from the root down, with a note under each node's label. Leaves are the darker boxes."""
    axes = axes or plt.subplots(figsize=(7.5, 3.4))[1]
    parents, depths = tree.parents, [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    leaves = sorted(set(range(len(parents))) - set(parents))
    across = {leaf: float(place) for place, leaf in enumerate(leaves)}
    for node in sorted(set(parents[1:]), reverse=True):
        across[node] = float(np.mean([across[child] for child, parent in enumerate(parents) if parent == node]))
    for node, (label, parent) in enumerate(zip(tree.labels, parents, strict=True)):
        if parent >= 0:
            axes.plot([across[node], across[parent]], [depths[node], depths[parent]], color="#888888", linewidth=1)
        label = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
        box = {"boxstyle": "round,pad=0.35", "facecolor": "#cfe5f3" if node in leaves else "white", "ec": PALETTE[0]}
        text = f"{label}\n{notes[node]}" if notes else label
        axes.text(across[node], depths[node], text, ha="center", va="center", bbox=box, fontsize=10 if notes else 9)
    axes.set(xlim=(-0.6, len(leaves) - 0.4), ylim=(max(*depths, 1) + 0.4, -0.4))
    axes.set_axis_off()
    return axes.get_figure(root=True)  # type: ignore[return-value]


def draw_subtrees(titled: Sequence[tuple[str, Subtree]], columns: int = 6) -> Figure:
    """Small trees in a grid, each under its title."""
    columns = max(1, min(columns, len(titled)))
    rows = max(1, -(-len(titled) // columns))
    figure, grid = plt.subplots(rows, columns, figsize=(min(10, 2.5 * columns), 1.8 * rows), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (title, subtree) in zip(grid.flat, titled, strict=False):
        draw_tree(subtree, axes=axes)
        axes.set_title("\n".join(shorten(line, 34) for line in title.splitlines()), fontsize=9)
    return figure


def draw_class_subtrees(inside: pd.DataFrame, outside: pd.DataFrame, subtrees: Sequence[Subtree]) -> Figure:
    """For each class (column), the two subtrees (rows) whose support inside it most exceeds that outside."""
    titled = [
        (f"{name}\n{inside[name][row]:.0%} of it, {outside[name][row]:.0%} of the rest", subtrees[row])
        for name in sorted(inside)
        for row in (inside[name] - outside[name]).nlargest(2).index
    ]
    return draw_subtrees(titled, columns=4)


def draw_scores(
    panels: Mapping[str, pd.DataFrame], colours: Mapping[str, str], floor: float, label: str, test_share: float = 0
) -> Figure:
    """A panel for each table of features, method and value: means with 95% intervals, and a line at `floor`."""
    first = next(iter(panels.values()))
    rows, methods = list(first["features"].unique()), list(first["method"].unique())
    size = (9.5, 1.3 + len(rows) * (0.2 + 0.11 * len(methods)))
    figure, grid = plt.subplots(1, len(panels), figsize=size, sharex=True, sharey=True, squeeze=False)
    for axes, (title, table) in zip(grid.flat, panels.items(), strict=True):
        for number, method in enumerate(methods):
            own = table[table["method"] == method]
            scores = [interval(own["value"][own["features"] == row], test_share=test_share) for row in rows]
            mean, low, high = np.clip(scores, 0, 1).T
            heights = np.arange(len(rows)) + (number - (len(methods) - 1) / 2) * 0.17
            axes.hlines(heights, low, high, color=colours[method], linewidth=1.2)
            axes.plot(
                mean,
                heights,
                "os^D"[list(colours).index(method) % 4],
                color=colours[method],
                markersize=5,
                label=method,
            )
        axes.axvline(floor, color="#555555", linestyle=":", label="guessing the largest class")
        for edge in range(len(rows) - 1):
            axes.axhline(edge + 0.5, color="#dddddd", linewidth=0.8)
        axes.set(title=title, xlabel=label, yticks=range(len(rows)), yticklabels=rows, ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="y", visible=False)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def draw_support(curve: pd.DataFrame, colours: Mapping[str, str], test_share: float) -> Figure:
    """Accuracy, and the number of subtrees, as minimum support falls."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.4), sharex=True, width_ratios=[3, 2])
    if len(curve):
        band = {
            "errorbar": lambda values: np.clip(interval(values, test_share=test_share)[1:], 0, 1),
            "err_kws": {"alpha": 0.1, "linewidth": 0},
        }
        sns.lineplot(curve, x="min_support", y="value", hue="method", palette=colours, marker="o", ax=left, **band)
        sns.lineplot(curve, x="min_support", y="subtrees", color="#555555", marker="o", errorbar=None, ax=right)
        left.legend(title=None, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    left.set(xlabel="minimum support", ylabel="accuracy, with 95% intervals")
    left.invert_xaxis()
    right.set(xlabel="minimum support", ylabel="frequent subtrees", ylim=(0, None))
    return figure


def read_changes(changes: Mapping[str, ArrayLike], metric: str, test_share: float = 0) -> str:
    """A Markdown table of what each change does to the metric, from paired differences, and what to take from it."""
    effects = [judge(plain(change), values, "", test_share=test_share) for change, values in changes.items()]
    lines = [f"| Change | Gain in {metric} | 95% interval | Reading |", "|:--|--:|:--|:--|"]
    for each in effects:
        gain = "" if np.isnan(each.effect) else f"{each.effect:+.3f}"
        span = "" if np.isnan(each.low) else f"{each.low:+.3f} to {each.high:+.3f}"
        reading = "no change" if each.low == each.high == 0 else _READINGS[each.verdict]
        lines.append(f"| {each.claim} | {gain} | {span} | {reading} |")
    helps = [each for each in effects if each.verdict is Verdict.HELD]
    hurts = [each for each in effects if each.verdict is Verdict.NOT_HELD]
    lessons = []
    for found, kind in (helps, "gain"), (hurts, "loss"):
        if found:
            most, rank = max(found, key=lambda each: abs(each.effect)), "largest" if len(found) > 1 else "only"
            lessons.append(f"The {rank} clear {kind}, of {abs(most.effect):.3f}, comes from **{most.claim}**.")
    if all(each.verdict is Verdict.NOT_TESTABLE for each in effects):
        lessons.append("None of these changes could be tried in this run.")
    return "\n".join(lines) + "\n\n" + (" ".join(lessons) or "This run shows no clear gain or loss from any of these.")


def read_leads(leads: pd.DataFrame) -> str:
    """Which class (column) has the most telling subtree (row), by its support inside less its support outside."""
    if leads.empty:
        return "No subtree is common enough to draw."
    best = (100 * leads.max()).round()
    if best.min() == best.max():
        return f"In every class, the best subtree leads by {best.max():.0f} percentage points."
    return (
        f"The widest gap is {best.max():.0f} percentage points, for {listing(best.index[best == best.max()])}. "
        f"For {listing(best.index[best == best.min()])}, even the best subtree leads by {best.min():.0f}."
    )


def read_scores(means: pd.DataFrame, floor: float) -> str:
    """The ends of a table of mean accuracies, with features down and classifiers across."""
    cells = means.stack().round(3)
    if cells.min() == cells.max():
        return f"Every mean is {cells.max():.3f}, and guessing scores {floor:.3f}."
    ends = []
    for end, value in ("highest", cells.max()), ("lowest", cells.min()):
        (features, method), *tied = cells.index[cells == value]
        source = f"shared by {len(tied) + 1} pairings" if tied else f"from {method} on “{features}”"
        ends.append(f"The {end} mean is {value:.3f}, {source}.")
    return f"{' '.join(ends)} Guessing scores {floor:.3f}."


def read_cost(steps: pd.Series) -> str:
    """The paper's method (mining and reducts) against its dear rival and its cheap one."""
    own = steps["mining"] + steps["reducts"]
    if not own > 0:
        return "No subtrees could be mined, so there are no steps to count."

    def against(rival: str) -> str:
        ratio = max(own / steps[rival], steps[rival] / own)
        if round(ratio, 1) == 1:
            return f"about as much as {rival}"
        return f"{ratio:,.{int(ratio < 10)}f} times {'more' if own > steps[rival] else 'less'} than {rival}"

    return (
        f"The paper's method costs {against('tree distances')}, and {against('counting tags and edges')}. "
        f"Reducts are {steps['reducts'] / own:.0%} of its work."
    )
