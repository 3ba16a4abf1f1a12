"""The frequent-structure vector space of Yan et al. (2009), and a variant that classifies better."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from math import ceil
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from webclust.checks import Between, Legal, check_parameters
from webclust.clustering.matrices import unit_rows
from webclust.errors import InputError
from webclust.records import TEXT_LABEL, Tree
from webclust.structure.keywords import count_keywords, find_words, position_weights
from webclust.structure.mining import Count, TreeMiner, check_classes, check_trees, to_matrix
from webclust.structure.scopes import Forest, Numbers, ScopeList
from webclust.text import Language, get_language

Use = Literal["structure", "content", "joint"]


class StructureVectorizer(TransformerMixin, BaseEstimator):
    """Turn trees into rows of weights for their frequent subtrees, their keywords, or both.

    The defaults are this project's. `StructureVectorizer.paper()` gives the paper's, whose formulas are reconstructed
    from a damaged text. With N training trees, of which DF(s) hold subtree s and n(k) hold keyword k:

    (1) structure: ds(s) = TF(s) ln(N / DF(s) + 0.5)
    (2) TF(k) = the sum over leaves of the leaf's position weight times its count of k
    (3) content: TF(k) ln(N / n(k)), scaled to unit length
    (4) joint: the sum over s of ds(s) TF(k, s), where TF(k, s) is (2) over the leaves that s matches

    Parameters
    ----------
    use : "structure", "content" or "joint".
    weighting : "paper" for the formulas above. "log" gives each subtree or keyword 1 + ln(count) and each of the two
        blocks unit length, and "counts" gives bare counts; with either, joint is the two blocks side by side.
    structure_weight : from 0 to 1, the say of structure in joint features. Side by side, it is structure's share of a
        row's squared length; and since rules ignore scale, the lighter block also keeps proportionally fewer columns.
        With the paper's weighting, 1 is formula (4), 0 is formula (2), and other values mix them.
    n_structures, n_keywords : the most columns of each kind, or None for all. Each class in turn picks its best by
        chi-square; without classes the commonest are kept.
    min_support, min_count, embedded, ordered, max_size, count, max_patterns, max_matches : as in TreeMiner.
    terms : "words" takes every word as written, since tense and function words mark a kind of text and the choice of
        keywords discards those that do not. "lemmas" takes lemmas, without stop words. Chinese goes through jieba.
    language : "en", "es", "zh", None to detect it, or a Language (which overrides `terms`).

    Attributes
    ----------
    structures_, keywords_ : the chosen Subtrees and terms, best first.
    miner_ : the fitted TreeMiner, unless only content is used.
    """

    _legal: ClassVar[Legal] = {
        "use": ("structure", "content", "joint"),
        "weighting": ("log", "paper", "counts"),
        "structure_weight": Between(0.0, 1.0),
        "n_structures": Between(1, optional=True),
        "n_keywords": Between(1, optional=True),
        "terms": ("words", "lemmas"),
    }

    def __init__(
        self,
        use: Use = "joint",
        *,
        weighting: Literal["log", "paper", "counts"] = "log",
        structure_weight: float = 0.3,
        n_structures: int | None = 2000,
        n_keywords: int | None = 500,
        min_support: float = 0.002,
        min_count: int = 3,
        embedded: bool = False,
        ordered: bool = True,
        max_size: int = 3,
        count: Count = "roots",
        max_patterns: int = 200_000,
        max_matches: int | None = None,
        terms: Literal["words", "lemmas"] = "words",
        language: str | Language | None = None,
    ) -> None:
        self.use = use
        self.weighting = weighting
        self.structure_weight = structure_weight
        self.n_structures = n_structures
        self.n_keywords = n_keywords
        self.min_support = min_support
        self.min_count = min_count
        self.embedded = embedded
        self.ordered = ordered
        self.max_size = max_size
        self.count = count
        self.max_patterns = max_patterns
        self.max_matches = max_matches
        self.terms = terms
        self.language = language

    @classmethod
    def paper(cls, use: Use = "joint", **changes: Any) -> StructureVectorizer:
        """A reconstruction of the paper's settings: formulas (1) to (4), embedded subtrees at 0.7, 232 keywords."""
        paper = cls(use, weighting="paper", structure_weight=1.0, n_structures=None, n_keywords=232, terms="lemmas")
        return paper.set_params(embedded=True, min_support=0.7, min_count=1).set_params(**changes)

    def fit(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> StructureVectorizer:
        self._fit(check_trees(trees), y)
        return self

    def fit_transform(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> sparse.csr_matrix:
        trees = check_trees(trees)
        return self._weigh(trees, self._fit(trees, y))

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

    def _fit(self, trees: list[Tree], y: ArrayLike | None) -> sparse.csr_matrix | None:
        """Choose the columns. Gives the counts of the chosen subtrees, to save finding them again."""
        check_parameters(self, self._legal)
        membership = check_classes(y, len(trees))[1]
        mix = self.structure_weight if self.use == "joint" and not self._is_formula_4 else 0.5
        self.structures_, self.keywords_, structures = [], [], None
        if self.use != "content":
            self.miner_ = TreeMiner(**{name: getattr(self, name) for name in TreeMiner().get_params()})
            counts = self.miner_.fit_transform(trees, y)
            kept = _choose(counts, membership, self.n_structures, mix / max(mix, 1 - mix))
            self.structures_, structures = [self.miner_.patterns_[column] for column in kept], counts[:, kept]
            self.structure_idf_ = np.log(len(trees) / self.miner_.support_[kept] + 0.5)
        if self.use != "structure":
            texts, lemmas = (tree.text for tree in trees), self.terms == "lemmas"
            self.language_ = get_language(self.language, texts, stop_words=None if lemmas else (), lemmatise=lemmas)
            words = [find_words(tree, self.language_) for tree in trees]
            vocabulary = sorted(set(chain.from_iterable(own.terms for own in words)))
            counts = count_keywords(words, vocabulary)
            kept = _choose(counts, membership, self.n_keywords, (1 - mix) / max(mix, 1 - mix))
            self.keywords_ = [vocabulary[column] for column in kept]
            self.keyword_idf_ = np.log(len(trees) / counts.getnnz(axis=0)[kept])
        if not len(self.get_feature_names_out()):
            if self.use == "structure" or (self.use == "joint" and mix == 1):
                raise InputError(f"No subtree is frequent. Lower min_support (now {self.min_support:g}) or min_count.")
            raise InputError("These trees hold no words. Classify them by structure alone: use='structure'.")
        return structures

    def _weigh(self, trees: list[Tree], structures: sparse.csr_matrix | None) -> sparse.csr_matrix:
        blocks, found = [], []
        if self.use != "content":
            if structures is None or self._is_formula_4:
                found = self.miner_.find(self.structures_, Forest(trees, embedded=self.embedded))
                structures = to_matrix([self.miner_.column(lists) for lists in found], len(trees))
            blocks.append(self._scaled(structures, self.structure_idf_))
        if self.use != "structure":
            words = [find_words(tree, self.language_) for tree in trees]
            if self.weighting == "paper":
                weights = np.hstack([[], *map(position_weights, trees)])
                if self._is_formula_4:
                    weights *= 1 - self.structure_weight + self.structure_weight * _cover(trees, found, blocks[0])
                    joint = count_keywords(words, self.keywords_, weights)
                    joint.eliminate_zeros()
                    return joint
                blocks.append(
                    unit_rows(self._scaled(count_keywords(words, self.keywords_, weights), self.keyword_idf_))
                )
            else:
                blocks.append(self._scaled(count_keywords(words, self.keywords_), self.keyword_idf_))
        if self.use == "joint" and self.weighting == "log":
            blocks = [blocks[0] * self.structure_weight**0.5, blocks[1] * (1 - self.structure_weight) ** 0.5]
        return sparse.csr_matrix(sparse.hstack(blocks, format="csr"))

    def _scaled(self, counts: sparse.csr_matrix, idf: NDArray[np.float64]) -> sparse.csr_matrix:
        counts.sort_indices()
        if self.weighting == "paper":
            counts.data *= idf[counts.indices]
        elif self.weighting == "log":
            counts.data = 1 + np.log(counts.data)
            counts = unit_rows(counts)
        return counts


def _choose(counts: sparse.csr_matrix, membership: sparse.csr_matrix, most: int | None, share: float) -> Numbers:
    """The best columns, best first. Each class ranks them by chi-square against the rest, and the ranks interleave."""
    inside = (counts.T.astype(bool) @ membership).toarray().astype(float)
    support, sizes, total = inside.sum(axis=1, keepdims=True), membership.getnnz(axis=0), counts.shape[0]
    chi_square = (inside * total - support * sizes) ** 2 / (support * (total - support) + 1)
    ranks = np.lexsort((np.broadcast_to(-support, inside.shape), -chi_square), axis=0).argsort(axis=0)
    best = np.argsort(ranks.min(axis=1), kind="stable")[:most]
    return best[: ceil(share * len(best))]


def _cover(trees: list[Tree], found: list[list[ScopeList]], weights: sparse.csr_matrix) -> NDArray[np.float64]:
    """For each node, the summed weight of the subtrees that match it. A `#text` leaf is matched with its element."""
    cover, columns = np.zeros(sum(len(tree.labels) for tree in trees)), weights.tocsc()
    forest = None
    for column, lists in enumerate(found):
        if lists:
            forest, span = lists[0].forest, slice(*columns.indptr[column : column + 2])
            nodes = np.concatenate([nodes for scopes in lists for nodes in scopes.matched()])
            by_tree = np.zeros(len(trees))
            by_tree[columns.indices[span]] = columns.data[span]
            cover[nodes] += by_tree[forest.trees[nodes]]  # a node listed twice is added to once
    if forest and TEXT_LABEL in forest.codes:
        is_text = forest.labels == forest.codes[TEXT_LABEL]
        cover[is_text] = cover[forest.parents[is_text]]
    return cover
