import numpy as np
import pandas as pd
import pytest
from scipy import stats

from webclust.evaluation import claims_frame, disjoint_halves, headline, judge, judge_within
from webclust.evaluation.readings import readings_by_claim

NOISE = np.array([-0.02, 0.0, 0.02, -0.01, 0.01])


def rows_of(**claims_by_corpus):
    frames = []
    for corpus, claims in claims_by_corpus.items():
        [readings] = readings_by_claim(claims).values()
        frames.append(claims_frame(readings).assign(corpus=corpus))
    return pd.concat(frames)


def gain(effect, **options):
    return judge("A beats B", effect + NOISE, "", **options)


def test_the_headline_is_the_mean_of_the_corpora_that_could_test_it():
    found = headline(rows_of(a=[gain(0.1)], b=[gain(0.3)], c=[judge("A beats B", [], "")]))
    assert (found.effect, found.least, found.most) == pytest.approx((0.2, 0.1, 0.3))
    assert list(found.by_corpus.index) == ["a", "b"]
    assert found.direction == "held"


def test_a_wide_corpus_is_not_left_out():
    found = headline(rows_of(a=[gain(0.1)], b=[judge("A beats B", 30 * NOISE, "")]))
    assert (found.effect, found.direction) == (pytest.approx(0.05), "inconclusive")


@pytest.mark.parametrize(
    ("paper", "size"), [(0.3, "not held"), (0.11, "inconclusive"), (0.09, "held"), (np.nan, "not testable here")]
)
def test_the_size_is_judged_apart_from_the_direction(paper, size):
    found = headline(rows_of(a=[gain(0.1, paper=paper)]))
    assert (found.direction, found.size) == ("held", size)


def test_only_the_headline_is_corrected_for_several_claims():
    claim = gain(0.1, family=3)
    assert headline(rows_of(a=[claim])).low < claim.low
    assert claim.low == gain(0.1).low == pytest.approx(headline(rows_of(a=[gain(0.1)])).low)


def test_a_claim_of_sameness_keeps_both_its_sides():
    assert headline(rows_of(a=[judge_within("", NOISE + 0.2, "", margin=0.05)])).direction == "not held"


def test_it_depends_only_on_a_reading_that_clearly_differs():
    readings = [
        gain(0.1, reading="main"),
        gain(-0.1, reading="opposite"),
        judge("A beats B", 0.1 + 20 * NOISE, "", reading="noisy"),
    ]
    rows = rows_of(a=readings, b=readings)
    assert headline(rows, "noisy").direction == "inconclusive"
    assert headline(rows).depends_on == ("opposite",)


def share_with_a_side(effect, n_papers):
    """How often any of a paper's three headlines takes a side, on two corpora of 100 generated pages."""
    random = np.random.default_rng(0)
    pairs = np.array(disjoint_halves(100, 8))
    n_decided = 0
    for paper in random.normal(effect, 0.3, (n_papers, 3, 2, 100)):
        gains = paper[..., pairs].mean(axis=-1)
        tables = [claims_frame(judge("", own, "", family=3, main=True) for own in claim) for claim in gains]
        n_decided += any(headline(rows.assign(corpus=["a", "b"])).direction != "inconclusive" for rows in tables)
    return n_decided / n_papers


def test_a_placebo_seldom_gets_a_side_and_a_planted_effect_does():
    n_fooled = round(150 * share_with_a_side(0, 150))
    assert stats.binomtest(n_fooled, 150, 0.05, alternative="greater").pvalue > 0.05
    assert share_with_a_side(0.1, 20) > 0.9
