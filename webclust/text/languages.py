"""English, Spanish and Chinese: which one a text is in, its words, and the term that each word stands for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from webclust.errors import unknown_name
from webclust.text.chinese import HAN, HAS_HAN, fold, segment
from webclust.text.stop_words import stop_words

LANGUAGES = ("en", "es", "zh")
LONGEST_TERM = 30
MINORITY_SHARE = 0.1  # a second language counts once this share of the texts is in it

# A word is a run of Chinese, or of other letters and digits with their combining accents.
WORD = re.compile(f"[{HAN}]+|[^\\W_{HAN}](?:[^\\W_{HAN}]|[\u0300-\u036f])*")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_TELLTALES = {
    "en": frozenset({"the", "of", "and", "to", "is", "for", "with", "that", "on", "are", "from", "was", "by", "you"}),
    "es": frozenset({"el", "la", "de", "que", "y", "en", "los", "las", "del", "por", "una", "con", "para", "es", "un"}),
}


@dataclass(frozen=True)
class Language:
    """How words become terms. `codes` lists the languages of a corpus, commonest first.

    Chinese characters are segmented whatever the codes are, since no other reading of them makes sense.
    """

    codes: tuple[str, ...] = ("en",)
    stop_words: frozenset[str] = frozenset()
    lemmatise: bool = True

    def __repr__(self) -> str:
        return f"<Language {'+'.join(self.codes)}: {len(self.stop_words)} stop words>"

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Every word as (start, end, term), where the offsets are into `text` and a stop word's term is empty."""
        found = []
        for match in WORD.finditer(fold(text)):
            start = match.start()
            for word in split_run(match[0]):
                found.append((start, start + len(word), self.term(word)))
                start += len(word)
        return found

    def terms(self, text: str) -> list[str]:
        """The terms of a text in order, without stop words."""
        runs = [text] if text.isascii() and text.isalnum() else WORD.findall(fold(text))
        return [term for run in runs for word in split_run(run) if (term := self.term(word))]

    def term(self, word: str) -> str:
        """A word's lower-case lemma. Empty for a stop word, a number, a lone letter or an overlong string."""
        known = self._known
        if word not in known:
            known[word] = self._reduce(word)
        return known[word]

    @cached_property
    def _known(self) -> dict[str, str]:
        return {}

    def _reduce(self, word: str) -> str:
        word = unicodedata.normalize("NFKC", word).lower()
        if word in self.stop_words or len(word) > LONGEST_TERM or word.isdigit():
            return ""
        if HAS_HAN.match(word):
            return word
        if len(word) < 2:
            return ""
        lemma = _lemma(word, self.codes) if self.lemmatise else word
        return "" if lemma in self.stop_words else lemma


def split_run(run: str) -> list[str]:
    """The words in one match of WORD: Chinese is segmented, and camelCase is cut at its humps."""
    if not run.isascii() and HAS_HAN.match(run):
        return segment(run)
    return [run] if run[1:].islower() else _CAMEL_HUMP.split(run)


def detect_language(text: str) -> str | None:
    """ "en", "es" or "zh", or None where the start of the text gives no clue."""
    sample = text[:1000].lower()
    words = sample.split()
    if not sample.isascii() and len(HAS_HAN.findall(sample)) > len(words) / 2:
        return "zh"
    english, spanish = (len(_TELLTALES[code].intersection(words)) for code in ("en", "es"))
    return "en" if english > spanish else "es" if spanish > english else None


def get_language(
    language: str | Language | None = None,
    texts: Iterable[str] = (),
    *,
    stop_words: Iterable[str] | None = None,
    extra_stop_words: Iterable[str] = (),
    lemmatise: bool = True,
) -> Language:
    """The language with this code or, given None, the languages that `texts` are in.

    `stop_words` replaces the built-in lists and `extra_stop_words` adds to them. A Language is returned as it is.
    """
    if isinstance(language, Language):
        return language
    if language is None:
        votes = Counter(filter(None, map(detect_language, texts)))
        present = [code for code in LANGUAGES if votes[code] and votes[code] >= MINORITY_SHARE * votes.total()]
        codes = tuple(sorted(present, key=lambda code: -votes[code])) or ("en",)
    elif language.lower() in LANGUAGES:
        codes = (language.lower(),)
    else:
        raise unknown_name("language", language, LANGUAGES)
    own = None if stop_words is None else _normalised(stop_words)
    return _language(codes, own, _normalised(extra_stop_words), lemmatise)


def _normalised(words: Iterable[str]) -> frozenset[str]:
    listed = [words] if isinstance(words, str) else words
    return frozenset(unicodedata.normalize("NFKC", fold(word)).strip().lower() for word in listed)


@lru_cache(maxsize=8)  # the same Language again keeps the terms that it has already worked out
def _language(codes: tuple[str, ...], own: frozenset[str] | None, extra: frozenset[str], lemmatise: bool) -> Language:
    if own is None:
        # Chinese and Latin script never collide, so each list can go with the other.
        own = frozenset().union(*map(stop_words, {*_latin(codes), "zh"}))
    return Language(codes, own | extra, lemmatise)


def _latin(codes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(code for code in codes if code != "zh") or ("en",)


def _lemma(word: str, codes: tuple[str, ...]) -> str:
    for code in _latin(codes):
        if lemma := _dictionary().get_lemma(word, code):
            return lemma.lower() if lemma.isalnum() else word
    return word


@cache
def _dictionary() -> Any:
    from simplemma.strategies import DictionaryLookupStrategy

    return DictionaryLookupStrategy()
