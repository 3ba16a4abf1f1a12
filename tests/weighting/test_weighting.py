from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from webclust.errors import InputError
from webclust.readers.markup import parse_page
from webclust.records import Corpus, Document
from webclust.text import count_terms, get_language
from webclust.weighting import (
    WEIGHTINGS,
    TermRanking,
    acc,
    fcc,
    fuzzy_inputs,
    fuzzy_system,
    min_max,
    scramble_markup,
    weigh,
)
from webclust.weighting.samples import paired_halves, random_half, with_classes

PAGE = "<title>java tutorial</title><p>java <b>class</b> java <b>method</b> class object java code"
WORDS = ["java", "class", "method", "object", "code", "tutorial"]
pages = st.lists(st.lists(st.sampled_from(WORDS), max_size=12), min_size=1, max_size=6)
matrices = st.lists(st.lists(st.integers(0, 4), min_size=7, max_size=7), min_size=1, max_size=8).map(np.array)


def count(bodies):
    return count_terms([Document(str(n), text=" ".join(words)) for n, words in enumerate(bodies)], "en")


def by_word(counts, weights):
    found = dict(zip(counts.terms, weights.toarray()[0], strict=True))
    return [found[word] for word in WORDS]


@pytest.fixture(scope="module")
def toy():
    return count_terms([parse_page(PAGE, "toy")], "en")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("acc", [0.31875, 0.275, 0.18125, 0.05625, 0.09375, 0.075]),
        ("FCC", [0.8, 0.8, 0.6333, 0.1, 0.2333, 0.3]),
        ("efcc", [0.65, 0.6167, 0.4333, 0.2333, 0.3333, 0.2]),
        ("addfcc", [0.6, 0.5333, 0.3667, 0.1667, 0.3667, 0.3]),
    ],
)
def test_worked_example(toy, name, expected):
    assert by_word(toy, weigh(toy, name)) == pytest.approx(expected, abs=5e-5)


def test_worked_example_of_position(toy):
    assert by_word(toy, acc(toy, {"position": 1})) == pytest.approx([0.4375, 0.25, 0.0625, 0.0625, 0.1875, 0])
    assert by_word(toy, fuzzy_inputs(toy, fuzzy_system())["position"]) == pytest.approx([0.5, 0.5, 0, 0, 1, 0])


def test_rule_counts():
    assert [len(fuzzy_system(name).rules) for name in ("fcc", "efcc", "addfcc")] == [31, 14, 10]


@given(pages)
def test_plain_weightings_match_their_definitions(bodies):
    counts = count(bodies)
    df, cf = Counter(word for body in bodies for word in set(body)), Counter(word for body in bodies for word in body)
    definitions = {
        "B": lambda tf, word: tf > 0,
        "TF": lambda tf, word: tf,
        "BinIDF": lambda tf, word: (tf > 0) * log(len(bodies) / df[word]),
        "TF-IDF": lambda tf, word: tf * log(len(bodies) / df[word]),
        "WIDF": lambda tf, word: tf / cf[word],
    }
    for name, definition in definitions.items():
        expected = [[definition(body.count(word), word) for word in counts.terms] for body in bodies]
        np.testing.assert_allclose(weigh(counts, name).toarray(), np.array(expected, float))


@given(pages)
def test_acc_position_matches_a_loop(bodies):
    counts = count(bodies)
    for body, row in zip(bodies, acc(counts, {"position": 1}).toarray(), strict=True):
        worth = [3 if 4 * j // len(body) in (0, 3) else 1 for j in range(len(body))]
        shares = [sum(w for w, word in zip(worth, body, strict=True) if word == term) for term in counts.terms]
        np.testing.assert_allclose(row, np.array(shares) / max(sum(worth), 1))


@given(pages)
def test_page_only_weightings_ignore_the_other_pages(bodies):
    together, alone = count([WORDS, *bodies]), count([WORDS])
    for name in ("B", "TF", "ACC", "FCC", "EFCC", "AddFCC"):
        assert by_word(together, weigh(together, name)) == pytest.approx(by_word(alone, weigh(alone, name)))


@pytest.mark.parametrize("name", WEIGHTINGS)
def test_empty_pages_weigh_nothing(name):
    assert weigh(count([[], []]), name).shape == (2, 0)
    assert weigh(count([[], WORDS]), name)[[0]].nnz == 0


@given(st.fixed_dictionaries({name: st.floats(0, 1) for name in ("title", "frequency", "emphasis", "position")}))
def test_inference_matches_a_loop(inputs):
    system, moment, mass = fuzzy_system(), 0, 0
    for rule in system.rules.to_dict("records"):
        corners = {name: system.sets[name][rule[name]] for name in inputs if rule[name] != "any"}
        strength = min(
            1 if b <= inputs[name] <= c else np.interp(inputs[name], [a, b, c, d], [0, 1, 1, 0])
            for name, (a, b, c, d) in corners.items()
        )
        moment, mass = moment + strength * system.centres[rule["relevance"]], mass + strength
    assert system.infer(inputs) == pytest.approx(moment / mass)


def test_a_table_of_rules_is_read_line_by_line():
    rules = fuzzy_system("High any Very\n\n  Low Low  None Low/Medium High\n").rules
    assert [" ".join(rule) for rule in rules.to_numpy()] == [
        "High any any any Very",
        "Low Low Low any None",
        "Low Low Medium Standard Low",
        "Low Low Medium Preferential Medium",
        "Low Low High any High",
    ]
    with pytest.raises(InputError, match="'High Low Very Very' needs"):
        fuzzy_system("High  Low  Very  Very")


def test_by_length_position_counts_for_more_in_longer_pages():
    """Two words that differ only in their places, in pages of three lengths."""
    counts = count([["code"] * n + ["java"] * n + ["object"] * n + ["class"] * 2 * n for n in (4, 40, 100)])
    first, middle = (list(counts.terms).index(word) for word in ("code", "object"))
    plain, by_length = (fcc(counts, by_length=option).toarray() for option in (False, True))
    short, medium, long = by_length[:, first] - by_length[:, middle]
    assert short == pytest.approx(0)
    assert 0.01 < medium < long - 0.01
    np.testing.assert_allclose(by_length[2], plain[2])


def test_edits_change_one_copy_only(toy):
    system = fuzzy_system()
    system.rules.loc[system.rules["title"] == "High", "relevance"] = "Very"
    assert by_word(toy, fcc(toy, system))[-1] == pytest.approx(0.9)
    assert by_word(toy, fcc(toy))[-1] == pytest.approx(0.3)
    assert by_word(toy, fcc(toy, without=["title"]))[-1] == pytest.approx(0.1)


def test_mistakes_are_named(toy):
    system = fuzzy_system()
    system.rules.loc[0, "title"] = "Hihg"
    with pytest.raises(InputError, match="Unknown title set 'Hihg'"):
        fcc(toy, system)
    with pytest.raises(InputError, match="Did you mean 'tfidf'"):
        weigh(toy, "tfid")


@given(matrices, st.integers(1, 7))
def test_both_forms_of_pf_match_a_loop(dense, n):
    ranked = [sorted(np.flatnonzero(row), key=lambda term, row=row: -row[term]) for row in dense]
    ranking = TermRanking(sparse.csr_array(dense.astype(float)))
    assert list(ranking.pf(n)) == sorted({term for terms in ranked for term in terms[:n]})
    listed = []
    for rank in range(7):
        held = [(terms[rank], row[terms[rank]]) for terms, row in zip(ranked, dense, strict=True) if len(terms) > rank]
        weights = {term: [w for other, w in held if other == term] for term, _ in held if term not in listed}
        listed += sorted(weights, key=lambda term, w=weights: (-len(w[term]), -max(w[term]), term))
    assert list(ranking.pf_to_size(n)) == sorted(listed[:n])


@given(matrices, st.integers(1, 7))
def test_min_max_matches_a_loop(dense, dimension):
    choices = [
        [t for t, column in enumerate(dense.T) if df_min < sum(column > 1) < len(dense) / 2] for df_min in range(9)
    ]
    nearest = min(filter(None, choices), key=lambda kept: abs(len(kept) - dimension), default=[])
    assert list(min_max(sparse.csr_array(dense), dimension)) == nearest


def test_a_half_has_half_of_each_class_and_counts_its_own_terms():
    labels = ["a"] * 10 + ["b"] * 4 + [None] * 3
    corpus = Corpus([Document(str(n), text=f"java code {'x' * (n + 2)} {'x' * (n + 2)}") for n in range(17)], labels)
    labelled = with_classes(corpus, None, 0)
    halves = [random_half(labelled, get_language("en"), seed) for seed in range(3)]
    assert [(Counter(half.labels), len(counts.terms)) for half, counts in halves] == [({"a": 5, "b": 2}, 9)] * 3
    assert len({tuple(page.id for page in half) for half, _ in halves}) == 3
    assert len(with_classes(corpus, 13, 0)) == 13


def marked_pages(seed, n=12):
    random = np.random.default_rng(seed)

    def some(most):
        return " ".join(random.choice([*WORDS, "comet", "orbit", "the"], random.integers(most)))

    sources = [f"<title>{some(4)}</title><h2>{some(3)}</h2><p>{some(9)} <b>{some(3)}</b> {some(9)}" for _ in range(n)]
    return [parse_page(source, str(number)) for number, source in enumerate(sources)]


def test_headings_are_a_field_of_their_own_and_also_emphasis():
    counts = count_terms([parse_page("<title>code</title><h1>java <b>class</b></h1><b>method</b> object", "p")], "en")
    assert list(counts.terms[counts.headings.indices]) == ["class", "java"]
    assert list(counts.terms[counts.emphasis.indices]) == ["class", "java", "method"]


@pytest.mark.parametrize("seed", range(5))
def test_halves_come_in_disjoint_pairs_and_are_counted_as_if_read_alone(seed):
    corpus = Corpus(marked_pages(seed), list("aaaaaaaabbbb"))
    halves = paired_halves(corpus, count_terms(corpus, "en", min_count=2), 3, seed)
    assert len(halves) == 4
    for (one, _), (other, _) in (halves[:2], halves[2:]):
        assert sorted(int(page.id) for page in [*one, *other]) == list(range(12))
    for half, selected in halves:
        read = count_terms(half, "en", min_count=2)
        assert Counter(half.labels) == {"a": 4, "b": 2}
        for name in ("terms", "tokens", "starts"):
            assert list(getattr(selected, name)) == list(getattr(read, name))
        for name in ("title", "body", "emphasis", "headings"):
            assert (getattr(selected, name) != getattr(read, name)).nnz == 0
        np.testing.assert_array_equal(fcc(selected).toarray(), fcc(read).toarray())


@pytest.mark.parametrize("seed", range(5))
def test_scrambling_keeps_the_words_and_the_size_of_each_field(seed):
    real = count_terms(marked_pages(seed), "en")
    scrambled = scramble_markup(real, seed)
    assert (scrambled.total != real.total).nnz == 0
    for name in ("title", "body", "emphasis", "headings"):
        assert list(getattr(scrambled, name).sum(axis=1)) == list(getattr(real, name).sum(axis=1))
        assert (getattr(scrambled, name) != getattr(real, name)).nnz
    assert (scrambled.emphasis > scrambled.body).nnz == 0
    assert (scrambled.count_where(np.ones(len(scrambled.tokens), bool)) != scrambled.body).nnz == 0


def test_scrambled_markup_favours_no_word():
    counts = count_terms([parse_page("<title>java</title><b>class</b> method object", "p")] * 2000, "en")
    scrambled = scramble_markup(counts)
    for field in (scrambled.title, scrambled.emphasis):
        assert field.mean(axis=0) == pytest.approx([0.25] * 4, abs=0.04)
