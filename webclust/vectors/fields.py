"""What there is to count in an item: a main field and a side field, each as a matrix of items by terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.progress import progress
from webclust.records import Document
from webclust.text import Language, count_terms
from webclust.text.chinese import HAS_HAN
from webclust.vectors.triples import TripleCounts, tally

USER = "user: "  # marks the terms that stand for a user rather than a tag
TEMPLATE_WEIGHT = 0.2
BATCH = 4_000  # documents that are counted at once, which bounds the memory


class Fields(NamedTuple):
    """Body and title, or tags and users, over the same `terms`; and each document's language."""

    terms: np.ndarray
    main: sparse.csr_array
    side: sparse.csr_array
    languages: list[str]

    def move_to(self, terms: np.ndarray) -> sparse.csr_array:
        """The matrix that puts the counts in the columns of other terms. A term that is not among them is left out."""
        return tally(np.arange(len(self.terms)), _places(self.terms, terms), (len(self.terms), len(terms)), np.float32)


def count_words(pairs: Sequence[tuple[Document, Document]], language: Language) -> Fields:
    """The words of bodies and titles, from each item's own part and its template's, which is muted.

    A Chinese word also counts for its characters.
    """
    batches = []
    for start in progress(range(0, len(pairs) or 1, BATCH), "Counting words"):
        parts = [part for pair in pairs[start : start + BATCH] for part in pair]
        counts = count_terms(parts, language)
        features = [features_of(term) for term in counts.terms]
        columns, terms = pd.factorize(np.array([part for parts in features for part in parts], dtype=object))
        rows = np.repeat(np.arange(len(features)), [len(parts) for parts in features])
        spelling = tally(rows, columns, (len(features), len(terms)), np.float32)
        body = (counts.body[::2] + TEMPLATE_WEIGHT * counts.body[1::2]).astype(np.float32)
        title = counts.title[::2].astype(np.float32)
        batches.append(Fields(terms, body @ spelling, title @ spelling, counts.languages[::2]))
    terms = np.array(sorted({term for batch in batches for term in batch.terms}), dtype=object)
    codes, bodies, titles = [code for batch in batches for code in batch.languages], [], []
    while batches:  # each is dropped as soon as it is moved
        move = (batch := batches.pop(0)).move_to(terms)
        bodies.append(batch.main @ move)
        titles.append(batch.side @ move)
    return Fields(terms, sparse.vstack(bodies, format="csr"), sparse.vstack(titles, format="csr"), codes)


def features_of(term: str) -> list[str]:
    """A term, and its characters if it is Chinese: related words often share one and nothing else."""
    return [term, *term] if len(term) > 1 and HAS_HAN.match(term) else [term]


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


def _places(terms: np.ndarray, among: np.ndarray) -> np.ndarray:
    numbers = {term: number for number, term in enumerate(among)}
    return np.array([numbers.get(term, -1) for term in terms], dtype=np.int32)
