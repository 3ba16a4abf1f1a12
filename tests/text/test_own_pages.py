import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust import cluster
from webclust.records import Document
from webclust.text import OwnPages, Template, own_pages
from webclust.vectors import fields

TEMPLATE = Template(frozenset({"Menu", "Imprint"}), suffixes=frozenset({" | Shop"}))
TEXTS = st.lists(st.sampled_from(["Menu", "Imprint", "", "kilns", "彗星 tails"]), max_size=5).map("\n".join)


@given(st.lists(TEXTS, max_size=6), st.integers(0, 6))
def test_pages_that_are_not_kept_are_put_together_again(texts, most_kept):
    documents = [Document(str(n), "Pots | Shop", text, "https://shop.example") for n, text in enumerate(texts)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(own_pages, "MOST_KEPT", most_kept)
        pages = pickle.loads(pickle.dumps(OwnPages.of(documents, TEMPLATE)))
    own_lines = [[line for line in text.split("\n") if line not in ("Menu", "Imprint")] for text in texts]
    pairs = zip(documents, own_lines, strict=True)
    expected = [replace(item, title="Pots", text="\n".join(own)) for item, own in pairs]
    assert list(pages) == pages.with_markup() == expected
    assert list(pages[1::2]) == list(pages.select(range(1, len(texts), 2))) == expected[1::2]


def test_an_emptied_page_keeps_only_its_id():
    pages = OwnPages.of([Document("a", "404", "Menu\nnot found"), Document("b", "Pots", "kilns")], TEMPLATE)
    assert list(pages.emptied([0])) == [Document("a"), pages[1]]
    assert pages[0].text == "not found"


def test_a_result_does_not_depend_on_what_is_kept_or_on_the_batches(monkeypatch):
    random = np.random.default_rng(0)
    topics = [["bread", "oven", "flour", "yeast"], ["comet", "orbit", "moon", "star"], ["彗星", "轨道", "月亮", "行星"]]
    texts = [f"Menu\n{' '.join(random.choice(topics[n % 3], 6))} word{n}\nImprint" for n in range(75)]
    whole = cluster(texts)
    monkeypatch.setattr(own_pages, "MOST_KEPT", 4)
    monkeypatch.setattr(fields, "BATCH", 300)
    in_parts = cluster(texts)
    assert in_parts.vectorizer.terms_.tolist() == whole.vectorizer.terms_.tolist()
    assert np.array_equal(in_parts.vectors.toarray(), whole.vectors.toarray())
    assert in_parts.audit().equals(whole.audit())
