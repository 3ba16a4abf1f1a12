"""What there is to count in an item: a main field and a side field, each as a matrix of items by terms."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.progress import progress
from webclust.text import Language, OwnPages
from webclust.text.chinese import HAS_HAN
from webclust.text.detection import OPENING
from webclust.text.tokens import numbered, tokenize
from webclust.vectors.triples import TripleCounts, tally

USER = "user: "  # marks the terms that stand for a user rather than a tag
TEMPLATE_WEIGHT = 0.2  # what a word counts for in a line that its site repeats
BATCH = 20_000_000  # about so many characters are counted at once, which bounds the memory


class Fields(NamedTuple):
    """Body and title, or tags and users, over the same `terms`; and each document's language."""

    terms: np.ndarray
    main: sparse.csr_array
    side: sparse.csr_array
    languages: list[str]

    def has_term(self) -> sparse.csr_array:
        """1 where an item has a term in either field."""
        both = self.main + self.side
        both.data[:] = 1
        return both

    def places_in(self, terms: pd.Index) -> np.ndarray:
        """The position of each of these terms among others, or -1."""
        return terms.get_indexer(pd.Index(self.terms, dtype=object))

    def move_to(self, terms: pd.Index) -> sparse.csr_array:
        """The matrix that puts the counts in the columns of other terms. A term that is not among them is left out."""
        return tally(np.arange(len(self.terms)), self.places_in(terms), (len(self.terms), len(terms)), np.float32)


class Batches:
    """Counts that can be gone through again and again. All but the first batch wait in a file, to save memory."""

    def __init__(self, batches: Iterable[Fields], file: IO[bytes]) -> None:
        later = iter(batches)
        self._first = next(later)
        self._file = file
        self._n_later = 0
        for batch in later:
            pickle.dump(batch, file, pickle.HIGHEST_PROTOCOL)
            self._n_later += 1

    def __iter__(self) -> Iterator[Fields]:
        yield self._first
        self._file.seek(0)
        for _ in range(self._n_later):
            yield pickle.load(self._file)


def count_words(pages: OwnPages, language: Language, with_characters: bool) -> Iterator[Fields]:
    """The words of the pages' bodies and titles, by batch. `with_characters` also counts those of Chinese words."""
    for some_pages in progress(pages.in_batches(BATCH), "Counting words"):
        batch = _count_batch(some_pages, language)
        yield _with_characters(batch) if with_characters else batch


def features_of(term: str) -> list[str]:
    """A term, and its characters if it is Chinese: related words often share one and nothing else."""
    return [term, *term] if not term.isascii() and len(term) > 1 and HAS_HAN.match(term) else [term]


def _count_batch(pages: OwnPages, language: Language) -> Fields:
    """A body's counts are those of its own text, plus TEMPLATE_WEIGHT times those of its template's lines."""
    documents = list(pages)
    n_pages = len(pages)
    own_languages = [language.of(f"{own.title} {own.text[:OPENING]}") for own in documents]

    # However many pages have a line of the template, it is read once.
    template_lines = pages.template_lines()
    all_lines = np.array(list(chain.from_iterable(template_lines)), dtype=object)
    line_numbers, distinct_lines = pd.factorize(all_lines)
    page_of_line = np.repeat(np.arange(n_pages), list(map(len, template_lines)))
    lines_of_pages = tally(page_of_line, line_numbers, (n_pages, len(distinct_lines)), np.float32)

    texts = [*(own.title for own in documents), *(own.text for own in documents), *distinct_lines]
    tokens = tokenize(texts, own_languages + own_languages + [language] * len(distinct_lines))
    ones = np.ones(len(tokens.numbers), np.float32)
    by_term = sparse.csr_array((ones, tokens.numbers, tokens.starts), shape=(len(texts), len(tokens.terms))).tocsc()
    by_term.sum_duplicates()  # going by columns has sorted the entries, in linear time
    counts = by_term.tocsr()

    titles = counts[:n_pages]
    own_texts = counts[n_pages : 2 * n_pages]
    templates = lines_of_pages @ counts[2 * n_pages :]
    bodies = own_texts + np.float32(TEMPLATE_WEIGHT) * templates
    return Fields(tokens.terms, bodies, titles, [own.codes[0] for own in own_languages])


def _with_characters(fields: Fields) -> Fields:
    """The same counts, where each Chinese word also counts for its characters."""
    if not HAS_HAN.search("".join(fields.terms)):
        return fields
    features = [features_of(term) for term in fields.terms]
    terms, columns = numbered(list(chain.from_iterable(features)))
    rows = np.repeat(np.arange(len(features)), list(map(len, features)))
    features_of_terms = tally(rows, columns, (len(features), len(terms)), np.float32)
    bodies = fields.main @ features_of_terms
    titles = fields.side @ features_of_terms
    return Fields(np.array(terms, dtype=object), bodies, titles, fields.languages)


def count_tags(triples: pd.DataFrame) -> Fields:
    """How many users gave each resource each tag, and who they were. Resources are in order of first appearance."""
    counts = TripleCounts(triples)
    order = pd.unique(counts.resource_of_row)
    terms = np.array([*counts.tags, *(USER + user for user in counts.users)], dtype=object)
    tags = counts.resource_tags[order]
    users = counts.resource_users[order].sign()
    main = sparse.hstack([tags, sparse.csr_array(users.shape)], format="csr", dtype=np.float32)
    side = sparse.hstack([sparse.csr_array(tags.shape), users], format="csr", dtype=np.float32)
    return Fields(terms, main, side, [])
