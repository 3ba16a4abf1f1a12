"""Sentences and tables that are computed from results, so that they stay true under any parameters."""

import re
from collections.abc import Iterable, Sequence
from math import isnan

import pandas as pd
from IPython.display import HTML, Markdown, display
from numpy.typing import ArrayLike

from webclust.evaluation import Claim, Verdict, judge, with_overall
from webclust.evaluation.claims import OVERALL, overall
from webclust.outputs import no_maths, plain

_RELATIONS = {Verdict.HELD: "is above", Verdict.NOT_HELD: "is below", Verdict.NO_DIFFERENCE: "is level with"}


def say(markdown: str) -> None:
    """Display commentary. Pass anything that came from the data through `plain` first."""
    display(Markdown(markdown))


def listing(items: Iterable[object]) -> str:
    """'a, b and c', as Markdown that is only text."""
    *others, last = [plain(item) for item in items] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def compare(first: str, second: str, differences: ArrayLike, metric: str, *, share: float = 0.0) -> str:
    """A sentence on paired differences (first minus second) that is true whether the first wins, loses or ties."""
    result = judge("", differences, "", share=share)
    first, second, metric = plain(first), plain(second), plain(metric)
    if result.verdict is Verdict.NOT_TESTABLE:
        return f"{first} and {second} could not be compared on {metric}: {result.basis}."
    relation = _RELATIONS.get(result.verdict, "cannot be told apart from")
    return f"On {metric}, {first} {relation} {second} (difference {result.effect:+.3f}, 95% interval {_span(result)})."


def show_table(table: pd.DataFrame | pd.Series, *, digits: int = 3, index: bool = True) -> None:
    """Display a whole table whose cells may hold text from the data."""
    frame = pd.DataFrame(table)
    html = frame.to_html(index=index, border=0, na_rep="", float_format=lambda value: f"{value:.{digits}f}")
    display(HTML(no_maths(re.sub(r">\s*\n\s*<", "><", html))))


def show_verdicts(claims: Sequence[Claim]) -> None:
    """Display the primary claims, a row for each reading, and apart from them the exploratory ones."""
    for primary, heading in ((True, "The paper's claim"), (False, "Exploratory")):
        lines, before = [], Claim("", Verdict.NOT_TESTABLE)
        for claim in (claim for claim in with_overall(claims) if claim.primary == primary):
            is_new = claim.claim != before.claim
            effect = "" if isnan(claim.effect) else f"{claim.effect:+.3f} ({_span(claim)})"
            verdict = f"**{claim.verdict}**" if claim.reading in ("", OVERALL) else claim.verdict
            basis = plain(claim.basis) if claim.reading != OVERALL and (is_new or claim.basis != before.basis) else ""
            threshold = "" if isnan(claim.threshold) else f"{claim.threshold:.3g}"
            cells = [plain(claim.claim) * is_new, plain(claim.reading), verdict, effect, threshold, basis]
            lines.append(f"| {' | '.join(cells)} |")
            before = claim
        if lines:
            header = f"| {heading} | Reading | Verdict | Effect (interval) | Threshold | Measured as |"
            say("\n".join([header, "|:--|:--|:--|:--|--:|:--|", *lines]))


def conclude(claims: Sequence[Claim]) -> None:
    """Display a line on each primary claim: its verdict in this run and, where readings differ, what each gave."""
    lines = []
    for text in dict.fromkeys(claim.claim for claim in claims if claim.primary):
        own = [claim for claim in claims if claim.claim == text and claim.reading != OVERALL]
        readings = {kind: [claim.reading for claim in own if claim.verdict == kind] for kind in Verdict}
        parts = [f"{kind} with {listing(f'“{name}”' for name in names)}" for kind, names in readings.items() if names]
        verdict = overall(claim.verdict for claim in own)
        reason = plain(own[0].basis) if verdict is Verdict.NOT_TESTABLE else "; ".join(parts) * (len(parts) > 1)
        lines.append(f"- {plain(text)}: **{verdict}**{f' ({reason})' if reason else ''}.")
    say("\n".join(lines))


def _span(claim: Claim) -> str:
    return "unknown, from one value" if isnan(claim.low) else f"{claim.low:+.3f} to {claim.high:+.3f}"
