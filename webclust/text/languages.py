"""English, Spanish and Chinese: which one a text is in, its words, and the term that each word stands for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from webclust.errors import unknown_name
from webclust.text.chinese import HAN, HAS_HAN, fold, segment
from webclust.text.stop_words import stop_words

LANGUAGES = ("en", "es", "zh")
LONGEST_TERM = 30
MINORITY_SHARE = 0.1  # a second language counts once this share of the texts is in it
_OPENING = 1000  # characters of a text that its language is judged by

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

    With `segment_chinese` off, a run of Chinese characters is one word. That spares a second of loading where the only
    Chinese is in a site's menu of languages.
    """

    codes: tuple[str, ...] = ("en",)
    stop_words: frozenset[str] = frozenset()
    lemmatise: bool = True
    segment_chinese: bool = True

    def __repr__(self) -> str:
        return f"<Language {'+'.join(self.codes)}: {len(self.stop_words)} stop words>"

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Every word as (start, end, term), where the offsets are into `text` and a stop word's term is empty."""
        found = []
        for match in WORD.finditer(fold(text)):
            start = match.start()
            for word in self._words(match[0]):
                found.append((start, start + len(word), self.term(word)))
                start += len(word)
        return found

    def terms(self, text: str) -> list[str]:
        """The terms of a text in order, without stop words."""
        runs = [text] if text.isascii() and text.isalnum() else WORD.findall(fold(text))
        return [term for run in runs for word in self._words(run) if (term := self.term(word))]

    def term(self, word: str) -> str:
        """A word's lower-case lemma. Empty for a stop word, a number, a lone letter or an overlong string."""
        known = self._known
        if word not in known:
            known[word] = self._reduce(word)
        return known[word]

    @cached_property
    def _known(self) -> dict[str, str]:
        return {}

    @cached_property
    def _lemma_lookups(self) -> list[Callable[[str], str | None]]:
        from simplemma.strategies import DictionaryLookupStrategy

        return [partial(DictionaryLookupStrategy().get_lemma, lang=code) for code in _latin(self.codes)]

    def _words(self, run: str) -> list[str]:
        """The words in one match of WORD: Chinese is segmented, and camelCase is cut at its humps."""
        if not run.isascii() and HAS_HAN.match(run):
            return segment(run) if self.segment_chinese else [run]
        return [run] if run[1:].islower() else _CAMEL_HUMP.split(run)

    def _reduce(self, word: str) -> str:
        word = unicodedata.normalize("NFKC", word).lower()
        if word in self.stop_words or len(word) > LONGEST_TERM or word.isdigit():
            return ""
        if HAS_HAN.match(word):
            return word
        if len(word) < 2:
            return ""
        for look_up in self._lemma_lookups if self.lemmatise else ():
            if (lemma := look_up(word)) and lemma.isalnum():
                return "" if lemma.lower() in self.stop_words else lemma.lower()
        return word


def detect_language(text: str) -> str | None:
    """ "en", "es" or "zh", or None where the start of the text gives no clue."""
    sample = text[:_OPENING].lower()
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
    segment_chinese = True
    if language in (None, "auto"):
        openings = [text[:_OPENING] for text in texts]
        votes = Counter(filter(None, map(detect_language, openings)))
        with_chinese = sum(not text.isascii() and HAS_HAN.search(text) is not None for text in openings)
        segment_chinese = bool(votes["zh"]) or with_chinese >= len(openings) // 50
        present = [code for code in LANGUAGES if votes[code] and votes[code] >= MINORITY_SHARE * votes.total()]
        codes = tuple(sorted(present, key=lambda code: -votes[code])) or ("en",)
    elif language and language.lower() in LANGUAGES:
        codes = (language.lower(),)
    else:
        raise unknown_name("language", language, LANGUAGES)
    own = None if stop_words is None else _normalised(stop_words)
    return _language(codes, own, _normalised(extra_stop_words), lemmatise, segment_chinese)


def _normalised(words: Iterable[str]) -> frozenset[str]:
    listed = [words] if isinstance(words, str) else words
    return frozenset(unicodedata.normalize("NFKC", fold(word)).strip().lower() for word in listed)


@lru_cache(maxsize=8)  # the same Language again keeps the terms that it has already worked out
def _language(codes: tuple[str, ...], own: frozenset[str] | None, extra: frozenset[str], *switches: bool) -> Language:
    if own is None:
        # Chinese and Latin script never collide, so each list can go with the other.
        own = frozenset().union(*map(stop_words, {*_latin(codes), "zh"}))
    return Language(codes, own | extra, *switches)


def _latin(codes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(code for code in codes if code != "zh") or ("en",)
