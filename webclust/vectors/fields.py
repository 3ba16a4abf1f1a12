"""What there is to count in an item: a main field and a side field, each as a matrix of items by terms."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.progress import progress
from webclust.records import Document
from webclust.text import Language
from webclust.text.chinese import HAS_HAN
from webclust.text.detection import OPENING
from webclust.text.tokens import tokenize
from webclust.vectors.triples import TripleCounts, tally

USER = "user: "  # marks the terms that stand for a user rather than a tag
TEMPLATE_WEIGHT = 0.2  # what a word counts for in a line that its site repeats
BATCH = 4_000  # documents that are counted at once, which bounds the memory

Page = tuple[Document, list[str]]  # a document without its template, and the template's lines that it had


class Fields(NamedTuple):
    """Body and title, or tags and users, over the same `terms`; and each document's language."""

    terms: np.ndarray
    main: sparse.csr_array
    side: sparse.csr_array
    languages: list[str]

    def move_to(self, terms: np.ndarray) -> sparse.csr_array:
        """The matrix that puts the counts in the columns of other terms. A term that is not among them is left out."""
        new_columns = pd.Index(terms, dtype=object).get_indexer(pd.Index(self.terms, dtype=object))
        return tally(np.arange(len(self.terms)), new_columns, (len(self.terms), len(terms)), np.float32)


def count_words(pages: Sequence[Page], language: Language, with_characters: bool) -> Fields:
    """The words of the pages' bodies and titles. `with_characters` also counts the characters of Chinese words."""
    starts = range(0, max(len(pages), 1), BATCH)
    batches = []
    for start in progress(starts, "Counting words"):
        batch = _count_batch(pages[start : start + BATCH], language)
        batches.append(_with_characters(batch) if with_characters else batch)
    return _stacked(batches)


def features_of(term: str) -> list[str]:
    """A term, and its characters if it is Chinese: related words often share one and nothing else."""
    return [term, *term] if len(term) > 1 and HAS_HAN.match(term) else [term]


def _count_batch(pages: Sequence[Page], language: Language) -> Fields:
    """A body's counts are those of its own text, plus TEMPLATE_WEIGHT times those of its template's lines."""
    documents = [own for own, _ in pages]
    n_pages = len(pages)
    own_languages = [language.of(f"{own.title} {own.text[:OPENING]}") for own in documents]

    # However many pages have a line of the template, it is read once.
    all_lines = np.array(list(chain.from_iterable(lines for _, lines in pages)), dtype=object)
    line_numbers, distinct_lines = pd.factorize(all_lines)
    page_of_line = np.repeat(np.arange(n_pages), [len(lines) for _, lines in pages])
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
    columns, terms = pd.factorize(np.array(list(chain.from_iterable(features)), dtype=object), sort=True)
    rows = np.repeat(np.arange(len(features)), list(map(len, features)))
    features_of_terms = tally(rows, columns, (len(features), len(terms)), np.float32)
    return Fields(terms, fields.main @ features_of_terms, fields.side @ features_of_terms, fields.languages)


def _stacked(batches: list[Fields]) -> Fields:
    """The batches' rows over all their terms. It empties the list, so that the counts are not held twice."""
    if len(batches) == 1:
        return batches.pop()
    terms = np.array(sorted({term for batch in batches for term in batch.terms}), dtype=object)
    bodies = []
    titles = []
    languages = []
    while batches:
        batch = batches.pop(0)
        move = batch.move_to(terms)
        bodies.append(batch.main @ move)
        titles.append(batch.side @ move)
        languages += batch.languages
    return Fields(terms, sparse.vstack(bodies, format="csr"), sparse.vstack(titles, format="csr"), languages)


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
