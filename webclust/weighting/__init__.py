"""Term weighting with HTML markup (Casillas, Fresno, Martínez and Montalvo, 2005)."""

from webclust.weighting.fuzzy import FuzzySystem
from webclust.weighting.reductions import TermRanking, min_max, min_max_near
from webclust.weighting.rules import fuzzy_system
from webclust.weighting.schemes import ACC_COEFFICIENTS, CRITERIA, WEIGHTINGS, acc, fcc, fuzzy_inputs, weigh

__all__ = [
    "ACC_COEFFICIENTS",
    "CRITERIA",
    "WEIGHTINGS",
    "FuzzySystem",
    "TermRanking",
    "acc",
    "fcc",
    "fuzzy_inputs",
    "fuzzy_system",
    "min_max",
    "min_max_near",
    "weigh",
]
