"""The pages that the experiment runs on."""

import numpy as np

from webclust.errors import InputError
from webclust.records import Corpus, Document
from webclust.text import Language, TermCounts, count_terms


def with_classes(corpus: Corpus[Document], max_pages: int | None, seed: int) -> Corpus[Document]:
    """The pages that have a class, or a random `max_pages` of them."""
    labelled = [n for n, label in enumerate(corpus.labels or ()) if label is not None]
    pages = corpus.select(sorted(np.random.default_rng(seed).permutation(labelled)[:max_pages]))
    if np.sum(np.unique(np.array(pages.labels or ()), return_counts=True)[1] > 1) < 2:
        raise InputError("This experiment needs two classes of two or more pages. With none, use `webclust cluster`.")
    return pages


def random_half(pages: Corpus[Document], language: Language, seed: int) -> tuple[Corpus[Document], TermCounts]:
    """Half of each class, counted as a collection of its own: without the terms that occur only once in it."""
    by_class = np.lexsort((np.random.default_rng(seed).random(len(pages)), np.array(pages.labels)))
    half = pages.select(sorted(by_class[::2]))
    counts = count_terms(half, language, min_count=2)
    if not len(counts.terms):
        raise InputError("In half of these pages, no term occurs twice. Use more pages, or longer ones.")
    return half, counts
