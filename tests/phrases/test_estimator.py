import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from webclust import load_corpus
from webclust.errors import InputError
from webclust.evaluation import ari
from webclust.phrases import SuffixTreeClustering, merge_by_overlap
from webclust.records import Document

WORDS = ["Apple", "apple", "pears", "fig", "plum", "lime", "kiwi", "date", "of", "北京", "大学", "."]
TEXTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join), max_size=30)
MERGES = st.sampled_from(["overlap", "chameleon"])


def outline(clusters, names):
    return [(c.label, c.score, sorted(names[d] for d in c.documents), outline(c.children, names)) for c in clusters]


def every(clusters):
    return [node for cluster in clusters for node in [cluster, *every(cluster.children)]]


@given(TEXTS, MERGES, st.randoms())
def test_order_does_not_matter(texts, merge, random):
    order = random.sample(range(len(texts)), len(texts))
    first, second = SuffixTreeClustering(merge).fit(texts), SuffixTreeClustering(merge).fit([texts[n] for n in order])
    assert outline(first.clusters_, range(len(texts))) == outline(second.clusters_, order)


@given(TEXTS, MERGES)
def test_folders_nest_and_labels_come_from_their_texts(texts, merge):
    model = SuffixTreeClustering(merge).fit(texts)
    for cluster in every(model.clusters_):
        assert len(cluster.label) > 1
        assert any(cluster.label in texts[document] for document in cluster.documents)
        names = [node.label.lower() for node in (cluster, *cluster.children)]
        assert len(set(names)) == len(names)
        for child in cluster.children:
            assert set(child.documents) <= set(cluster.documents)
            assert child.level == cluster.level + 1
        assert cluster.score >= sum(child.score for child in cluster.children)
    assert len({cluster.label.lower() for cluster in model.clusters_}) == len(model.clusters_)
    assert [node.id for node in every(model.clusters_)] == list(range(len(every(model.clusters_))))
    scores = [cluster.score for cluster in model.clusters_]
    assert scores == sorted(scores, reverse=True)
    for document, label in enumerate(model.labels_):
        assert label == next((n for n, c in enumerate(model.clusters_) if document in c.documents), -1)
    assert model.unclustered_ == [document for document, label in enumerate(model.labels_) if label < 0]


@given(TEXTS)
def test_published_stc_is_connected_components(texts):
    model = SuffixTreeClustering(weak_links=False, max_clusters=None).fit(texts)
    sets = [set(model.base_clusters_.documents(base)) for base in range(len(model.base_clusters_))]
    graph = nx.Graph(
        (i, j) for i, a in enumerate(sets) for j, b in enumerate(sets) if 2 * len(a & b) > max(len(a), len(b))
    )
    components = sorted(map(sorted, nx.connected_components(graph)))
    assert sorted(model.base_clusters_.ranked(merge_by_overlap(model.base_clusters_))) == components
    unions = [set().union(*(sets[base] for base in component)) for component in components]
    assert all(set(cluster.documents) in unions for cluster in model.clusters_)


def test_weak_links_join_phrases_that_meet_more_than_by_chance():
    texts = ["apple"] * 4 + ["apple. pear"] * 3 + ["pear"] * 4 + [f"w{number}" for number in range(150)]
    assert [len(c.documents) for c in SuffixTreeClustering().fit(texts).clusters_] == [11]
    assert [len(c.documents) for c in SuffixTreeClustering(weak_links=False).fit(texts).clusters_] == [7, 7]


@pytest.mark.parametrize(
    ("texts", "label"),
    [
        (["The Kingdom of Spain won", "A Kingdom of Spain map", "kingdoms of spain"], "Kingdom of Spain"),
        (["臺灣大學招生", "臺灣大學放假", "天氣"], "臺灣大學"),
        (["Las canciones de cuna son para los niños", "Un disco con canciones de cuna"], "canciones de cuna"),
        (["房价上涨", "房价下跌", "租房"], "房价"),
    ],
)
def test_labels_are_whole_words_in_the_texts_own_spelling(texts, label):
    assert SuffixTreeClustering().fit(texts).clusters_[0].label == label


def test_the_query_is_no_cluster():
    texts = ["jaguar, cars", "jaguar. cars", "jaguar; cats", "cats (jaguar)"]
    assert [c.label for c in SuffixTreeClustering(query="Jaguars").fit(texts).clusters_] == ["cars", "cats"]


@pytest.mark.parametrize("merge", ["overlap", "chameleon"])
def test_degenerate_inputs(merge):
    model = SuffixTreeClustering(merge)
    assert model.fit_predict([]).tolist() == []
    assert model.fit_predict(["", "?!", "lonely"]).tolist() == [-1, -1, -1]
    assert model.fit_predict(["same old story"] * 20).tolist() == [0] * 20
    (cluster,) = model.fit(["spam " * 50_000] * 2).clusters_
    assert cluster.label.startswith("spam spam")
    assert len(cluster.label) <= 60


def test_a_repeated_word_keeps_one_place_per_phrase_and_text():
    bases = SuffixTreeClustering().fit(["spam " * repeats for repeats in range(1, 101)]).base_clusters_
    assert sorted(map(len, bases.starts)) == list(range(2, 101))


def test_scikit_learn_conventions():
    documents = [Document("a", "big cats", "hunt"), Document("b", "", "big cats")]
    model = clone(SuffixTreeClustering("chameleon")).set_params(max_clusters=3)
    assert model.fit(documents) is model
    assert pickle.loads(pickle.dumps(model)).clusters_ == model.fit(pd.Series(["big cats\nhunt", "big cats"])).clusters_


@pytest.mark.parametrize(
    ("options", "texts", "cause"),
    [
        ({"merge": "chameleons"}, [], "Did you mean 'chameleon'"),
        ({"max_clusters": 0}, [], "max_clusters"),
        ({"threshold": 2}, [], "threshold"),
        ({"threshold": "0.5"}, [], "threshold must be a number"),
        ({}, "one text", "list of texts"),
        ({}, pd.DataFrame({"text": ["a"]}), "one column"),
        ({}, ["a", np.nan], "Text 1 is nan"),
    ],
)
def test_refusals(options, texts, cause):
    with pytest.raises(InputError, match=cause):
        SuffixTreeClustering(**options).fit(texts)


def test_on_real_lists_chameleon_cuts_parts_and_merges_by_its_score(reference):
    corpus, scored = load_corpus(reference / "ambient"), []
    for start in range(0, 1_000, 100):
        model = SuffixTreeClustering("chameleon").fit(corpus[start : start + 100])
        assert len(model.base_clusters_) > 2 * model.dendrogram_.n_parts
        scored += model.dendrogram_.by_score
        assert any(cluster.children for cluster in model.clusters_)
        for node in every(model.clusters_):
            names = [node.name.lower(), *(child.name.lower() for child in node.children)]
            assert len(set(names)) == len(names)
    assert np.mean(scored) > 0.9


def test_at_least_carrot2_on_ambient(reference):
    corpus = load_corpus(reference / "ambient")
    lists = [corpus.select(np.flatnonzero(np.array(corpus.groups) == query)) for query in set(corpus.groups)]
    assert np.mean([ari(results.labels, SuffixTreeClustering().fit_predict(results)) for results in lists]) >= 0.428
