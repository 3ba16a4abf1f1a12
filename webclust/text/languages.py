"""A text's words, and the term that each word stands for in its language."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import stopwordsiso
from icu4py.breakers import WordBreaker

from webclust.errors import unknown_name
from webclust.text import chinese
from webclust.text.detection import detect_language, han_language, survey
from webclust.text.lemmas import DICTIONARIES, look_up
from webclust.text.stop_words import stop_words

LANGUAGES = tuple(sorted({*DICTIONARIES, *stopwordsiso.langs()}))
LONGEST_TERM = 30  # characters

# Scripts, as ranges for regular expressions.
_UNSPACED = f"{chinese.HAN}々ぁ-ゖก-๎ກ-ໟက-၉ក-៓"  # Chinese, hiragana, Thai, Lao, Burmese and Khmer
_KATAKANA = "ァ-ヺーｦ-ﾟ"  # loan words, which a segmenter's dictionary would cut to bits
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0x2000)) if unicodedata.category(mark).startswith("M"))
_INVISIBLE = "\u200c\u200d\xad"  # the non-joiner, the joiner and the soft hyphen
WITHIN_WORD = _MARKS + _INVISIBLE  # accents, vowel signs and invisible characters stay within their word

LETTER = f"[^\\W_{_UNSPACED}{_KATAKANA}]"  # of a script that has spaces
# A run of one kind of script.
WORD = re.compile(f"[{_UNSPACED}]+|[{_KATAKANA}]+|{LETTER}+(?:[{WITHIN_WORD}]+{LETTER}*)*")
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_WORD_OF_ONE_LETTER = re.compile(f"[{chinese.HAN}가-힣]")  # a Chinese character, or a Korean syllable
_JAPANESE_ENDING = re.compile("[ぁ-ゖ]{1,2}|っ.+")  # a particle or an inflection
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")  # web|Browser, HTTP|Server


@dataclass(frozen=True)
class Language:
    """How words become terms.

    Attributes
    ----------
    codes : the main languages of a corpus, commonest first. Their stop words and lemmas apply together, and so do
        English's, which pages in any language quote.
    others : the corpus's other languages. `of` gives one text's own.
    own_stop_words, extra_stop_words : words that replace the built-in lists, and words that add to them.
    lemmatise : whether a word stands for its dictionary form.
    quoted : languages for the words that no dictionary of `codes` has, as on a page that is only partly translated.
    """

    codes: tuple[str, ...] = ("en",)
    others: tuple[str, ...] = ()
    own_stop_words: frozenset[str] | None = None
    extra_stop_words: frozenset[str] = frozenset()
    lemmatise: bool = True
    quoted: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Language {'+'.join(self.codes)}: {len(self.stop_words)} stop words>"

    def of(self, text: str) -> "Language":
        """The language of one of the corpus's texts, which may quote the main ones. Without a clue, it is them all."""
        known = self.codes + self.others
        if len(known) == 1:
            return self
        code = detect_language(text, among=known)
        if code is None or code not in known:
            return self
        # An English page of a Chinese site has Chinese menus, and those need their segmenter.
        han_code = han_language([code, *self.codes])
        codes = (code,) if han_code in (None, code) else (code, str(han_code))
        quoted = tuple(main for main in self.codes if main not in (*codes, "en"))
        return _shared(replace(self, codes=codes, others=(), quoted=quoted))

    @cached_property
    def is_chinese(self) -> bool:
        """Whether Chinese characters are read as Chinese, and not as Japanese."""
        return han_language(self.codes) == "zh"

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """The words that have no term. An extra one goes in all its forms, and a phrase word by word."""
        if self.own_stop_words is None:
            listed = _built_in_stop_words(self.codes)
        else:
            listed = frozenset(map(_normal, self.own_stop_words))
        extra: list[str] = []
        for phrase in self.extra_stop_words:
            for run in WORD.findall(self.fold(phrase)):
                extra += self._segment(run) if _UNSPACED_LETTER.match(run) else [run]
        lemmas = [self._lemma(spelling, _normal(spelling)) for word in extra for spelling in (word, word.capitalize())]
        return listed.union(map(_normal, extra + lemmas))

    def fold(self, text: str) -> str:
        """The text with traditional Chinese simplified, character for character. Japanese is left as it is."""
        return chinese.fold(text) if self.is_chinese else text

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Every word as (start, end, term), where the offsets are into `text` and a stop word's term is empty."""
        found = []
        for run in WORD.finditer(self.fold(text)):
            start = run.start()
            for word in self._words_in(run[0]):
                found.append((start, start + len(word), self.term(word)))
                start += len(word)
        return found

    def terms(self, text: str) -> list[str]:
        """The terms of a text in order, without stop words."""
        is_one_word = text.isascii() and text.isalnum() and text[1:].islower()  # which needs no searching
        if is_one_word:
            term = self.term(text)
            return [term] if term else []
        found = []
        for run in WORD.findall(self.fold(text)):
            for word in self._words_in(run):
                term = self.term(word)
                if term:
                    found.append(term)
        return found

    def term(self, word: str) -> str:
        """A word's lower-case lemma. Empty for a stop word, a number, a lone letter or an overlong string."""
        term = self._known_terms.get(word)
        if term is None:
            plain = _normal(word)
            term = "" if plain in self.stop_words or _is_noise(plain) else self._lemma(word, plain)
            if term in self.stop_words:
                term = ""
            self._known_terms[word] = term
        return term

    @cached_property
    def _known_terms(self) -> dict[str, str]:
        return {}

    def _words_in(self, run: str) -> list[str]:
        """The words in one match of WORD: text without spaces is segmented, and camelCase is cut at its humps."""
        if not run.isascii() and _UNSPACED_LETTER.match(run):
            return self._segment(run)
        if run[1:].islower() or run.lower() in self.stop_words:
            return [run]
        return _CAMEL_HUMP.split(run)

    def _segment(self, run: str) -> list[str]:
        """The words of text without spaces: by jieba for Chinese, and by ICU's dictionaries for the other scripts."""
        return chinese.segment(run) if self.is_chinese else list(WordBreaker(run, "ja"))

    @cached_property
    def _lemma_codes(self) -> list[str]:
        """The languages whose dictionaries are asked, in turn."""
        return list(dict.fromkeys((*self.codes, "en", *self.quoted))) if self.lemmatise else []

    def _lemma(self, word: str, plain: str) -> str:
        """The lemma from the first language that knows the word, or else its `plain` form. Both are in lower case."""
        if word.isascii() or not _UNSPACED_LETTER.match(word):
            for code in self._lemma_codes:
                if code in self.quoted and self.own_stop_words is None and plain in stop_words(code):
                    return ""
                is_german_noun = code == "de" and word[0].isupper()
                lemma = look_up(plain.capitalize() if is_german_noun else plain, code)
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
    extra = _word_set(extra_stop_words)
    if isinstance(language, Language):
        if not extra:
            return language
        return _shared(replace(language, extra_stop_words=language.extra_stop_words | extra))

    name = "auto" if language is None else str(language)
    code = re.split("[-_]", name.strip().lower())[0]  # "pt-BR" is read as "pt"
    if code == "auto":
        codes, others = survey(texts)
    elif code in LANGUAGES:
        codes = (code,)
        others = ()
    else:
        raise unknown_name("language", name, LANGUAGES)

    own = None if stop_words is None else _word_set(stop_words)
    if own and "zh" in codes:
        own = frozenset(map(chinese.fold, own))
    return _shared(Language(codes, others, own, extra, lemmatise))


def _word_set(words: Iterable[str]) -> frozenset[str]:
    """A user's words in lower case. A lone string is one word, not a list of letters."""
    if isinstance(words, str):
        words = [words]
    return frozenset(str(word).strip().lower() for word in words)


def _normal(word: str) -> str:
    """A word in lower case, with one encoding for each accent or ligature (NFKC), and without soft hyphens."""
    if word.isascii():
        return word.lower()
    composed = unicodedata.normalize("NFKC", word).replace("\xad", "")
    return composed.replace("İ", "i").lower()  # Python would give the Turkish letter a second dot


def _is_noise(word: str) -> bool:
    """Whether a word is a number, an overlong string, a lone letter or a Japanese ending."""
    if word.isdigit() or len(word) > LONGEST_TERM:
        return True
    if len(word) < 2:
        return not _WORD_OF_ONE_LETTER.match(word)
    return not word.isascii() and bool(_JAPANESE_ENDING.fullmatch(word))


@cache
def _built_in_stop_words(codes: tuple[str, ...]) -> frozenset[str]:
    """The lists of these languages, with English's, and one for stray Chinese characters."""
    han_code = "ja" if "ja" in codes else "zh"
    return frozenset(_normal(word) for code in {*codes, "en", han_code} for word in stop_words(code))


@lru_cache(maxsize=64)
def _shared(language: Language) -> Language:
    """The first Language that was equal to this one, with the terms that it has already worked out."""
    return language
