"""Term counts by field and by position: all that a weighting needs to know about the pages."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

import numpy as np
from scipy import sparse

from webclust.records import Document
from webclust.text.languages import Language, get_language
from webclust.text.strings import without_addresses

# ASCII punctuation ends a word in every language, and cutting at it runs at the speed of C.
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_REST_OF_WORD = re.compile(r"(?:(?<=[0-9A-Za-zÀ-ɏ])[0-9A-Za-zÀ-ɏ]{1,30})?")


@dataclass(frozen=True)
class TermCounts:
    """Sparse page-by-term matrices, and the order of each page's body.

    `title`, `body` and `emphasis` count a term in those fields; emphasis is a part of the body, and the title is not.
    `tokens` holds the bodies' term numbers end to end, page p's being tokens[starts[p] : starts[p + 1]], and
    `positions` gives each token's place in its page, (j + 0.5) / N for token j of N. Stop words are not counted.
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
        return _tally(*_select(self.tokens, self.starts, wanted), len(self.terms))

    def largest(self, values: np.ndarray) -> sparse.csr_array:
        """Given a value for every token, the largest among each term's occurrences in each page."""
        by_term = sparse.csr_array((values, self.tokens, self.starts), shape=self.body.shape).tocsc()
        repeats = self.body.tocsc()
        maxima = np.maximum.reduceat(by_term.data, np.cumsum(repeats.data) - repeats.data)
        return sparse.csc_array((maxima, repeats.indices, repeats.indptr), shape=repeats.shape).tocsr()

    def keep_terms(self, wanted: np.ndarray) -> "TermCounts":
        """The counts as if the terms marked False had never been written."""
        tokens, starts = _select(self.tokens, self.starts, wanted[self.tokens])
        renumbered = (np.cumsum(wanted, dtype=np.int32) - 1)[tokens]
        title, body, emphasis = (matrix[:, wanted] for matrix in (self.title, self.body, self.emphasis))
        fields = {"title": title, "body": body, "emphasis": emphasis}
        return replace(self, terms=self.terms[wanted], tokens=renumbered, starts=starts, **fields)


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
    openings = (f"{document.title} {document.text[:1000]}" for document in documents)
    language = like.language if like else get_language(language, openings, extra_stop_words=stop_words)
    pieces = _Pieces()
    titles = pieces.number(document.title for document in documents)
    bodies = pieces.number(document.text for document in documents)
    stressed = pieces.number(map(_emphasised, documents))
    terms, spelling = pieces.spell(language, like.terms if like else None)
    tokens, starts = _expand(*bodies, *spelling)
    title, emphasis = (_tally(*_expand(*field, *spelling), len(terms)) for field in (titles, stressed))
    body = _tally(tokens, starts, len(terms))
    # Emphasis that cuts a Chinese word in two makes terms that the body does not have.
    counts = TermCounts(
        terms, title, body, emphasis.minimum(body), tokens, starts, language, [language.codes[0]] * len(documents)
    )
    wanted = title.sum(axis=0) + body.sum(axis=0) >= max(min_count, 1)
    return counts if like or wanted.all() else counts.keep_terms(wanted)


class _Pieces:
    """Numbers the pieces between spaces, so that the language looks at each distinct piece only once."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = defaultdict(count().__next__)

    def number(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """The texts' piece numbers end to end, and where each text starts."""
        numbers, starts = array("i"), [0]
        for text in texts:
            pieces = without_addresses(text).encode(errors="replace").translate(_SPACES).split()
            numbers.fromlist(list(map(self._numbers.__getitem__, pieces)))
            starts.append(len(numbers))
        return np.asarray(numbers, np.int32), np.array(starts)

    def spell(self, language: Language, known: np.ndarray | None) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The sorted terms, and each piece's term numbers in the same form that `number` returns."""
        spelt = [language.terms(piece.decode()) for piece in self._numbers]
        vocabulary = sorted(set(chain.from_iterable(spelt))) if known is None else known
        columns = {term: column for column, term in enumerate(vocabulary)}
        if known is not None:
            spelt = [[term for term in terms if term in columns] for terms in spelt]
        numbers = np.fromiter(map(columns.__getitem__, chain.from_iterable(spelt)), np.int32)
        return np.array(list(columns), dtype=object), (numbers, np.cumsum([0, *map(len, spelt)]))


def _emphasised(document: Document) -> str:
    """The emphasised words. A word is emphasised if its first letter is."""

    def word_end(offset: int) -> int:
        match = _REST_OF_WORD.match(document.text, offset)
        return match.end() if match else offset

    return " ".join([document.text[word_end(start) : word_end(end)] for start, end in document.emphasis])


def _expand(
    pieces: np.ndarray, starts: np.ndarray, terms: np.ndarray, term_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each piece by its terms, of which it may have none or several."""
    # Row selection does just this, without an index as long as the corpus.
    shape = len(term_starts) - 1, terms.max(initial=0) + 1
    spelling = sparse.csr_array((np.ones(len(terms), bool), terms, term_starts.astype(np.int32)), shape=shape)
    expanded = spelling[pieces]
    return expanded.indices, expanded.indptr[starts]


def _select(tokens: np.ndarray, starts: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = np.flatnonzero(wanted)
    return tokens[kept], np.searchsorted(kept, starts).astype(starts.dtype)


def _tally(tokens: np.ndarray, starts: np.ndarray, n_terms: int) -> sparse.csr_array:
    """Count each page's tokens. Going by way of columns sorts them in linear time."""
    by_term = sparse.csr_array(
        (np.ones(len(tokens), np.int32), tokens, starts), shape=(len(starts) - 1, n_terms)
    ).tocsc()
    by_term.sum_duplicates()
    return by_term.tocsr()
