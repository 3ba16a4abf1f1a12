from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust.phrases import find_base_clusters, merge_by_linkage, merge_by_overlap, prepare
from webclust.text import get_language

PLAIN = get_language("en", stop_words=[], lemmatise=False)
WEIGHTS = [0, 0.5, 2, 3, 4, 5, 6]
SENTENCES = st.lists(st.lists(st.sampled_from(["aa", "bb", "cc"]), max_size=9), max_size=3)
CORPORA = st.lists(SENTENCES, max_size=6)


def bases_of(corpus, **options):
    texts = [". ".join(" ".join(sentence) for sentence in document) for document in corpus]
    return find_base_clusters(prepare(texts, PLAIN), **options)


def table(bases):
    return {bases.phrase(base): (set(bases.documents(base)), bases.scores[base]) for base in range(len(bases))}


def brute_force(corpus):
    holders, continuations = defaultdict(set), defaultdict(set)
    for number, document in enumerate(corpus):
        for place, sentence in enumerate(document):
            words = [*sentence, (number, place)]
            for end in range(1, len(words)):
                for start in range(end):
                    holders[tuple(words[start:end])].add(number)
                    continuations[tuple(words[start:end])].add(words[end])
    return {
        phrase: (documents, len(documents) * WEIGHTS[min(len(phrase), 6)])
        for phrase, documents in holders.items()
        if len(documents) > 1 and len(continuations[phrase]) > 1
    }


@given(CORPORA)
def test_equal_to_brute_force(corpus):
    assert table(bases_of(corpus)) == brute_force(corpus)


@given(CORPORA, st.integers(1, 8))
def test_the_best_are_kept_and_ties_go_by_the_alphabet(corpus, limit):
    expected = brute_force(corpus)
    assert list(table(bases_of(corpus, limit=limit))) == sorted(expected, key=lambda p: (-expected[p][1], p))[:limit]


@given(CORPORA)
def test_longest_only_keeps_one_phrase_for_each_set_of_documents(corpus):
    best = {}
    for phrase, (documents, _) in sorted(brute_force(corpus).items(), key=lambda pair: (-len(pair[0]), pair[0])):
        best.setdefault(frozenset(documents), phrase)
    assert set(table(bases_of(corpus, longest_only=True))) == set(best.values())


@pytest.mark.parametrize("n_words", [300, 70_000])
def test_vocabularies_wider_than_one_and_two_bytes(n_words):
    words = [f"w{number}" for number in np.random.default_rng(0).permutation(n_words)]
    corpus = [[words], [words[5:8], words[-2:]]]
    assert set(table(bases_of(corpus))) == {
        tuple(words[a:b]) for a, b in [(5, 8), (6, 8), (7, 8), (-2, None), (-1, None)]
    }


def test_the_papers_example():
    bases = bases_of([[text.split()] for text in ["cat ate cheese", "mouse ate cheese too", "cat ate mouse too"]])
    assert {" ".join(phrase): value for phrase, value in table(bases).items()} == {
        "ate cheese": ({0, 1}, 4),
        "cat ate": ({0, 2}, 4),
        "ate": ({0, 1, 2}, 1.5),
        "cheese": ({0, 1}, 1),
        "mouse": ({1, 2}, 1),
        "too": ({1, 2}, 1),
    }
    assert bases.jaccard()[0] == pytest.approx([0, 1 / 3, 2 / 3, 1, 1 / 3, 1 / 3])
    assert bases.overlap()[0] == pytest.approx([0, 1 / 2, 2 / 3, 1, 1 / 2, 1 / 2])


def test_common_and_ignored_words_add_nothing_to_a_score():
    corpus = [[["aa", "bb", "cc"]], [["aa", "bb", "cc"]], [["aa"]]]
    found = table(bases_of(corpus, max_share=0.7, ignored=["cc"]))
    assert found == {("aa", "bb", "cc"): ({0, 1}, 1), ("bb", "cc"): ({0, 1}, 1)}


@given(CORPORA, st.sampled_from([0, 0.3, 0.5, 0.7]), st.randoms())
def test_single_link_passes_through_every_threshold_of_stc_whatever_the_lots(corpus, threshold, random):
    bases = bases_of(corpus)
    lots = np.array(random.sample(range(len(bases)), len(bases)), dtype=int)
    expected = merge_by_overlap(bases, threshold) if len(bases) else np.zeros(0, int)
    tree = merge_by_linkage(bases.overlap(), "single", lots)
    assert bases.ranked(tree.cut(len(set(expected)))) == bases.ranked(expected)
    if threshold == 0:
        assert len(tree.merges) == len(bases) - len(set(expected))
