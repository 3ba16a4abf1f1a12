"""Term weighting with HTML markup (Casillas, Fresno, Martínez and Montalvo, 2005)."""

from webclust.weighting.reductions import TermRanking, min_max
from webclust.weighting.rules import fuzzy_system
from webclust.weighting.schemes import WEIGHTINGS, acc, fcc, fuzzy_inputs, weigh

__all__ = ["WEIGHTINGS", "TermRanking", "acc", "fcc", "fuzzy_inputs", "fuzzy_system", "min_max", "weigh"]
