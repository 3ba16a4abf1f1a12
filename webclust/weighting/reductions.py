"""Three ways to choose a smaller vocabulary. Each returns the kept column numbers, in order."""

import numpy as np
from scipy import sparse


class TermRanking:
    """Every page's terms ranked by weight, ties going to the earlier column, which is alphabetical order."""

    def __init__(self, weights: sparse.csr_array) -> None:
        cells = weights.tocoo()
        values = cells.data.round(12)  # weights that are equal on paper must tie
        order = np.lexsort((cells.col, -values, cells.row))
        ranks = np.empty(len(order), int)
        ranks[order] = np.arange(len(order)) - weights.indptr[cells.row[order]]

        n_terms = weights.shape[1]
        self.best_rank = np.full(n_terms, np.inf)
        np.minimum.at(self.best_rank, cells.col, ranks.astype(float))
        at_best = ranks == self.best_rank[cells.col]
        self._pages = np.bincount(cells.col[at_best], minlength=n_terms)
        self._weight = np.zeros(n_terms)
        np.maximum.at(self._weight, cells.col[at_best], values[at_best])

    def pf(self, n: int) -> np.ndarray:
        """The paper's PF: the union of every page's `n` heaviest terms. Its size depends on the weighting."""
        return np.flatnonzero(self.best_rank < n)

    def mft(self, dimension: int) -> np.ndarray:
        """MFT: terms that rank first somewhere, then second and so on, cut at exactly `dimension`.

        Within a rank, the term that holds it on more pages goes first, and then the heavier one.
        """
        order = np.lexsort((-self._weight, -self._pages, self.best_rank))[:dimension]
        return np.sort(order[np.isfinite(self.best_rank[order])])


def min_max(counts: sparse.csr_array, ff_min: int, df_min: int, ff_max: int, df_max: float) -> np.ndarray:
    """The paper's Min-Max: terms neither rare nor everywhere.

    A term stays if more than `df_min` pages use it more than `ff_min` times, and fewer than `df_max` pages use it
    `ff_max` times or more.
    """
    return np.flatnonzero((_pages_over(counts, ff_min) > df_min) & (_pages_over(counts, ff_max - 1) < df_max))


def min_max_near(counts: sparse.csr_array, dimension: int, ff_min: int, ff_max: int, df_max: float) -> np.ndarray:
    """Min-Max with the `df_min` that brings its size closest to `dimension`."""
    spread = _pages_over(counts, ff_min)[min_max(counts, ff_min, 0, ff_max, df_max)]
    sizes = len(spread) - np.cumsum(np.bincount(spread, minlength=2))[:-1]
    return min_max(counts, ff_min, int(np.abs(sizes - dimension).argmin()), ff_max, df_max)


def _pages_over(counts: sparse.csr_array, times: int) -> np.ndarray:
    return np.bincount(counts.indices[counts.data > times], minlength=counts.shape[1])
