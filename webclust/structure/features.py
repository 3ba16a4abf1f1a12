"""Trees as rows: by the paper's formulas, or by a variant that classifies better."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import KW_ONLY, dataclass
from math import ceil
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from webclust.checks import Between, Legal, check_parameters
from webclust.clustering.matrices import unit_rows
from webclust.errors import InputError
from webclust.records import Tree
from webclust.structure import formulas
from webclust.structure.keywords import count_in_nodes, vocabulary_of
from webclust.structure.mining import TreeMiner, check_classes, check_trees, count_roots, find_roots
from webclust.structure.scopes import Forest, Numbers
from webclust.text import Language, get_language

Use = Literal["structure", "content", "joint"]
NO_WORDS = "These trees hold no words, so only their structure can classify them."


class NothingFrequentError(InputError):
    """No subtree reaches the minimum support."""


@dataclass(eq=False, repr=False)
class StructureVectorizer(TransformerMixin, BaseEstimator):
    """Turn trees into rows of weights for their frequent subtrees, their keywords, or both.

    The defaults are this project's. `StructureVectorizer.paper()` gives the paper's.

    Parameters
    ----------
    use : "structure", "content" or "joint".
    weighting : "paper" is formula (1), (3) or (4), according to `use`. The others set subtrees and keywords side by
        side: "log" as 1 + ln(count), "counts" as bare counts, and "position" with keywords by formula (2).
    structure_weight : side by side, the weight of structure, from 0 to 1. Under "log" it is its share of a row's
        squared length; and since rules ignore scale, the lighter block also keeps proportionally fewer columns.
    n_structures, n_keywords : the most columns of each kind, or None for all. Each class in turn picks its best by
        chi-square; without classes the commonest are kept.
    min_support, min_count, embedded, ordered, max_size : as in TreeMiner.
    per_class : whether support is counted within each class, or over the whole collection.
    positions : the function that weighs a tree's nodes, for formulas (2) to (4).
    terms : "words" takes every word as written, since tense and function words mark a kind of text and the choice of
        keywords discards those that do not. "lemmas" takes lemmas, without the language's stop words.
    stop_words : more words to leave out.
    language : a language's code, None to detect it, or a Language (which overrides `terms` and `stop_words`).

    Attributes
    ----------
    structures_, keywords_ : the chosen Subtrees and terms, best first.
    structure_support_, keyword_support_ : the share of the training trees that hold each.
    """

    _legal: ClassVar[Legal] = {
        "use": ("structure", "content", "joint"),
        "weighting": ("log", "paper", "counts", "position"),
        "structure_weight": Between(0.0, 1.0),
        "n_structures": Between(1, optional=True),
        "n_keywords": Between(1, optional=True),
        "per_class": (True, False),
        "terms": ("words", "lemmas"),
    }

    use: Use = "joint"
    _: KW_ONLY
    weighting: Literal["log", "paper", "counts", "position"] = "log"
    structure_weight: float = 0.3
    n_structures: int | None = 2000
    n_keywords: int | None = 500
    min_support: float = 0.002
    min_count: int = 3
    embedded: bool = False
    ordered: bool = True
    max_size: int = 3
    per_class: bool = True
    positions: Callable[[Tree], ArrayLike] = formulas.position_weights
    terms: Literal["words", "lemmas"] = "words"
    stop_words: Collection[str] = ()
    language: str | Language | None = None

    @classmethod
    def paper(cls, use: Use = "joint", **changes: Any) -> Self:
        """A reconstruction of the paper's settings: its formulas, embedded subtrees at 0.7, and 232 keywords."""
        paper = cls(
            use,
            weighting="paper",
            structure_weight=0.5,
            n_structures=None,
            n_keywords=232,
            min_support=0.7,
            min_count=1,
            embedded=True,
            terms="lemmas",
        )
        return paper.set_params(**changes)

    def fit(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> Self:
        """Choose the subtrees and keywords, by how well they tell the classes `y` apart."""
        self._choose_columns(check_trees(trees), y)
        return self

    def fit_transform(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> sparse.csr_matrix:
        """Choose the subtrees and keywords, and give these trees' rows."""
        trees = check_trees(trees)
        subtree_counts = self._choose_columns(trees, y)
        return self._weigh(trees, subtree_counts)

    def transform(self, trees: Iterable[Tree]) -> sparse.csr_matrix:
        """A row of weights for each tree."""
        check_is_fitted(self)
        return self._weigh(check_trees(trees), None)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Subtrees in brackets, as `[p(xref xref)]`, then keywords."""
        check_is_fitted(self)
        structures = [] if self._is_formula_4 else [f"[{pattern}]" for pattern in self.structures_]
        return np.array(structures + self.keywords_, dtype=object)

    @property
    def _is_formula_4(self) -> bool:
        """Whether the rows are the paper's joint weights, which have columns for keywords only."""
        return self.use == "joint" and self.weighting == "paper"

    @property
    def _structure_share(self) -> float:
        """From 0, for keywords alone, to 1, for subtrees alone. Formula (4) needs all of both."""
        if self._is_formula_4:
            return 0.5
        return {"structure": 1, "content": 0, "joint": self.structure_weight}[self.use]

    def _choose_columns(self, trees: list[Tree], y: ArrayLike | None) -> sparse.csr_matrix:
        """Set `structures_` and `keywords_`. Gives the counts of the chosen subtrees, to save finding them again."""
        check_parameters(self, self._legal)
        _, membership = check_classes(y, len(trees))
        structure_share = self._structure_share
        keyword_share = 1 - structure_share
        larger_share = max(structure_share, keyword_share)
        self.miner_ = TreeMiner(**{name: getattr(self, name) for name in TreeMiner().get_params()})
        self.structures_ = []
        self.keywords_ = []
        subtree_counts = sparse.csr_matrix((len(trees), 0))
        if structure_share > 0:
            counts = self.miner_.fit_transform(trees, y if self.per_class else None)
            kept = _best_columns(counts, membership, self.n_structures, structure_share / larger_share)
            subtree_counts = counts[:, kept]
            self.structures_ = [self.miner_.patterns_[column] for column in kept]
            self.structure_support_ = subtree_counts.getnnz(axis=0) / len(trees)
        if keyword_share > 0:
            self.language_ = self._language_of(trees)
            vocabulary = vocabulary_of(trees, self.language_)
            counts = self._count_keywords(trees, vocabulary)
            kept = _best_columns(counts, membership, self.n_keywords, keyword_share / larger_share)
            self.keywords_ = [vocabulary[column] for column in kept]
            self.keyword_support_ = counts.getnnz(axis=0)[kept] / len(trees)
        if not len(self.get_feature_names_out()):
            if keyword_share > 0:
                raise InputError(NO_WORDS)
            raise NothingFrequentError(f"No subtree is frequent. Lower min_support ({self.min_support}) or min_count.")
        return subtree_counts

    def _language_of(self, trees: list[Tree]) -> Language:
        """What turns these trees' text into terms: lemmas without stop words, or every word as written."""
        lemmatise = self.terms == "lemmas"
        return get_language(
            self.language,
            (tree.text for tree in trees),
            stop_words=None if lemmatise else (),  # None is the language's own list
            extra_stop_words=self.stop_words,
            lemmatise=lemmatise,
        )

    def _weigh(self, trees: list[Tree], subtree_counts: sparse.csr_matrix | None) -> sparse.csr_matrix:
        """The trees' rows under this weighting. The chosen subtrees are counted here unless their counts are given."""
        if self._is_formula_4:
            return self._joint_weights(trees)
        if subtree_counts is None:
            subtree_counts = self._count_subtrees(trees)
        if self.weighting == "paper" and self.use == "structure":
            return formulas.structure_weights(subtree_counts, self.structure_support_)

        word_counts = sparse.csr_matrix((len(trees), 0))
        if self.keywords_:
            by_position = self.weighting in ("paper", "position")
            word_counts = self._count_keywords(trees, self.keywords_, by_position=by_position)
        if self.weighting == "paper":
            return formulas.content_weights(word_counts, self.keyword_support_)
        if self.weighting == "log":
            subtree_counts = _log_unit_rows(subtree_counts) * self._structure_share**0.5
            word_counts = _log_unit_rows(word_counts) * (1 - self._structure_share) ** 0.5
        return sparse.hstack([subtree_counts, word_counts], format="csr")

    def _joint_weights(self, trees: list[Tree]) -> sparse.csr_matrix:
        """Formula (4): each keyword by its position, stretched by the weights of the subtrees that cover its leaf."""
        forest = Forest(trees, embedded=self.embedded)
        found = self.miner_.find(self.structures_, forest)
        subtree_counts = count_roots(map(find_roots, found), forest)
        subtree_weights = formulas.structure_weights(subtree_counts, self.structure_support_)
        covers = formulas.cover(forest, found, subtree_weights)
        in_nodes = count_in_nodes(trees, self.language_, self.keywords_)
        return formulas.joint_weights(trees, in_nodes, self._position_weights(trees), covers)

    def _count_subtrees(self, trees: list[Tree]) -> sparse.csr_matrix:
        """How often each chosen subtree occurs in each tree."""
        if not self.structures_:
            return sparse.csr_matrix((len(trees), 0))
        forest = Forest(trees, embedded=self.embedded)
        return count_roots(map(find_roots, self.miner_.find(self.structures_, forest)), forest)

    def _count_keywords(self, trees: list[Tree], words: list[str], *, by_position: bool = False) -> sparse.csr_matrix:
        """How often each word occurs in each tree. By position, it counts as its node's weight: formula (2)."""
        in_nodes = count_in_nodes(trees, self.language_, words)
        weights = self._position_weights(trees) if by_position else np.ones(in_nodes.shape[0])
        return formulas.keyword_frequencies(trees, in_nodes, weights)

    def _position_weights(self, trees: list[Tree]) -> formulas.Weights:
        """The weight that `positions` gives each node of each tree in turn."""
        weights = [np.asarray(self.positions(tree), dtype=float) for tree in trees]
        if any(own.shape != (len(tree.labels),) for own, tree in zip(weights, trees, strict=True)):
            raise ValueError("`positions` must give one weight for each node of a tree.")
        return np.concatenate([np.empty(0), *weights])


def _log_unit_rows(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each count as 1 + ln(count), and then each row scaled to unit length."""
    damped = counts.copy()
    damped.data = 1 + np.log(damped.data)
    return sparse.csr_matrix(unit_rows(damped))


def _best_columns(counts: sparse.csr_matrix, membership: sparse.csr_matrix, most: int | None, share: float) -> Numbers:
    """The first `share` of the `most` best columns. Each class ranks them by chi-square, and the ranks interleave.

    Of n trees, s hold a column's feature, c are in the class, and a do both. Chi-square is then in proportion to
    (a n - s c)² / (s (n - s)). A tie goes to the commoner feature.
    """
    n_trees = counts.shape[0]
    in_class = (counts.T.astype(bool) @ membership).toarray().astype(float)  # columns by classes
    in_all = in_class.sum(axis=1, keepdims=True)
    class_sizes = membership.getnnz(axis=0)
    spread = in_all * (n_trees - in_all) + 1  # the 1 is for a feature that every tree holds
    chi_square = (in_class * n_trees - in_all * class_sizes) ** 2 / spread
    order_in_class = np.lexsort((np.broadcast_to(-in_all, in_class.shape), -chi_square), axis=0)
    best_rank = order_in_class.argsort(axis=0).min(axis=1)
    best = np.argsort(best_rank, kind="stable")[:most]
    return best[: ceil(share * len(best))]
