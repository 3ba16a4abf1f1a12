import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust.corpora import load_corpus
from webclust.evaluation import f_measure
from webclust.organize.tagged import SpectralTagRecipe, TagRecipe
from webclust.tagging import Folksonomy, generate_folksonomy

RECIPES = pytest.mark.parametrize("recipe", [TagRecipe, SpectralTagRecipe])


def bookmarks(*tag_lists):
    rows = [("me", f"page{page:03}", tag) for page, tags in enumerate(tag_lists) for tag in tags.split(" ")]
    return pd.DataFrame(rows, columns=["user", "resource", "tag"])


def quality(triples, recipe):
    return f_measure(Folksonomy(triples).classes, recipe.fit(triples).labels_)


def test_real_artists_fall_into_genres(reference):
    assert quality(load_corpus(reference / "hetrec-lastfm"), TagRecipe()) >= 0.6


@pytest.mark.parametrize("options", [{"n_topics": 3}, {"n_topics": 20}, {"n_topics": 8, "skew": 1}])
def test_generated_topics_are_found_unaided(options):
    assert quality(generate_folksonomy(1200, **options), TagRecipe()) > 0.9


def test_lists_of_a_few_people_cluster_by_topic_not_by_person():
    triples = generate_folksonomy(600, 6, mixing=0.1)
    assert quality(triples.assign(user=triples["resource"].cat.codes % 3), TagRecipe()) > 0.9


def test_resources_beyond_the_sample_are_placed(monkeypatch):
    monkeypatch.setattr(TagRecipe, "most_learned", 500)
    assert quality(generate_folksonomy(3000, 5), TagRecipe()) > 0.9


@RECIPES
@pytest.mark.parametrize("k", [None, 1, 2, 6, 15])
def test_k_is_honoured_and_order_and_classes_are_ignored(recipe, k):
    triples = generate_folksonomy(300, 6)
    labels = recipe(k, 0).fit(triples).labels_
    assert k is None or set(labels) - {-1} == set(range(k))
    assert (recipe(k, 0).fit(triples.sample(frac=1, random_state=0).drop(columns="class")).labels_ == labels).all()


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["a"], [0]),
        (["a b", "a c"], [0, 0]),
        (["a", "b"], [-1, -1]),
        (["", ""], [-1, -1]),
        (["a b"] * 200, [0] * 200),
        (["py code", "py web", "py", "soup food", "food", "odd"], [0, 0, 0, 1, 1, -1]),
    ],
)
def test_tiny_and_degenerate_collections(tags, expected):
    assert TagRecipe().fit(bookmarks(*tags)).labels_.tolist() == expected


@RECIPES
@given(st.lists(st.tuples(*[st.sampled_from("abcdefg")] * 3), min_size=1, max_size=25), st.sampled_from([None, 2, 9]))
def test_any_triples_give_labels_and_unit_vectors(recipe, rows, k):
    triples = pd.DataFrame(rows, columns=["user", "resource", "tag"])
    fitted = recipe(k, 0).fit(triples)
    assert fitted.resources_ == sorted(set(triples["resource"]))
    assert fitted.vectors_.shape == (len(fitted.labels_), len(set(fitted.terms_)))
    assert set(fitted.labels_) - {-1} == set(range(fitted.labels_.max() + 1))
    if k and recipe is TagRecipe:
        assert fitted.labels_.max() + 1 == min(k, len(fitted.resources_))
    np.testing.assert_allclose(fitted.vectors_.power(2).sum(axis=1), 1)
    np.testing.assert_allclose(fitted.transform(triples).toarray(), fitted.vectors_.toarray())


def test_new_resources_use_the_fitted_columns():
    fitted = TagRecipe().fit(bookmarks("py code", "py web", "food", "food soup"))
    new = fitted.transform(bookmarks("food unseen", "unseen")).toarray()
    assert new.tolist() == [[term == "food" for term in fitted.terms_], [0] * len(fitted.terms_)]
