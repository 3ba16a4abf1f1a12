"""What notebook 05 calls to summarise a sweep. `Comparison` holds the numbers, and the other names display them."""

from webclust.sweep_summary.answer import summarise
from webclust.sweep_summary.comparison import Comparison
from webclust.sweep_summary.example import example_sweep
from webclust.sweep_summary.rivals import show_rivals
from webclust.sweep_summary.selection import select
from webclust.sweep_summary.swings import show_curves, show_heat_map, show_swings
from webclust.sweep_summary.tables import show_runs, show_scores
from webclust.sweep_summary.verdicts import show_effects, show_flips

__all__ = [
    "Comparison",
    "example_sweep",
    "select",
    "show_curves",
    "show_effects",
    "show_flips",
    "show_heat_map",
    "show_rivals",
    "show_runs",
    "show_scores",
    "show_swings",
    "summarise",
]
