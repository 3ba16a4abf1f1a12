"""The terms that set a cluster apart, as a summary lists them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

N_KEYWORDS = 8


def keywords(
    vectors: sparse.csr_array, terms: Sequence[str] | np.ndarray, groups: Sequence[Sequence[int]]
) -> list[list[str]]:
    """Each group's keywords, best first. A group is a list of rows, and the first columns of `vectors` are `terms`.

    A term scores its mean weight in the group less its mean weight in all other rows, as in Rocchio's (1971) relevance
    feedback. A term that only one member has comes after those that members share.
    """
    weights = sparse.csr_array(vectors[:, : len(terms)], dtype=float)
    totals = weights.sum(axis=0)
    found = []
    for group in groups:
        rows = weights[np.asarray(group, dtype=int)]
        columns, column_of_entry, n_holders = np.unique(rows.indices, return_inverse=True, return_counts=True)
        inside = np.bincount(column_of_entry, rows.data)
        outside = totals[columns] - inside
        n_others = weights.shape[0] - len(group)
        scores = inside / max(len(group), 1) - outside / max(n_others, 1)
        ranking = np.lexsort((-scores.round(9), n_holders < 2))
        best = columns[ranking[scores[ranking] > 0]][: 3 * N_KEYWORDS]
        found.append(_without_loose_characters([str(terms[column]) for column in best])[:N_KEYWORDS])
    return found


def _without_loose_characters(terms: list[str]) -> list[str]:
    """A Chinese word also counts for each of its characters, which tell a reader nothing more than the word."""
    characters = {character for term in terms if len(term) > 1 and not term.isascii() for character in term}
    return [term for term in terms if term.isascii() or term not in characters]
