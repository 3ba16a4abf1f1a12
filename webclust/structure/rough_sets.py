"""A rule classifier built on rough sets, with the steps of Øhrn's ROSETTA."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from webclust.checks import Between, Legal, check_parameters
from webclust.errors import InputError
from webclust.structure.cuts import Discretisation, apply_cuts, find_cuts
from webclust.structure.discernibility import Codes, full_reduct
from webclust.structure.object_reducts import object_reducts, to_bits
from webclust.structure.rules import Explanation, Rule, describe_intervals

PSEUDO_OBJECTS = 2  # added to each rule's support in the classes' own proportions, so that no class is impossible
LEAST_PRIOR_WEIGHT = 0.4  # the say of the classes' sizes in a vote by evidence, which falls from 1 towards this
PRIOR_HALVED_AT = 100  # training objects, at which it has fallen half way
MAX_CONDITION_BITS = 8 * 10**9
_CELLS_AT_ONCE = 4_000_000
_TABLE: dict[str, Any] = {"accept_sparse": "csc", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


@dataclass(eq=False, repr=False, kw_only=True)
class RoughSetClassifier(ClassifierMixin, BaseEstimator):
    """Complete the table, cut its columns into intervals, find reducts, read rules off them, and let the rules vote.

    The defaults are this project's: many short rules from a randomised search. `RoughSetClassifier.paper()` gives the
    classical settings. Columns of a DataFrame that are not numbers are taken as categories. A missing number
    becomes its column's mean. Where no rule fires, or the vote is tied, the larger class is given.

    Parameters
    ----------
    discretisation : "mdl" (Fayyad and Irani), "boolean" (Boolean reasoning), "presence" (zero or not), "none" (each
        distinct value is an interval) or "auto": MDL, and if that fails to discern the classes, a cut in every column.
    reducts : "object" finds what discerns one object from the other classes; "full" finds one reduct for all pairs.
    n_reducts : how many object-related reducts to seek, for objects taken in random turn. None seeks one for each.
    candidates : the share of the attributes, drawn at random, that each step of such a search may choose from.
    max_conditions : such a search stops at this length, whatever is left undiscerned. None sets no limit.
    voting : what a rule that fires gives each class. "support" is standard voting: its training objects of that class.
        "evidence" is ln(the class's share of the rule's objects / its share of all objects), divided by the square of
        the rule's length and the square root of its objects: long rules fit by chance and broad ones overlap, so a
        crowd of them would drown a short, sharp one. Such votes are averaged, and weighed against the classes' sizes,
        which count for more when there are few objects.

    Attributes
    ----------
    cuts_ : each column's cuts.
    reducts_ : for each rule, the columns that it uses.
    support_, votes_ : one row per rule, one column per class in `classes_`.
    """

    _legal: ClassVar[Legal] = {
        "discretisation": ("auto", "mdl", "boolean", "presence", "none"),
        "reducts": ("object", "full"),
        "n_reducts": Between(1, optional=True),
        "candidates": Between(0.0, 1.0),
        "max_conditions": Between(1, optional=True),
        "voting": ("evidence", "support"),
    }

    discretisation: Discretisation = "auto"
    reducts: Literal["object", "full"] = "object"
    n_reducts: int | None = 5000
    candidates: float = 0.05
    max_conditions: int | None = 8
    voting: Literal["evidence", "support"] = "evidence"
    random_state: int | np.random.RandomState | None = 0

    @classmethod
    def paper(cls, **changes: Any) -> RoughSetClassifier:
        """Boolean reasoning, one exact Johnson reduct for each object, and standard voting.

        The paper names ROSETTA's steps but no algorithm for any of them, so this is a reconstruction.
        """
        exact = cls(n_reducts=None, candidates=1.0, max_conditions=None)
        return exact.set_params(discretisation="boolean", voting="support").set_params(**changes)

    def fit(self, X: Any, y: ArrayLike) -> RoughSetClassifier:
        check_parameters(self, self._legal)
        self.categories_ = _categories(X)
        table, given = validate_data(self, self._numbers(X), y, **_TABLE)
        check_classification_targets(given)
        self.classes_, classes = np.unique(given, return_inverse=True)
        self.class_prior_ = np.bincount(classes) / len(classes)
        fall = (1 - LEAST_PRIOR_WEIGHT) * len(classes) / (len(classes) + PRIOR_HALVED_AT)
        self._head_start = (1 - fall) * np.log(self.class_prior_)
        table = _columns(table)
        n_missing = np.diff(np.append(0, np.isnan(table.data).cumsum())[table.indptr])
        self.fill_ = _filled(table, np.zeros(len(n_missing))).sum(axis=0).A1 / np.maximum(len(given) - n_missing, 1)
        table = _filled(table, self.fill_)
        self.cuts_ = find_cuts(table, classes, self.discretisation)
        for column, categories in self.categories_.items():
            self.cuts_[column] = np.arange(0.5, len(categories), dtype=np.float64)
        self._attributes = [column for column, cuts in enumerate(self.cuts_) if len(cuts)]
        self._offsets = np.cumsum([0, *(len(self.cuts_[column]) + 1 for column in self._attributes)])
        if self._offsets[-1] * len(classes) > MAX_CONDITION_BITS:
            raise InputError(
                f"{self._offsets[-1]:,} intervals are too many. Use discretisation='presence', or fewer columns."
            )
        self._find_rules(self._codes(table), classes)
        return self

    def predict(self, X: Any) -> NDArray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's certainty, which is its share of the votes and not a calibrated probability."""
        return self._certainty(*self._vote(X))

    def predict_all(self, X: Any, min_certainty: float = 0.0) -> list[list[Any]]:
        """For each row the predicted class, then every other class that its rules vote for with this certainty.

        To train on a page that has several classes, repeat its row once for each.
        """
        votes, turnout = self._vote(X)
        certainty = self._certainty(votes, turnout)
        order = np.argsort(-certainty, axis=1, kind="stable")
        wanted = np.take_along_axis((votes > 0) & (certainty >= min_certainty - 1e-6), order, axis=1)
        wanted[:, 0] = True
        return [self.classes_[ranked[kept]].tolist() for ranked, kept in zip(order, wanted, strict=True)]

    def fallback_share(self, X: Any) -> float:
        """The share of these rows for which no rule fires."""
        return float(np.mean(self._vote(X)[1] == 0))

    def rules(self, names: Sequence[str] | None = None) -> list[Rule]:
        """The rules, best supported first. `names` are the columns', such as a vectorizer's get_feature_names_out()."""
        check_is_fitted(self)
        if names is None:
            names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(self.n_features_in_)])
        if len(names) != self.n_features_in_:
            raise InputError(f"Give a name for each of the {self.n_features_in_:,} columns, not {len(names):,}.")
        described = (describe_intervals(names[i], self.cuts_[i], self.categories_.get(i)) for i in self._attributes)
        texts, classes = list(chain.from_iterable(described)), self.classes_.tolist()
        return [
            Rule(
                tuple(texts[condition] for condition in conditions),
                {name: count for name, count in zip(classes, support, strict=True) if count},
                dict(zip(classes, votes, strict=True)),
            )
            for conditions, support, votes in zip(
                self._rules, self.support_.tolist(), self.votes_.tolist(), strict=True
            )
        ]

    def explain(self, X: Any, names: Sequence[str] | None = None) -> list[Explanation]:
        """Each row's prediction, with the rules that fired."""
        rules, certainty = self.rules(names), self.predict_proba(X)
        fired = (np.flatnonzero(row) for _, matches in self._fire(self._read(X)) for row in matches)
        explanations = []
        for numbers, row in zip(fired, certainty, strict=True):
            ranked = numbers[np.argsort(-self.votes_[numbers, row.argmax()], kind="stable")]
            explanations.append(
                Explanation(self.classes_.tolist()[row.argmax()], row.max(), [rules[i] for i in ranked])
            )
        return explanations

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def _find_rules(self, codes: Codes, classes: Codes) -> None:
        if self.reducts == "full":
            reduct = full_reduct(codes, classes)
            found = set(map(tuple, (codes[:, reduct] + self._offsets[reduct]).tolist()))
        else:
            found = object_reducts(
                codes,
                self._offsets,
                classes,
                n_reducts=self.n_reducts,
                n_candidates=ceil(self.candidates * codes.shape[1]),
                max_conditions=self.max_conditions or codes.shape[1],
                random=check_random_state(self.random_state),
            )
        self._rules = sorted(found - {()})
        membership, support = np.eye(len(self.classes_)), np.zeros((len(self._rules), len(self.classes_)))
        for rows, matches in self._fire(codes):
            support += matches.T @ membership[classes[rows]]
        order = np.argsort(-support.sum(axis=1), kind="stable")
        self._rules, self.support_ = [self._rules[rule] for rule in order], support[order].astype(np.int64)
        column_of = np.repeat(self._attributes, np.diff(self._offsets)).tolist()
        self.reducts_ = [tuple(column_of[condition] for condition in rule) for rule in self._rules]
        objects = self.support_.sum(axis=1, keepdims=True)
        if self.voting == "evidence":
            shares = (self.support_ + PSEUDO_OBJECTS * self.class_prior_) / (objects + PSEUDO_OBJECTS)
            self._weights = 1 / (np.sqrt(objects[:, 0]) * np.square(list(map(len, self._rules))))
            self.votes_ = np.log(shares / self.class_prior_) * self._weights[:, None]
        else:
            self.votes_, self._weights = self.support_.astype(float), objects[:, 0]

    def _fire(self, codes: Codes) -> Iterator[tuple[slice, NDArray[np.uint8]]]:
        """For a few rows at a time, which rules each matches."""
        conditions = np.fromiter(chain.from_iterable(self._rules), np.int64)
        starts = np.cumsum([0, *map(len, self._rules)])[:-1]
        step = max(64, _CELLS_AT_ONCE // (len(self._rules) + self._offsets[-1] // 8 + 1))
        for first in range(0, len(codes), step):
            batch = codes[first : first + step]
            bits = np.bitwise_and.reduceat(to_bits(batch, self._offsets)[conditions], starts).astype("<u8")
            yield slice(first, first + step), np.unpackbits(bits.view(np.uint8), 1, len(batch), "little").T

    def _vote(self, X: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each row's votes for each class, and the summed weight of the rules that cast them."""
        codes = self._read(X)
        ballots = np.column_stack([self.votes_, self._weights])
        totals = np.vstack([matches @ ballots for _, matches in self._fire(codes)]).round(12)
        return totals[:, :-1], totals[:, -1]

    def _certainty(self, votes: NDArray[np.float64], turnout: NDArray[np.float64]) -> NDArray[np.float64]:
        shares = votes / np.where(turnout, turnout, 1)[:, None]
        certainty = softmax(shares + self._head_start, axis=1) if self.voting == "evidence" else shares
        certainty[turnout == 0] = self.class_prior_
        return certainty * (1 - 1e-10) + self.class_prior_ * 1e-10  # a tie goes to the larger class

    def _read(self, X: Any) -> Codes:
        check_is_fitted(self)
        table = validate_data(self, self._numbers(X), reset=False, **_TABLE)
        return self._codes(_filled(_columns(table), self.fill_))

    def _codes(self, table: sparse.csc_matrix) -> Codes:
        return apply_cuts(table[:, self._attributes], [self.cuts_[column] for column in self._attributes])

    def _numbers(self, X: Any) -> Any:
        """Categories as 1, 2, ..., and 0 for one that is missing or that training never met."""
        if not self.categories_ or not isinstance(X, pd.DataFrame) or X.shape[1] <= max(self.categories_):
            return X
        X = X.copy()
        for column, categories in self.categories_.items():
            X.isetitem(column, pd.Index(categories).get_indexer(X.iloc[:, column]) + 1)
        return X


def _categories(X: Any) -> dict[int, list[Any]]:
    if not isinstance(X, pd.DataFrame):
        return {}
    columns = enumerate(values for _, values in X.infer_objects().items())
    return {i: sorted(values.dropna().unique(), key=str) for i, values in columns if values.dtype.kind not in "biuf"}


def _filled(table: sparse.csc_matrix, fill: NDArray[np.float64]) -> sparse.csc_matrix:
    data = np.where(np.isnan(table.data), np.repeat(fill, np.diff(table.indptr)), table.data)
    return sparse.csc_matrix((data, table.indices, table.indptr), shape=table.shape)


def _columns(table: Any) -> sparse.csc_matrix:
    columns = sparse.csc_matrix(table, copy=True)
    columns.sum_duplicates()
    return columns
