import numpy as np
import pytest
from scipy import stats

from webclust.evaluation import beats_chance, claims_frame, interval, judge, judge_within
from webclust.evaluation.claims import overall


def test_the_interval_is_students_and_widens_for_overlap_and_for_a_family():
    values = [0.1, 0.4, 0.35, 0.2]
    test = stats.ttest_1samp(values, 0)
    assert interval(values)[1:] == pytest.approx(tuple(test.confidence_interval()))
    assert interval(values, family=5)[1:] == pytest.approx(tuple(test.confidence_interval(0.99)))
    assert interval(values, share=0.25)[1] < interval(values)[1]


@pytest.mark.parametrize(
    ("differences", "beats", "within"),
    [
        ([0.10, 0.11, 0.12], "held", "not held"),
        ([-0.10, -0.11, -0.12], "not held", "not held"),
        ([0.010, 0.011, 0.012], "no meaningful difference", "held"),
        ([-0.010, -0.011, -0.012], "no meaningful difference", "held"),
        ([-0.1, 0.1, 0.05], "inconclusive", "inconclusive"),
        ([1e-16, 1e-16, 1e-16], "not testable here", "held"),
        ([0.3], "inconclusive", "inconclusive"),
        ([], "not testable here", "not testable here"),
    ],
)
def test_verdicts(differences, beats, within):
    assert judge("claim", differences, "").verdict == beats
    assert judge_within("claim", differences, "").verdict == within


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["held", "held"], "held"),
        (["held", "not held"], "depends on the reading"),
        (["held", "not testable here"], "held"),
        (["not testable here"] * 2, "not testable here"),
        (["no meaningful difference", "not held"], "not held"),
    ],
)
def test_readings_come_to_one_verdict(verdicts, expected):
    assert overall(verdicts) == expected


def share_held(effect, n_papers=600, **options):
    """How often any of a paper's three claims holds, on ten overlapping halves of 100 generated pages."""
    random, n_held = np.random.default_rng(0), 0
    for _ in range(n_papers):
        pages = random.normal(effect, 0.3, (3, 100))
        halves = random.random((10, 100)).argsort()[:, :50]
        n_held += any(judge("", own[halves].mean(axis=1), "", **options).verdict == "held" for own in pages)
    return n_held / n_papers


def test_with_no_effect_one_paper_in_twenty_at_most_has_a_claim_that_holds():
    assert share_held(0, share=0.5, family=3) <= 0.05
    assert share_held(0, 100) > 0.3  # which is what comes of taking the halves as independent


def test_a_planted_effect_is_found():
    assert share_held(0.15, 100, share=0.5, family=3) > 0.95


def test_chance_must_be_beaten_by_the_margin():
    assert beats_chance([0.2, 0.21, 0.22])
    assert not beats_chance([0.010, 0.011, 0.012])


def test_the_table_says_which_claims_are_primary_and_what_they_had_to_clear():
    table = claims_frame([judge("a", [0.99, 1.0], "", above=0.98, family=2, reading="words"), judge("b", [1, 2], "")])
    assert table[["primary", "reading", "threshold"]].to_numpy().tolist() == [[True, "words", 0.98], [False, "", 0.0]]
