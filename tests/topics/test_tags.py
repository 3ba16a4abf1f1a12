import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webclust import InputError, cluster
from webclust.corpora import load_corpus
from webclust.tagging import generate_folksonomy
from webclust.vectors import Vectorizer

METHODS = pytest.mark.parametrize("method", ["auto", "ksc"])


def bookmarks(*tag_lists):
    rows = [("me", f"page{page:03}", tag) for page, tags in enumerate(tag_lists) for tag in tags.split(" ")]
    return pd.DataFrame(rows, columns=["user", "resource", "tag"])


def quality(triples):
    return cluster(triples).scores["F"]


def test_real_artists_fall_into_genres(reference):
    assert quality(load_corpus(reference / "hetrec-lastfm")) >= 0.6


@pytest.mark.parametrize("options", [{"n_topics": 3}, {"n_topics": 20}, {"n_topics": 8, "skew": 1}])
def test_generated_topics_are_found_unaided(options):
    assert quality(generate_folksonomy(1200, **options)) > 0.9


def test_lists_of_a_few_people_cluster_by_topic_not_by_person():
    triples = generate_folksonomy(600, 6, mixing=0.1)
    assert quality(triples.assign(user=triples["resource"].cat.codes % 3)) > 0.9


def test_resources_beyond_the_sample_are_placed():
    assert quality(generate_folksonomy(3000, 5)) > 0.9


@METHODS
@pytest.mark.parametrize("k", [None, 1, 2, 6, 15])
def test_k_is_honoured_and_order_and_classes_are_ignored(method, k):
    triples = generate_folksonomy(300, 6)
    first, second = (
        cluster(rows, k, method=method).to_frame().set_index("id").sort_index()
        for rows in (triples, triples.sample(frac=1, random_state=0).drop(columns="class"))
    )
    assert k is None or set(first["cluster"]) - {-1} == set(range(k))
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["a"], [0]),
        (["a b", "a c"], [0, 0]),
        (["a", "b"], [-1, -1]),
        (["a b"] * 200, [0] * 200),
        (["py code", "py web", "py", "soup food", "food", "odd"], [0, 0, 0, 1, 1, -1]),
    ],
)
def test_tiny_and_degenerate_collections(tags, expected):
    assert cluster(bookmarks(*tags)).labels.tolist() == expected


@METHODS
@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.sampled_from("abcdefg")] * 3), min_size=1, max_size=25), st.sampled_from([None, 2, 5]))
def test_any_triples_give_labels_and_unit_vectors(method, rows, k):
    triples = pd.DataFrame(rows, columns=["user", "resource", "tag"])
    if k and k > len(np.unique(Vectorizer("tags").fit_transform(triples).toarray(), axis=0)):
        with pytest.raises(InputError, match="Cannot make"):
            cluster(triples, k)
        return
    result = cluster(triples, k, method=method)
    assert [item.id for item in result.corpus] == list(dict.fromkeys(triples["resource"]))
    assert sorted(result.names) == list(range(k if k and method == "auto" else len(result.names)))
    np.testing.assert_allclose(result.vectors.power(2).sum(axis=1), 1, atol=1e-6)
    assert (result.vectorizer.transform(triples) != result.vectors).nnz == 0


def test_new_resources_use_the_fitted_columns():
    fitted = Vectorizer("tags", stop_words=["Web"]).fit(bookmarks("py code", "py web", "food", "food soup"))
    new = fitted.transform(bookmarks("food unseen", "unseen web")).toarray()
    assert new.tolist() == [[term == "food" for term in fitted.terms_], [0] * len(fitted.terms_)]


def test_ksc_ignores_stop_words():
    rows = [(f"u{n % 3}{user}", f"r{n}", f"t{n % 3}{user}") for n in range(36) for user in range(3)]
    table = pd.DataFrame(rows, columns=["user", "resource", "tag"])
    noise = table.drop_duplicates("resource").assign(tag=[f"noise{n // 12}" for n in range(36)])
    noisy = pd.concat([table, *(noise.assign(user=f"bot{n}") for n in range(30))])
    ignoring = cluster(noisy, 3, method="ksc", stop_words=["Noise0", "noise1", "noise2"])
    assert ignoring.labels.tolist() == cluster(table, 3, method="ksc").labels.tolist()
