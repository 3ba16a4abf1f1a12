import numpy as np
import pytest
from scipy import stats

from webclust.evaluation import beats_chance, claims_frame, interval, judge, judge_within, with_overall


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


def overall(*readings):
    claims = [judge("claim", gains, "", reading=str(number)) for number, gains in enumerate(readings)]
    return with_overall(claims)[-1].verdict


def test_a_verdict_depends_on_a_reading_only_if_the_readings_clearly_differ():
    wins = np.array([0.05, 0.10, 0.15, 0.10])
    noisy = wins + np.array([0.2, -0.2, 0.1, -0.1])
    assert judge("", noisy, "").verdict == "inconclusive"
    assert overall(wins, noisy) == "held"
    assert overall(noisy, wins) == "inconclusive"
    assert overall(wins, -wins) == "depends on the reading"
    assert overall(wins, wins + 0.3) == "held"
    assert overall(wins, []) == "held"


def test_the_main_reading_is_the_one_that_says_so_or_else_the_first():
    claims = [judge("a", [1, 2], "", reading="x"), judge("a", [1, 3], "", reading="y", main=True), judge("b", [1], "")]
    table = claims_frame(with_overall(claims))
    assert table.loc[table["main"], ["claim", "reading"]].to_numpy().tolist() == [["a", "y"], ["b", ""]]
    assert table.loc[table["reading"] == "x", "shift"].item() == -0.5


def test_chance_must_be_beaten_by_the_margin():
    assert beats_chance([0.2, 0.21, 0.22])
    assert not beats_chance([0.010, 0.011, 0.012])
    assert beats_chance([0.6])


def test_the_table_says_which_claims_are_primary_and_what_they_had_to_clear():
    table = claims_frame([judge("a", [0.99, 1.0], "", above=0.98, family=2, reading="words"), judge("b", [1, 2], "")])
    assert table[["primary", "reading", "threshold"]].to_numpy().tolist() == [[True, "words", 0.98], [False, "", 0.0]]
