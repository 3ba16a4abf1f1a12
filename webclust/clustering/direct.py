"""CLUTO's Direct k-way clustering (Zhao and Karypis, "Criterion Functions for Document Clustering")."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

import numpy as np
from joblib import cpu_count
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from webclust.checks import Between, Legal, check_enough_rows, check_parameters
from webclust.clustering.labels import centroids
from webclust.clustering.matrices import canonical, unit_rows
from webclust.clustering.trials import Trial, prepare_trials

_LEGAL: Legal = {
    "n_clusters": Between(1),
    "column_model": ("none", "idf"),
    "n_trials": Between(1),
    "max_iter": Between(1),
}
_ENTRIES_FOR_THREADS = 20_000  # on a smaller matrix, threads would spend their time waiting for each other


class DirectClustering(ClusterMixin, BaseEstimator):
    """Partition rows by cosine, maximising I2 = sum_r ||D_r||, where D_r is the sum of cluster r's unit rows.

    A trial starts from `n_clusters` random rows, visits all rows in random order, and moves each at once to the
    cluster that raises I2 most. The trials run side by side and the best is kept.

    Parameters
    ----------
    n_clusters : the number of clusters. There are fewer only if fewer rows are non-zero.
    column_model : "none" uses the matrix as given. "idf", CLUTO's own default, multiplies columns by log2(n / df).
    n_trials : the number of random starts.
    max_iter : the most passes over the rows in one trial.
    random_state : a seed, a RandomState or None.

    Attributes
    ----------
    labels_ : each row's cluster, or -1 for an all-zero row, which has no direction.
    cluster_centers_ : each cluster's sum, scaled to unit length.
    criterion_ : the value of I2.
    n_iter_ : the passes that the best trial took.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        column_model: str = "none",
        n_trials: int = 10,
        max_iter: int = 10,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.column_model = column_model
        self.n_trials = n_trials
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of a sparse or dense matrix."""
        matrix = canonical(validate_data(self, X, accept_sparse="csr", dtype=float))
        check_parameters(self, _LEGAL)
        check_enough_rows(self.n_clusters, matrix.shape[0])
        self.column_weights_ = _idf(matrix) if self.column_model == "idf" else np.ones(matrix.shape[1])
        rows = self._unit_rows(matrix)
        is_filled = np.diff(rows.indptr) > 0
        if not is_filled.all():
            rows = rows[np.flatnonzero(is_filled)]

        best = max(self._trials(rows), key=lambda trial: trial.criterion)
        self.criterion_ = best.criterion
        self.n_iter_ = best.n_passes
        self.labels_ = np.full(matrix.shape[0], -1)
        self.labels_[is_filled] = best.labels
        self.cluster_centers_ = centroids(rows, best.labels).toarray()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most similar cluster for each row, or -1 for an all-zero row."""
        check_is_fitted(self)
        matrix = canonical(validate_data(self, X, accept_sparse="csr", dtype=float, reset=False))
        rows = self._unit_rows(matrix)
        if not len(self.cluster_centers_):
            return np.full(rows.shape[0], -1)
        cosines = rows @ self.cluster_centers_.T
        is_filled = np.diff(rows.indptr) > 0
        return np.where(is_filled, cosines.argmax(axis=1), -1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _trials(self, rows: sparse.csr_array) -> list[Trial]:
        """Every trial on these unit rows. Each has a seed of its own, so the number of cores changes nothing."""
        if not rows.shape[0]:
            return [Trial(0.0, np.zeros(0, int), 0)]
        k = min(self.n_clusters, rows.shape[0])
        run_trial = partial(prepare_trials(rows, self.max_iter), k)
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_trials)
        if rows.nnz < _ENTRIES_FOR_THREADS:
            return [run_trial(seed) for seed in seeds]
        with ThreadPoolExecutor(cpu_count()) as pool:
            return list(pool.map(run_trial, seeds))

    def _unit_rows(self, matrix: sparse.csr_array) -> sparse.csr_array:
        """The rows under the column model, scaled to length 1. `matrix` is overwritten."""
        matrix.data *= self.column_weights_[matrix.indices]
        return unit_rows(matrix)


def _idf(matrix: sparse.csr_array) -> np.ndarray:
    """log2(n / df) for each column, where df of the n rows have an entry in it. This is CLUTO's `colmodel=idf`."""
    n_rows, n_columns = matrix.shape
    df = np.bincount(matrix.indices, minlength=n_columns)
    return np.log2(n_rows / np.maximum(df, 1))
