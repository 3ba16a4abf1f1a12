"""What a notebook's reader sees: figures, tables, and commentary computed from results."""

from webclust.errors import counted
from webclust.outputs import plain
from webclust.report.commentary import compare, listing, say, show_table
from webclust.report.exercises import agree, check
from webclust.report.publishing import publish
from webclust.report.rivals import against_rivals
from webclust.report.style import PALETTE, show, use_style
from webclust.report.verdicts import conclude, show_verdicts
from webclust.report.widgets import show_tree, slider

__all__ = [
    "PALETTE",
    "against_rivals",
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
