"""The pages that the experiment runs on: those with a class, halves of them, and a control with scrambled markup."""

from dataclasses import replace
from math import ceil

import numpy as np

from webclust.errors import InputError
from webclust.evaluation import disjoint_halves
from webclust.records import Corpus, Document
from webclust.text import Language, TermCounts, count_terms
from webclust.text.counts import Runs

Half = tuple[Corpus[Document], TermCounts]
_LEAST_COUNT = 2  # a term that occurs once links no page to another, so the paper drops it


def with_classes(corpus: Corpus[Document], max_pages: int | None, seed: int) -> Corpus[Document]:
    """The pages that have a class, or a random `max_pages` of them."""
    labelled = [position for position, label in enumerate(corpus.labels or ()) if label is not None]
    drawn = np.random.default_rng(seed).permutation(labelled)[:max_pages]
    pages = corpus.select(sorted(drawn))
    _, class_sizes = np.unique(np.array(pages.labels or ()), return_counts=True)
    if np.count_nonzero(class_sizes > 1) < 2:
        raise InputError("This experiment needs two classes of two or more pages. With none, use `webclust cluster`.")
    return pages


def paired_halves(pages: Corpus[Document], counts: TermCounts, n_halves: int, seed: int) -> list[Half]:
    """Random halves of each class, each counted as a collection of its own.

    Halves 0 and 1 are the two sides of one cut, and so are 2 and 3, and so on. An odd number is rounded up.
    """
    cuts = disjoint_halves(len(pages), ceil(n_halves / 2), seed, strata=np.array(pages.labels))
    return [_checked(pages.select(side), counts.select(side, _LEAST_COUNT)) for cut in cuts for side in cut]


def random_half(pages: Corpus[Document], language: Language, seed: int) -> Half:
    """One random half of each class, counted as a collection of its own."""
    lots = np.random.default_rng(seed).random(len(pages))
    by_class = np.lexsort((lots, np.array(pages.labels)))
    half = pages.select(sorted(by_class[::2]))
    return _checked(half, count_terms(half, language, min_count=_LEAST_COUNT))


def scramble_markup(counts: TermCounts, seed: int = 0) -> TermCounts:
    """The same pages, with their titles, emphasis and headings dealt by lot among each page's own words.

    A page keeps all its words, and each field keeps its size, so the markup is as plentiful as before but says nothing.
    The words that stay in the body keep their order, after those that come down from the title.
    """
    n_pages, n_terms = counts.total.shape
    titles = counts.title.tocoo()
    body_pages = np.repeat(np.arange(n_pages), np.diff(counts.starts))
    pages = np.concatenate([np.repeat(titles.row, titles.data), body_pages])
    terms = np.concatenate([np.repeat(titles.col, titles.data), counts.tokens])
    by_page = np.argsort(pages, kind="stable")
    pages = pages[by_page]
    words = Runs(terms[by_page], np.searchsorted(pages, np.arange(n_pages + 1)))

    # The words of a page draw lots for their turn. The first become its title, and the next its emphasis.
    shuffled = np.argsort(pages + np.random.default_rng(seed).random(len(pages)))
    turn = np.empty(len(pages), int)
    turn[shuffled] = np.arange(len(pages)) - words.starts[pages]
    turn_in_body = turn - counts.title.sum(axis=1)[pages]
    in_body = turn_in_body >= 0
    in_emphasis = in_body & (turn_in_body < counts.emphasis.sum(axis=1)[pages])
    in_headings = in_body & (turn_in_body < counts.headings.sum(axis=1)[pages])
    body = words.where(in_body)
    return replace(
        counts,
        title=words.where(~in_body).tally(n_terms),
        body=body.tally(n_terms),
        emphasis=words.where(in_emphasis).tally(n_terms),
        headings=words.where(in_headings).tally(n_terms),
        tokens=body.numbers,
        starts=body.starts,
    )


def _checked(half: Corpus[Document], counts: TermCounts) -> Half:
    if not len(counts.terms):
        raise InputError("In half of these pages, no term occurs twice. Use more pages, or longer ones.")
    return half, counts
