"""Term weighting with HTML markup (Casillas, Fresno, Martínez and Montalvo, 2005)."""

from webclust.weighting.fuzzy import fuzzy_system
from webclust.weighting.reductions import TermRanking, min_max
from webclust.weighting.samples import scramble_markup
from webclust.weighting.schemes import WEIGHTINGS, acc, fcc, fuzzy_inputs, weigh
