"""Sentences and tables that are computed from results, so that they stay true under any parameters."""

import re
from collections.abc import Iterable, Sequence
from math import isnan

import pandas as pd
from IPython.display import HTML, Markdown, display
from numpy.typing import ArrayLike

from webclust.evaluation import Verdict, judge
from webclust.outputs import no_maths, plain

RELATIONS = {
    Verdict.HELD: "is above",
    Verdict.NOT_HELD: "is below",
    Verdict.NO_DIFFERENCE: "is level with",
    Verdict.INCONCLUSIVE: "cannot be told apart from",
}


def say(markdown: str) -> None:
    """Display commentary. Pass anything that came from the data through `plain` first."""
    display(Markdown(markdown))


def listing(items: Iterable[object]) -> str:
    """'a, b and c', as Markdown that is only text."""
    *others, last = [plain(item) for item in items] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def span(low: float, high: float) -> str:
    """An interval in words."""
    return "unknown, from one sample" if isnan(low) else f"{low:+.3f} to {high:+.3f}"


def compare(first: str, second: str, differences: ArrayLike, metric: str, *, share: float = 0.0) -> str:
    """A sentence on paired differences (first minus second) that is true whether the first wins, loses or ties."""
    result = judge("", differences, "", share=share)
    if result.verdict is Verdict.NOT_TESTABLE:
        return f"{plain(first)} and {plain(second)} could not be compared on {plain(metric)}: {result.basis}."
    evidence = f"difference {result.effect:+.3f}, 95% interval {span(result.low, result.high)}"
    return f"On {plain(metric)}, {plain(first)} {RELATIONS[result.verdict]} {plain(second)} ({evidence})."


def show_table(table: pd.DataFrame | pd.Series, *, digits: int = 3, index: bool = True) -> None:
    """Display a whole table whose cells may hold text from the data."""
    frame = pd.DataFrame(table)
    html = frame.to_html(index=index, border=0, na_rep="", float_format=lambda value: f"{value:.{digits}f}")
    unindented = re.sub(r">\s*\n\s*<", "><", html)
    display(HTML(no_maths(unindented)))


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose cells are already Markdown."""
    rule = [":--"] * len(headings)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, rule, *rows])
