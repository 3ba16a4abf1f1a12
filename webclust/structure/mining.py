"""Frequent subtrees of a collection of trees."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from webclust import limits
from webclust.checks import Between, Legal, check_parameters
from webclust.errors import InputError
from webclust.records import Tree
from webclust.structure.scopes import Forest, Numbers, ScopeList, Subtree, distinct, run_starts


@dataclass(eq=False, repr=False)
class TreeMiner(TransformerMixin, BaseEstimator):
    """Find the subtrees that many trees share, by growing scope lists one node at a time (after Zaki 2002).

    A pattern's count in a tree is the number of nodes that its root matches. Counting every embedding would let one
    long list swamp all else. `webclust.limits` caps the search.

    Parameters
    ----------
    min_support : the share of the trees, rounded up, that must hold a pattern. Given classes, it is a share of a
        class, and one class is enough.
    min_count : the fewest trees that count as frequent, however small the share (or all of a smaller class).
    embedded : whether a pattern's edge may skip levels. If not, patterns are induced: edges match edges.
    ordered : whether siblings must appear in the pattern's order.
    max_size : the most nodes in a pattern.

    Attributes
    ----------
    patterns_ : the frequent Subtrees, smallest first.
    support_, class_support_ : how many trees hold each, in all and in each of `classes_`.
    """

    _legal: ClassVar[Legal] = {
        "min_support": Between(0.0, 1.0),
        "min_count": Between(1),
        "embedded": (True, False),
        "ordered": (True, False),
        "max_size": Between(1),
    }

    min_support: float = 0.5
    _: KW_ONLY
    min_count: int = 1
    embedded: bool = True
    ordered: bool = True
    max_size: int = 3

    def fit(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> Self:
        self.fit_transform(trees, y)
        return self

    def fit_transform(self, trees: Iterable[Tree], y: ArrayLike | None = None) -> sparse.csr_matrix:
        """Mine the patterns, and count each in each tree."""
        check_parameters(self, self._legal)
        forest = Forest(check_trees(trees), embedded=self.embedded)
        self.classes_, membership = check_classes(y, forest.n_trees)
        search = _Search(self, forest, membership)
        roots = {pattern: find_roots(lists) for pattern, lists in search.frequent_patterns()}
        self.patterns_ = sorted(roots, key=lambda pattern: (len(pattern), pattern.nodes))
        counts = count_roots(map(roots.__getitem__, self.patterns_), forest)
        self.class_support_ = (counts.T.astype(bool) @ membership).toarray()
        self.support_ = self.class_support_.sum(axis=1)
        return counts

    def transform(self, trees: Iterable[Tree]) -> sparse.csr_matrix:
        """One row per tree and one column per pattern."""
        check_is_fitted(self)
        forest = Forest(check_trees(trees), embedded=self.embedded)
        return count_roots(map(find_roots, self.find(self.patterns_, forest)), forest)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array([str(pattern) for pattern in self.patterns_], dtype=object)

    def find(self, patterns: Sequence[Subtree], forest: Forest) -> list[list[ScopeList]]:
        """For each pattern, the scope lists of those of its orderings that occur in the forest."""
        orderings = [[pattern] if self.ordered else sorted(pattern.orderings()) for pattern in patterns]
        steps: dict[tuple, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))  # prefix, depth, next labels
        for nodes in (ordering.nodes for group in orderings for ordering in group):
            for size, (depth, label) in enumerate(nodes):
                if label in forest.codes:
                    steps[nodes[:size]][depth].add(forest.codes[label])
        forest.use_labels({label for pattern in patterns for label in pattern.labels})
        found = list(forest.single_nodes())
        for prefix in found:  # the loop reaches what it appends
            for depth, labels in steps[prefix.pattern.nodes].items():
                found += prefix.grow(depth, lambda *_, wanted=labels: np.array(sorted(wanted)))
        lists = {scopes.pattern: scopes for scopes in found}
        return [[lists[ordering] for ordering in group if ordering in lists] for group in orderings]


class _Search:
    """One run of the miner. An unordered pattern occurs wherever one of its orderings does, so all are grown."""

    def __init__(self, miner: TreeMiner, forest: Forest, membership: sparse.csr_matrix) -> None:
        self.miner, self.forest, self.classes = miner, forest, membership.indices
        sizes = np.bincount(self.classes)
        share = np.ceil(np.round(miner.min_support * sizes, 9))  # 0.07 * 100 is a hair above 7
        self.needed = np.maximum(share, np.minimum(miner.min_count, sizes))
        self.budget = limits.FREE_SUBTREE_MATCHES + limits.SUBTREE_MATCHES_PER_NODE * len(forest.labels)
        self.matches, self.held = len(forest.labels), 0

    def frequent_patterns(self) -> Iterator[tuple[Subtree, list[ScopeList]]]:
        level = [scopes for scopes in self.forest.single_nodes() if self._is_frequent([scopes])]
        self.forest.use_labels(scopes.pattern.labels[0] for scopes in level)
        self._hold(len(level))
        yield from ((scopes.pattern, [scopes]) for scopes in level)
        while level and self.miner.max_size > 1:
            prefixes, level = level, []
            for pattern, lists in self._grow(prefixes):
                yield pattern, lists
                if len(pattern) < self.miner.max_size:
                    level += lists

    def _grow(self, prefixes: list[ScopeList]) -> Iterator[tuple[Subtree, list[ScopeList]]]:
        unordered = defaultdict(list)
        for prefix in prefixes:
            for depth in range(1, prefix.paths.shape[1] + 1):
                for scopes in prefix.grow(depth, self._promising_labels, self._spend):
                    self._hold(1)
                    if self.miner.ordered:
                        yield scopes.pattern, [scopes]
                    else:
                        unordered[scopes.pattern.canonical()].append(scopes)
        for pattern, lists in unordered.items():
            if self._is_frequent(lists):
                yield pattern, lists
            else:
                self._hold(-len(lists))

    def _promising_labels(self, labels: Numbers, trees: Numbers) -> Numbers:
        if not self.miner.ordered:  # a rare ordering may belong to a frequent pattern
            return distinct(labels)
        starts = run_starts(labels, trees)
        pairs = labels[starts].astype(np.int64) * len(self.needed) + self.classes[trees[starts]]
        pairs, support = np.unique(pairs, return_counts=True)
        return distinct(pairs[support >= self.needed[pairs % len(self.needed)]] // len(self.needed))

    def _is_frequent(self, lists: list[ScopeList]) -> bool:
        trees = distinct(self.forest.trees[find_roots(lists)])
        return bool((np.bincount(self.classes[trees], minlength=len(self.needed)) >= self.needed).any())

    def _spend(self, matches: int) -> None:
        self.matches += matches
        if self.matches > self.budget:
            raise self._refusal(f"needs more than {self.budget:,} matches", "FREE_SUBTREE_MATCHES")

    def _hold(self, patterns: int) -> None:
        self.held += patterns
        if self.held > limits.MAX_SUBTREES:
            raise self._refusal(f"found more than {limits.MAX_SUBTREES:,} patterns", "MAX_SUBTREES")

    def _refusal(self, cause: str, limit: str) -> InputError:
        return InputError(
            f"The search for subtrees {cause}. Lower max_size (now {self.miner.max_size}), raise min_support "
            f"(now {self.miner.min_support:g}){', set embedded=False' * self.miner.embedded} or raise "
            f"webclust.limits.{limit}."
        )


def check_trees(trees: Iterable[Tree]) -> list[Tree]:
    """The trees as a list, refusing anything else."""
    listed = list(trees)
    for item in listed:
        if not isinstance(item, Tree):
            raise InputError(f"Expected trees, not {type(item).__name__}. Read XML with webclust.read_trees.")
    return listed


def check_classes(y: ArrayLike | None, n_trees: int) -> tuple[NDArray, sparse.csr_matrix]:
    """The sorted classes, and a matrix with a 1 for each tree's class. Without `y` all trees form one class."""
    if not n_trees:
        raise InputError("There are no trees to learn from.")
    given = np.zeros(n_trees, dtype=int) if y is None else np.asarray(y)
    if given.shape != (n_trees,):
        raise InputError(f"Give one class for each of the {n_trees:,} trees, not an array of shape {given.shape}.")
    if given.dtype == object and any(label is None or label != label for label in given):  # None or NaN
        raise InputError("Some trees have no class. Put each file in its class's sub-folder, or leave it out.")
    classes, codes = np.unique(given, return_inverse=True)
    return classes, sparse.csr_matrix((np.ones(n_trees, dtype=np.int64), codes, np.arange(n_trees + 1)))


def find_roots(lists: list[ScopeList]) -> Numbers:
    """The nodes that a pattern's root matches, in any of its orderings."""
    roots = np.concatenate([scopes.paths[:, 0] for scopes in lists] or [np.empty(0, np.int32)])
    return distinct(roots if len(lists) == 1 else np.sort(roots))


def count_roots(roots: Iterable[Numbers], forest: Forest) -> sparse.csr_matrix:
    """A column for each pattern, with the number of its roots in each tree."""
    trees = [np.empty(0, np.int32), *(forest.trees[nodes] for nodes in roots)]
    ends = np.cumsum(list(map(len, trees)))
    counts = sparse.csc_matrix((np.ones(ends[-1]), np.concatenate(trees), ends), shape=(forest.n_trees, len(ends) - 1))
    counts.sum_duplicates()
    return counts.tocsr()
