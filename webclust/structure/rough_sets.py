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
from webclust.structure.reducts import Blocks, Codes, full_reduct, object_reduct, row_kinds, to_bits

Conditions = tuple[int, ...]  # a rule, as the numbers of its conditions

PSEUDO_OBJECTS = 2  # added to each rule's support in the classes' own proportions, so that no class is impossible
LEAST_PRIOR_WEIGHT = 0.4  # the weight of the classes' sizes in a vote by evidence, which falls from 1 towards this
PRIOR_HALVED_AT = 100  # training objects, at which it has fallen half way
MAX_CONDITION_BITS = 8 * 10**9  # one for each interval and training object: a gigabyte
SHOWN_RULES = 5
_TIE_BREAK = 1e-10  # so much of the classes' sizes is mixed into a vote, which gives a tie to the larger class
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
        lines = [heading, *map(repr, self.rules[:SHOWN_RULES])]
        if len(self.rules) > SHOWN_RULES:
            lines.append("...")
        return "\n  ".join(lines)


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
        classical = cls(discretisation="boolean", n_reducts=None, candidates=1.0, max_conditions=None, voting="support")
        return classical.set_params(**changes)

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn cuts and rules from a table with a row for each object, and the objects' classes."""
        check_parameters(self, self._legal)
        table, labels = validate_data(self, X, y, **_TABLE)
        check_classification_targets(labels)
        table = _by_columns(table)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.class_prior_ = np.bincount(classes) / len(classes)
        self.cuts_ = find_cuts(table, classes, self.discretisation)

        # An attribute is a column that has cuts. Attribute a in interval v is the condition number _offsets[a] + v.
        self._attributes = [column for column, cuts in enumerate(self.cuts_) if len(cuts)]
        n_intervals = [len(self.cuts_[column]) + 1 for column in self._attributes]
        self._offsets = np.cumsum([0, *n_intervals])
        if sum(n_intervals) * len(classes) > MAX_CONDITION_BITS:
            raise InputError(
                f"{sum(n_intervals):,} intervals are too many. Use discretisation='presence', or fewer columns."
            )
        codes = apply_cuts(table, self.cuts_)
        self._rules, self.support_ = self._by_support(self._find_rules(codes, classes), codes, classes)
        column_of_condition = np.repeat(self._attributes, n_intervals).tolist()
        self.reducts_ = [tuple(column_of_condition[condition] for condition in rule) for rule in self._rules]
        self._set_votes(len(classes))
        return self

    def predict(self, X: Any) -> NDArray:
        """The class with the most votes, for each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's certainty, which is its share of the votes and not a calibrated probability."""
        codes = self._intervals_of(X)
        ballots = np.column_stack([self.votes_, self._weights])
        totals = np.vstack([fires @ ballots for _, fires in self._fire(self._rules, codes)])
        totals = totals.round(12)  # rounding errors must not decide a tie
        votes = totals[:, :-1]
        total_weight = totals[:, -1]
        is_fallback = total_weight == 0
        certainty = votes / np.where(is_fallback, 1, total_weight)[:, None]
        if self.voting == "evidence":
            certainty = softmax(certainty + self._prior_weight * np.log(self.class_prior_), axis=1)
        certainty[is_fallback] = self.class_prior_
        return certainty * (1 - _TIE_BREAK) + self.class_prior_ * _TIE_BREAK

    def rules(self, names: Sequence[str] | None = None) -> list[Rule]:
        """The rules, best supported first. `names` are the columns', such as a vectorizer's get_feature_names_out()."""
        check_is_fitted(self)
        if names is None:
            names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(self.n_features_in_)])
        if len(names) != self.n_features_in_:
            raise InputError(f"Give a name for each of the {self.n_features_in_:,} columns, not {len(names):,}.")
        in_words = []
        for column in self._attributes:
            in_words += describe_intervals(names[column], self.cuts_[column])
        classes = self.classes_.tolist()
        rules = []
        for conditions, counts in zip(self._rules, self.support_.tolist(), strict=True):
            support = {name: count for name, count in zip(classes, counts, strict=True) if count}
            rules.append(Rule(tuple(in_words[condition] for condition in conditions), support))
        return rules

    def explain(self, X: Any, names: Sequence[str] | None = None) -> list[Explanation]:
        """Each row's prediction, with the rules that fired, by falling votes for that prediction."""
        rules = self.rules(names)
        batches = self._fire(self._rules, self._intervals_of(X))
        fired_by_row = (np.flatnonzero(row) for _, fires in batches for row in fires)
        classes = self.classes_.tolist()
        explanations = []
        for fired, certainty in zip(fired_by_row, self.predict_proba(X), strict=True):
            winner = certainty.argmax()
            ranked = fired[np.argsort(-self.votes_[fired, winner], kind="stable")]
            explanations.append(Explanation(classes[winner], certainty[winner], [rules[rule] for rule in ranked]))
        return explanations

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _find_rules(self, codes: Codes, classes: Codes) -> list[Conditions]:
        """The different rules that come from reading the objects' own intervals off their reducts."""
        if self.reducts == "full":
            reduct = full_reduct(codes, classes)
            conditions = self._offsets[reduct] + codes[:, reduct]
            found = set(map(tuple, conditions.tolist()))
        else:
            found = set(self._object_reducts(codes, classes))
        return sorted(rule for rule in found if rule)

    def _object_reducts(self, codes: Codes, classes: Codes) -> Iterator[Conditions]:
        """For objects in turn, a few of the object's conditions that shut out the objects of other classes."""
        n_objects, n_attributes = codes.shape
        n_classes = len(self.classes_)
        n_candidates = ceil(self.candidates * n_attributes)
        most = self.max_conditions or n_attributes
        random = check_random_state(self.random_state)

        # A block holds the objects that are equal in every attribute, and a cell those of them that share a class.
        equal = Blocks(classes, row_kinds(codes))
        n_inseparable = equal.block_sizes[equal.block_of] - equal.cell_sizes[equal.cell_of]
        _, first_in_cell = np.unique(equal.cell_of, return_index=True)
        objects = np.resize(random.permutation(n_objects), self.n_reducts) if self.n_reducts else first_in_cell
        if n_candidates >= n_attributes:  # nothing is left to chance, so one search serves a whole cell
            objects = np.unique(first_in_cell[equal.cell_of[objects]])

        holders = to_bits(codes, self._offsets)
        class_column = classes[:, None].astype(np.min_scalar_type(n_classes))
        members = to_bits(class_column, np.array([0, n_classes]))
        everyone = np.bitwise_or.reduce(members)
        rivals_of_class = everyone ^ members
        seeds = random.randint(1, 2**31 - 1, len(objects))
        for row, seed in zip(objects.tolist(), seeds.tolist(), strict=True):
            conditions = self._offsets[:-1] + codes[row]
            rivals = rivals_of_class[classes[row]]
            reduct = object_reduct(holders, conditions, rivals, n_inseparable[row], n_candidates, most, seed)
            yield tuple(sorted(reduct))

    def _by_support(self, rules: list[Conditions], codes: Codes, classes: Codes) -> tuple[list[Conditions], Codes]:
        """The rules by falling support, and for each, the number of training objects of each class that meet it."""
        is_of_class = np.eye(len(self.classes_))[classes]
        support = np.zeros((len(rules), len(self.classes_)))
        for rows, fires in self._fire(rules, codes):
            support += fires.T @ is_of_class[rows]
        order = np.argsort(-support.sum(axis=1), kind="stable")
        return [rules[rule] for rule in order], support[order].astype(np.int64)

    def _set_votes(self, n_objects: int) -> None:
        """What each rule gives each class when it fires, and the rule's weight, by which the votes are averaged.

        By support, a vote is the rule's objects of that class. By evidence, it is weight * ln(the class's share of
        the rule's objects / its share of all objects), where weight = 1 / (length² * sqrt(the rule's objects)).
        """
        n_matched = self.support_.sum(axis=1)
        if self.voting == "support":
            self.votes_ = self.support_.astype(float)
            self._weights = n_matched
            return
        lengths = np.array([len(rule) for rule in self._rules])
        shares = (self.support_ + PSEUDO_OBJECTS * self.class_prior_) / (n_matched[:, None] + PSEUDO_OBJECTS)
        self._weights = 1 / (np.sqrt(n_matched) * lengths**2)
        self.votes_ = np.log(shares / self.class_prior_) * self._weights[:, None]
        trust_in_rules = n_objects / (n_objects + PRIOR_HALVED_AT)
        self._prior_weight = 1 - (1 - LEAST_PRIOR_WEIGHT) * trust_in_rules

    def _fire(self, rules: list[Conditions], codes: Codes) -> Iterator[tuple[slice, NDArray[np.uint8]]]:
        """A few rows of `codes` at a time: which rows, and a table with a 1 where a row meets all of a rule."""
        conditions = np.fromiter(chain.from_iterable(rules), np.int64)
        rule_starts = np.cumsum([0, *map(len, rules)])[:-1]
        bytes_per_row = len(rules) + self._offsets[-1] // 8 + 1
        step = max(64, _CELLS_AT_ONCE // bytes_per_row)
        for first in range(0, len(codes), step):
            rows = slice(first, first + step)
            holders = to_bits(codes[rows], self._offsets)
            meet_all = np.bitwise_and.reduceat(holders[conditions], rule_starts)  # a set of rows for each rule
            as_bytes = meet_all.astype("<u8").view(np.uint8)
            yield rows, np.unpackbits(as_bytes, axis=1, count=len(codes[rows]), bitorder="little").T

    def _intervals_of(self, X: Any) -> Codes:
        """The number of the interval that each new row is in, for each attribute."""
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, **_TABLE)
        return apply_cuts(_by_columns(table), self.cuts_)


def _by_columns(table: Any) -> sparse.csc_matrix:
    """A sparse copy that is stored column by column, with each cell once."""
    columns = sparse.csc_matrix(table, copy=True)
    columns.sum_duplicates()
    return columns
