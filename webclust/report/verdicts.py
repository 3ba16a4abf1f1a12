"""The verdicts of one run, as tables and as a conclusion."""

from collections.abc import Sequence
from math import isnan

from IPython.display import Markdown, update_display

from webclust.corpora import CORPORA
from webclust.evaluation import Claim, Verdict
from webclust.evaluation.readings import dissenting, readings_by_claim
from webclust.outputs import own_name, plain
from webclust.report.commentary import listing, markdown_table, say, span

OWN_RESULT = "webclust-own-result"  # the id of the display that `answer` keeps free at the top of a notebook


def show_verdicts(claims: Sequence[Claim]) -> None:
    """Display the primary claims under the main reading, then their other readings, then the exploratory claims."""
    groups = readings_by_claim(claims).values()
    readings = [claim for group in groups for claim in group]
    tables = {
        "The paper's claim": [claim for claim in readings if claim.primary and claim.main],
        "Under other readings": [claim for claim in readings if claim.primary and not claim.main],
        "Exploratory": [claim for claim in readings if not claim.primary],
    }
    for heading, rows in tables.items():
        if rows:
            say(_table(heading, rows))


def conclude(claims: Sequence[Claim], *, corpus: str | None = None) -> None:
    """Display a line on each primary claim: its verdict in this run, and any reading that would change it.

    If `corpus` is the reader's own data, the same lines also go to the top of the notebook, above the published answer.
    """
    groups = readings_by_claim(claims).values()
    lines = "\n".join(_conclusion(readings) for readings in groups if readings[0].primary)
    say(lines)
    if corpus is not None and corpus not in CORPORA:
        heading = f"**On your data, “{plain(own_name(corpus))}”, this run found:**"
        warning = "What follows is the published answer, which comes from other data and **not from yours**."
        update_display(Markdown(f"{heading}\n\n{lines}\n\n---\n\n{warning}"), display_id=OWN_RESULT)


def _table(heading: str, claims: Sequence[Claim]) -> str:
    """A row for each claim. A claim's wording and its basis are not repeated from the row above."""
    rows = []
    above = Claim("", Verdict.NOT_TESTABLE)
    for claim in claims:
        is_new = claim.claim != above.claim
        text = plain(claim.claim) if is_new else ""
        verdict = f"**{claim.verdict}**" if claim.main else str(claim.verdict)
        effect = "" if isnan(claim.effect) else f"{claim.effect:+.3f} ({span(claim.low, claim.high)})"
        threshold = "" if isnan(claim.threshold) else f"{claim.threshold:.3g}"
        basis = plain(claim.basis) if is_new or claim.basis != above.basis else ""
        rows.append([text, plain(claim.reading), verdict, effect, threshold, basis])
        above = claim
    return markdown_table([heading, "Reading", "Verdict", "Effect (95% interval)", "Threshold", "Measured as"], rows)


def _conclusion(readings: Sequence[Claim]) -> str:
    """A line of a list on one claim, whose main reading comes first."""
    main = readings[0]
    if main.verdict is Verdict.NOT_TESTABLE:
        return f"- {plain(main.claim)}: **{main.verdict}** ({plain(main.basis)})."
    line = f"- {plain(main.claim)}: **{main.verdict}** ({main.effect:+.3f}, interval {span(main.low, main.high)})."
    if not isnan(main.paper):
        line += f" The paper's figure, as we read it, is {main.paper:+.3g}."
    others = [f"{other.verdict} with “{other.reading}”" for other in dissenting(readings)]
    if others:
        line += f" That depends on the reading: {listing(others)}."
    return line
