"""Headlines as a table: the paper's figure beside ours."""

from collections.abc import Iterable
from math import isnan

from webclust.evaluation import Headline, Verdict
from webclust.outputs import plain
from webclust.report.commentary import markdown_table, span

HEADINGS = [
    "Claim",
    "The paper's figure, as we read it",
    "Ours (interval)",
    "Between corpora",
    "Direction",
    "Size",
    "Depends on",
]


def headline_table(headlines: Iterable[Headline]) -> str:
    """A row of Markdown for each headline."""
    return markdown_table(HEADINGS, map(_cells, headlines))


def _cells(found: Headline) -> list[str]:
    has_figure = not isnan(found.paper)
    is_tested = found.direction is not Verdict.NOT_TESTABLE
    has_spread = len(found.by_corpus) > 1
    return [
        plain(found.claim),
        f"{found.paper:+.3g}" if has_figure else "none given",
        f"{found.effect:+.3f} ({span(found.low, found.high)})" if is_tested else "",
        f"{span(found.least, found.most)}, on {len(found.by_corpus)}" if has_spread else "",
        f"**{found.direction}**",
        f"**{found.size}**" if has_figure else "",
        "; ".join(map(plain, found.depends_on)),
    ]
