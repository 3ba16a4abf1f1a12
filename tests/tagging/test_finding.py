"""Each statement of paper 2's finding, against the published table."""

import pytest

from webclust.evaluation import Verdict
from webclust.figures.tagging import draw_finding
from webclust.report.replication import study

STUDY = study("02_social_tagging")
SCORES, FOLLOWS = (headline.claim for headline in STUDY.headlines())
CONFIRMATION = ["delicious", "blogcatalog", "flickr"]


@pytest.mark.parametrize("corpora", [None, CONFIRMATION])
def test_the_number_of_groups_hardly_depends_on_the_number_of_subjects(corpora):
    follows = STUDY.headline(FOLLOWS, corpora=corpora)
    assert (follows.direction, follows.size, follows.depends_on) == (Verdict.NOT_HELD, Verdict.NOT_HELD, ())
    assert -0.3 < follows.low < follows.high < 0.3
    assert 0 < follows.least <= follows.most < 0.3


def test_the_four_collections_are_those_named_and_drawn():
    assert set(STUDY.headline(FOLLOWS).by_corpus.index) == {"hetrec-lastfm", *CONFIRMATION}
    drawn = {line.get_label() for line in draw_finding(STUDY).axes[0].lines}
    assert drawn == {"one for each topic", "web pages", "blogs", "photographers", "musicians"}


def test_twice_the_subjects_should_bring_twice_the_groups():
    best = STUDY.headline("The best k of k-means follows the number of classes")
    assert best.direction == Verdict.HELD
    assert best.low < 1 < best.high


def test_two_subjects_are_cut_up_in_every_collection():
    on_two = STUDY.headline("KSC finds more clusters than there are classes", "2 classes")
    assert list(on_two.by_corpus["verdict"]) == [Verdict.HELD] * 4


def test_it_loses_to_kmeans_on_average_but_not_clearly_on_the_papers_own_site():
    assert (
        STUDY.headline(SCORES).direction == STUDY.headline(SCORES, corpora=CONFIRMATION).direction == Verdict.NOT_HELD
    )
    assert STUDY.headline(SCORES).by_corpus.loc["delicious", "high"] > 0
    assert STUDY.headline(SCORES).by_corpus.loc["delicious", "low"] < 0
    assert (STUDY.headline(SCORES).by_corpus.drop("delicious")["high"] < 0).all()


def test_three_collections_needed_our_variant():
    readings = STUDY.headline(FOLLOWS).by_corpus["reading"]
    assert set(readings.index[readings == "pages view"]) == set(CONFIRMATION)


def test_neither_the_alternatives_nor_the_rival_track_the_subjects():
    for reading in ["pages view, other balance", "pages view, BAF"]:
        assert STUDY.headline(FOLLOWS, reading).direction == Verdict.NOT_HELD
    for reading in ["whole graph, other balance", "whole graph, BAF"]:
        assert STUDY.headline(FOLLOWS, reading).size == Verdict.NOT_HELD
    assert STUDY.headline("Leiden's k follows the number of classes").direction == Verdict.NOT_HELD
