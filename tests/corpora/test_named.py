"""The research corpora, against their published counts and against files that were derived apart from this code."""

import tarfile
from collections import Counter

import pandas as pd
import pytest

from webclust import load_corpus
from webclust.corpora import CORPORA, as_data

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
        ("elife", 1258, 1258),
        ("rss-sections", 1477, 1477),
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


@pytest.mark.parametrize(
    ("name", "resources", "classes"), [("delicious", 20_172, 16), ("blogcatalog", 5196, 6), ("flickr", 7564, 9)]
)
def test_tags_without_users(name, resources, classes):
    triples = load_corpus(name)
    assert (triples["resource"].nunique(), triples["class"].nunique()) == (resources, classes)
    assert not triples.duplicated().any()
    assert f"{resources:,} " in CORPORA[name].summary
    assert len(as_data(triples[:50])) == 50


def test_no_topic_tag_gives_a_delicious_page_away():
    triples = load_corpus("delicious")
    assert not triples["tag"].isin(triples["class"].unique()).any()


def test_feed_items_match_the_reference_labels_and_lack_what_names_their_section(reference):
    with tarfile.open(reference / "rss-sections.tar.xz") as tar:
        expected = pd.read_csv(tar.extractfile("rss-sections/labels.tsv"), sep="\t")
    corpus = load_corpus("rss-sections")
    publishers = ["nyt" if "nytimes" in host else "guardian" for host in corpus.columns["publisher"]]
    counts = Counter(zip(publishers, corpus.labels, strict=True))
    assert counts == expected.groupby(["publisher", "class"]).size().to_dict()
    assert not {label for tree in corpus for label in tree.labels} & {"link", "guid", "category", "@url", "@href"}


def test_lastfm_and_hetrec_lastfm_are_the_same_rows():
    columns = ["user", "resource", "class"]
    assert load_corpus("hetrec-lastfm")[columns].equals(load_corpus("lastfm")[columns])
