"""A text's words, and the term that each word stands for in its language."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import stopwordsiso
from icu4py.breakers import WordBreaker
from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from webclust.errors import unknown_name
from webclust.text import chinese
from webclust.text.detection import detect_language, han_language, survey
from webclust.text.stop_words import stop_words

_DICTIONARIES = {code: code for code in SUPPORTED_LANGUAGES} | {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
LANGUAGES = tuple(sorted({*_DICTIONARIES, *stopwordsiso.langs()}))
LONGEST_TERM = 30

_UNSPACED = f"{chinese.HAN}々ぁ-ゖก-๎ກ-ໟက-၉ក-៓"  # Chinese, hiragana, Thai, Lao, Burmese and Khmer
_KATAKANA = "ァ-ヺーｦ-ﾟ"  # loan words, which a segmenter's dictionary would cut to bits
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0x2000)) if unicodedata.category(mark)[0] == "M")
LETTER = f"[^\\W_{_UNSPACED}{_KATAKANA}]"
# A run of one kind of script. Accents, vowel signs, joiners and soft hyphens stay within their word.
WORD = re.compile(f"[{_UNSPACED}]+|[{_KATAKANA}]+|{LETTER}+(?:[{_MARKS}\u200c\u200d\xad]+{LETTER}*)*")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_IS_ENDING = re.compile("[ぁ-ゖ]{1,2}|っ.+").fullmatch  # a Japanese particle or inflection
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


@dataclass(frozen=True)
class Language:
    """How words become terms. `codes` lists the main languages of a corpus, commonest first, and `others` the rest.

    The main languages' stop words and lemmas apply together, and so do English's, which pages in any language quote.
    `own_stop_words` replaces the built-in lists, and `extra_stop_words` adds to them.
    """

    codes: tuple[str, ...] = ("en",)
    others: tuple[str, ...] = ()
    own_stop_words: frozenset[str] | None = None
    extra_stop_words: frozenset[str] = frozenset()
    lemmatise: bool = True

    def __repr__(self) -> str:
        return f"<Language {'+'.join(self.codes)}: {len(self.stop_words)} stop words>"

    def of(self, text: str) -> "Language":
        """The language of one of the corpus's texts. Without a clue, it is all the main ones."""
        known = self.codes + self.others
        if len(known) == 1 or (code := detect_language(text, known)) not in known:
            return self
        quoted = han_language([str(code), *self.codes])  # an English page of a Chinese site has Chinese menus
        return _shared(replace(self, codes=tuple(dict.fromkeys(filter(None, [code, quoted]))), others=()))

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """The words that have no term. An extra one goes in all its forms, and a phrase word by word."""
        listed = self.own_stop_words
        if listed is None:
            listed = frozenset().union(*map(stop_words, {*self.codes, "en", "ja" if "ja" in self.codes else "zh"}))
        runs = [run for phrase in self.extra_stop_words for run in WORD.findall(self.fold(phrase))]
        extra = [word for run in runs for word in (self._segment(run) if _IS_UNSPACED(run) else [run])]
        return frozenset(map(_normal, [*listed, *extra, *map(self._lemma, [*extra, *map(str.capitalize, extra)])]))

    def fold(self, text: str) -> str:
        """The text with traditional Chinese simplified, character for character. Japanese is left as it is."""
        return chinese.fold(text) if self._is_chinese else text

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Every word as (start, end, term), where the offsets are into `text` and a stop word's term is empty."""
        found = []
        for match in WORD.finditer(self.fold(text)):
            start = match.start()
            for word in self._segment(match[0]):
                found.append((start, start + len(word), self.term(word)))
                start += len(word)
        return found

    def terms(self, text: str) -> list[str]:
        """The terms of a text in order, without stop words."""
        runs = [text] if text.isascii() and text.isalnum() else WORD.findall(self.fold(text))
        return [term for run in runs for word in self._segment(run) if (term := self.term(word))]

    def term(self, word: str) -> str:
        """A word's lower-case lemma. Empty for a stop word, a number, a lone letter or an overlong string."""
        if word not in (known := self._known):
            plain = _normal(word)
            is_short = len(plain) < 2 and not (chinese.HAS_HAN.match(plain) or "가" <= plain <= "힣")
            is_noise = is_short or len(plain) > LONGEST_TERM or plain.isdigit() or _IS_ENDING(plain)
            lemma = "" if is_noise or plain in self.stop_words else self._lemma(word)
            known[word] = "" if lemma in self.stop_words else lemma
        return known[word]

    @cached_property
    def _known(self) -> dict[str, str]:
        return {}

    @cached_property
    def _is_chinese(self) -> bool:
        return han_language(self.codes) == "zh"

    def _segment(self, run: str) -> list[str]:
        """The words in one match of WORD: text without spaces is segmented, and camelCase is cut at its humps."""
        if not run.isascii() and _IS_UNSPACED(run):
            return chinese.segment(run) if self._is_chinese else list(WordBreaker(run, "ja"))
        return [run] if run[1:].islower() or run.lower() in self.stop_words else _CAMEL_HUMP.split(run)

    def _lemma(self, word: str) -> str:
        plain = _normal(word)
        for code in (*self.codes, "en") if self.lemmatise and not _IS_UNSPACED(word) else ():
            spelt = plain.capitalize() if code == "de" and word[0].isupper() else plain  # a capital marks a noun
            lemma = code in _DICTIONARIES and _dictionary(code).get_lemma(spelt, _DICTIONARIES[code])
            if lemma and (lemma.isalnum() or WORD.fullmatch(lemma)):
                return lemma.lower()
        return plain.removesuffix("ー") if len(plain) > 3 else plain  # フィルター is also spelt フィルタ


def get_language(
    language: str | Language | None = None,
    texts: Iterable[str] = (),
    *,
    stop_words: Iterable[str] | None = None,
    extra_stop_words: Iterable[str] = (),
    lemmatise: bool = True,
) -> Language:
    """The language with this code or, given None or "auto", the languages that `texts` are in.

    `stop_words` replaces the built-in lists and `extra_stop_words` adds to them, or to those of a given Language.
    """
    extra = _listed(extra_stop_words)
    if isinstance(language, Language):
        return _shared(replace(language, extra_stop_words=language.extra_stop_words | extra)) if extra else language
    code = "auto" if language is None else re.split("[-_]", str(language).strip().lower())[0]
    if code not in ("auto", *LANGUAGES):
        raise unknown_name("language", str(language), LANGUAGES)
    codes, others = survey(texts) if code == "auto" else ((code,), ())
    own = None if stop_words is None else frozenset(map(chinese.fold if "zh" in codes else str, _listed(stop_words)))
    return _shared(Language(codes, others, own, extra, lemmatise))


def _listed(words: Iterable[str]) -> frozenset[str]:
    return frozenset(str(word).strip().lower() for word in ([words] if isinstance(words, str) else words))


def _normal(word: str) -> str:
    return unicodedata.normalize("NFKC", word).replace("İ", "i").replace("\xad", "").lower()


@lru_cache(maxsize=64)
def _shared(language: Language) -> Language:
    """The first Language that was equal to this one, with the terms that it has already worked out."""
    return language


@cache
def _dictionary(code: str) -> DictionaryLookupStrategy:
    # Searched in its packed form, a large dictionary takes half the time to load, and a tenth of the memory.
    return DictionaryLookupStrategy() if code == "en" else DictionaryLookupStrategy(StreamDictionaryFactory())
