"""The research corpora, against their published counts and against files that were derived apart from this code."""

import pandas as pd
import pytest

from webclust import load_corpus
from webclust.corpora import CORPORA

pytestmark = pytest.mark.usefixtures("reference")


@pytest.mark.parametrize(
    ("name", "size", "labelled"),
    [
        ("webkb", 4199, 4199),
        ("chaos2017", 358, 358),
        ("ambient", 4400, 2224),
        ("semeval2013", 6400, None),
        ("sigmod-record", 60, 60),
        ("inex2005", 9631, 9631),
        ("cslogs", 15_483, 15_483),
    ],
)
def test_sizes_are_as_published(name, size, labelled):
    corpus = load_corpus(name)
    assert (len({item.id for item in corpus}), corpus.skipped) == (size, [])
    assert labelled in (None, sum(label is not None for label in corpus.labels))
    assert f"{size:,} " in CORPORA[name].summary


def test_tree_files_are_read_in_preorder_and_keep_their_published_split():
    logs, inex = load_corpus("cslogs"), load_corpus("inex2005")
    assert (logs[1].labels, logs[1].parents) == (("t0", "t567", "t2421", "t2426"), (-1, 0, 1, 1))
    assert (inex[0].labels[:4], inex[0].parents[:7]) == (("t354", "t364", "t366", "t315"), (-1, 0, 0, 0, 3, 3, 0))
    assert [corpus.columns["part"].count("train") for corpus in (logs, inex)] == [8074, 4820]


def test_no_root_tag_gives_a_page_type_away():
    assert {tree.labels[0] for tree in load_corpus("sigmod-record")} == {"page"}


def test_film_genres_match_the_reference_labels(reference):
    expected = pd.read_csv(reference / "hetrec-movielens/labels_8genres.tsv", sep="\t", dtype=str)
    triples = load_corpus("hetrec-movielens")
    assert set(zip(triples["resource"], triples["class"], strict=True)) == set(expected.itertuples(False, None))


def test_lastfm_and_hetrec_lastfm_are_the_same_rows():
    columns = ["user", "resource", "class"]
    assert load_corpus("hetrec-lastfm")[columns].equals(load_corpus("lastfm")[columns])
