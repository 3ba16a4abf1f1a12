"""Which language a text is in."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import Any

import stopwordsiso

from webclust.text.chinese import HAS_HAN
from webclust.text.stop_words import stop_words

OPENING = 400  # characters of a text that its language is judged by
OTHER = "?"  # a language that only the detector can name
SURE = 0.6  # the detector's probability from which a text alone is believed
MAIN_SHARE = 0.1  # of the texts: a language with fewer is not one of a corpus's main ones
LEAST_TEXT, AMPLE_TEXT = 200, 1_000  # characters that any other needs, in a small corpus and in a large one

_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_NOT_ASCII = re.compile(r"[^\W\0-\x7f]|[\u0300-\u036f]")  # a letter or an accent


def detect_language(text: str, among: Collection[str] = ()) -> str | None:
    """The code of a text's language, or None for too few clues. A choice `among` a few languages needs fewer."""
    code = _glance(opening := text[:OPENING])
    if code == "zh" and han_language(among) == "ja":  # a heading in Japan's character set needs no kana
        return "zh" if re.search("[?，。]", opening.encode("cp932", "replace").decode("cp932")) else "ja"
    if code != OTHER:
        return code
    return next((code for code, chance in _rank(opening) if (code in among if among else chance >= SURE)), None)


def han_language(codes: Iterable[str]) -> str | None:
    """The first of these languages that is written in Chinese characters."""
    return next((code for code in codes if code in ("zh", "ja")), None)


def survey(texts: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The main languages of some texts, and the others that they hold. Each comes commonest first."""
    texts = sorted(text[:OPENING] for text in texts if text.strip())
    codes = {text: _glance(text) for text in texts}
    enough = min(max(sum(map(len, texts)) / 30, LEAST_TEXT), AMPLE_TEXT)

    def shares() -> dict[str, float]:
        sizes = Counter[str | None]()
        for text in texts:
            sizes[codes[text]] += len(text)
        ranked = [(code, n / len(texts)) for code, n in Counter(map(codes.get, texts)).most_common()]
        return {code: share for code, share in ranked if code and (share >= MAIN_SHARE or sizes[code] >= enough)}

    found = shares()
    codes |= {text: detect_language(text, found) for text, code in codes.items() if code == "zh"}
    if OTHER in found:  # one or two foreign texts are not worth the second that the detector takes to load
        foreign = [text for text, code in codes.items() if code == OTHER]
        usual = _rank(" ".join(foreign)[:5000])[0][0] if found[OTHER] > 0.5 else None  # for texts too short to tell
        codes |= {text: detect_language(text) or usual for text in foreign}
    found = shares()
    main = [code for code, share in found.items() if share >= MAIN_SHARE] or [*found, "en"][:1]
    return tuple(main), tuple(code for code in found if code not in main)


@lru_cache(maxsize=2**14)
def _glance(opening: str) -> str | None:
    """What script and function words show: "en", "zh" or "ja", OTHER, or None for nothing."""
    words, unusual = opening.lower().split(), 0 if opening.isascii() else len(_NOT_ASCII.findall(opening))
    if unusual and len(kana := _KANA.findall(opening)) + (han := len(HAS_HAN.findall(opening))) > len(words) / 2:
        return "ja" if len(kana) > han / 20 else "zh"
    if unusual > len(opening) / 5:
        return OTHER
    users, distinct = _users(), set(words)
    english = len(distinct & stop_words("en"))
    if english >= 5 and {"the", "and", "of"} & distinct:
        return "en"
    other = max(Counter([code for word in distinct & users.keys() for code in users[word]]).values(), default=0)
    if english > other:
        return "en"
    return OTHER if (other > english and other >= len(words) / 10 + 1) or unusual > len(opening) / 30 else None


@cache
def _users() -> dict[str, list[str]]:
    """The languages besides English in which each word is a stop word."""
    users = defaultdict(list)
    for code in stopwordsiso.langs() - {"en"}:
        for word in stopwordsiso.stopwords(code):
            users[word].append(code)
    return {word: codes for word, codes in users.items() if len(word) > 1 and word.isalpha()}


@lru_cache(maxsize=2**14)
def _rank(opening: str) -> list[tuple[str, float]]:
    return _detector().rank(opening)[:8]


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([code for code in detector.labels if len(code) == 2 and code != "an"])  # no dialects
    return detector
