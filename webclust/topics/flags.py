"""What may be amiss with an item: it copies another, sits in the wrong section, or has nothing to do with the rest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.clustering.labels import closest, fit_to_own, membership
from webclust.clustering.neighbours import strongest_links
from webclust.records import Document
from webclust.text.chinese import HAS_HAN

_BANDS, _HASHES_A_BAND = 16, 3  # two rows that share 70% of their terms meet in some band 999 times in 1,000
_COPY_COSINE, _CANDIDATES = 0.6, 3
_SNIPPETS, _COPIED = 100, 0.72  # how many are taken from each text, and the share that the other must have
_SNIPPET_LENGTH, _IN_CHINESE = 12, 4  # characters, or about two words
_VOTERS, COMPANIONS = 10, 15
_MISFILED, _TOPICAL = 0.4, 0.8  # how much a page is at home, where 1 is as much as in the best other section
_OFF_TOPIC, _VARIETY = 0.52, 2.6  # of the median row's likeness, or the lower quartile's share of it to this power
_OWN_TIE = 0.25


def find_copies(items: Sequence[Document], own: Sequence[Document], rows: sparse.csr_array) -> np.ndarray:
    """For each item, the position of an earlier one with nearly the same wording of its own, or -1.

    MinHash on the rows' terms proposes a fixed number of pairs an item, so the time is linear.
    """
    firsts: dict[tuple[str, str], int] = {}
    originals = np.array(
        [firsts.setdefault((d.title, d.text), n) if d.title or d.text else n for n, d in enumerate(items)]
    )
    filled, random = np.flatnonzero(np.diff(rows.indptr)), np.random.default_rng(0)
    cosines = sparse.csr_array((len(items), len(items)))  # of each item with some earlier ones
    for _ in range(_BANDS if len(filled) else 0):
        hashes = random.integers(2**31, size=(_HASHES_A_BAND, rows.shape[1]), dtype=np.int32)
        keys = sum(np.minimum.reduceat(row[rows.indices], rows.indptr[filled]).astype(np.int64) for row in hashes)
        order = np.argsort(keys, kind="stable")
        pairs = np.array([filled[order[1:]], filled[order[:-1]]])[:, np.diff(np.take(keys, order)) == 0]
        products = rows[pairs[0]].multiply(rows[pairs[1]]).sum(axis=1)
        cosines = cosines.maximum(sparse.csr_array((products * (products >= _COPY_COSINE), pairs), cosines.shape))
    for later, earlier in zip(*strongest_links(cosines, _CANDIDATES).nonzero(), strict=True):
        if originals[later] == later and _has(items[earlier], own[later]) and _has(items[later], own[earlier]):
            originals[later] = originals[earlier]
    originals = originals[originals]
    return np.where(originals == np.arange(len(items)), -1, originals)


def _has(page: Document, other: Document) -> bool:
    """Whether a page has most of the wording of another, going by snippets from all through that."""
    whole, text = (f"{document.title}\n{document.text}".lower() for document in (page, other))
    length = _IN_CHINESE if len(HAS_HAN.findall(text[:200])) > len(text[:200]) / 4 else _SNIPPET_LENGTH
    starts = range(0, max(len(text) - length, 1), 1 + len(text) // _SNIPPETS)
    n_found = sum(max(text[at : at + length].split("\n"), key=len) in whole for at in starts)
    return bool(other.text or page.title == other.title) and n_found > _COPIED * len(starts)


def find_misfiled(sections: np.ndarray, rows: sparse.csr_array, graph: sparse.csr_array) -> np.ndarray:
    """For each row, the section that suits it far better than its own, or -1. Sections are numbers, and -1 is none.

    Its own section is set against the best other twice: by the votes of its neighbours, and by the sections' centres.
    A section whose usual page is no more at home there than elsewhere, such as a year's archive, misfiles none.
    """
    if sections.max() < 1:
        return np.full(len(sections), -1)
    votes = strongest_links(graph, _VOTERS).power(2) @ membership(sections).T
    for_own = votes.multiply(membership(sections).T)
    rivals, cosines = closest(rows, rows, sections, sections)
    by_votes = (for_own.sum(axis=1) + 1e-9) / ((votes - for_own).max(axis=1).toarray().ravel() + 1e-9)
    by_centres = (fit_to_own(rows, sections) + 1e-9) / (cosines + 1e-9)
    at_home = pd.Series((by_votes + by_centres) / 2)
    is_topical = at_home.groupby(sections).transform("median") > _TOPICAL
    return np.where((at_home < _MISFILED) & is_topical & (sections >= 0), rivals, -1)


def find_off_topic(topics: sparse.csr_array, rows: sparse.csr_array, graph: sparse.csr_array) -> np.ndarray:
    """Which rows are far less like any broad topic than most rows are. `topics` marks the members of each.

    A row's nearest few do not count, as strays come in groups.
    """
    sums = topics @ rows
    companions = strongest_links(graph, min(COMPANIONS, rows.shape[0] // 5)) + sparse.eye_array(rows.shape[0])
    products = (rows @ sums.T - companions @ topics.T).toarray()
    likeness = (products / np.sqrt(sums.power(2).sum(axis=1) + 1e-9)).max(axis=1).round(5).clip(0)
    # A row that is close to others shares their standing, so an odd page in a sound section is spared.
    ties = strongest_links(graph, _VOTERS).power(2) + _OWN_TIE * sparse.eye_array(rows.shape[0])
    likeness = ties @ likeness / ties.sum(axis=1)
    low, middle = np.quantile(likeness, [0.25, 0.5])
    return likeness < middle * min(_OFF_TOPIC, (low / max(middle, 1e-9)) ** _VARIETY)  # a varied site allows more
