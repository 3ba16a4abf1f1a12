"""What may be amiss with an item: it copies another, sits in the wrong section, or has nothing to do with the rest."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.clustering.labels import membership, strongest
from webclust.records import Document

_BANDS, _HASHES_A_BAND = 16, 3  # two rows that share 70% of their terms meet in some band 999 times in 1,000
_COPY_COSINE, _COPY_WORDING = 0.7, 0.7
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
VOTERS, CROWD = 10, 30  # the neighbours that vote on a section, and those that show whether a topic is the site's
_RIVAL_VOTES, _OWN_VOTES, _COHERENT = 0.7, 0.1, 0.5
_OFF_TOPIC = 0.4  # of the median item's likeness to the crowd


def find_copies(items: Sequence[Document], own: Sequence[Document], rows: sparse.csr_array) -> np.ndarray:
    """For each item, the position of an earlier one with nearly the same wording of its own, or -1.

    MinHash on the rows' terms proposes a fixed number of pairs an item, so the time is linear.
    """
    firsts: dict[tuple[str, str], int] = {}
    originals = np.array(
        [firsts.setdefault((d.title, d.text), n) if d.title or d.text else n for n, d in enumerate(items)]
    )
    filled, random, pairs = np.flatnonzero(np.diff(rows.indptr)), np.random.default_rng(0), [np.zeros((2, 0), int)]
    for _ in range(_BANDS if len(filled) else 0):
        hashes = random.integers(2**31, size=(_HASHES_A_BAND, rows.shape[1]), dtype=np.int32)
        keys = sum(np.minimum.reduceat(row[rows.indices], rows.indptr[filled]).astype(np.int64) for row in hashes)
        order = np.argsort(keys, kind="stable")
        meeting = np.array([filled[order[1:]], filled[order[:-1]]])[:, np.diff(np.take(keys, order)) == 0]
        pairs.append(meeting[:, rows[meeting[0]].multiply(rows[meeting[1]]).sum(axis=1) >= _COPY_COSINE])

    @lru_cache(1_000)
    def wording(position: int) -> set[tuple[str, str]]:
        return set(pairwise(_WORD.findall(f"{own[position].title} {own[position].text[:20_000]}".lower())))

    for later, earlier in np.unique(np.hstack(pairs), axis=1).T.tolist():
        if originals[later] == later and (first := wording(earlier)) and (second := wording(later)):
            is_copy = len(first & second) >= _COPY_WORDING * max(len(first), len(second))
            originals[later] = originals[earlier] if is_copy else later
    originals = originals[originals]
    return np.where(originals == np.arange(len(items)), -1, originals)


def nearest_first(graph: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The positions and cosines of each row's CROWD nearest neighbours in a graph. Missing ones have cosine 0."""
    owners = np.repeat(np.arange(graph.shape[0]), np.diff(graph.indptr))
    order, ranks = np.lexsort((-graph.data, owners)), np.arange(graph.nnz) - graph.indptr[owners]
    positions, cosines = np.zeros((graph.shape[0], CROWD), int), np.zeros((graph.shape[0], CROWD))
    near = ranks < CROWD
    positions[owners[near], ranks[near]] = graph.indices[order[near]]
    cosines[owners[near], ranks[near]] = graph.data[order[near]]
    return positions, cosines


def find_misfiled(sections: Sequence[str | None], neighbours: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """For each item, the section that the items most like it agree on, where that is not its own; else None.

    A section whose pages seldom resemble each other, such as a year's archive, is not about a topic and misfiles none.
    """
    codes, names = pd.factorize(np.array(sections, dtype=object))
    if len(names) < 2:
        return np.full(len(codes), None)
    weights, voters = cosines[:, :VOTERS] ** 2, neighbours[:, :VOTERS]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    cells = (weights.ravel(), (np.repeat(np.arange(len(codes)), VOTERS), voters.ravel()))
    rival = strongest(sparse.csr_array(cells, (len(codes), len(codes))) @ membership(codes).T, _RIVAL_VOTES)
    own = pd.Series((weights * (codes[voters] == codes[:, None])).sum(axis=1))
    is_misfiled = (rival >= 0) & (codes >= 0) & (own <= _OWN_VOTES) & (own.groupby(codes).transform("mean") > _COHERENT)
    return np.where(is_misfiled, names[rival], None)


def find_off_topic(cosines: np.ndarray) -> np.ndarray:
    """Which items are far less like the crowd than most are. The nearest few do not count, as strays come in groups."""
    likeness = cosines[:, VOTERS + 2 :].mean(axis=1)
    return likeness < _OFF_TOPIC * np.median(likeness)
