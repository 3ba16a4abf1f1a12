"""Figures and tables for the notebook on term weighting."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webclust.evaluation import interval
from webclust.records import Document
from webclust.report import PALETTE
from webclust.report.replication import Study
from webclust.report.rivals import in_pairs
from webclust.text import Language, TermCounts
from webclust.weighting.fuzzy import FuzzySystem

LEAD = "Rules on markup (FCC) cluster pages better than word counts (TF-IDF)"
_GREY = "#777777"
_LINE_WIDTH = 100  # characters
_OPENING = 480  # characters of a page that are shown
_LONGEST_WORD = 30  # characters
_DARKEST_SHADE = 0.62  # of the colour map, under which black is still legible
_BOILERPLATE_SHARE = 0.2  # of the pages


def draw_finding(study: Study) -> Figure:
    """Our rebuilt rules lose to word counting without the clustering program's default setting, and win with it."""
    rows = {
        "Our rebuilt rules,\nwithout the setting": study.headline(LEAD),
        "With it: the default of the\nauthors' clustering program": study.headline(LEAD, "CLUTO's defaults"),
    }
    figure, axes = plt.subplots(figsize=(7.5, 2.7))
    for y, found in enumerate(rows.values()):
        colour = PALETTE[0] if found.effect > 0 else PALETTE[1]
        each = 100 * found.by_corpus["effect"]
        axes.plot(each, np.full(len(each), y), "|", color=_GREY, markersize=13, markeredgewidth=1.5)
        axes.plot([100 * found.low, 100 * found.high], [y, y], color=colour, linewidth=4)
        axes.plot(100 * found.effect, y, "o", color=colour, markersize=10)
        axes.text(100 * found.effect, y - 0.2, f"{100 * found.effect:+.1f}", color=colour, ha="center", weight="bold")
    axes.axvline(0, color="black", linewidth=1)
    axes.text(-0.3, 1.55, "← counting is better", ha="right")
    axes.text(0.3, 1.55, "the rules are better →")
    axes.set(yticks=range(len(rows)), yticklabels=list(rows), ylim=(1.7, -0.55))
    axes.set_xlabel("Rules minus counting, in points of 100\n(dot: mean; bar: its uncertainty; ticks: the collections)")
    axes.grid(visible=False)
    figure.suptitle("A setting that the paper does not report decides the winner", weight="bold")
    return figure


def markup_table(counts: TermCounts) -> pd.DataFrame:
    """For each field: how many pages have it, and how much of it is terms that over a fifth of the pages have there."""
    fields = {"title": counts.title, "headings": counts.headings, "emphasis": counts.emphasis, "body": counts.body}
    rows = {}
    for name, field in fields.items():
        share_of_pages = pd.Series((field > 0).mean(axis=0), counts.terms)
        is_boilerplate = share_of_pages.to_numpy() > _BOILERPLATE_SHARE
        rows[name] = {
            "pages with any": f"{np.mean(field.sum(axis=1) > 0):.0%}",
            "words that are boilerplate": f"{field[:, is_boilerplate].sum() / max(field.sum(), 1):.0%}",
            "most widespread terms": ", ".join(share_of_pages[share_of_pages > 0].nlargest(6).index),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def draw_inference(system: FuzzySystem, inputs: Mapping[str, float], strengths: pd.Series) -> Figure:
    """Above, each input on its membership functions. Below, the strength of each rule that fires."""
    figure, panels = plt.subplot_mosaic([list(inputs), ["rules"] * len(inputs)], figsize=(9, 4.4))
    for variable, value in inputs.items():
        _draw_sets(panels[variable], system, variable, value)
    panels[next(iter(inputs))].set_ylabel("degree of truth")

    fired = system.rules[strengths > 1e-9]
    captions = []
    for rule in fired.to_dict("records"):
        conditions = ", ".join(f"{name} {rule[name]}" for name in inputs)
        captions.append(f" if {conditions}: {rule['relevance']}")
    below = panels["rules"]
    bars = below.barh(range(len(fired)), strengths[fired.index], height=0.8, color=PALETTE[5])
    below.bar_label(bars, captions, size=8)
    below.set(xlim=(0, 2.5), xticks=[0, 1], yticks=[], ylim=(max(len(fired), 3) - 0.4, -0.6))
    below.set_xlabel("strength of each rule that fires", loc="left")
    figure.suptitle(f"The term's weight is {system.infer(inputs):.3f}", weight="bold")
    return figure


def _draw_sets(panel: Axes, system: FuzzySystem, variable: str, value: float) -> None:
    """One variable's membership functions, each named over its plateau, and a dotted line at its value."""
    x = np.linspace(0, 1, 201)
    for colour, (label, corners) in zip(PALETTE, system.sets[variable].items(), strict=False):
        panel.plot(x, system.membership(variable, label, x), color=colour)
        height = 1.2 if label == "Medium" else 1.05  # or it would touch its neighbours
        panel.text((corners[1] + corners[2]) / 2, height, label, color=colour, ha="center", size=8)
    panel.vlines(value, 0, 1, color="black", linestyle=":")
    panel.set(xlabel=f"{variable} = {value:.2f}", xlim=(-0.22, 1.3), ylim=(0, 1.35))
    panel.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def most_readable(pages: Sequence[Document], language: Language) -> int:
    """Which page opens most like prose (with the most different stop words), and has a title and emphasis there."""

    def merit(position: int) -> tuple[bool, bool, int]:
        page = pages[position]
        has_emphasis = any(start < _OPENING for start, _ in page.emphasis)
        has_title = page.title[:1].isalpha() and bool(language.terms(page.title))
        stop_words = {page.text[start:end] for start, end, term in language.spans(page.text[:_OPENING]) if not term}
        return has_emphasis, has_title, sum(word.islower() for word in stop_words)

    return max(range(len(pages)), key=merit)


class _Word(NamedTuple):
    """A word of a page, at its place in a grid of characters."""

    column: int
    line: int
    spelling: str  # with the punctuation after it
    term: str
    is_emphasised: bool


def draw_page(page: Document, language: Language, weights: Mapping[str, pd.Series]) -> Figure:
    """A page's opening once for each weighting, its words shaded by their share of the largest weight among them."""
    words = list(_typeset(page, language))
    n_lines = words[-1].line + 1
    size = (8.8, len(weights) * (0.22 * n_lines + 0.4))
    figure, panels = plt.subplots(len(weights), figsize=size, squeeze=False)
    oranges = plt.get_cmap("Oranges")
    family = ["DejaVu Sans Mono", *plt.rcParams["font.family"]]
    for panel, (name, weight_of) in zip(panels.flat, weights.items(), strict=True):
        panel.set(xlim=(0, _LINE_WIDTH), ylim=(n_lines - 0.4, -0.6))
        panel.set_title(name, loc="left", weight="bold")
        panel.axis("off")
        largest = max(weight_of.get(word.term, 0) for word in words) or 1
        for word in words:
            text = panel.text(word.column, word.line, word.spelling, family=family, size=10, va="center")
            text.set(fontweight=700 if word.is_emphasised else 400, in_layout=False)
            if word.term in weight_of:
                shade = oranges(_DARKEST_SHADE * weight_of[word.term] / largest)
                text.set(color="black", bbox={"facecolor": shade, "linewidth": 0, "pad": 1.2})
            else:
                text.set_color("#888888")
    return figure


def _typeset(page: Document, language: Language) -> Iterator[_Word]:
    """The words of a page's title and of the opening of its body, broken into lines."""
    line = 0
    for heading, text, emphasis in (("Title:", page.title[:200], ()), ("Body:", page.text, page.emphasis)):
        yield _Word(0, line, heading, "", False)
        column = len(heading) + 1
        for start, end, term in language.spans(text[: _OPENING + _LONGEST_WORD]):
            if start >= _OPENING:
                break
            spelling = text[start:end][:_LONGEST_WORD]
            if text[end : end + 1] in ".,;:!?-'’。，":
                spelling += text[end : end + 1]
            width = sum(map(_width, spelling))
            if column + width > _LINE_WIDTH:
                column = 0
                line += 1
            yield _Word(column, line, spelling, term, any(first <= start < last for first, last in emphasis))
            is_joined_to_next = not spelling[-1].isalnum() and text[end + 1 : end + 2].isalnum()  # as in "it's"
            column += round(width) if is_joined_to_next else round(width) + 1
        line += 1


def _width(letter: str) -> float:
    """How many columns a letter takes. One that the monospaced font may lack is set in a wider font."""
    if letter.isascii():
        return 1
    return 1.7 if east_asian_width(letter) in "WF" else 1.2


def draw_curves(runs: pd.DataFrame, methods: Sequence[str], levels: Mapping[str, float]) -> Figure:
    """Mean F against the number of terms, with a panel for each reading. `levels` are drawn as dashed lines."""
    dimensions = runs.groupby("size")["dimension"].mean()
    ticks = ["all" if np.isinf(size) else f"{kept:,.0f}" for size, kept in dimensions.items()]
    colours = {name: PALETTE[n % len(PALETTE)] for n, name in enumerate(methods)}
    means = {
        reading: rows.pivot_table("F", "size", "method").reindex(index=dimensions.index, columns=methods)
        for reading, rows in runs.groupby("reading", sort=False)
    }
    figure, panels = plt.subplots(1, max(len(means), 1), figsize=(9, 3.6), sharey=True, squeeze=False)
    for panel, (reading, table) in zip(panels.flat, means.items(), strict=False):
        for name, colour in colours.items():
            panel.plot(table[name].to_numpy(), color=colour, marker="o", markersize=4)
        panel.hlines(list(levels.values()), 0, max(len(ticks) - 1, 0.2), color=_GREY, linestyle="--", linewidth=1)
        panel.set_xticks(range(len(ticks)), ticks)
        panel.set(title=reading, xlabel="terms kept", xlim=(-0.2, len(ticks) * 1.15))
    bottom, top = panels[0, 0].get_ylim()
    panels[0, 0].set(ylabel="F", ylim=(bottom, top + 0.08 * (top - bottom)))  # with room for the names
    for panel, table in zip(panels.flat, means.values(), strict=False):
        ends = pd.Series({**table.iloc[-1], **levels}).dropna().sort_values()
        height = -np.inf
        for name, end in ends.items():
            height = max(end, height + 0.05 * (top - bottom))  # so that no name covers another
            panel.text(len(ticks) - 0.85, height, name, color=colours.get(name, _GREY), va="center", size=9)
    return figure


def draw_differences(tables: Mapping[str, pd.DataFrame], what: str, share: float = 0.0) -> Figure:
    """A panel for each table of paired differences, with each column's mean and 95% interval beside a line at zero.

    A table has a row for each sample: in pairs if its index is named "pair", and else each with `share` of the pages.
    """
    names = list(next(iter(tables.values())))
    rows = range(len(names))
    size = (5.8 + 1.5 * len(tables), 1.3 + 0.3 * len(names))
    figure, panels = plt.subplots(1, len(tables), figsize=size, sharex=True, sharey=True, squeeze=False)
    for panel, (title, table) in zip(panels.flat, tables.items(), strict=True):
        means, lows, highs = np.array([interval(in_pairs(table[name]), share=share) for name in names]).T
        colours = np.select([lows > 0, highs < 0], PALETTE[:2], _GREY)
        panel.hlines(rows, lows, highs, colors=list(colours))
        panel.scatter(means, rows, color=colours, zorder=3)
        panel.axvline(0, color="black", linewidth=1)
        panel.set(title=title.replace(", ", ",\n"), yticks=rows, yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    figure.supxlabel(what, fontsize="medium")
    return figure
