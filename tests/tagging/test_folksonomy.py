import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust.clustering import KernelSpectralClustering
from webclust.errors import InputError
from webclust.evaluation import f_measure
from webclust.tagging import Folksonomy, class_ladder, generate_folksonomy, halves, planted_graph

NAMES = st.sampled_from(["a", "b", "NA", "007", "7", "音乐"])


@given(st.lists(st.tuples(NAMES, NAMES, NAMES), min_size=1, max_size=30))
def test_the_whole_graph_is_one_triangle_for_each_triple(rows):
    data, expected = Folksonomy(pd.DataFrame(rows, columns=["user", "resource", "tag"])), nx.Graph()
    for user, resource, tag in rows:
        nx.add_cycle(expected, [(0, resource), (1, tag), (2, user)])
    dense = nx.to_numpy_array(expected, sorted(expected))
    assert (data.whole_graph().toarray() == dense).all()
    assert (data.pages_view()[1].toarray() == dense[: len(data.resources), len(data.resources) :]).all()
    assert data.resource_tags.sum() == len(set(rows))


def test_users_tags_and_classes_may_be_missing():
    data = Folksonomy(pd.DataFrame({"resource": [2, 10, 10], "tag": [None, "x", ""], "class": [None, None, "c"]}))
    assert data.resources.tolist() == ["10", "2"]
    assert data.classes.tolist() == ["c", None]
    assert data.pages_view()[1].toarray().tolist() == [[1], [0]]
    assert data.whole_graph().shape == (3, 3)


@pytest.mark.parametrize(
    "columns", [{"resource": ["a"]}, {"resource": [], "tag": []}, {"resource": [""], "tag": ["x"]}]
)
def test_unusable_tables_are_refused(columns):
    with pytest.raises(InputError):
        Folksonomy(pd.DataFrame(columns))


def test_planted_graphs_have_the_degrees_asked_for():
    graph, classes = planted_graph([200, 300, 500], inner=20, outer=6)
    inside = (classes[graph.tocoo().row] == classes[graph.tocoo().col]).sum()
    assert np.bincount(classes).tolist() == [200, 300, 500]
    assert (inside / 1000, (graph.nnz - inside) / 1000) == pytest.approx((20, 6), rel=0.05)


def test_both_views_recover_generated_topics():
    data = Folksonomy(generate_folksonomy(2000, 6, mixing=0.1))
    graph, rows = data.pages_view()
    assert f_measure(data.classes, KernelSpectralClustering().fit_predict(graph, features=rows)) > 0.9
    assert f_measure(data.classes, KernelSpectralClustering().fit_predict(data.whole_graph())[:2000]) > 0.85


def test_a_sample_keeps_whole_pages_and_its_triples_hide_their_classes():
    table = pd.DataFrame({"resource": list("cabca"), "tag": list("vwxyz"), "class": ["p", "q", None, "p", "q"]})
    data = Folksonomy(table)
    assert data.triples().to_dict("list") == {"resource": list("aabcc"), "tag": list("wzxvy")}
    assert (data.classified().resources.tolist(), data.n_classes) == (["a", "c"], 2)
    for seed in range(5):
        sample = data.sample(2, seed)
        texts = dict(zip(sample.resources, sample.texts(), strict=True))
        assert len(texts) == 2
        assert texts.items() <= {"a": "w, z", "b": "x", "c": "v, y"}.items()


def classified(sizes):
    classes = np.repeat(list(sizes), list(sizes.values()))
    return Folksonomy(pd.DataFrame({"resource": range(len(classes)), "tag": "t", "class": classes}))


def test_the_halves_of_a_pair_share_no_page_and_have_their_own_seeds():
    samples = halves(classified({"a": 10, "b": 6}), n_pairs=2, max_pages=100, seed=5)
    assert list(samples) == [(0, 0, 5), (0, 1, 6), (1, 0, 7), (1, 1, 8)]
    first, second, third, _ = (set(sample.resources) for sample in samples.values())
    assert (len(first), len(first | second)) == (8, 16)
    assert third not in (first, second)
    assert [len(sample.resources) for sample in halves(classified({"a": 10}), 1, 3, 0).values()] == [3, 3]


def test_a_ladder_changes_the_number_of_classes_and_not_that_of_pages():
    data = classified({"a": 3, "b": 30, "c": 10, "d": 20, "e": 15, "f": 12, "g": 2, "h": 11})
    sizes = {n: pd.Series(rung.classes).value_counts() for n, rung in class_ladder(data, 3, 0).items()}
    assert {n: (len(counts), counts.sum()) for n, counts in sizes.items()} == {2: (2, 50), 4: (4, 50), 8: (8, 50)}
    assert sizes[2].to_dict() == {"b": 30, "d": 20}
    assert sorted(sizes[8]) == [2, 3, 7, 7, 7, 8, 8, 8]
    assert class_ladder(classified({"a": 5}), 3, 0) == {}


def test_generated_pages_have_their_topics_own_words():
    triples = generate_folksonomy(50, {"cats": "purr paw", "dogs": "bark bone"}, mixing=0)
    pairs = set(zip(triples["class"], triples["tag"], strict=True))
    assert pairs == {("cats", "purr"), ("cats", "paw"), ("dogs", "bark"), ("dogs", "bone")}
