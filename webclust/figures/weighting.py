"""Figures for the notebook on term weighting."""

from collections.abc import Iterator, Mapping, Sequence
from unicodedata import east_asian_width

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from webclust.evaluation import interval
from webclust.records import Document
from webclust.report import PALETTE
from webclust.text import Language
from webclust.weighting.fuzzy import FuzzySystem

_LINE_WIDTH, _OPENING = 100, 480  # characters


def draw_inference(system: FuzzySystem, inputs: Mapping[str, float], strengths: pd.Series) -> Figure:
    """Above, each input on its membership functions. Below, the strength of each rule that fires."""
    figure, panels = plt.subplot_mosaic([list(inputs), ["rules"] * len(inputs)], figsize=(9, 4.4))
    x = np.linspace(0, 1, 201)
    for variable, value in inputs.items():
        for colour, (label, corners) in zip(PALETTE, system.sets[variable].items(), strict=False):
            panels[variable].plot(x, system.membership(variable, label, x), color=colour)
            panels[variable].text((corners[1] + corners[2]) / 2, 1.07, label, color=colour, ha="center", size=8)
        panels[variable].vlines(value, 0, 1, color="black", linestyle=":")
        panels[variable].set(xlabel=f"{variable} = {value:.2f}", xlim=(-0.22, 1.3), ylim=(0, 1.25))
        panels[variable].set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    panels[next(iter(inputs))].set_ylabel("degree of truth")
    fired = system.rules[strengths > 1e-9]
    names = ["if " + ", ".join(f"{name} {rule[name]}" for name in inputs) for rule in fired.to_dict("records")]
    bars = panels["rules"].barh(range(len(fired)), strengths[fired.index], height=0.8, color=PALETTE[5])
    panels["rules"].bar_label(bars, [f" {a}: {b}" for a, b in zip(names, fired["relevance"], strict=True)], size=8)
    panels["rules"].set(xlim=(0, 2.5), xticks=[0, 1], yticks=[], ylim=(max(len(fired), 3) - 0.4, -0.6))
    panels["rules"].set_xlabel("strength of each rule that fires", loc="left")
    figure.suptitle(f"The term's weight is {system.infer(inputs):.3f}", weight="bold")
    return figure


def most_readable(pages: Sequence[Document], language: Language) -> int:
    """Which page opens most like prose (with the most different stop words), and has a title and emphasis there."""

    def merit(page: Document) -> tuple[bool, bool, int]:
        stops = {page.text[start:end] for start, end, term in language.spans(page.text[:_OPENING]) if not term}
        has_title = page.title[:1].isalpha() and bool(language.terms(page.title))
        return any(start < _OPENING for start, _ in page.emphasis), has_title, sum(map(str.islower, stops))

    return max(range(len(pages)), key=lambda n: merit(pages[n]))


def draw_page(page: Document, language: Language, weights: Mapping[str, pd.Series]) -> Figure:
    """A page's opening once for each weighting, its words shaded by their share of the largest weight among them."""
    words = list(_typeset(page, language))
    n_lines = words[-1][1] + 1
    figure, panels = plt.subplots(len(weights), figsize=(8.8, len(weights) * (0.22 * n_lines + 0.4)), squeeze=False)
    for panel, (name, series) in zip(panels.flat, weights.items(), strict=True):
        panel.set(xlim=(0, _LINE_WIDTH), ylim=(n_lines - 0.4, -0.6))
        panel.set_title(name, loc="left", weight="bold")
        panel.axis("off")
        largest = max(series.get(word[3], 0) for word in words) or 1
        for column, line, word, term, stressed in words:
            shade = plt.get_cmap("Oranges")(0.62 * series.get(term, 0) / largest) if term in series else "none"
            font = {"family": ["DejaVu Sans Mono", *plt.rcParams["font.family"]], "weight": 700 if stressed else 400}
            box, colour = {"fc": shade, "lw": 0, "pad": 1.2}, "black" if term in series else "#888888"
            panel.text(column, line, word, font, size=10, va="center", color=colour, bbox=box)
    return figure


def _typeset(page: Document, language: Language) -> Iterator[tuple[int, int, str, str, bool]]:
    """Column, line, spelling (with the punctuation after it), term and emphasis of each word."""
    line = 0
    for prefix, text, spans in (("Title:", page.title[:200], ()), ("Body:", page.text, page.emphasis)):
        yield 0, line, prefix, "", False
        column, found = len(prefix) + 1, [span for span in language.spans(text[: _OPENING + 40]) if span[0] < _OPENING]
        for start, end, term in found:
            word = text[start:end][:30] + (text[end : end + 1] if text[end : end + 1] in ".,;:!?-'’。，" else "")
            width = sum(1.2 + 0.5 * (east_asian_width(letter) in "WF") if letter > "~" else 1 for letter in word)
            if column + width > _LINE_WIDTH:
                column, line = 0, line + 1
            yield column, line, word, term, any(first <= start < last for first, last in spans)
            is_joined = not word[-1].isalnum() and text[end + 1 : end + 2].isalnum()  # as in "it's"
            column += round(width) + (not is_joined)
        line += 1


def draw_curves(runs: pd.DataFrame, methods: Sequence[str], levels: Mapping[str, float]) -> Figure:
    """Mean F against the number of terms, with a panel for each reading. `levels` are drawn as dashed lines."""
    readings, ticks = runs.groupby("reading", sort=False), runs.groupby("size")["dimension"].mean()
    figure, panels = plt.subplots(1, len(readings), figsize=(9, 3.8), sharey=True, squeeze=False)
    means = {reading: rows.pivot_table("F", "size", "method").reindex(ticks.index) for reading, rows in readings}
    for panel, table in zip(panels.flat, means.values(), strict=True):
        for n, name in enumerate(methods):
            panel.plot(table.reindex(columns=[name]).to_numpy(), color=PALETTE[n % len(PALETTE)], marker="o", ms=4)
        panel.hlines(list(levels.values()), 0, max(len(ticks) - 1, 0.2), color="#777777", ls="--", lw=1)
    bottom, top = panels[0, 0].get_ylim()
    panels[0, 0].set_ylim(top=top + 0.08 * (top - bottom))  # room for labels
    for panel, (reading, table) in zip(panels.flat, means.items(), strict=True):
        ends, height = pd.Series({**table.iloc[-1].reindex(methods), **levels}).dropna().sort_values(), -np.inf
        for name, end in ends.items():
            height = max(end, height + 0.05 * (top - bottom))  # so that no label covers another
            colour = PALETTE[methods.index(name) % len(PALETTE)] if name in methods else "#777777"
            panel.text(len(ticks) - 0.85, height, name, color=colour, va="center", size=9)
        panel.set_xticks(range(len(ticks)), [*map("{:,.0f}".format, ticks.iloc[:-1]), "all"])
        panel.set(
            title=reading, xlabel="terms kept", xlim=(-0.2, len(ticks) * 1.2), ylabel="F" * (panel is panels[0, 0])
        )
    return figure


def draw_differences(tables: Mapping[str, pd.DataFrame], what: str, share: float) -> Figure:
    """A panel for each table of paired differences, with each column's mean and 95% interval beside a line at zero."""
    names = list(next(iter(tables.values())))
    size, rows = (5.8 + 0.8 * len(tables), 1.3 + 0.28 * len(names)), (len(names) - 0.5, -0.5)
    figure, panels = plt.subplots(1, len(tables), figsize=size, sharex=True, sharey=True, squeeze=False)
    for panel, (title, table) in zip(panels.flat, tables.items(), strict=True):
        mean, low, high = np.array([interval(table[name], share=share) for name in names]).T
        colours = np.select([low > 0, high < 0], PALETTE[:2], "#777777")
        panel.hlines(range(len(names)), low, high, colors=list(colours))
        panel.scatter(mean, range(len(names)), color=colours, zorder=3)
        panel.axvline(0, color="black", lw=1)
        panel.set(title=title.replace(", ", ",\n"), yticks=range(len(names)), yticklabels=names, ylim=rows)
    figure.supxlabel(what, fontsize="medium")
    return figure
