"""Rows of words with further columns for meaning, so that any method for sparse rows can use embeddings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from webclust.clustering.matrices import distinct_rows, unit_rows
from webclust.records import Document

N_LANDMARKS = 1_500
CLOSE_SHARE = 0.06  # of the landmarks, which an item is compared with
FEWEST_CLOSE = 20
SHARPNESS = 4  # the power of a cosine, which lets the closest landmarks count most
FEWEST_IN_A_LANGUAGE = 20  # items, to take that language's own mean
ONE_LANGUAGE = 0.95  # the share of the items that makes a corpus one of a single language
# What meaning adds to the mean cosine, where the words give 1.
WEIGHT_FOR_PAGES = 0.06  # whose words say nearly all
WEIGHT_FOR_SHORT_TEXTS = 1.2
SHORT_TEXT = 500  # characters
WHOLE_PAGE = 1_000


def weight_of_meaning(documents: Sequence[Document], languages: Sequence[str]) -> float:
    """How much meaning counts beside the words: little for whole pages, unless their languages are mixed."""
    _, sizes = np.unique(languages, return_counts=True)
    if sizes.max(initial=0) < ONE_LANGUAGE * len(languages):
        return WEIGHT_FOR_SHORT_TEXTS
    median_length = np.median([len(document.text) for document in documents])
    return float(np.interp(median_length, [SHORT_TEXT, WHOLE_PAGE], [WEIGHT_FOR_SHORT_TEXTS, WEIGHT_FOR_PAGES]))


def blend(words: Any, embeddings: np.ndarray, languages: Sequence[str], weight: float) -> sparse.csr_array:
    """Unit rows of words and meaning, in which meaning adds `weight` times as much as the words to the mean cosine.

    The columns of meaning are landmarks, a sample of the items. A row says how close its item is to the nearest.
    """
    directions = _unit(embeddings.astype(float))
    landmarks = distinct_rows(sparse.csr_array(directions))[0][:N_LANDMARKS]
    centred = _unit(_centred(directions, languages)).astype(np.float32)
    batches = np.array_split(centred, 1 + len(centred) // N_LANDMARKS)
    _, language_sizes = np.unique(languages, return_counts=True)
    n_versions = max(int(np.sum(language_sizes > (1 - ONE_LANGUAGE) * len(languages))), 1)
    meaning = sparse.vstack([_closeness(batch, centred[landmarks], n_versions) for batch in batches], format="csr")
    scale = np.sqrt(weight * _sum_of_cosines(words) / _sum_of_cosines(meaning))
    return unit_rows(sparse.hstack([words, meaning * np.float32(round(scale, 3))], format="csr"))


def _centred(rows: np.ndarray, languages: Sequence[str]) -> np.ndarray:
    """Each row less the mean of its language, since what all texts in one language share says nothing of a topic."""
    centred = rows - rows.mean(axis=0)
    for language in set(languages):
        is_own = np.array(languages) == language
        if is_own.sum() >= FEWEST_IN_A_LANGUAGE:
            centred[is_own] -= centred[is_own].mean(axis=0)
    return centred


def _closeness(rows: np.ndarray, landmarks: np.ndarray, n_versions: int) -> sparse.csr_array:
    """A unit row for each item: a power of its cosine with each of its nearest landmarks.

    The item itself and its translations, `n_versions` in all, may be landmarks, and would drown the rest of its row. So
    no cosine may exceed the next highest after that many.
    """
    cosines = (rows @ landmarks.T).round(4).clip(0)  # rounded, so that the number of threads does not matter
    if len(landmarks) > n_versions:
        rank = -(n_versions + 1)
        ceiling = np.partition(cosines, rank, axis=1)[:, [rank]]
        cosines = np.minimum(cosines, np.maximum(ceiling, 1e-4))
    n_close = min(max(int(CLOSE_SHARE * len(landmarks)), FEWEST_CLOSE), len(landmarks))
    least_close = np.partition(cosines, -n_close, axis=1)[:, [-n_close]]
    return unit_rows(np.where(cosines >= least_close, cosines**SHARPNESS, 0).astype(np.float32))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _sum_of_cosines(unit: Any) -> float:
    """The sum over all pairs of unit rows, which is the squared length of the rows' sum. It is at least 1."""
    return max(float(np.square(unit.sum(axis=0, dtype=float)).sum()), 1)
