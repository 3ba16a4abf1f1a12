"""Measures of agreement between classes and clusters, each a function of (classes, clusters).

Two rules hold throughout. An item without a class (None or NaN) is not scored, and an item in no cluster (-1) counts
as a cluster of its own. Below, n_ij is the number of items of class i in cluster j.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.errors import InputError, unknown_name

Labels: TypeAlias = Sequence[Any] | np.ndarray | pd.Series


class _Table:
    """The non-zero cells of the class-by-cluster table, with its margins."""

    def __init__(self, classes: Labels, clusters: Labels) -> None:
        if len(classes) != len(clusters):
            raise InputError(f"There are {len(classes)} classes but {len(clusters)} cluster assignments.")
        rows = pd.factorize(np.asarray(classes, dtype=object))[0]
        if not (known := rows >= 0).any():
            raise InputError("No item has a class, so there is nothing to score against.")
        assigned = np.asarray(clusters, dtype=object)[known]
        columns = pd.factorize(assigned)[0]
        alone = (assigned == -1) | (columns < 0)
        columns[alone] = len(columns) + np.arange(alone.sum())
        columns = np.unique(columns, return_inverse=True)[1]
        cells = sparse.coo_array((np.ones(len(columns)), (rows[known], columns)))
        cells.sum_duplicates()
        self.i, self.j, self.n_ij = cells.row, cells.col, cells.data
        self.class_sizes, self.cluster_sizes = cells.sum(axis=1), cells.sum(axis=0)
        self.n_i, self.n_j, self.n = self.class_sizes[self.i], self.cluster_sizes[self.j], len(columns)

    def best_match(self) -> tuple[float, float, float]:
        """Precision, recall and F of each class's best-F cluster, averaged with the class sizes as weights."""
        f = 2 * self.n_ij / (self.n_i + self.n_j)
        order = np.lexsort((self.n_j, -f, self.i))
        best = order[np.unique(self.i[order], return_index=True)[1]]
        weights = self.n_i[best] / self.n
        p, r = self.n_ij / self.n_j, self.n_ij / self.n_i
        return float(weights @ p[best]), float(weights @ r[best]), float(weights @ f[best])

    def pairs(self) -> tuple[float, float, float]:
        """Pairs of items that share class and cluster, that share a class, and that share a cluster."""
        both, same_class, same_cluster = (
            float(sizes @ (sizes - 1) / 2) for sizes in (self.n_ij, self.class_sizes, self.cluster_sizes)
        )
        return both, same_class, same_cluster


def precision(classes: Labels, clusters: Labels) -> float:
    """n_ij / n_j at each class's best-F cluster, weighted by class size."""
    return _Table(classes, clusters).best_match()[0]


def recall(classes: Labels, clusters: Labels) -> float:
    """n_ij / n_i at each class's best-F cluster, weighted by class size."""
    return _Table(classes, clusters).best_match()[1]


def f_measure(classes: Labels, clusters: Labels) -> float:
    """sum_i (n_i / n) max_j 2 n_ij / (n_i + n_j): how well each class is matched by its best cluster."""
    return _Table(classes, clusters).best_match()[2]


def purity(classes: Labels, clusters: Labels) -> float:
    """sum_j max_i n_ij / n: the share of items that belong to their cluster's largest class."""
    table = _Table(classes, clusters)
    largest = np.zeros(len(table.cluster_sizes))
    np.maximum.at(largest, table.j, table.n_ij)
    return float(largest.sum() / table.n)


def entropy(classes: Labels, clusters: Labels) -> float:
    """The mean entropy of the classes within a cluster, scaled to [0, 1] (Zhao and Karypis). Lower is better."""
    table = _Table(classes, clusters)
    nats = table.n_ij @ np.log(table.n_j / table.n_ij) / table.n
    return float(nats / np.log(max(len(table.class_sizes), 2)))


def nmi(classes: Labels, clusters: Labels) -> float:
    """Mutual information over the mean of the two entropies."""
    table = _Table(classes, clusters)
    information = table.n_ij @ np.log(table.n * table.n_ij / (table.n_i * table.n_j)) / table.n
    scale = sum(sizes @ np.log(table.n / sizes) / table.n for sizes in (table.class_sizes, table.cluster_sizes))
    return float(max(2 * information / scale, 0)) if scale else 1.0


def ari(classes: Labels, clusters: Labels) -> float:
    """Hubert and Arabie's adjusted Rand index: agreement on pairs, with 0 for chance and 1 for a perfect match."""
    table = _Table(classes, clusters)
    both, same_class, same_cluster = table.pairs()
    if both == same_class == same_cluster:
        return 1.0
    expected = same_class * same_cluster / (table.n * (table.n - 1) / 2)
    return (both - expected) / ((same_class + same_cluster) / 2 - expected)


def pair_f1(classes: Labels, clusters: Labels) -> float:
    """2 TP / (2 TP + FP + FN), counted over pairs of items."""
    both, same_class, same_cluster = _Table(classes, clusters).pairs()
    return 2 * both / (same_class + same_cluster) if same_class + same_cluster else 1.0


def b_cubed(classes: Labels, clusters: Labels) -> float:
    """The harmonic mean of the average item's precision and recall."""
    table = _Table(classes, clusters)
    p, r = (table.n_ij @ (table.n_ij / sizes) / table.n for sizes in (table.n_j, table.n_i))
    return float(2 * p * r / (p + r))


def majority_precision(classes: Labels, members: Iterable[Iterable[int]]) -> float:
    """The largest class's share of these clusters, each given as item positions. Clusters may overlap.

    It rises as clusters shrink, so report coverage and the cluster count beside it. NaN if no member has a class.
    """
    codes = pd.factorize(np.asarray(classes, dtype=object))[0]
    counts = [Counter(codes[item] for item in cluster if codes[item] >= 0) for cluster in members]
    total = sum(count.total() for count in counts)
    return sum(max(count.values(), default=0) for count in counts) / total if total else float("nan")


METRICS: dict[str, Callable[[Labels, Labels], float]] = {
    "precision": precision,
    "recall": recall,
    "F": f_measure,
    "purity": purity,
    "entropy": entropy,
    "NMI": nmi,
    "ARI": ari,
    "pair F1": pair_f1,
    "B-cubed": b_cubed,
}


def score(
    classes: Labels, clusters: Labels, metrics: Sequence[str] = ("F", "purity", "entropy", "NMI", "ARI")
) -> dict[str, float]:
    """Several measures by name."""
    for name in metrics:
        if name not in METRICS:
            raise unknown_name("metric", name, METRICS)
    return {name: METRICS[name](classes, clusters) for name in metrics}
