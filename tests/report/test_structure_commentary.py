"""Notebook 04's sentences, with results in which the paper's method wins, loses and ties."""

import pandas as pd
import pytest

from webclust.report.structure import read_changes, read_cost, read_leads, read_scores

WIN, LOSS, TIE = [0.19, 0.2, 0.21], [-0.29, -0.3, -0.31], [-0.1, 0, 0.1]


@pytest.mark.parametrize(
    ("differences", "reading", "lesson"),
    [
        (WIN, "helps", "The only clear gain, of 0.200, comes from **joint**."),
        (LOSS, "hurts", "The only clear loss, of 0.300, comes from **joint**."),
        (TIE, "cannot tell", "This run shows no clear gain or loss from any of these."),
        ([0, 0, 0], "no change", "This run shows no clear gain or loss from any of these."),
        ([0.5], "cannot tell", "This run shows no clear gain or loss from any of these."),
        ([float("nan")] * 3, "could not be tried", "None of these changes could be tried in this run."),
    ],
)
def test_a_change_is_read_by_its_interval(differences, reading, lesson):
    table, said = read_changes({"joint": differences}, "accuracy").split("\n\n")
    assert table.endswith(f"| {reading} |")
    assert "nan" not in table
    assert said == lesson


def test_the_lesson_passes_over_a_large_gain_that_is_not_clear():
    changes = {"noisy": [0, 0.9, 0.9], "small": [0.01] * 3, "big": WIN, "bad": LOSS}
    assert read_changes(changes, "recall").endswith(
        "The largest clear gain, of 0.200, comes from **big**. The only clear loss, of 0.300, comes from **bad**."
    )


def test_overlapping_splits_make_a_gain_less_clear():
    changes = {"joint": [0.07, 0.1, 0.13]}
    assert "helps" in read_changes(changes, "accuracy")
    assert "cannot tell" in read_changes(changes, "accuracy", test_share=0.25)


@pytest.mark.parametrize(
    ("paper", "svm", "expected"),
    [
        ([0.9, 0.7], [0.6, 0.5], "The highest mean is 0.900, from rules on “joint”."),
        ([0.4, 0.7], [0.6, 0.5], "The lowest mean is 0.400, from rules on “joint”."),
        ([1, 0.7], [1, 0.5], "The highest mean is 1.000, shared by 2 pairings."),
        ([1, 1], [1, 1], "Every mean is 1.000"),
    ],
)
def test_no_winner_is_named_in_a_tie(paper, svm, expected):
    assert expected in read_scores(pd.DataFrame({"rules": paper, "SVM": svm}, index=["joint", "words"]), 0.3)


@pytest.mark.parametrize(
    ("distances", "expected"), [(4000, "40 times less than"), (40, "2.5 times more than"), (101, "about as much as")]
)
def test_the_cost_is_read_in_either_direction(distances, expected):
    steps = pd.Series({"counting tags and edges": 10, "mining": 25, "reducts": 75, "tree distances": distances})
    assert f"costs {expected} tree distances" in read_cost(steps)
    assert "no steps" in read_cost(steps * float("nan"))


def test_the_class_with_the_most_telling_subtree_is_named_as_text():
    said = read_leads(pd.DataFrame({"*a*": [0.1, 0.8], "b": [0.05, -0.8], "c": [0.05, 0]}))
    assert "80 percentage points, for &#42;a&#42;. For b and c, even the best subtree leads by 5." in said
    assert read_leads(pd.DataFrame({"a": [1.0], "b": [1.0]})).startswith("In every class")
