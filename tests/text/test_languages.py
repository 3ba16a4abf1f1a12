import os
import pickle
import subprocess
import sys

import pytest

from webclust import cluster
from webclust.records import Document
from webclust.text import count_terms, detect_language, get_language
from webclust.text.languages import LANGUAGES
from webclust.vectors import Vectorizer

SENTENCES = {
    "en": "The war ended when the last man laid down his arms, and many did not die.",
    "de": "Die Häuser der Stadt waren alt, und man war nicht sicher, ob sie noch stehen.",
    "fr": "Les chevaux de la ferme sont dans les prés, et ils ne rentrent pas avant le soir.",
    "ru": "Книги лежали на столах, и никто не хотел их читать в этот вечер.",
    "ja": "東京の図書館でコンピューターを使用することができます。",
    "zh": "東京的圖書館裡有很多電腦。",
    "hi": "भारत की राजधानी दिल्ली है और यह बहुत बड़ा शहर है।",
    "th": "ภาษาไทยเป็นภาษาราชการของประเทศไทย",
    "ta": "சென்னை தமிழ்நாட்டின் தலைநகரம் ஆகும்.",
    "tr": "İstanbul çok büyük bir şehir ve her yıl daha da büyüyor.",
}
KEPT_AND_DROPPED = {
    "en": ("war man die", "the"),
    "de": ("haus stadt", "die war man und"),
    "fr": ("cheval ferme", "les et sont"),
    "ru": ("книга стол", "и на этот"),
    "ja": ("東京 図書館 コンピュータ", "东京 の する ます"),
    "zh": ("东京 图书馆", "東京 的"),
    "hi": ("भारत राजधानी", "रत की है"),
    "th": ("ภาษา", "เป็น ของ"),
    "ta": ("சென்னை தலைநகரம்", "ன"),
    "tr": ("istanbul şehir", "bir ve"),
}


@pytest.fixture(scope="module")
def mixed():
    return count_terms([Document(code, text=text) for code, text in SENTENCES.items()])


@pytest.mark.parametrize("code", SENTENCES)
def test_each_document_is_read_in_its_own_language(mixed, code):
    row = list(SENTENCES).index(code)
    terms, (kept, dropped) = set(mixed.terms[mixed.body[[row]].indices]), KEPT_AND_DROPPED[code]
    assert mixed.languages[row] == detect_language(SENTENCES[code]) == code
    assert terms >= set(kept.split())
    assert terms.isdisjoint(dropped.split())


def test_a_few_foreign_pages_do_not_cost_the_others_their_words():
    counts = count_terms([Document("", text=SENTENCES["en"])] * 200 + [Document("", text=SENTENCES["de"] * 6)] * 3)
    assert (counts.language.codes, counts.language.others) == (("en",), ("de",))
    assert "war" in counts.terms[counts.body[[0]].indices]
    assert "und" not in counts.terms


def test_short_english_titles_are_not_taken_for_other_languages():
    titles = ["Las Vegas hotels", "Café society", "Rio de Janeiro", "Die Hard", "La La Land", "rye bread", "comet"]
    assert set(count_terms([Document("", title) for title in [*titles, "The art of war"]]).languages) == {"en"}


def test_a_heading_without_kana_stays_japanese():
    counts = count_terms([Document("", text=SENTENCES["ja"])] * 3 + [Document("", "東京大学")])
    assert set(counts.languages) == {"ja"}


def test_an_english_page_of_a_partly_translated_site_may_quote_its_language():
    texts = [SENTENCES["de"]] * 3 + [SENTENCES["en"] + " It is one of the best of them. Häuser und Städte"]
    counts = count_terms([Document("", text=text) for text in texts])
    terms = set(counts.terms[counts.body[[3]].indices])
    assert counts.languages[3] == "en"
    assert terms >= {"war", "man", "haus", "stadt"}
    assert "und" not in terms


def test_chinese_needs_no_writable_folder(tmp_path):
    (tmp_path / "file").touch()
    nowhere = dict.fromkeys(["WEBCLUST_CACHE", "XDG_CACHE_HOME", "HOME"], str(tmp_path / "file" / "below"))
    program = f"from webclust.text import get_language; assert len(get_language('zh').terms({'东京的图书馆'!a})) == 2"
    run = subprocess.run([sys.executable, "-c", program], env=os.environ | nowhere, capture_output=True, check=False)
    assert (run.returncode, run.stderr) == (0, b"")


def test_only_chinese_words_count_for_their_characters():
    assert "館" not in Vectorizer().fit([Document("", text=SENTENCES["ja"])] * 2).terms_
    assert "馆" in Vectorizer().fit([Document("", text=SENTENCES["zh"])] * 2).terms_


def test_every_code_is_accepted():
    assert all(get_language(code).codes == (code,) for code in LANGUAGES)
    assert get_language("pt-BR").terms("os livros") == ["livro"]


@pytest.mark.parametrize(
    ("code", "ignored", "text", "left"),
    [
        ("en", "Cookies", "a cookie or cookies with jam", ["jam"]),
        ("en", "javascript", "JavaScript and WebBrowser", ["web", "browser"]),
        ("en", "New York", "New York bagels", ["bagel"]),
        ("zh", "機器學習", "机器学习算法", ["算法"]),
    ],
)
def test_extra_stop_words_as_users_type_them(code, ignored, text, left):
    assert get_language(code, extra_stop_words=[ignored]).terms(text) == left
    assert count_terms([Document("", text=text)], get_language(code), stop_words=ignored).terms.tolist() == sorted(left)


def test_a_language_that_has_been_used_can_be_pickled():
    (language := get_language("en")).terms("comets")
    assert pickle.loads(pickle.dumps(language)).terms("tails") == ["tail"]


def test_an_address_does_not_group_texts():
    texts = ["rye bread", "bread crust", "stale bread", "bread oven", "comet tail", "icy comet", "comet orbit", "comet"]
    link = " https://www.daily.example/stories/latest?utm_source=letter&utm_medium=mail"
    result = cluster([text + link * (n % 2) for n, text in enumerate(texts)], 2)
    assert [result.names[label] for label in result.labels] == ["bread"] * 4 + ["comet"] * 4
