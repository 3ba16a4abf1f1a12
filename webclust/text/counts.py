"""Term counts by field and by position: all that a weighting needs to know about the pages."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.records import Document
from webclust.text.detection import OPENING
from webclust.text.languages import LETTER, Language, get_language
from webclust.text.tokens import tokenize

_REST_OF_WORD = re.compile(f"(?:(?<={LETTER}){LETTER}{{1,30}})?")


@dataclass(frozen=True)
class TermCounts:
    """Sparse page-by-term matrices, and the order of each page's body. Stop words are not counted.

    Attributes
    ----------
    terms : the term of each column, in alphabetical order.
    title, body : a term's count in each. The title is not a part of the body.
    emphasis, headings : its count in those parts of the body. Headings count as emphasis too.
    tokens, starts : the columns of the bodies' terms, end to end. Page p's are tokens[starts[p] : starts[p + 1]].
    language, languages : how the words were read, and the code of each page's own language.
    """

    terms: np.ndarray
    title: sparse.csr_array
    body: sparse.csr_array
    emphasis: sparse.csr_array
    headings: sparse.csr_array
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
    def offsets(self) -> np.ndarray:
        """Each token's number j within its page, from 0."""
        return np.arange(len(self.tokens)) - np.repeat(self.starts[:-1], np.diff(self.starts))

    @property
    def positions(self) -> np.ndarray:
        """Each token's place in its page, from 0 to 1: (j + 0.5) / N for token j of N."""
        lengths = np.diff(self.starts)
        return (self.offsets + 0.5) / np.repeat(lengths, lengths)

    def count_where(self, wanted: np.ndarray) -> sparse.csr_array:
        """Body counts over only the tokens marked True."""
        kept = Runs(self.tokens, self.starts).where(wanted)
        return kept.tally(len(self.terms))

    def largest(self, values: np.ndarray) -> sparse.csr_array:
        """Given a value for every token, the largest among each term's occurrences in each page."""
        # Going by columns puts a term's occurrences in one page side by side, as many as `body` counts there.
        occurrences = sparse.csr_array((values, self.tokens, self.starts), shape=self.body.shape).tocsc()
        counts = self.body.tocsc()
        first_occurrences = np.cumsum(counts.data) - counts.data
        maxima = np.maximum.reduceat(occurrences.data, first_occurrences)
        return sparse.csc_array((maxima, counts.indices, counts.indptr), shape=counts.shape).tocsr()

    def select(self, pages: np.ndarray, min_count: int = 1) -> "TermCounts":
        """What `count_terms` would give for only the pages at these positions, without reading them again."""
        is_kept = self.total[pages].sum(axis=0) >= max(min_count, 1)
        columns = np.flatnonzero(is_kept)
        new_column = (np.cumsum(is_kept) - 1).astype(self.tokens.dtype)
        bodies = Runs(self.tokens, self.starts).select(pages)
        bodies = bodies.where(is_kept[bodies.numbers])
        return TermCounts(
            terms=self.terms[columns],
            title=self.title[pages][:, columns],
            body=self.body[pages][:, columns],
            emphasis=self.emphasis[pages][:, columns],
            headings=self.headings[pages][:, columns],
            tokens=new_column[bodies.numbers],
            starts=bodies.starts,
            language=self.language,
            languages=[self.languages[page] for page in pages],
        )


class Runs(NamedTuple):
    """Several lists of numbers, end to end. List i is numbers[starts[i] : starts[i + 1]]."""

    numbers: np.ndarray
    starts: np.ndarray

    def where(self, wanted: np.ndarray) -> "Runs":
        """The same lists with only the numbers marked True."""
        kept = np.flatnonzero(wanted)
        starts = np.searchsorted(kept, self.starts).astype(self.starts.dtype)
        return Runs(self.numbers[kept], starts)

    def select(self, lists: np.ndarray) -> "Runs":
        """The lists at these positions. SciPy does the copying, as rows of a sparse matrix."""
        shape = (len(self.starts) - 1, self.numbers.max(initial=0) + 1)
        rows = sparse.csr_array((np.ones(len(self.numbers), bool), self.numbers, self.starts), shape=shape)[lists]
        return Runs(rows.indices, rows.indptr)

    def tally(self, n_columns: int) -> sparse.csr_array:
        """How often each number is in each list, with a row for each list."""
        ones = np.ones(len(self.numbers), np.int32)
        unsummed = sparse.csr_array((ones, self.numbers, self.starts), shape=(len(self.starts) - 1, n_columns))
        by_column = unsummed.tocsc()  # which sorts the entries in linear time
        by_column.sum_duplicates()
        return by_column.tocsr()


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
    own_languages = [language.of(opening) for opening in openings]

    texts = [
        *(document.title for document in documents),
        *(document.text for document in documents),
        *(_words_in(document.text, document.emphasis) for document in documents),
        *(_words_in(document.text, document.headings) for document in documents),
    ]
    found = tokenize(texts, own_languages * 4)
    n_pages = len(documents)
    if like:
        terms = like.terms
    else:
        in_titles_and_bodies = found.numbers[: found.starts[2 * n_pages]]
        uses = np.bincount(in_titles_and_bodies, minlength=len(found.terms))
        terms = found.terms[uses >= max(min_count, 1)]
    column_of_term = pd.Index(terms, dtype=object).get_indexer(pd.Index(found.terms, dtype=object)).astype(np.int32)
    columns = column_of_term[found.numbers]
    kept = Runs(columns, found.starts).where(columns >= 0)
    titles, bodies, emphasis, headings = (kept.select(field) for field in np.arange(len(texts)).reshape(4, n_pages))

    body = bodies.tally(len(terms))
    return TermCounts(
        terms=terms,
        title=titles.tally(len(terms)),
        body=body,
        # A tag that cuts a Chinese word in two makes terms that the body lacks.
        emphasis=emphasis.tally(len(terms)).minimum(body),
        headings=headings.tally(len(terms)).minimum(body),
        tokens=bodies.numbers,
        starts=bodies.starts,
        language=language,
        languages=[own.codes[0] for own in own_languages],
    )


def _words_in(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The words whose first letters lie in these (start, end) spans of the text."""

    def word_end(offset: int) -> int:
        match = _REST_OF_WORD.match(text, offset)
        return match.end() if match else offset

    return " ".join([text[word_end(start) : word_end(end)] for start, end in spans])
