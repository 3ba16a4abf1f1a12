"""Scores for clusterings, and verdicts on claims."""

from webclust.evaluation.claims import (
    Claim,
    Verdict,
    claims_frame,
    interval,
    judge,
    judge_all,
    judge_share,
    judge_within,
    untestable,
)
from webclust.evaluation.metrics import (
    ari,
    b_cubed,
    entropy,
    f_measure,
    majority_precision,
    nmi,
    pair_f1,
    precision,
    purity,
    recall,
    score,
)

__all__ = [
    "Claim",
    "Verdict",
    "ari",
    "b_cubed",
    "claims_frame",
    "entropy",
    "f_measure",
    "interval",
    "judge",
    "judge_all",
    "judge_share",
    "judge_within",
    "majority_precision",
    "nmi",
    "pair_f1",
    "precision",
    "purity",
    "recall",
    "score",
    "untestable",
]
