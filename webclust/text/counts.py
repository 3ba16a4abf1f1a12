"""Term counts by field and by position: all that a weighting needs to know about the pages."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
from scipy import sparse

from webclust.records import Document
from webclust.text.detection import OPENING
from webclust.text.languages import LETTER, Language, get_language
from webclust.text.strings import without_addresses

# ASCII punctuation ends a word in every language, and cutting at it runs at the speed of C.
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_REST_OF_WORD = re.compile(f"(?:(?<={LETTER}){LETTER}{{1,30}})?")


@dataclass(frozen=True)
class TermCounts:
    """Sparse page-by-term matrices, and the order of each page's body.

    `title`, `body` and `emphasis` count a term in those fields; emphasis is a part of the body, and the title is not.
    `tokens` holds the bodies' term numbers end to end, page p's being tokens[starts[p] : starts[p + 1]], and
    `positions` gives each token's place in its page, (j + 0.5) / N for token j of N. Stop words are not counted.
    `languages` has the code of each page's own language.
    """

    terms: np.ndarray
    title: sparse.csr_array
    body: sparse.csr_array
    emphasis: sparse.csr_array
    tokens: np.ndarray
    starts: np.ndarray
    language: Language
    languages: list[str]

    def __repr__(self) -> str:
        return f"<TermCounts: {self.body.shape[0]:,} pages, {len(self.terms):,} terms, {len(self.tokens):,} body words>"

    @cached_property
    def total(self) -> sparse.csr_array:
        """A term's count in the whole page."""
        return self.title + self.body

    @property
    def positions(self) -> np.ndarray:
        lengths = np.diff(self.starts)
        return (np.arange(len(self.tokens)) - np.repeat(self.starts[:-1], lengths) + 0.5) / np.repeat(lengths, lengths)

    def count_where(self, wanted: np.ndarray) -> sparse.csr_array:
        """Body counts over only the tokens marked True."""
        kept = np.flatnonzero(wanted)
        return _tally(self.tokens[kept], np.searchsorted(kept, self.starts).astype(self.starts.dtype), len(self.terms))

    def largest(self, values: np.ndarray) -> sparse.csr_array:
        """Given a value for every token, the largest among each term's occurrences in each page."""
        by_term = sparse.csr_array((values, self.tokens, self.starts), shape=self.body.shape).tocsc()
        repeats = self.body.tocsc()
        maxima = np.maximum.reduceat(by_term.data, np.cumsum(repeats.data) - repeats.data)
        return sparse.csc_array((maxima, repeats.indices, repeats.indptr), shape=repeats.shape).tocsr()


def count_terms(
    documents: Sequence[Document],
    language: str | Language | None = None,
    *,
    min_count: int = 1,
    like: TermCounts | None = None,
    stop_words: Iterable[str] = (),
) -> TermCounts:
    """Count every term of every document. Terms that occur fewer than `min_count` times in all are dropped.

    To count new pages in the language and columns of earlier ones, pass the earlier counts as `like`.
    """
    openings = [f"{document.title} {document.text[:OPENING]}" for document in documents]
    language = like.language if like else get_language(language, openings, extra_stop_words=stop_words)
    readers = list(map(language.of, openings))
    # Each distinct piece between spaces gets a number, so that its language looks at it only once.
    next_number = count().__next__
    pieces = {reader: defaultdict[bytes, int](next_number) for reader in readers}
    fields = [item.title for item in documents], [item.text for item in documents], map(_emphasised, documents)
    numbered = [_number(texts, map(pieces.__getitem__, readers)) for texts in fields]
    spelt = {n: reader.terms(piece.decode()) for reader, table in pieces.items() for piece, n in table.items()}
    readings = [spelt[number] for number in range(len(spelt))]
    terms = like.terms if like else np.array(sorted(set(chain.from_iterable(readings))), dtype=object)
    spelling = _spelling(readings, terms)
    if min_count > 1 and not like:
        uses = np.bincount(np.concatenate([numbered[0][0], numbered[1][0]]), minlength=len(readings))
        spelling = _spelling(readings, terms := terms[uses @ spelling >= min_count])
    # Selecting rows replaces each piece by its terms, of which it may have none or several.
    tokens = [((rows := spelling[numbers]).indices, rows.indptr[starts]) for numbers, starts in numbered]
    title, body, emphasis = (_tally(*field, len(terms)) for field in tokens)
    emphasis = emphasis.minimum(body)  # emphasis that cuts a Chinese word in two makes terms that the body lacks
    return TermCounts(terms, title, body, emphasis, *tokens[1], language, [reader.codes[0] for reader in readers])


def _number(texts: Iterable[str], tables: Iterable[dict[bytes, int]]) -> tuple[np.ndarray, np.ndarray]:
    """The texts' piece numbers end to end, and where each text starts."""
    numbers, starts = array("i"), [0]
    for text, table in zip(texts, tables, strict=True):
        pieces = without_addresses(text).encode(errors="replace").translate(_SPACES).split()
        numbers.fromlist(list(map(table.__getitem__, pieces)))
        starts.append(len(numbers))
    return np.asarray(numbers, np.int32), np.array(starts)


def _spelling(readings: list[list[str]], terms: np.ndarray) -> sparse.csr_array:
    """A row for each piece, which lists the columns of its terms in their order."""
    columns = {term: column for column, term in enumerate(terms)}
    rows = [[columns[term] for term in reading if term in columns] for reading in readings]
    numbers, starts = np.fromiter(chain.from_iterable(rows), np.int32), np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(numbers), bool), numbers, starts), shape=(len(rows), len(terms)))


def _emphasised(document: Document) -> str:
    """The emphasised words. A word is emphasised if its first letter is."""

    def word_end(offset: int) -> int:
        match = _REST_OF_WORD.match(document.text, offset)
        return match.end() if match else offset

    return " ".join([document.text[word_end(start) : word_end(end)] for start, end in document.emphasis])


def _tally(tokens: np.ndarray, starts: np.ndarray, n_terms: int) -> sparse.csr_array:
    """Count each page's tokens. Going by way of columns sorts them in linear time."""
    ones = np.ones(len(tokens), np.int32)
    by_term = sparse.csr_array((ones, tokens, starts), shape=(len(starts) - 1, n_terms)).tocsc()
    by_term.sum_duplicates()
    return by_term.tocsr()
