"""The inner product of two documents' rows, which the paper's last paragraph gives as their similarity."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import pairwise_distances_chunked


class InnerProductClassifier(ClassifierMixin, BaseEstimator):
    """Give a row the class of the training row that is most like it, both scaled to unit length.

    Trees of one schema often have the very same row, so equally similar rows vote, and a tie goes to the larger class.
    """

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Remember the training rows and their classes."""
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.rows_ = X
        self.membership_ = np.eye(len(self.classes_))[classes]
        return self

    def predict(self, X: Any) -> NDArray:
        """For each row, the commonest class among the training rows that have the highest cosine with it."""
        votes = []
        for distances in pairwise_distances_chunked(X, self.rows_, metric="cosine", working_memory=64):
            is_nearest = distances <= distances.min(axis=1, keepdims=True) + 1e-9
            votes.append(is_nearest @ self.membership_)
        tie_break = self.membership_.mean(axis=0) / 2  # less than one vote
        return self.classes_[(np.vstack(votes) + tie_break).argmax(axis=1)]
