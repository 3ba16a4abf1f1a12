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


def min_max(counts: sparse.csr_array, dimension: int) -> np.ndarray:
    """The paper's Min-Max: terms neither rare nor everywhere. It gives no thresholds, so these are ours.

    A page uses a term if it has it twice. A term stays if under half the pages use it, and more than DFmin do,
    with the DFmin that brings the size closest to `dimension`.
    """
    users = np.bincount(counts.indices[counts.data > 1], minlength=counts.shape[1])
    users[users >= counts.shape[0] / 2] = 0
    sizes = len(users) - np.cumsum(np.bincount(users, minlength=2))[:-1]  # what each DFmin would keep
    return np.flatnonzero(users > np.abs(sizes - dimension).argmin())
