"""What a notebook's reader sees: figures, tables, and commentary computed from results."""

from webclust.errors import counted
from webclust.report.commentary import (
    compare,
    conclude,
    listing,
    plain,
    say,
    show_table,
    show_verdicts,
)
from webclust.report.publishing import publish
from webclust.report.style import PALETTE, show, use_style
from webclust.report.teaching import agree, check, show_tree, slider

__all__ = [
    "PALETTE",
    "agree",
    "check",
    "compare",
    "conclude",
    "counted",
    "listing",
    "plain",
    "publish",
    "say",
    "show",
    "show_table",
    "show_tree",
    "show_verdicts",
    "slider",
    "use_style",
]
