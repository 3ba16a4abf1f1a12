"""Measures of agreement between classes and clusters, each a function of (classes, clusters).

Two rules hold throughout. An item without a class (None or NaN) is not scored, and an item in no cluster (-1) counts
as a cluster of its own. Below, n_ij is the number of items of class i in cluster j.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from webclust.errors import InputError, unknown_name

Labels: TypeAlias = Sequence[Any] | np.ndarray | pd.Series


class Contingency:
    """The class-by-cluster table of counts. Only its non-zero cells are kept, each with a place in these arrays.

    Attributes
    ----------
    i, j, n_ij : each cell's class, its cluster, and its count.
    n_i, n_j : the size of each cell's class, and of its cluster.
    class_sizes, cluster_sizes, n : the table's margins, and its total.
    """

    def __init__(self, classes: Labels, clusters: Labels) -> None:
        if len(classes) != len(clusters):
            raise InputError(f"There are {len(classes)} classes but {len(clusters)} cluster assignments.")
        class_codes = _codes(classes)
        has_class = class_codes >= 0
        if not has_class.any():
            raise InputError("No item has a class, so there is nothing to score against.")
        class_codes = class_codes[has_class]
        cluster_codes = _with_singletons(_as_array(clusters)[has_class])
        self.n = len(cluster_codes)
        cells, counts = np.unique(class_codes * self.n + cluster_codes, return_counts=True)  # (i, j) as one number
        self.i, self.j = np.divmod(cells, self.n)
        self.n_ij = counts.astype(float)
        self.class_sizes = np.bincount(self.i, self.n_ij)
        self.cluster_sizes = np.bincount(self.j, self.n_ij)
        self.n_i = self.class_sizes[self.i]
        self.n_j = self.cluster_sizes[self.j]

    def at_best_match(self, values: np.ndarray) -> float:
        """The mean of `values`, one a cell, at each class's best-F cluster. Classes weigh by their size."""
        f = 2 * self.n_ij / (self.n_i + self.n_j)
        best_first = np.lexsort((self.n_j, -f, self.i))  # by class; of two equal clusters, the smaller first
        _, class_starts = np.unique(self.i[best_first], return_index=True)
        best = best_first[class_starts]
        weights = self.n_i[best] / self.n
        return float(weights @ values[best])


def precision(classes: Labels, clusters: Labels) -> float:
    """n_ij / n_j at each class's best-F cluster, weighted by class size."""
    table = Contingency(classes, clusters)
    return table.at_best_match(table.n_ij / table.n_j)


def recall(classes: Labels, clusters: Labels) -> float:
    """n_ij / n_i at each class's best-F cluster, weighted by class size."""
    table = Contingency(classes, clusters)
    return table.at_best_match(table.n_ij / table.n_i)


def f_measure(classes: Labels, clusters: Labels) -> float:
    """sum_i (n_i / n) max_j 2 n_ij / (n_i + n_j): how well each class is matched by its best cluster."""
    table = Contingency(classes, clusters)
    return table.at_best_match(2 * table.n_ij / (table.n_i + table.n_j))


def purity(classes: Labels, clusters: Labels) -> float:
    """sum_j max_i n_ij / n: the share of items that belong to their cluster's largest class."""
    table = Contingency(classes, clusters)
    largest = np.zeros(len(table.cluster_sizes))
    np.maximum.at(largest, table.j, table.n_ij)
    return float(largest.sum() / table.n)


def entropy(classes: Labels, clusters: Labels) -> float:
    """The mean entropy of the classes within a cluster, scaled to [0, 1] (Zhao and Karypis). Lower is better."""
    table = Contingency(classes, clusters)
    within_clusters = table.n_ij @ np.log(table.n_j / table.n_ij) / table.n
    greatest_possible = np.log(max(len(table.class_sizes), 2))
    return float(within_clusters / greatest_possible)


def nmi(classes: Labels, clusters: Labels) -> float:
    """Normalised mutual information: 2 I(classes; clusters) / (H(classes) + H(clusters))."""
    table = Contingency(classes, clusters)
    expected = table.n_i * table.n_j / table.n  # each cell's count, if classes and clusters were independent
    information = table.n_ij @ np.log(table.n_ij / expected) / table.n
    entropies = _entropy_of(table.class_sizes) + _entropy_of(table.cluster_sizes)
    if entropies == 0:
        return 1.0
    return float(max(2 * information / entropies, 0))


def ari(classes: Labels, clusters: Labels) -> float:
    """Hubert and Arabie's adjusted Rand index: agreement on pairs, with 0 for chance and 1 for a perfect match."""
    table = Contingency(classes, clusters)
    same_both = _pairs_within(table.n_ij)
    same_class = _pairs_within(table.class_sizes)
    same_cluster = _pairs_within(table.cluster_sizes)
    if same_both == same_class == same_cluster:
        return 1.0
    all_pairs = table.n * (table.n - 1) / 2
    expected = same_class * same_cluster / all_pairs
    greatest = (same_class + same_cluster) / 2
    return (same_both - expected) / (greatest - expected)


def pair_f1(classes: Labels, clusters: Labels) -> float:
    """2 TP / (2 TP + FP + FN), where a true positive is a pair of items that share their class and their cluster."""
    table = Contingency(classes, clusters)
    same_class = _pairs_within(table.class_sizes)
    same_cluster = _pairs_within(table.cluster_sizes)
    if same_class + same_cluster == 0:
        return 1.0
    return 2 * _pairs_within(table.n_ij) / (same_class + same_cluster)


def b_cubed(classes: Labels, clusters: Labels) -> float:
    """The harmonic mean of the average item's precision, n_ij / n_j, and its recall, n_ij / n_i."""
    table = Contingency(classes, clusters)
    mean_precision = table.n_ij @ (table.n_ij / table.n_j) / table.n
    mean_recall = table.n_ij @ (table.n_ij / table.n_i) / table.n
    return float(2 * mean_precision * mean_recall / (mean_precision + mean_recall))


def majority_precision(classes: Labels, members: Iterable[Iterable[int]]) -> float:
    """The largest class's share of these clusters, each given as item positions. Clusters may overlap.

    It rises as clusters shrink, so report coverage and the cluster count beside it. NaN if no member has a class.
    """
    codes = _codes(classes)
    in_majority = 0
    with_class = 0
    for cluster in members:
        own = codes[np.fromiter(cluster, int)]
        counts = np.bincount(own[own >= 0])
        in_majority += int(counts.max(initial=0))
        with_class += int(counts.sum())
    return in_majority / with_class if with_class else float("nan")


def _as_array(labels: Labels) -> np.ndarray:
    """An array as it is. Any other labels stay Python objects, or NumPy would turn 1 beside "a" into "1"."""
    return labels if isinstance(labels, np.ndarray) else np.asarray(labels, dtype=object)


def _codes(labels: Labels) -> np.ndarray:
    """A number from 0 up for each different label, and -1 for a missing one."""
    codes, _ = pd.factorize(_as_array(labels))
    return codes


def _with_singletons(clusters: np.ndarray) -> np.ndarray:
    """Cluster numbers from 0 up, in which each item that was in no cluster has one of its own."""
    codes = _codes(clusters)
    is_alone = (clusters == -1) | (codes < 0)
    codes[is_alone] = len(codes) + np.arange(is_alone.sum())
    _, without_gaps = np.unique(codes, return_inverse=True)
    return without_gaps


def _pairs_within(sizes: np.ndarray) -> float:
    """How many pairs of items lie in one group, for groups of these sizes."""
    return float(sizes @ (sizes - 1) / 2)


def _entropy_of(sizes: np.ndarray) -> float:
    """-sum p log p, where p is each group's share of the items."""
    shares = sizes / sizes.sum()
    return float(-shares @ np.log(shares))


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
    class_codes = _codes(classes)  # once, since numbers are quicker to tell apart than names
    numbered_classes = np.where(class_codes >= 0, class_codes, np.nan)
    return {name: METRICS[name](numbered_classes, clusters) for name in metrics}
