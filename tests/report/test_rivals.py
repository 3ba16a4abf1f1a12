import numpy as np
import pandas as pd
import pytest
from scipy import stats

from webclust.errors import InputError
from webclust.evaluation import interval
from webclust.report.rivals import plot_rivals, rival_table

VALUES = np.random.default_rng(0).normal([0.5, 0.7, 0.3, 0.505], 0.002, (8, 4))
SCORES = pd.DataFrame(VALUES, columns=["mine", "strong", "weak", "twin"])


def test_every_rival_gets_a_paired_interval_and_a_verdict():
    table = rival_table(SCORES, "mine")
    assert table["verdict"].to_dict() == {"strong": "worse", "twin": "level", "weak": "better"}
    paired = stats.ttest_rel(SCORES["mine"], SCORES["weak"]).confidence_interval()
    assert table.loc["weak", ["low", "high"]].tolist() == pytest.approx(paired)


def test_a_rival_with_the_very_same_scores_is_level():
    table = rival_table(SCORES.assign(copy=SCORES["mine"]), "mine")
    assert table.loc["copy", ["difference", "verdict"]].tolist() == [0, "level"]


def test_a_lower_score_may_be_the_better():
    table = rival_table(SCORES, "mine", lower_is_better=True)
    assert table.loc["strong", "verdict"] == "better"
    assert table.loc["strong", "low"] < table.loc["strong", "difference"] < table.loc["strong", "high"] < 0


def test_disjoint_halves_are_paired_by_the_index():
    scores = SCORES.set_axis(pd.Index([0, 1, 2, 3, 0, 1, 2, 3], name="pair"))
    gains = (SCORES["mine"] - SCORES["weak"]).to_numpy().reshape(2, 4).T
    assert rival_table(scores, "mine").loc["weak", "low"] == pytest.approx(interval(gains)[1])


def test_the_plot_shows_every_rival_and_every_interval_whole():
    table = rival_table(SCORES, "mine")
    [axes] = plot_rivals(table, "mine", "F").axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["strong", "twin", "weak"]
    assert axes.get_xlim()[0] < table["low"].min() < table["high"].max() < axes.get_xlim()[1]


def test_an_unknown_subject_is_refused():
    with pytest.raises(InputError, match="mine"):
        rival_table(SCORES, "mien")
