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
from webclust.clustering.trials import prepare_trials

_LEGAL: Legal = dict.fromkeys(("n_clusters", "n_trials", "max_iter"), Between(1)) | {"column_model": ("none", "idf")}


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
        idf = np.log2(matrix.shape[0] / np.maximum(np.bincount(matrix.indices, minlength=matrix.shape[1]), 1))
        self.column_weights_ = idf if self.column_model == "idf" else np.ones_like(idf)
        rows = self._unit_rows(matrix)
        filled = np.flatnonzero(np.diff(rows.indptr))
        rows, k = rows[filled], min(self.n_clusters, len(filled))

        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_trials)
        with ThreadPoolExecutor(cpu_count()) as pool:
            trials = pool.map(partial(prepare_trials(rows, self.max_iter), k), seeds)
            self.criterion_, labels, self.n_iter_ = max(trials, key=lambda trial: trial[0])

        self.labels_ = np.full(matrix.shape[0], -1)
        self.labels_[filled] = labels
        self.cluster_centers_ = centroids(rows, labels).toarray()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most similar cluster for each row, or -1 for an all-zero row."""
        check_is_fitted(self)
        rows = self._unit_rows(canonical(validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)))
        if not len(self.cluster_centers_):
            return np.full(rows.shape[0], -1)
        return np.where(np.diff(rows.indptr) > 0, (rows @ self.cluster_centers_.T).argmax(axis=1), -1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _unit_rows(self, matrix: sparse.csr_array) -> sparse.csr_array:
        matrix.data *= self.column_weights_[matrix.indices]
        return unit_rows(matrix)
