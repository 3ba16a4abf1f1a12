import json
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from webclust import InputError, cluster
from webclust.records import Document
from webclust.vectors import Vectorizer, embed, fields, meaning, model_for, restore

WORDS = st.lists(st.sampled_from(["fig", "plum", "limes", "kiwi", "the", "房价", "\n"]), max_size=4).map(" ".join)


def documents(texts):
    return [Document(str(number), "", text) for number, text in enumerate(texts)]


def test_rows_follow_the_formula():
    texts = ["fig fig plum", "plum kiwi", "kiwi kiwi kiwi fig", "plum fig lime", "lime kiwi"]
    counts = CountVectorizer().fit_transform(texts).toarray()
    expected = normalize(np.log1p(counts) * np.log(6 / (counts > 0).sum(axis=0)))
    assert Vectorizer().fit_transform(documents(texts)).toarray() == pytest.approx(expected, abs=1e-6)


@settings(max_examples=40)
@given(st.lists(st.builds(Document, st.just(""), WORDS, WORDS), min_size=1, max_size=12))
def test_rows_depend_on_neither_order_nor_batches_nor_saving(items):
    fitted = Vectorizer(stop_words=["kiwi"], query="plum")
    rows = fitted.fit_transform(items)
    assert rows.dtype == np.float32
    assert set(rows.power(2).sum(axis=1).round(4)) <= {0, 1}
    restored = restore(json.loads(json.dumps(fitted.state(), default=np.ndarray.tolist)))
    assert (restored.transform(items) != rows).nnz == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fields, "BATCH", 5)
        assert (Vectorizer(stop_words=["kiwi"], query="plum").fit_transform(items[::-1])[::-1] != rows).nnz == 0


def test_a_query_is_ignored_whether_given_or_not():
    texts = [f"jaguar {word} item{n % 5}x" for n, word in enumerate(["cat", "car"] * 10)]
    assert "jaguar" not in Vectorizer().fit(documents(texts)).terms_
    assert "cat" not in Vectorizer(query="Cats").fit(documents(texts)).terms_


def test_meaning_from_a_function_or_an_array_joins_texts_that_share_no_word():
    topics, random = np.arange(90) % 3, np.random.default_rng(0)
    texts = [f"a{n}a b{n}b" for n in range(90)]
    table = dict(zip(texts, np.eye(16)[topics] + random.normal(1, 0.1, (90, 16)), strict=True))
    assert cluster(texts).labels.max() == -1
    by_array = cluster(texts, meaning=np.array(list(table.values())))
    assert adjusted_rand_score(topics, by_array.labels) > 0.95
    by_function = cluster(texts[::-1], meaning=lambda batch: [table[text] for text in batch])
    assert (by_function.labels[::-1] == by_array.labels).all()


def test_each_text_is_embedded_once_for_each_model(monkeypatch, tmp_path):
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path))
    seen = []
    monkeypatch.setattr(meaning, "_load", lambda *_: lambda batch: [seen.append(t) or [len(t), 1] for t in batch])
    assert embed(documents(["secret", "ab", "secret"]), "one").tolist() == [[6, 1], [2, 1], [6, 1]]
    assert embed(documents(["abc", "ab"]), "one").tolist() == [[3, 1], [2, 1]]
    embed(documents(["ab"]), "two")
    assert seen == ["ab", "secret", "abc", "ab"]
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.rglob("*.sqlite"))


def test_a_missing_extra_names_its_command(monkeypatch, tmp_path):
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path))
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match="pip install"):
        cluster(["comet orbit", "yeast dough"], meaning=True)


def test_the_model_suits_the_languages():
    assert model_for(True, ["en"] * 99 + ["de"]) == meaning.ENGLISH_MODEL
    assert model_for(True, ["en", "de"]) == model_for(True, ["zh"]) == meaning.MULTILINGUAL_MODEL


def test_a_real_model_groups_texts_that_share_no_word(monkeypatch, tmp_path):
    pytest.importorskip("sentence_transformers")
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path))
    texts = [
        *("a comet with its tail", "the rings of Saturn", "astronauts in orbit", "a distant galaxy", "lunar craters"),
        *("kneading the dough", "a loaf of bread", "cakes in the oven", "flour and yeast", "buttery croissants"),
        *("a penalty kick", "the goalkeeper saves", "soccer league", "a referee whistles", "the striker scores"),
    ]
    result = cluster(texts, meaning=True)
    assert result.meaning == meaning.ENGLISH_MODEL
    assert adjusted_rand_score(np.arange(15) // 5, result.labels) > 0.75
