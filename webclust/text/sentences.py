"""From texts to one sequence of terms, cut into sentences, that remembers how each term was spelt."""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from webclust.text.filler import BOILERPLATE
from webclust.text.languages import Language
from webclust.text.punctuation import cut_up
from webclust.text.strings import as_bars, shorten, without_addresses
from webclust.text.tokens import numbered, read_once

BREAK = ""  # the term that stands between two sentences
LONGEST_SPELLING = 60  # characters

_END_OF_TEXT = " \n "  # which ends its last sentence
_BOILERPLATE = re.compile("|".join(map(re.escape, BOILERPLATE)))
_REST_OF_ACRONYM = re.compile("(?<=[A-Z])[A-Z][a-z]+")  # "SQLite" has the terms "sq" and "lite"

Reading = list[tuple[str, int, int]]  # the terms and breaks of a run of letters, each as (term, start, end)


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
        firsts = self.spans[starts, 0].tolist()
        lasts = self.spans[starts + (length - 1), 1].tolist()
        for start, end in zip(firsts, lasts, strict=True):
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
    tokens_of: Callable[[str], Sequence[str]] | None = None,
) -> Sentences:
    """Split texts at punctuation and line ends, and drop addresses, boilerplate and function words.

    `tokens_of` may turn a term into several tokens, such as its characters, or into none.
    """
    languages = [language.of(text) for text in texts]
    text_lengths = np.fromiter(map(len, texts), int) + len(_END_OF_TEXT)
    text_starts = np.cumsum(text_lengths) - text_lengths
    runs, run_numbers, run_starts, stops = cut_up(list(map(_cleaned, texts, languages)))

    # Each distinct run is read once, and what it holds is then copied to wherever it occurs.
    first_runs = np.append(np.searchsorted(run_starts, text_starts), len(run_starts))
    reading_numbers, readings = read_once(runs, run_numbers, first_runs, languages, _run_reader)
    if tokens_of:
        readings = [_in_tokens(reading, tokens_of) for reading in readings]
    terms, tokens, spans, run_of_token = _copied(readings, reading_numbers)
    places = run_starts[run_of_token]

    # The marks that end sentences take their places among the terms.
    after_terms = np.searchsorted(places, stops)
    tokens = np.insert(tokens, after_terms, 0)
    spans = np.insert(spans + places[:, None], after_terms, stops[:, None], axis=0)
    follows_a_term = np.roll(tokens, 1) > 0
    is_kept = (tokens > 0) | follows_a_term  # one break is enough
    spans = spans[is_kept]

    documents = np.searchsorted(text_starts, spans[:, 0], side="right") - 1
    return Sentences(terms, tokens[is_kept], documents, spans, _END_OF_TEXT.join([*texts, ""]), text_starts)


def _cleaned(text: str, language: Language) -> str:
    """A text and _END_OF_TEXT, with as many bars in place of each address and piece of boilerplate."""
    text = language.fold(without_addresses(text)) + _END_OF_TEXT
    return text if text.isascii() else _BOILERPLATE.sub(as_bars, text)


@lru_cache(maxsize=16)
def _run_reader(language: Language) -> Callable[[str], Reading]:
    """`_read_run` with a memory, since most runs recur."""
    return lru_cache(maxsize=2**16)(partial(_read_run, language))


def _read_run(language: Language, run: str) -> Reading:
    """The terms in a run of letters and digits. A word that the user chose to ignore ends a sentence."""
    is_one_word = run.isascii() and run[1:].islower()  # most are, and they need no searching
    if is_one_word and run.lower() not in language.extra_stop_words:
        term = language.term(run)
        return [(term, 0, len(run))] if term else []

    reading = []
    stop_word_start = None  # of the previous word, if it had no term
    for start, end, term in language.spans(run):
        if run[start:end].lower() in language.extra_stop_words:
            reading.append((BREAK, start, start))
        if stop_word_start is not None and run[stop_word_start:end].isascii():
            start = stop_word_start  # the term "tube" is spelt "YouTube"
        stop_word_start = None if term else start
        while len(term) == 1 and run[start - 1 : start].isdigit():
            start -= 1  # a Chinese unit is spelt with its number
        if term:
            reading.append((term, start, end))
    return reading


def _in_tokens(reading: Reading, tokens_of: Callable[[str], Sequence[str]]) -> Reading:
    """Each term's tokens, which all have the span of its word."""
    return [(token, start, end) for term, start, end in reading for token in (tokens_of(term) if term else [BREAK])]


def _copied(readings: list[Reading], numbers: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The readings with these numbers, end to end: the sorted terms, and each token's term, span and reading."""
    flat: list[Any] = list(chain.from_iterable(chain.from_iterable(readings)))  # term, start, end, term, start, ...
    terms, tokens = numbered([*flat[::3], BREAK])
    spans = np.array([flat[1::3], flat[2::3]], dtype=int).T

    lengths = np.fromiter(map(len, readings), int)
    copy_of_token = np.repeat(np.arange(len(numbers)), lengths[numbers])
    shifts = np.cumsum(lengths)[numbers] - np.cumsum(lengths[numbers])  # from where each copy ends to where it is kept
    originals = np.arange(len(copy_of_token)) + shifts[copy_of_token]
    return terms, tokens[originals].astype(int), spans[originals], copy_of_token
