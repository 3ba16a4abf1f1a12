"""What a notebook shows: figures, tables and commentary computed from results."""

from webclust.report.commentary import compare, listing, plain, publish, say, show_table, show_verdicts
from webclust.report.figures import PALETTE, show, use_style

__all__ = [
    "PALETTE",
    "compare",
    "listing",
    "plain",
    "publish",
    "say",
    "show",
    "show_table",
    "show_verdicts",
    "use_style",
]
