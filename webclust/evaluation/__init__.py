"""Scores for clusterings, and verdicts on claims."""

from webclust.evaluation.claims import Claim, Verdict, beats_chance, claims_frame, judge, judge_within, untestable
from webclust.evaluation.headlines import Headline, headline
from webclust.evaluation.intervals import disjoint_halves, interval
from webclust.evaluation.metrics import ari, f_measure, majority_precision, nmi, score
from webclust.evaluation.readings import with_overall

__all__ = [
    "Claim",
    "Headline",
    "Verdict",
    "ari",
    "beats_chance",
    "claims_frame",
    "disjoint_halves",
    "f_measure",
    "headline",
    "interval",
    "judge",
    "judge_within",
    "majority_precision",
    "nmi",
    "score",
    "untestable",
    "with_overall",
]
