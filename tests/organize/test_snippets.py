import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust.evaluation import ari
from webclust.organize import snippets
from webclust.organize.snippets import PhraseRecipe, SnippetRecipe
from webclust.records import Document

TEXTS = st.lists(st.lists(st.sampled_from(["fig", "plum", "lime", "kiwi", "the", "房价"]), max_size=3).map(" ".join))


def documents(texts):
    return [Document(str(number), "", text) for number, text in enumerate(texts)]


def planted(n, n_topics=4):
    """Generated results for the query "jaguar": five words of a topic and two that any topic may use."""
    random = np.random.default_rng(0)
    topics = random.integers(n_topics, size=n)
    words = [
        [*(f"t{topic}w{w}" for w in random.choice(12, 5)), *(f"any{w}" for w in random.choice(30, 2))]
        for topic in topics
    ]
    return documents("jaguar " + " ".join(text) for text in words), topics


@pytest.mark.parametrize("n", [40, 400])
def test_planted_topics_are_found_from_a_sample_too(n, monkeypatch):
    monkeypatch.setattr(snippets, "SAMPLE", 100)
    items, topics = planted(n)
    recipe = SnippetRecipe().fit(items)
    assert ari(topics, recipe.labels_) > 0.95
    assert "jaguar" not in recipe.terms_


@pytest.mark.parametrize("k", [1, 2, 4, 7, 60])
def test_a_given_count_is_honoured_without_mixing_topics(k):
    items, topics = planted(80)
    labels = SnippetRecipe(k).fit(items).labels_
    assert set(labels) == set(range(k))
    assert len(set(zip(topics, labels, strict=True))) <= max(k, 4) + (k > 4) * 4


@given(TEXTS.filter(len), st.none() | st.integers(1, 4))
def test_the_recipes_contract(texts, k):
    for recipe in (SnippetRecipe(k), PhraseRecipe(k), PhraseRecipe(k, merge="chameleon")):
        labels = recipe.fit(documents(texts)).labels_
        assert len(labels) == len(texts)
        assert set(labels) - {-1} == set(range(labels.max() + 1))
        assert labels.max() < (k or len(texts))
        assert recipe.vectors_.shape == (len(texts), len(recipe.terms_))
        assert recipe.transform(documents(texts)).toarray() == pytest.approx(recipe.vectors_.toarray())
        assert set(recipe.vectors_.power(2).sum(axis=1).round(9)) <= {0, 1}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["one apple"], [0]),
        (["red apple", "green apple"], [0, 0]),
        (["apple", "engine"], [-1, -1]),
        (["same old story"] * 20, [0] * 20),
        (["same old story"] * 18 + ["red apple", "green apple", ""], [0] * 18 + [1, 1, -1]),
        (["", "the"], [-1, -1]),
    ],
)
def test_tiny_identical_and_empty_inputs(texts, expected):
    assert SnippetRecipe().fit(documents(texts)).labels_.tolist() == expected


def test_chinese_words_are_related_by_their_characters():
    labels = SnippetRecipe().fit(documents(["房价", "租房", "房东", "考试", "高考", "考生"])).labels_
    assert ari([0, 0, 0, 1, 1, 1], labels) == 1


def test_phrase_recipe_names_its_own_clusters():
    recipe = PhraseRecipe(query="jaguar").fit(
        documents(["Jaguar: big cats", "big cats", "used cars", "Jaguar, used cars"])
    )
    assert [cluster.label for cluster in recipe.clusters_] == ["big cats", "used cars"]
    assert [cluster.documents for cluster in recipe.clusters_] == [[0, 1], [2, 3]]
    assert recipe.labels_.tolist() == [0, 0, 1, 1]
