"""A rule classifier built on rough sets, with the steps of Øhrn's ROSETTA."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from webclust.checks import Between, Legal, check_parameters
from webclust.errors import InputError
from webclust.structure.cuts import Discretisation, apply_cuts, describe_intervals, find_cuts
from webclust.structure.reducts import Codes, full_reduct, object_reduct, row_kinds, to_bits

PSEUDO_OBJECTS = 2  # added to each rule's support in the classes' own proportions, so that no class is impossible
LEAST_PRIOR_WEIGHT = 0.4  # the say of the classes' sizes in a vote by evidence, which falls from 1 towards this
PRIOR_HALVED_AT = 100  # training objects, at which it has fallen half way
MAX_CONDITION_BITS = 8 * 10**9
SHOWN_RULES = 5
_CELLS_AT_ONCE = 4_000_000
_TABLE: dict[str, Any] = {"accept_sparse": "csc", "dtype": np.float64}


@dataclass(frozen=True, repr=False)
class Rule:
    """Conditions, and how many training objects of each class meet them all."""

    conditions: tuple[str, ...]
    support: dict[Any, int]

    def __repr__(self) -> str:
        classes = sorted(self.support, key=lambda name: -self.support[name])
        outcome = " or ".join(f"{name} ({self.support[name]})" for name in classes)
        return f"if {' and '.join(self.conditions)} then {outcome}"


@dataclass(frozen=True, repr=False)
class Explanation:
    """A prediction and the rules that fired, those that did most for it first. With no rules it is the fallback."""

    prediction: Any
    certainty: float
    rules: list[Rule]

    def __repr__(self) -> str:
        if not self.rules:
            return f"{self.prediction}, the fallback: no rule fired"
        heading = f"{self.prediction}, with certainty {self.certainty:.2f}; rules fired: {len(self.rules):,}"
        return "\n  ".join([heading, *map(repr, self.rules[:SHOWN_RULES]), *["..."] * (len(self.rules) > SHOWN_RULES)])


@dataclass(eq=False, repr=False, kw_only=True)
class RoughSetClassifier(ClassifierMixin, BaseEstimator):
    """Cut a table's columns into intervals, find reducts, read rules off them, and let the rules vote.

    The defaults are this project's: many short rules from a randomised search. `RoughSetClassifier.paper()` gives the
    classical settings. Where no rule fires, or the vote is tied, the larger class is given.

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
    def paper(cls, **changes: Any) -> Self:
        """Boolean reasoning, one exact Johnson reduct for each object, and standard voting.

        The paper names ROSETTA's steps but no algorithm for any of them, so this is a reconstruction.
        """
        exact = cls(n_reducts=None, candidates=1.0, max_conditions=None)
        return exact.set_params(discretisation="boolean", voting="support").set_params(**changes)

    def fit(self, X: Any, y: ArrayLike) -> Self:
        check_parameters(self, self._legal)
        table, given = validate_data(self, X, y, **_TABLE)
        check_classification_targets(given)
        self.classes_, classes = np.unique(given, return_inverse=True)
        self.class_prior_ = np.bincount(classes) / len(classes)
        fall = (1 - LEAST_PRIOR_WEIGHT) * len(classes) / (len(classes) + PRIOR_HALVED_AT)
        self._head_start = (1 - fall) * np.log(self.class_prior_)
        table = _columns(table)
        self.cuts_ = find_cuts(table, classes, self.discretisation)
        self._attributes = [column for column, cuts in enumerate(self.cuts_) if len(cuts)]
        self._offsets = np.cumsum([0, *(len(self.cuts_[column]) + 1 for column in self._attributes)])
        if self._offsets[-1] * len(classes) > MAX_CONDITION_BITS:
            raise InputError(
                f"{self._offsets[-1]:,} intervals are too many. Use discretisation='presence', or fewer columns."
            )
        self._find_rules(apply_cuts(table, self.cuts_), classes)
        return self

    def predict(self, X: Any) -> NDArray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's certainty, which is its share of the votes and not a calibrated probability."""
        codes = self._read(X)
        ballots = np.column_stack([self.votes_, self._weights])
        totals = np.vstack([matches @ ballots for _, matches in self._fire(codes)]).round(12)
        votes, turnout = totals[:, :-1], totals[:, -1]
        shares = votes / np.where(turnout, turnout, 1)[:, None]
        certainty = softmax(shares + self._head_start, axis=1) if self.voting == "evidence" else shares
        certainty[turnout == 0] = self.class_prior_
        return certainty * (1 - 1e-10) + self.class_prior_ * 1e-10  # a tie goes to the larger class

    def rules(self, names: Sequence[str] | None = None) -> list[Rule]:
        """The rules, best supported first. `names` are the columns', such as a vectorizer's get_feature_names_out()."""
        check_is_fitted(self)
        if names is None:
            names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(self.n_features_in_)])
        if len(names) != self.n_features_in_:
            raise InputError(f"Give a name for each of the {self.n_features_in_:,} columns, not {len(names):,}.")
        described = (describe_intervals(names[i], self.cuts_[i]) for i in self._attributes)
        texts, classes = list(chain.from_iterable(described)), self.classes_.tolist()
        supports = ({name: n for name, n in zip(classes, row, strict=True) if n} for row in self.support_.tolist())
        return [Rule(tuple(texts[i] for i in rule), own) for rule, own in zip(self._rules, supports, strict=True)]

    def explain(self, X: Any, names: Sequence[str] | None = None) -> list[Explanation]:
        """Each row's prediction, with the rules that fired."""
        rules, certainty = self.rules(names), self.predict_proba(X)
        fired = (np.flatnonzero(row) for _, matches in self._fire(self._read(X)) for row in matches)
        explanations, classes = [], self.classes_.tolist()
        for numbers, row in zip(fired, certainty, strict=True):
            ranked = numbers[np.argsort(-self.votes_[numbers, row.argmax()], kind="stable")]
            explanations.append(Explanation(classes[row.argmax()], row.max(), [rules[i] for i in ranked]))
        return explanations

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _find_rules(self, codes: Codes, classes: Codes) -> None:
        if self.reducts == "full":
            reduct = full_reduct(codes, classes)
            found = set(map(tuple, (codes[:, reduct] + self._offsets[reduct]).tolist()))
        else:
            found = set(self._object_reducts(codes, classes))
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

    def _object_reducts(self, codes: Codes, classes: Codes) -> Iterator[tuple[int, ...]]:
        """Reducts as tuples of conditions. Attribute a in interval v is condition _offsets[a] + v."""
        n_classes, kinds, random = len(self.classes_), row_kinds(codes), check_random_state(self.random_state)
        n_candidates, most = ceil(self.candidates * codes.shape[1]), self.max_conditions or codes.shape[1]
        _, firsts, twins, n_twins = np.unique(kinds * n_classes + classes, True, True, True)
        hopeless = np.bincount(kinds)[kinds] - n_twins[twins]  # of another class, yet equal in every attribute
        objects = np.resize(random.permutation(len(classes)), self.n_reducts) if self.n_reducts else firsts
        if n_candidates >= codes.shape[1]:  # nothing is left to chance, so an object has one reduct
            objects = np.unique(firsts[twins[objects]])
        holders, members = to_bits(codes, self._offsets), to_bits(classes[:, None], np.array([0, n_classes]))
        rivals = np.bitwise_or.reduce(members) ^ members
        for one, seed in zip(objects, random.randint(1, 2**31 - 1, len(objects)).tolist(), strict=True):
            own, start = self._offsets[:-1] + codes[one], rivals[classes[one]]
            yield tuple(sorted(object_reduct(holders, own, start, hopeless[one], n_candidates, most, seed)))

    def _fire(self, codes: Codes) -> Iterator[tuple[slice, NDArray[np.uint8]]]:
        """For a few rows at a time, which rules each matches."""
        conditions = np.fromiter(chain.from_iterable(self._rules), np.int64)
        starts = np.cumsum([0, *map(len, self._rules)])[:-1]
        step = max(64, _CELLS_AT_ONCE // (len(self._rules) + self._offsets[-1] // 8 + 1))
        for first in range(0, len(codes), step):
            batch = codes[first : first + step]
            bits = np.bitwise_and.reduceat(to_bits(batch, self._offsets)[conditions], starts).astype("<u8")
            yield slice(first, first + step), np.unpackbits(bits.view(np.uint8), 1, len(batch), "little").T

    def _read(self, X: Any) -> Codes:
        check_is_fitted(self)
        return apply_cuts(_columns(validate_data(self, X, reset=False, **_TABLE)), self.cuts_)


def _columns(table: Any) -> sparse.csc_matrix:
    columns = sparse.csc_matrix(table, copy=True)
    columns.sum_duplicates()
    return columns
