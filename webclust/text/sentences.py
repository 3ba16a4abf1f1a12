"""From texts to one sequence of terms, cut into sentences, that remembers how each term was spelt."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise

import numpy as np

from webclust.text.chinese import HAS_HAN
from webclust.text.filler import BOILERPLATE
from webclust.text.languages import Language
from webclust.text.strings import shorten, without_addresses

BREAK = ""  # the term that stands between two sentences
LONGEST_SPELLING = 60  # characters

_REST_OF_ACRONYM = re.compile("(?<=[A-Z])[A-Z][a-z]+")  # "SQLite" has the terms "sq" and "lite"
_JOINERS = frozenset(["", "-", "‑", "'", "’", "_", "&", "·", "/", "%"])  # marks that do not end a sentence


@dataclass(frozen=True)
class Sentences:
    """All the texts' terms in a row. Each array has one entry per position."""

    terms: list[str]  # sorted; terms[0] is BREAK
    tokens: np.ndarray  # indices into `terms`; every sentence ends with one 0
    documents: np.ndarray
    spans: np.ndarray  # where in `text` the word that holds each token starts and ends
    text: str
    n_documents: int

    def phrase(self, start: int, length: int) -> tuple[str, ...]:
        """The terms from a position on."""
        return tuple(self.terms[token] for token in self.tokens[start : start + length].tolist())

    def of(self, document: int) -> list[list[str]]:
        """One text's sentences, as lists of terms."""
        positions = np.flatnonzero(self.documents == document)
        ends = positions[self.tokens[positions] == 0].tolist()
        return [list(self.phrase(last + 1, end - last - 1)) for last, end in pairwise([*(positions[:1] - 1), *ends])]

    def spell(self, starts: np.ndarray, length: int, avoid: Container[str] = ()) -> str:
        """The commonest spelling of the phrase at these positions, in whole words and with its function words.

        A lone Chinese character, or a spelling whose lower case is in `avoid`, is used only if it is all there is.
        """
        counts: dict[str, int] = defaultdict(int)
        span, whole = self.spans.item, self.text
        for at in starts.tolist():
            start, end = span(at, 0), span(at + length - 1, 1)
            end = rest.end() if (rest := _REST_OF_ACRONYM.match(whole, end)) else end
            counts[whole[start : end if end - start <= LONGEST_SPELLING else start + LONGEST_SPELLING + 1]] += 1
        ranked = [(len(text) < 2, text.lower() in avoid, -times, len(text), text) for text, times in counts.items()]
        return shorten(min(ranked)[-1], LONGEST_SPELLING, mark="")


def prepare(
    texts: Sequence[str],
    language: Language,
    *,
    tokens_of: Callable[[str], Iterable[str]] = lambda term: [term],
) -> Sentences:
    """Split texts at punctuation and line ends, and drop addresses, boilerplate and function words.

    `tokens_of` may turn a term into several tokens, such as its characters, or into none.
    """
    numbers = defaultdict(count(1).__next__, {BREAK: 0})
    phrases = filter(None, map(language.fold, BOILERPLATE))
    is_boilerplate = re.compile("|".join(map(re.escape, sorted(phrases, key=len, reverse=True))) or "(?!)")
    reader_of, readings = cache(lambda own: _Reader(own, tokens_of, numbers)), list[bytes]()
    for text in texts:
        plain = (own := language.of(text)).fold(without_addresses(text))
        plain = is_boilerplate.sub(lambda found: "|" * len(found[0]), plain).replace("\t", " ").replace("\xa0", " ")
        readings += map(reader_of(own).__getitem__, f"{plain} \n".split(" "))
    codes, starts, ends = np.frombuffer(b"".join(readings), np.intc).reshape(-1, 3).T
    offsets = np.cumsum(ends * (codes < 0), dtype=np.int64)
    kept = np.flatnonzero(codes >= 0)
    kept = kept[(codes[kept] > 0) | (np.roll(codes[kept], 1) > 0)]  # one break is enough
    terms, ranks = np.unique(np.array(list(numbers), dtype=object), return_inverse=True)
    documents = np.searchsorted(np.cumsum([len(text) + 3 for text in texts]), offsets[kept], side="right")
    spans = np.column_stack([starts[kept], ends[kept]]) + offsets[kept, None]
    return Sentences(terms.tolist(), ranks[codes[kept]], documents, spans, " \n ".join([*texts, ""]), len(texts))


class _Reader(dict[str, bytes]):
    """Reads each chunk between spaces once. Readings are packed, so that joining them runs at the speed of C.

    A reading is (code, start, end) for each token, then (-1, 0, the chunk's width).
    """

    def __init__(self, language: Language, tokens_of: Callable[[str], Iterable[str]], numbers: dict[str, int]) -> None:
        self.language, self.tokens_of, self.numbers = language, tokens_of, numbers

    def __missing__(self, chunk: str) -> bytes:
        found: list[int] = []
        last = dropped = 0
        word = chunk.rstrip(".,:;")
        is_plain = word.isascii() and word.isalpha() and word[1:].islower()  # most chunks; they need no searching
        for start, end, term in [(0, len(word), self.language.term(word))] if is_plain else self.language.spans(chunk):
            if chunk[last:start] not in _JOINERS or chunk[start:end].lower() in self.language.extra_stop_words:
                found += 0, start, start
            if start == last and dropped < start and chunk[dropped:end].isascii():  # the "You" of "YouTube"
                start = dropped
            last, dropped = end, end if term else start
            while len(term) == 1 and chunk[start - 1 : start].isdigit():  # a Chinese unit is spelt with its number
                start -= 1
            for token in self.tokens_of(term) if term else ():
                found += self.numbers[token], start, end
        # Between Chinese words a space is punctuation.
        if chunk[last:] not in ("", "&", "%") or (not is_plain and HAS_HAN.match(chunk[-1:])):
            found += 0, last, last
        self[chunk] = array("i", [*found, -1, 0, len(chunk) + 1]).tobytes()
        return self[chunk]
