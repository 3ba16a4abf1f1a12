"""Trees as rows: by the paper's formulas, or by a variant that classifies better."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import KW_ONLY, dataclass
from itertools import chain, repeat
from math import ceil
from sys import intern
from typing import Any, ClassVar, Literal, Self
from weakref import WeakKeyDictionary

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
from webclust.structure.mining import TreeMiner, check_classes, check_trees, count_roots, find_roots
from webclust.structure.scopes import Forest, Numbers
from webclust.text import Language, get_language

Use = Literal["structure", "content", "joint"]
NO_WORDS = "These trees hold no words, so only their structure can classify them."

# Finding terms is the slow step, and cross-validation meets each tree many times. An entry goes when its tree does.
_known_words: WeakKeyDictionary[Tree, dict[Language, tuple[list[str], list[int]]]] = WeakKeyDictionary()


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
    structure_weight : side by side, the say of structure, from 0 to 1. Under "log" it is structure's share of a row's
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
        paper = cls(use, weighting="paper", structure_weight=0.5, n_structures=None, n_keywords=232, terms="lemmas")
        return paper.set_params(embedded=True, min_support=0.7, min_count=1).set_params(**changes)

    def fit(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> Self:
        self._choose_columns(check_trees(trees), y)
        return self

    def fit_transform(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> sparse.csr_matrix:
        trees = check_trees(trees)
        return self._weigh(trees, self._choose_columns(trees, y))

    def transform(self, trees: Iterable[Tree]) -> sparse.csr_matrix:
        check_is_fitted(self)
        return self._weigh(check_trees(trees), None)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Subtrees in brackets, as `[p(xref xref)]`, then keywords."""
        check_is_fitted(self)
        structures = [] if self._is_formula_4 else [f"[{pattern}]" for pattern in self.structures_]
        return np.array(structures + self.keywords_, dtype=object)

    @property
    def _is_formula_4(self) -> bool:
        return self.use == "joint" and self.weighting == "paper"

    @property
    def _mix(self) -> float:
        return {"structure": 1, "content": 0, "joint": 0.5 if self._is_formula_4 else self.structure_weight}[self.use]

    def _choose_columns(self, trees: list[Tree], y: ArrayLike | None) -> sparse.csr_matrix:
        """Gives the counts of the chosen subtrees, to save finding them again."""
        check_parameters(self, self._legal)
        membership, mix = check_classes(y, len(trees))[1], self._mix
        self.miner_ = TreeMiner(**{name: getattr(self, name) for name in TreeMiner().get_params()})
        self.structures_, self.keywords_, subtrees = [], [], sparse.csr_matrix((len(trees), 0))
        if mix > 0:
            counts = self.miner_.fit_transform(trees, y if self.per_class else None)
            kept = _choose(counts, membership, self.n_structures, mix / max(mix, 1 - mix))
            self.structures_, subtrees = [self.miner_.patterns_[column] for column in kept], counts[:, kept]
            self.structure_support_ = subtrees.getnnz(axis=0) / len(trees)
        if mix < 1:
            texts, lemmas = (tree.text for tree in trees), self.terms == "lemmas"
            stock = None if lemmas else ()
            self.language_ = get_language(
                self.language, texts, stop_words=stock, extra_stop_words=self.stop_words, lemmatise=lemmas
            )
            vocabulary = sorted(set().union(*(_words(tree, self.language_)[0] for tree in trees)))
            counts = self._count_keywords(trees, vocabulary)
            kept = _choose(counts, membership, self.n_keywords, (1 - mix) / max(mix, 1 - mix))
            self.keywords_ = [vocabulary[column] for column in kept]
            self.keyword_support_ = counts.getnnz(axis=0)[kept] / len(trees)
        if not len(self.get_feature_names_out()):
            if mix < 1:
                raise InputError(NO_WORDS)
            raise NothingFrequentError(f"No subtree is frequent. Lower min_support ({self.min_support}) or min_count.")
        return subtrees

    def _weigh(self, trees: list[Tree], subtrees: sparse.csr_matrix | None) -> sparse.csr_matrix:
        if subtrees is None or self._is_formula_4:
            forest = Forest(trees, embedded=self.embedded)
            found = self.miner_.find(self.structures_, forest)
            subtrees = count_roots(map(find_roots, found), forest)
        match self.weighting, self.use:
            case "paper", "structure":
                return formulas.structure_weights(subtrees, self.structure_support_)
            case "paper", "content":
                frequencies = self._count_keywords(trees, self.keywords_, self._positions(trees))
                return formulas.content_weights(frequencies, self.keyword_support_)
            case "paper", "joint":
                covers = formulas.cover(forest, found, formulas.structure_weights(subtrees, self.structure_support_))
                in_nodes = _count_in_nodes(trees, self.language_, self.keywords_)
                return formulas.joint_weights(trees, in_nodes, self._positions(trees), covers)
        positions = self._positions(trees) if self.weighting == "position" else None
        words = self._count_keywords(trees, self.keywords_, positions) if self.keywords_ else subtrees[:, :0]
        if self.weighting == "log":
            subtrees, words = _log_rows(subtrees) * self._mix**0.5, _log_rows(words) * (1 - self._mix) ** 0.5
        return sparse.hstack([subtrees, words], format="csr")

    def _count_keywords(self, trees: list[Tree], words: list[str], weights: NDArray | None = None) -> sparse.csr_matrix:
        in_nodes = _count_in_nodes(trees, self.language_, words)
        return formulas.keyword_frequencies(trees, in_nodes, np.ones(in_nodes.shape[0]) if weights is None else weights)

    def _positions(self, trees: list[Tree]) -> formulas.Weights:
        weights = [np.asarray(self.positions(tree), dtype=float) for tree in trees]
        if any(own.shape != (len(tree.labels),) for own, tree in zip(weights, trees, strict=True)):
            raise ValueError("`positions` must give one weight for each node of a tree.")
        return np.hstack([[], *weights])


def _words(tree: Tree, language: Language) -> tuple[list[str], list[int]]:
    """A tree's terms in order, and how many of them each node has."""
    known = _known_words.setdefault(tree, {})
    if language not in known:
        by_node = [language.terms(text) if text else [] for text in tree.texts]
        known[language] = list(map(intern, chain.from_iterable(by_node))), list(map(len, by_node))
    return known[language]


def _count_in_nodes(trees: list[Tree], language: Language, keywords: list[str]) -> sparse.csr_matrix:
    """A row for each node of each tree in turn, and a column for each keyword."""
    column_of, words = {term: column for column, term in enumerate(keywords)}, [_words(t, language) for t in trees]
    columns = np.fromiter(map(column_of.get, chain.from_iterable(terms for terms, _ in words), repeat(-1)), np.int32)
    sizes = np.fromiter(chain.from_iterable(sizes for _, sizes in words), int)
    cells = np.repeat(np.arange(len(sizes)), sizes)[columns >= 0], columns[columns >= 0]
    return sparse.csr_matrix((np.ones(len(cells[0])), cells), shape=(len(sizes), len(keywords)))


def _log_rows(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    counts.data = 1 + np.log(counts.data)
    return sparse.csr_matrix(unit_rows(counts))


def _choose(counts: sparse.csr_matrix, membership: sparse.csr_matrix, most: int | None, share: float) -> Numbers:
    """The best columns, best first. Each class ranks them by chi-square against the rest, and the ranks interleave."""
    inside = (counts.T.astype(bool) @ membership).toarray().astype(float)
    support, sizes, total = inside.sum(axis=1, keepdims=True), membership.getnnz(axis=0), counts.shape[0]
    chi_square = (inside * total - support * sizes) ** 2 / (support * (total - support) + 1)
    ranks = np.lexsort((np.broadcast_to(-support, inside.shape), -chi_square), axis=0).argsort(axis=0)
    best = np.argsort(ranks.min(axis=1), kind="stable")[:most]
    return best[: ceil(share * len(best))]
