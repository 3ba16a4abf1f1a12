from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webclust.errors import InputError
from webclust.readers.markup import parse_page
from webclust.records import Document
from webclust.text import count_terms, detect_language, get_language
from webclust.text.tokens import tokenize

ENGLISH, SPANISH, CHINESE = "The banks are raising interest", "Los préstamos de la banca", "今天北部地區有雷陣雨"
FRAGMENTS = [
    "cats",
    "WebBrowser",
    "the",
    "año",
    "’",
    "—",
    " ",
    "\n",
    "\xa0",
    "_",
    "3",
    "机器学习",
    "，",
    "ＡＢ",
    "e\u0301",
    "\ud800",
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)


def row(counts, matrix, page=0):
    return {term: n for term, n in zip(counts.terms, matrix.toarray()[page], strict=True) if n}


def test_languages_are_detected():
    assert [detect_language(text) for text in (ENGLISH, SPANISH, CHINESE, "1999")] == ["en", "es", "zh", None]
    assert get_language(None, [SPANISH] * 3 + [ENGLISH]).codes == ("es", "en")
    assert get_language(None, [SPANISH] + [ENGLISH] * 30).codes == ("en",)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        (ENGLISH, ["bank", "raise", "interest"]),
        (SPANISH, ["préstamo", "banca"]),
        ("北部地區的雷陣雨", ["北部", "地区", "雷阵雨"]),
        ("the ＷＥＢ HTTPServer in 1999, " + "x" * 31, ["web", "http", "server"]),
        ("los pre\u0301stamos", ["préstamo"]),
    ],
)
def test_terms(text, terms):
    assert get_language(None, [text]).terms(text) == terms


def test_own_stop_lists():
    assert get_language("en", extra_stop_words=["Bank"]).terms(ENGLISH) == ["raise", "interest"]
    assert get_language("EN", stop_words=["banks"], lemmatise=False).terms(ENGLISH) == [
        "the",
        "are",
        "raising",
        "interest",
    ]
    with pytest.raises(InputError, match="fr"):
        get_language("french")


def test_spans_point_into_the_original_spelling():
    assert [CHINESE[start:end] for start, end, term in get_language("zh").spans(CHINESE)][-1] == "雷陣雨"


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
def test_counts_match_reading_word_by_word(pages):
    language = get_language("en")
    counts = count_terms([Document(str(n), title, text) for n, (title, text) in enumerate(pages)], language)
    for page, (title, text) in enumerate(pages):
        body = [term for _, _, term in language.spans(text) if term]
        assert list(counts.terms[counts.tokens[counts.starts[page] : counts.starts[page + 1]]]) == body
        assert row(counts, counts.body, page) == Counter(body)
        assert row(counts, counts.title, page) == Counter(language.terms(title))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(texts, st.sampled_from(["en", "es", "zh"])), max_size=4))
def test_texts_in_several_languages_are_tokenised_as_each_would_be_alone(pairs):
    terms, numbers, starts = tokenize([text for text, _ in pairs], [get_language(code) for _, code in pairs])
    assert list(terms) == sorted(set(terms))
    for n, (text, code) in enumerate(pairs):
        assert list(terms[numbers[starts[n] : starts[n + 1]]]) == get_language(code).terms(text)


def test_emphasis_counts_whole_words_once():
    counts = count_terms([parse_page("<h1><b>orbit</b></h1><b>C</b>omet pla<i>net</i> <a href=x>orbit</a>", "p")])
    assert row(counts, counts.emphasis) == {"orbit": 1, "comet": 1}


def test_rare_terms_leave_no_gap_in_the_positions():
    counts = count_terms([Document("a", "star", "moon comet moon"), Document("b", text="star dust")], min_count=2)
    assert list(counts.terms[counts.tokens]) == ["moon", "moon", "star"]
    assert list(counts.positions) == [0.25, 0.75, 0.5]


def test_a_given_vocabulary_fixes_the_columns():
    known = count_terms([Document("a", text="comet moon star")])
    counts = count_terms([Document("b", "star", "dust star apple moon")], like=known)
    assert counts.total.toarray().tolist() == [[0, 1, 2]]
