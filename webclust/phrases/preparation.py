"""From texts to one sequence of terms, cut into sentences, that remembers how each term was spelt."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from webclust.errors import unknown_name
from webclust.phrases.filler import BOILERPLATE
from webclust.text import Language
from webclust.text.chinese import HAS_HAN, fold

TOKENS = ("words", "characters")
BREAK = ""  # the term that stands between two sentences
LONGEST_SPELLING = 60  # characters

_JOINERS = frozenset(["", "-", "‑", "'", "’", "_", "&", "·", "/", "%"])  # marks that do not end a sentence
_Reading = tuple[tuple[str, ...], tuple[int, ...]]  # terms, and the start and end of each one's word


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

    def spell(self, starts: np.ndarray, length: int) -> str:
        """The commonest spelling of the phrase at these positions, in whole words and with its function words.

        A lone Chinese character is used only if it is all there is.
        """
        spans = zip(self.spans[starts, 0].tolist(), self.spans[starts + length - 1, 1].tolist(), strict=True)
        counts = Counter([self.text[start : min(end, start + LONGEST_SPELLING + 1)] for start, end in spans])
        best = min(counts, key=lambda text: (len(text) < 2, -counts[text], len(text), text))
        return shorten(best)


def shorten(text: str, limit: int = LONGEST_SPELLING) -> str:
    """At most `limit` characters of a text on one line, ending with a whole word where there are spaces."""
    return " ".join((text if len(text) <= limit else text[: limit + 1].rsplit(" ", 1)[0][:limit]).split())


def prepare(
    texts: Sequence[str],
    language: Language,
    *,
    tokens: str = "words",
    chinese_only: bool = False,
    boilerplate: Iterable[str] = BOILERPLATE,
) -> Sentences:
    """Split texts at punctuation and line ends, and drop boilerplate and function words.

    With tokens="characters", each character of a Chinese word is a token. `chinese_only` drops every other script.
    """
    if tokens not in TOKENS:
        raise unknown_name("kind of token", tokens, TOKENS)
    text = "".join(f"{text} \n " for text in texts)
    folded = fold(text)
    phrases = [boilerplate] if isinstance(boilerplate, str) else boilerplate
    for phrase in sorted(filter(None, map(fold, phrases)), key=lambda phrase: (-len(phrase), phrase)):
        folded = folded.replace(phrase, "|" * len(phrase))
    chunks = folded.replace("\t", " ").replace("\xa0", " ").split(" ")
    terms, spans = zip(*map(_reader(language, tokens, chinese_only).__getitem__, chunks), strict=True)

    widths = np.fromiter(map(len, chunks), np.int64) + 1
    offsets = np.repeat(np.cumsum(widths) - widths, np.fromiter(map(len, terms), np.int64))
    places = np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 2) + offsets[:, None]
    sequence = list(chain.from_iterable(terms))
    numbers = {term: number for number, term in enumerate(sorted({BREAK, *sequence}))}
    ids = np.fromiter(map(numbers.__getitem__, sequence), np.int64)
    kept = (ids > 0) | (np.roll(ids, 1) > 0)  # one break is enough
    documents = np.searchsorted(np.cumsum([len(text) + 3 for text in texts]), offsets[kept], side="right")
    return Sentences(list(numbers), ids[kept], documents, places[kept], text, len(texts))


class _Reader(dict[str, _Reading]):
    """Reads the chunks between spaces, and remembers those that are likely to come again."""

    def __init__(self, language: Language, tokens: str, chinese_only: bool) -> None:
        self.language, self.by_character, self.chinese_only = language, tokens == "characters", chinese_only

    def __missing__(self, chunk: str) -> _Reading:
        found, last = [], 0
        for start, end, term in self.language.spans(chunk):
            if chunk[last:start] not in _JOINERS:
                found.append((BREAK, start, start))
            last = end
            if HAS_HAN.match(term):
                while len(term) == 1 and chunk[start - 1 : start].isdigit():  # a unit is spelt with its number
                    start -= 1
                found += [(token, start, end) for token in (term if self.by_character else [term])]
            elif term and not self.chinese_only:
                found.append((term, start, end))
        # Between Chinese words a space is punctuation.
        if chunk[last:] not in ("", "&", "%") or HAS_HAN.match(chunk[-1:]):
            found.append((BREAK, last, last))
        reading = tuple([term for term, _, _ in found]), tuple([place for token in found for place in token[1:]])
        if len(chunk) <= 30 and not HAS_HAN.search(chunk):
            if len(self) > 200_000:
                self.clear()
            self[chunk] = reading
        return reading


_reader = lru_cache(maxsize=4)(_Reader)
