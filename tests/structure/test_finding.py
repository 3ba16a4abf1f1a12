"""Each statement of paper 4's finding, against the published table."""

import pytest

from webclust.evaluation import Verdict
from webclust.figures.structure import draw_finding
from webclust.report.replication import study

STUDY = study("04_xml_classification")
JOINT = "Weighting keywords by a page's structure beats counting them alone"
LEVEL = "Structure alone can reach 98% accuracy on bibliographic pages"
ADDS = "Tag counts add to the words"
ARTICLES = ["plos", "elife"]


def test_shape_alone_often_tells_the_class():
    alone = STUDY.headline("Shape alone beats guessing", "linear SVM").by_corpus
    far_above_guessing = alone.index[alone["low"] > alone["threshold"] + 0.2]
    assert set(far_above_guessing) >= {*ARTICLES, "sigmod-record", "inex2005"}


@pytest.mark.parametrize("corpora", [None, ["elife", "rss-sections"]], ids=["all", "confirmation"])
def test_the_papers_weights_gain_possibly_nothing_and_less_than_it_reports(corpora):
    joint = STUDY.headline(JOINT, corpora=corpora)
    assert joint.low < 0 < joint.high < joint.paper == 0.11
    assert joint.size == Verdict.NOT_HELD


def test_the_collections_are_those_named_and_drawn():
    assert set(STUDY.headline(JOINT).by_corpus.index) == {*ARTICLES, "sigmod-record", "rss-sections"}
    assert len(draw_finding(STUDY).axes[0].get_legend().texts) == 4


def test_shape_adds_much_to_ten_words_of_an_article_and_little_to_all_the_words_of_any_page():
    assert STUDY.headline(ADDS, "10 words", ARTICLES).low > 0.1
    assert STUDY.headline(ADDS, "all words", ARTICLES).effect > 0
    assert (STUDY.headline(ADDS, "all words").by_corpus["high"] < 0.05).all()


def test_the_weights_gain_next_to_nothing_but_on_bibliographic_pages_and_nothing_clear_at_ten_words():
    gains = STUDY.headline(JOINT).by_corpus
    assert (gains.drop("sigmod-record")["effect"].abs() < 0.01).all()
    assert gains.loc["sigmod-record", "verdict"] == Verdict.INCONCLUSIVE
    assert STUDY.headline("Formula (4) helps on the thinnest pages", corpora=ARTICLES).low < 0


def test_the_98_percent_stays_open():
    level = STUDY.headline(LEVEL)
    assert level.direction == Verdict.INCONCLUSIVE
    assert list(level.by_corpus["basis"].str.contains("over 60 files")) == [True]
