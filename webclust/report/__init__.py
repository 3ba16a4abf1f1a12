"""What readers see: figures, tables, commentary computed from results, and HTML."""

from typing import TYPE_CHECKING

from webclust.lazy import lazy_exports

if TYPE_CHECKING:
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
__getattr__ = lazy_exports(
    __name__, dict.fromkeys(__all__, "commentary") | dict.fromkeys(["PALETTE", "show", "use_style"], "figures")
)
