import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust.errors import InputError
from webclust.phrases import prepare
from webclust.text import get_language


def sentences(text, language="zh", **options):
    return [" ".join(terms) for terms in prepare(["before", text, "after"], get_language(language), **options).of(1)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("我们在北京学习，下一页 上海的天气", {}, ["北京 学习", "上海 天气"]),
        ("北京的天气", {"tokens": "characters"}, ["北 京 天 气"]),
        ("下载MP3音乐2008", {}, ["下载 mp3 音乐"]),
        ("下载MP3音乐2008", {"chinese_only": True}, ["下载 音乐"]),
        ("點擊下載ＭＰ３音樂！", {}, ["下载 mp3 音乐"]),
        ("The cats of Rome - well-fed.\r\nOld\xa0town", {"language": "en"}, ["cat rome", "well feed", "old town"]),
        ("¿Las canciones de España? Música", {"language": "es"}, ["canción españa", "música"]),
        ("", {}, []),
    ],
)
def test_sentences(text, options, expected):
    assert sentences(text, **options) == expected


@given(st.lists(st.text("ab 北京國,.\n\t3é", max_size=15), max_size=4))
def test_terms_are_the_languages_own_and_stay_with_their_text(texts):
    language = get_language("en")
    prepared = prepare(texts, language)
    for number, text in enumerate(texts):
        assert [term for sentence in prepared.of(number) for term in sentence] == language.terms(text)


def test_unknown_tokens():
    with pytest.raises(InputError, match="characters"):
        sentences("", tokens="chars")
