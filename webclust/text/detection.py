"""Which language a text is in.

Script and function words settle English, Chinese and Japanese at a glance. The other languages are named by py3langid,
a naive Bayes classifier of byte n-grams (Lui and Baldwin, 2012), which takes a second to load.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

import stopwordsiso

from webclust.text.chinese import HAS_HAN
from webclust.text.stop_words import stop_words

OPENING = 400  # characters of a text that its language is judged by
OTHER = "?"  # a language that only the classifier can name
SURE = 0.6  # the classifier's probability from which one text is believed
MAIN_SHARE = 0.1  # a language with this share of the texts is one of a corpus's main ones
MINOR_SHARE = 1 / 30  # any other needs this share of the characters, within the next two bounds
FEWEST_CHARACTERS = 200
AMPLE_CHARACTERS = 1_000

_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_NOT_ASCII = re.compile(r"[^\W\0-\x7f]|[\u0300-\u036f]")  # a letter or an accent


def detect_language(text: str, among: Collection[str] = ()) -> str | None:
    """The code of a text's language, or None for too few clues. A choice `among` a few languages needs fewer."""
    opening = text[:OPENING]
    code = _at_a_glance(opening)
    if code == "zh" and han_language(among) == "ja" and _could_be_japanese(opening):
        return "ja"
    if code != OTHER:
        return code
    for likely_code, probability in _likeliest(opening):
        is_believed = likely_code in among if among else probability >= SURE
        if is_believed:
            return likely_code
    return None


def han_language(codes: Iterable[str]) -> str | None:
    """The first of these languages that is written in Chinese characters."""
    return next((code for code in codes if code in ("zh", "ja")), None)


def survey(texts: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The main languages of some texts, and the others that they hold. Each comes commonest first."""
    openings = sorted(text[:OPENING] for text in texts if text and not text.isspace())
    code_of = {opening: _at_a_glance(opening) for opening in openings}
    shares = _shares(openings, code_of)

    # Among Japanese texts, one without kana may be Japanese too.
    for opening, code in code_of.items():
        if code == "zh":
            code_of[opening] = detect_language(opening, among=shares)

    if OTHER in shares:  # one or two foreign texts are not worth loading the classifier for
        foreign = [opening for opening, code in code_of.items() if code == OTHER]
        # Where most texts are foreign, one that is too short to tell is in the language of them all.
        usual_code = _likeliest(" ".join(foreign)[:5_000])[0][0] if shares[OTHER] > 0.5 else None
        for opening in foreign:
            code_of[opening] = detect_language(opening) or usual_code

    shares = _shares(openings, code_of)
    main = [code for code, share in shares.items() if share >= MAIN_SHARE]
    if not main:
        main = [next(iter(shares), "en")]
    others = [code for code in shares if code not in main]
    return tuple(main), tuple(others)


def _shares(openings: list[str], code_of: Mapping[str, str | None]) -> dict[str, float]:
    """Each language's share of the texts, commonest first, without the languages that have too little text."""
    n_texts = Counter[str | None]()
    n_characters = Counter[str | None]()
    for opening in openings:
        n_texts[code_of[opening]] += 1
        n_characters[code_of[opening]] += len(opening)
    enough_characters = min(max(MINOR_SHARE * n_characters.total(), FEWEST_CHARACTERS), AMPLE_CHARACTERS)
    shares = {}
    for code, count in n_texts.most_common():
        share = count / len(openings)
        if code and (share >= MAIN_SHARE or n_characters[code] >= enough_characters):
            shares[code] = share
    return shares


@lru_cache(maxsize=2**14)
def _at_a_glance(opening: str) -> str | None:
    """What script and function words show: "en", "zh" or "ja", OTHER, or None for nothing."""
    words = opening.lower().split()
    n_not_ascii = 0 if opening.isascii() else len(_NOT_ASCII.findall(opening))
    if n_not_ascii:
        n_kana = len(_KANA.findall(opening))
        n_han = len(HAS_HAN.findall(opening))
        if n_kana + n_han > len(words) / 2:
            return "ja" if n_kana > n_han / 20 else "zh"
    is_in_another_script = n_not_ascii > len(opening) / 5
    if is_in_another_script:
        return OTHER

    distinct_words = set(words)
    n_english = len(distinct_words & stop_words("en"))
    is_plainly_english = n_english >= 5 and not distinct_words.isdisjoint(["the", "and", "of"])
    if is_plainly_english:
        return "en"
    n_foreign = _most_stop_words_of_one_language(distinct_words)
    if n_english > n_foreign:
        return "en"
    has_foreign_grammar = n_foreign > n_english and n_foreign >= 1 + len(words) / 10
    has_many_accents = n_not_ascii > len(opening) / 30
    return OTHER if has_foreign_grammar or has_many_accents else None


def _could_be_japanese(text: str) -> bool:
    """Whether Japan's character set (code page 932) holds all of a text, and it has no Chinese punctuation."""
    as_japanese = text.encode("cp932", errors="replace").decode("cp932")  # what the set lacks becomes "?"
    return not re.search("[?，。]", as_japanese)


def _most_stop_words_of_one_language(words: set[str]) -> int:
    """The most of these words that are stop words in any one language besides English."""
    codes_of = _codes_of_stop_words()
    counts = Counter([code for word in words & codes_of.keys() for code in codes_of[word]])
    return max(counts.values(), default=0)


@cache
def _codes_of_stop_words() -> dict[str, list[str]]:
    """The languages besides English in which each word is a stop word."""
    codes_of = defaultdict(list)
    for code in stopwordsiso.langs() - {"en"}:
        for word in stopwordsiso.stopwords(code):
            if len(word) > 1 and word.isalpha():
                codes_of[word].append(code)
    return dict(codes_of)


@lru_cache(maxsize=2**14)
def _likeliest(text: str) -> list[tuple[str, float]]:
    """The classifier's eight likeliest languages for a text, with their probabilities."""
    return _classifier().rank(text)[:8]


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    classifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Dialects, which have longer codes, and Aragonese would take texts from their large neighbours.
    classifier.set_languages([code for code in classifier.labels if len(code) == 2 and code != "an"])
    return classifier
