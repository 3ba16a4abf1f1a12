"""Figures for the notebook on term weighting."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy import sparse

from webclust.clustering.labels import centroids
from webclust.evaluation import interval
from webclust.records import Document
from webclust.report.bubbles import columns
from webclust.report.figures import PALETTE
from webclust.text import Language
from webclust.weighting import WEIGHTINGS, FuzzySystem

_COLOURS = dict(zip(WEIGHTINGS, [PALETTE[n] for n in (6, 5, 8, 0, 3, 2, 1, 4, 7)], strict=True))
_MARKERS = dict(zip(WEIGHTINGS, "xv^sPDo<>", strict=True))
_RIVALS = ("FCC", "TF-IDF")
_LINE_WIDTH, _MOST_WORDS = 64, 110


def draw_sets(system: FuzzySystem) -> Figure:
    """The membership functions of the inputs."""
    shown = ["frequency", "emphasis", "title", "place"]
    figure, panels = plt.subplots(1, len(shown), figsize=(10, 2.3), sharey=True)
    x = np.linspace(0, 1, 201)
    for panel, variable in zip(panels, shown, strict=True):
        for colour, (label, corners) in zip(PALETTE, system.sets[variable].items(), strict=False):
            truth = system.membership(variable, label, x)
            panel.plot(x, truth, color=colour)
            panel.fill_between(x, truth, color=colour, alpha=0.12)
            panel.text((corners[1] + corners[2]) / 2, 1.04, label, color=colour, ha="center", size=8)
        panel.set(xlabel=variable, ylim=(0, 1.2), xlim=(-0.08, 1.08), yticks=[0, 0.5, 1])
    panels[0].set_ylabel("degree of truth")
    return figure


def draw_surface(system: FuzzySystem) -> Figure:
    """The weight against frequency and emphasis, in and out of the title and of the preferred places."""
    figure, panels = plt.subplots(1, 4, figsize=(10, 2.8), sharey=True)
    frequency, emphasis = np.meshgrid(*[np.linspace(0, 1, 81)] * 2)
    for panel, (title, position) in zip(panels, product((0, 1), repeat=2), strict=True):
        weight = system.infer({"frequency": frequency, "emphasis": emphasis, "title": title, "position": position})
        image = panel.imshow(weight, origin="lower", extent=(0, 1, 0, 1), vmin=0, vmax=1, cmap="YlOrRd")
        panel.set_title(f"{'in' if title else 'not in'} the title,\n{'start or end' if position else 'middle'} of page")
        panel.set(xlabel="frequency", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        panel.grid(False)
    panels[0].set_ylabel("emphasis")
    figure.colorbar(image, ax=panels, label="weight", shrink=0.8)
    return figure


def draw_page(page: Document, language: Language, weights: Mapping[str, pd.Series]) -> Figure:
    """One page once for each weighting, its words shaded by their share of that weighting's largest weight."""
    words = list(_typeset(page, language))
    n_lines, n_rows = max((word[1] for word in words), default=0) + 1, -(-len(weights) // 2)
    figure, panels = plt.subplots(n_rows, 2, figsize=(10, n_rows * (0.175 * n_lines + 0.4)), squeeze=False)
    for panel in panels.flat:
        panel.set(xlim=(-0.5, _LINE_WIDTH), ylim=(n_lines - 0.4, -0.6))
        panel.axis("off")
    for panel, (name, series) in zip(panels.flat, weights.items(), strict=False):
        by_term = series.to_dict()
        panel.set_title(name, loc="left", weight="bold")
        largest = max(by_term.values(), default=0) or 1
        for column, line, word, term, stressed in words:
            shade = plt.get_cmap("Oranges")(0.62 * by_term.get(term, 0) / largest) if term in by_term else "none"
            panel.add_patch(Rectangle((column - 0.2, line - 0.48), columns(word) + 0.4, 0.92, color=shade, lw=0))
            font = {"family": ["DejaVu Sans Mono", *plt.rcParams["font.family"]], "size": 8.6}
            colour = "black" if term in by_term else "#999999"
            bold = stressed and word.isascii()  # the font for Chinese has no bold face, so we underline too
            panel.text(column, line, word, font, va="center", color=colour, weight="bold" if bold else "normal")
            if stressed:
                panel.add_patch(Rectangle((column, line + 0.34), columns(word), 0.07, color=colour, lw=0))
    return figure


def _typeset(page: Document, language: Language) -> Iterator[tuple[int, int, str, str, bool]]:
    """Column, line, spelling, term and emphasis of the page's opening words, under a line for its title."""
    line = 0
    for prefix, text, spans in (("Title:", page.title[:200], ()), ("Body:", page.text[:3000], page.emphasis)):
        yield 0, line, prefix, "", False
        column = len(prefix) + 1
        for start, end, term in language.spans(text)[:_MOST_WORDS]:
            word = text[start:end][:30]
            if column + columns(word) > _LINE_WIDTH:
                column, line = 0, line + 1
            yield column, line, word, term, any(first <= start < last for first, last in spans)
            column += columns(word) + 1
        line += 1


def draw_curves(runs: pd.DataFrame, reduction: str, baselines: Mapping[str, float]) -> Figure:
    """F against dimension for each weighting, with 95% intervals over seeds: one panel for each column model."""
    figure, panels = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True, sharex=True)
    titles = {"none": "the weights as they are", "idf": "with CLUTO's IDF on top"}
    for panel, (column_model, title) in zip(panels, titles.items(), strict=True):
        chosen = runs[(runs["reduction"] == reduction) & (runs["columns"] == column_model)]
        for method, rows in chosen.groupby("method", sort=False):
            by_size = rows.groupby("size")
            mean, low, high = np.array([interval(values) for _, values in by_size["F"]]).T
            x, colour = by_size["dimension"].first(), _COLOURS.get(method, "black")
            line = {"ls": ":" if method in ("EFCC", "AddFCC") else "-", "lw": 2.4 if method == "FCC" else 1.3}
            panel.plot(x, mean, color=colour, marker=_MARKERS.get(method, "*"), ms=4.5, label=method, **line)
            if x.nunique() > 1:
                panel.fill_between(x, low, high, color=colour, alpha=0.2 if method in _RIVALS else 0.07, lw=0)
            else:
                panel.vlines(x, low, high, color=colour, alpha=0.3, lw=4)  # a band would have no width
        for (name, level), dashes in zip(baselines.items(), ("--", "-."), strict=False):
            panel.axhline(level, color="#777777", ls=dashes, lw=1, label=name)
        panel.set(xscale="log", xlabel="dimension (terms kept)", title=f"{reduction}: {title}")
        panel.xaxis.set_major_locator(plt.LogLocator(subs=(1, 2, 5)))
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.xaxis.set_minor_formatter(plt.NullFormatter())
    kept = runs.loc[runs["reduction"] == reduction, "dimension"]
    smallest, largest = (kept.min(), kept.max()) if len(kept) else (1, 10)
    margin = 1.12 if largest > 4 * smallest else 2  # a narrow range would have no ticks
    panels[0].set(ylabel="F", xlim=(max(smallest / margin, 0.8), largest * margin))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def draw_confusion(classes: Sequence[str], labels: np.ndarray, rows: sparse.csr_array, terms: np.ndarray) -> Figure:
    """Pages by cluster and class. A cluster is named by the terms that weigh most in it, beyond their usual weight."""
    centres = centroids(rows, labels).toarray()
    telling = centres - centres.mean(axis=0) * (len(centres) > 1)
    table = pd.crosstab(labels, np.array(classes))
    table = table.iloc[np.argsort(table.to_numpy().argmax(axis=1), kind="stable")]
    names = [" ".join(terms[np.argsort(-telling[n])[:4]]) if n >= 0 else "(no terms left)" for n in table.index]
    figure, panel = plt.subplots(figsize=(min(4.5 + 0.45 * table.shape[1], 14), 1.8 + 0.28 * len(table)))
    numbers = table.map(lambda count: str(count or ""))
    cells = {"annot": numbers, "fmt": "", "annot_kws": {"size": 8}, "linewidths": 0.5, "cbar": False, "cmap": "Blues"}
    sns.heatmap(table.div(table.sum(axis=1), axis=0), ax=panel, yticklabels=names, xticklabels=True, **cells)
    panel.set(xlabel="class", ylabel="cluster, by its top terms")
    plt.setp(panel.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
    plt.setp(panel.get_yticklabels(), rotation=0)
    return figure


def draw_changes(changes: pd.DataFrame) -> Figure:
    """Each column's mean and 95% interval, as a dot with whiskers about a line at zero."""
    mean, low, high = np.array([interval(changes[name]) for name in changes]).T
    figure, panel = plt.subplots(figsize=(7, 0.9 + 0.28 * changes.shape[1]))
    colours = [_COLOURS.get(name.split()[0], "black") for name in changes]
    panel.hlines(list(changes), low, high, colors=colours)
    panel.scatter(mean, list(changes), color=colours, zorder=3)
    panel.axvline(0, color="black", lw=1)
    panel.invert_yaxis()
    panel.set_xlabel("change in F (to the right: the altered weighting is better)")
    return figure
