"""Scores for clusterings, and verdicts on claims."""

from webclust.evaluation.claims import (
    Claim,
    Verdict,
    beats_chance,
    claims_frame,
    interval,
    judge,
    judge_within,
    untestable,
    with_overall,
)
from webclust.evaluation.metrics import ari, f_measure, majority_precision, nmi, score

__all__ = [
    "Claim",
    "Verdict",
    "ari",
    "beats_chance",
    "claims_frame",
    "f_measure",
    "interval",
    "judge",
    "judge_within",
    "majority_precision",
    "nmi",
    "score",
    "untestable",
    "with_overall",
]
