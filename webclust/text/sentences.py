"""From texts to one sequence of terms, cut into sentences, that remembers how each term was spelt."""

import re
from array import array
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain

import numpy as np

from webclust.text.chinese import HAS_HAN
from webclust.text.filler import BOILERPLATE
from webclust.text.languages import Language
from webclust.text.strings import as_bars, shorten, without_addresses

BREAK = ""  # the term that stands between two sentences
LONGEST_SPELLING = 60  # characters

_END_OF_TEXT = " \n "  # a chunk of its own, which ends the last sentence
_BOILERPLATE = re.compile("|".join(map(re.escape, BOILERPLATE)))
_REST_OF_ACRONYM = re.compile("(?<=[A-Z])[A-Z][a-z]+")  # "SQLite" has the terms "sq" and "lite"
_JOINERS = frozenset(["", "-", "‑", "'", "’", "_", "&", "·", "/", "%"])  # marks that do not end a sentence
_OPEN_ENDINGS = frozenset(["", "&", "%"])  # and those that do not end one before a space

Reading = tuple[tuple[str, int, int], ...]  # the terms and breaks of a chunk, each as (term, start, end)


@dataclass(frozen=True)
class Sentences:
    """All the texts' terms in a row. `tokens`, `documents` and `spans` have an entry for each position in it."""

    terms: list[str]  # sorted; terms[0] is BREAK
    tokens: np.ndarray  # indices into `terms`; every sentence ends with one 0
    documents: np.ndarray  # the number of the text that each token is from
    spans: np.ndarray  # where in `text` the word that holds each token starts and ends
    text: str  # the texts, end to end
    text_starts: np.ndarray  # where in `text` each begins

    @property
    def n_documents(self) -> int:
        return len(self.text_starts)

    def phrase(self, start: int, length: int) -> tuple[str, ...]:
        """The terms from a position on."""
        return tuple(self.terms[token] for token in self.tokens[start : start + length].tolist())

    def of(self, document: int) -> list[list[str]]:
        """One text's sentences, as lists of terms."""
        sentences: list[list[str]] = [[]]
        for token in self.tokens[self.documents == document].tolist():
            if self.terms[token] == BREAK:
                sentences.append([])
            else:
                sentences[-1].append(self.terms[token])
        return sentences[:-1]

    def spell(self, starts: np.ndarray, length: int, avoid: Container[str] = ()) -> str:
        """The commonest spelling of the phrase at these positions, in whole words and with its function words.

        A lone Chinese character, or a spelling whose lower case is in `avoid`, is used only if it is all there is.
        Of equally common spellings, the shortest wins.
        """
        counts: dict[str, int] = {}
        for position in starts.tolist():
            start = self.spans.item(position, 0)
            end = self.spans.item(position + length - 1, 1)
            rest_of_word = _REST_OF_ACRONYM.match(self.text, end)
            if rest_of_word:
                end = rest_of_word.end()
            spelling = self.text[start : min(end, start + LONGEST_SPELLING + 1)]
            counts[spelling] = counts.get(spelling, 0) + 1
        best = min(counts, key=lambda text: (len(text) < 2, text.lower() in avoid, -counts[text], len(text), text))
        return shorten(best, LONGEST_SPELLING, mark="")


def prepare(
    texts: Sequence[str],
    language: Language,
    *,
    tokens_of: Callable[[str], Iterable[str]] | None = None,
) -> Sentences:
    """Split texts at punctuation and line ends, and drop addresses, boilerplate and function words.

    `tokens_of` may turn a term into several tokens, such as its characters, or into none.
    """
    words, spans = _read(texts, language)
    if tokens_of:
        tokens_of_word = {word: list(tokens_of(word)) for word in set(words) - {BREAK}} | {BREAK: [BREAK]}
        parts = [tokens_of_word[word] for word in words]
        words = list(chain.from_iterable(parts))
        spans = np.repeat(spans, np.fromiter(map(len, parts), int), axis=0)

    terms = sorted({BREAK, *words})
    number_of = {term: number for number, term in enumerate(terms)}
    tokens = np.fromiter(map(number_of.__getitem__, words), int)
    follows_a_term = np.roll(tokens, 1) > 0
    is_kept = (tokens > 0) | follows_a_term  # one break is enough
    spans = spans[is_kept]

    text_lengths = np.fromiter(map(len, texts), int) + len(_END_OF_TEXT)
    text_starts = np.cumsum(text_lengths) - text_lengths
    documents = np.searchsorted(text_starts, spans[:, 0], side="right") - 1
    return Sentences(terms, tokens[is_kept], documents, spans, _END_OF_TEXT.join([*texts, ""]), text_starts)


def _read(texts: Sequence[str], language: Language) -> tuple[list[str], np.ndarray]:
    """Every term and break of the texts, and its (start, end) in the texts joined by _END_OF_TEXT."""
    terms = []
    offsets = array("q")
    chunk_start = 0
    for text in texts:
        own_language = language.of(text)
        read_chunk = _chunk_reader(own_language)
        cleaned = _cleaned(text, own_language) + _END_OF_TEXT
        for chunk in cleaned.split(" ")[:-1]:
            for term, start, end in read_chunk(chunk):
                terms.append(term)
                offsets.append(chunk_start + start)
                offsets.append(chunk_start + end)
            chunk_start += len(chunk) + 1
    return terms, np.array(offsets).reshape(-1, 2)


def _cleaned(text: str, language: Language) -> str:
    """A text of the same length, with bars in place of addresses and boilerplate, and with plain spaces."""
    text = language.fold(without_addresses(text))
    if not text.isascii():
        text = _BOILERPLATE.sub(as_bars, text)
    return text.replace("\t", " ").replace("\xa0", " ")


@lru_cache(maxsize=16)
def _chunk_reader(language: Language) -> Callable[[str], Reading]:
    """`_read_chunk` with a memory, since most chunks recur."""
    return lru_cache(maxsize=2**16)(partial(_read_chunk, language))


def _read_chunk(language: Language, chunk: str) -> Reading:
    """The terms of what stands between two spaces, with a break for each mark that ends a sentence."""
    bare = chunk.rstrip(".,:;")
    is_one_word = bare.isascii() and bare.isalpha() and bare[1:].islower()  # most are, and they need no searching
    words = [(0, len(bare), language.term(bare))] if is_one_word else language.spans(chunk)

    reading = []
    previous_end = 0
    stop_word_start = None  # of the previous word, if it had no term
    for start, end, term in words:
        mark = chunk[previous_end:start]
        if mark not in _JOINERS or chunk[start:end].lower() in language.extra_stop_words:
            reading.append((BREAK, start, start))
        if not mark and stop_word_start is not None and chunk[stop_word_start:end].isascii():
            start = stop_word_start  # the term "tube" is spelt "YouTube"
        previous_end = end
        stop_word_start = None if term else start
        while len(term) == 1 and chunk[start - 1 : start].isdigit():
            start -= 1  # a Chinese unit is spelt with its number
        if term:
            reading.append((term, start, end))

    ends_in_chinese = not is_one_word and HAS_HAN.match(chunk[-1:])  # between Chinese words, a space is punctuation
    if ends_in_chinese or chunk[previous_end:] not in _OPEN_ENDINGS:
        reading.append((BREAK, previous_end, previous_end))
    return tuple(reading)
