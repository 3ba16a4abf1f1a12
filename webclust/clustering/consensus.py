"""What many quick Direct trials agree on, and the number of clusters at which they agree most.

A *view* is a sparse matrix of unit rows. Several views describe the same items, weighted in different ways.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from joblib import cpu_count
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from webclust.clustering.labels import by_size, membership
from webclust.clustering.trials import prepare_trials

_COUNTS = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 33, 42, 54, 70, 90)
_USUAL_COUNTS = 14  # larger counts are tried only while agreement is still at its best
_OFTEN = 0.3
_CRUMB = 0.05  # of the average cluster's size
_ITEMS_TO_CHOOSE_BY = 1_000
_PRICE_OF_DETAIL = 0.08  # agreement that must be gained for each e-fold of clusters: small groups agree more easily


class _Trials:
    def __init__(self, views: Sequence[sparse.csr_array], random: np.random.Generator) -> None:
        self._attempts, self._random = [prepare_trials(view) for view in views], random

    def votes(self, k: int, n_trials: int) -> sparse.csr_array:
        """The members of every cluster of every trial: k rows for each trial, one column for each item."""
        seeds = self._random.integers(2**31 - 1, size=n_trials // len(self._attempts))
        with ThreadPoolExecutor(cpu_count()) as pool:
            found = pool.map(lambda job: job[0](k, job[1])[1], product(self._attempts, seeds))
            return sparse.vstack([membership(labels) for labels in found], format="csr")


def consensus(views: Sequence[sparse.csr_array], n_clusters: int | None, random: np.random.Generator) -> np.ndarray:
    """Cut the average-link tree of how often two items were put together. Quadratic in the items.

    One trial tends to cut a large topic in two, to even out the sizes. Trials make that cut in different places, so
    the consensus mends it. Without `n_clusters`, trials use the stablest count, and clusters that they often put
    together are joined too. Crumbs of the tree get -1.
    """
    n, k = views[0].shape[0], n_clusters or stable_count(views, random)
    if k in (1, n):
        return np.arange(n) % k
    votes = _Trials(views, random).votes(k, 48).astype(np.float32)
    together = votes.T @ votes.toarray()
    tree = linkage(squareform(together.max() - together, checks=False), "average")
    n_parts, least = _parts_for(tree, k, _CRUMB * n / k)
    if not n_clusters:
        n_parts = min(n_parts, 1 + int(np.sum(tree[:, 2] > (1 - _OFTEN) * together.max())))
    # Scipy's own cut gives fewer than k clusters where distances tie.
    joined = tree[: n - n_parts, :2].astype(int).ravel()
    links = sparse.coo_array((np.ones(len(joined)), (joined, n + np.arange(len(joined)) // 2)), shape=(2 * n,) * 2)
    parts = connected_components(links, directed=False)[1][:n]
    return by_size(np.where(np.bincount(parts)[parts] >= least, parts, -1))


def _parts_for(tree: np.ndarray, k: int, least: float) -> tuple[int, float]:
    """The fewest parts of a linkage tree among which k have `least` items, and that size; or else k parts of any size.

    A few odd items that took one of the k places would force two real topics to share another.
    """
    is_large = np.r_[np.ones(len(tree) + 1), tree[:, 3]] >= least
    gains = is_large[tree[:, :2].astype(int)].sum(axis=1) - is_large[len(tree) + 1 :]
    enough = np.flatnonzero(1 + np.cumsum(gains[::-1]) == k)
    return (int(enough[0]) + 2, least) if len(enough) else (k, 0)


def stable_count(views: Sequence[sparse.csr_array], random: np.random.Generator) -> int:
    """The number of clusters at which independent trials agree best, by their mean adjusted Rand index."""
    sample = np.sort(random.permutation(views[0].shape[0])[:_ITEMS_TO_CHOOSE_BY])
    counts = [k for k in _COUNTS if k <= max(len(sample) / 4, min(2, len(sample) - 1))]
    trials, agreements, best = _Trials([view[sample] for view in views], random), [0.0], 0
    for tried, k in enumerate(counts):
        if tried >= _USUAL_COUNTS and best < tried - 1:
            break
        agreements.append(_agreement(trials.votes(k, 12), k))
        smoothed = np.convolve([*agreements, agreements[-1]], [0.25, 0.5, 0.25], "valid")
        best = int(np.argmax(smoothed - _PRICE_OF_DETAIL * np.log(counts[: tried + 1])))
    return counts[best] if counts else 1


def _agreement(votes: sparse.csr_array, k: int) -> float:
    n_trials, n = votes.shape[0] // k, votes.shape[1]
    shared = (votes @ votes.T).toarray()
    pairs = (shared * (shared - 1) / 2).reshape(n_trials, k, n_trials, k).sum(axis=(1, 3))
    own = pairs.diagonal()
    expected = np.outer(own, own) / (n * (n - 1) / 2)
    indices = (pairs - expected) / (np.add.outer(own, own) / 2 - expected)
    return float(indices[np.triu_indices(n_trials, 1)].mean())
