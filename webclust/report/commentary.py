"""Sentences and tables that are computed from results, so that they stay true under any parameters."""

import json
import re
from collections.abc import Iterable, Sequence
from math import isnan

import pandas as pd
from IPython.display import HTML, Markdown, display
from numpy.typing import ArrayLike

from webclust.evaluation import Claim, Verdict, claims_frame, judge
from webclust.outputs import TABLES_MEDIA_TYPE, no_maths

_MARKUP = re.compile(r"[\\`*_{}\[\]<>#|~&!@]|:(?=\S)|^[-+=]|(?<=\d)[.)](?= )|(?<=www)\.")


def say(markdown: str) -> None:
    """Display commentary. Pass anything that came from the data through `plain` first."""
    display(Markdown(markdown))


def plain(text: object) -> str:
    """Text for use inside Markdown that cannot become markup, a link or mathematics."""
    escaped = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(str(text).split()))
    return no_maths(escaped)


def listing(items: Iterable[object]) -> str:
    """'a, b and c', as Markdown that is only text."""
    *others, last = [plain(item) for item in items] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def compare(first: str, second: str, differences: ArrayLike, metric: str, *, test_share: float = 0.0) -> str:
    """A sentence on paired differences (first minus second) that is true whether the first wins, loses or ties."""
    result = judge("", differences, "", test_share=test_share)
    first, second, metric = plain(first), plain(second), plain(metric)
    if result.verdict is Verdict.NOT_TESTABLE:
        return f"{first} and {second} could not be compared on {metric}."
    relation = {Verdict.HELD: "is above", Verdict.NOT_HELD: "is below"}.get(result.verdict, "cannot be told apart from")
    return f"On {metric}, {first} {relation} {second} (difference {result.effect:+.3f}, {_interval_text(result)})."


def show_table(table: pd.DataFrame | pd.Series, *, digits: int = 3, index: bool = True) -> None:
    """Display a whole table whose cells may hold text from the data."""
    frame = pd.DataFrame(table)
    html = frame.to_html(index=index, border=0, na_rep="", float_format=lambda value: f"{value:.{digits}f}")
    display(HTML(no_maths(re.sub(r">\s*\n\s*<", "><", html))))


def show_verdicts(claims: Sequence[Claim]) -> None:
    """Display the claims as a table, with a count of each verdict."""
    lines = ["| Claim | Verdict | Effect | Measured as |", "|:--|:--|:--|:--|"]
    for claim in claims:
        effect = "" if isnan(claim.effect) else f"{claim.effect:+.3f} ({_interval_text(claim)})"
        lines.append(f"| {plain(claim.claim)} | **{claim.verdict}** | {effect} | {plain(claim.basis)} |")
    verdicts = [claim.verdict for claim in claims]
    tally = listing(f"{verdicts.count(verdict)} {verdict}" for verdict in Verdict if verdict in verdicts)
    say("\n".join(lines) + f"\n\nVerdicts in this run: {tally}.")


def publish(results: pd.DataFrame, claims: Sequence[Claim]) -> None:
    """Hand the two tables to `webclust run`, which saves them as results.csv and claims.csv."""
    first = ["method", "metric", "value", "seed"]
    tables = {
        "results": results[first + [name for name in results if name not in first]],
        "claims": claims_frame(claims),
    }
    payload = {name: json.loads(table.to_json(orient="split", index=False)) for name, table in tables.items()}
    summary = f"{len(results):,} measurements for results.csv, {len(claims)} verdicts for claims.csv"
    display({TABLES_MEDIA_TYPE: payload, "text/plain": summary}, raw=True)


def _interval_text(claim: Claim) -> str:
    return "one value, so no interval" if isnan(claim.low) else f"95% interval {claim.low:+.3f} to {claim.high:+.3f}"
