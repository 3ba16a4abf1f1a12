"""Ways to choose a smaller vocabulary. Each returns the numbers of the columns to keep, in order."""

import numpy as np
from scipy import sparse

_DECIMALS = 12  # weights that are equal on paper must tie
_LEAST_USES = 2  # for Min-Max, a page uses a term if it has it this often
_MOST_USERS = 0.5  # and a term that this share of the pages use is everywhere


class TermRanking:
    """The paper's reduction PF, in which every page nominates its heaviest terms.

    A page ranks its terms by weight from 0, ties going to the earlier column, which is alphabetical order.
    `best_rank` is the best rank that any page gives each term, and infinite for a term that no page has.
    """

    def __init__(self, weights: sparse.csr_array) -> None:
        n_terms = weights.shape[1]
        cells = weights.sorted_indices().tocoo()
        values = cells.data.round(_DECIMALS)
        by_page_and_weight = np.lexsort((-values, cells.row))
        ranks = np.empty(cells.nnz)
        ranks[by_page_and_weight] = np.arange(cells.nnz) - weights.indptr[cells.row]

        self.best_rank = np.full(n_terms, np.inf)
        np.minimum.at(self.best_rank, cells.col, ranks)
        is_at_best = ranks == self.best_rank[cells.col]
        self._pages_at_best = np.bincount(cells.col[is_at_best], minlength=n_terms)
        self._weight_at_best = np.zeros(n_terms)
        np.maximum.at(self._weight_at_best, cells.col[is_at_best], values[is_at_best])

    def pf(self, n: int) -> np.ndarray:
        """PF as the paper words it: the union of every page's `n` heaviest terms. Its size depends on the weighting."""
        return np.flatnonzero(self.best_rank < n)

    def pf_to_size(self, dimension: int) -> np.ndarray:
        """PF cut at exactly `dimension` terms: those that rank first somewhere, then those that rank second, and so on.

        Within a rank, the term that holds it on more pages goes first, and then the heavier one.
        """
        best_first = np.lexsort((-self._weight_at_best, -self._pages_at_best, self.best_rank))
        chosen = best_first[:dimension]
        is_nominated = np.isfinite(self.best_rank[chosen])
        return np.sort(chosen[is_nominated])

    mft = pf_to_size  # its name in the authors' later work


def min_max(counts: sparse.csr_array, dimension: int) -> np.ndarray:
    """The paper's Min-Max: terms neither rare nor everywhere. It gives no thresholds, so these are ours.

    A page uses a term if it has it twice. A term stays if under half the pages use it, and more than DFmin do,
    with the DFmin that brings the size closest to `dimension`.
    """
    n_pages, n_terms = counts.shape
    users = np.bincount(counts.indices[counts.data >= _LEAST_USES], minlength=n_terms)
    users[users >= _MOST_USERS * n_pages] = 0
    terms_with_so_many_users = np.bincount(users, minlength=2)
    kept_by_each_df_min = n_terms - np.cumsum(terms_with_so_many_users)[:-1]
    df_min = np.abs(kept_by_each_df_min - dimension).argmin()
    return np.flatnonzero(users > df_min)
