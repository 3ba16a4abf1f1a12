"""Frequent subtrees of a collection of trees."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import chain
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
        """Mine the patterns. Given classes `y`, support is counted within each."""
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
        """Each pattern in brackets, as `p(xref xref)`."""
        return np.array([str(pattern) for pattern in self.patterns_], dtype=object)

    def find(self, patterns: Sequence[Subtree], forest: Forest) -> list[list[ScopeList]]:
        """For each pattern, the scope lists of those of its orderings that occur in the forest."""
        orderings = [[pattern] if self.ordered else sorted(pattern.orderings()) for pattern in patterns]
        next_labels: dict[tuple, set[int]] = defaultdict(set)  # by the nodes so far, and the next one's depth
        for ordering in chain.from_iterable(orderings):
            for size, (depth, label) in enumerate(ordering.nodes):
                if label in forest.codes:
                    next_labels[ordering.nodes[:size], depth].add(forest.codes[label])
        forest.use_labels({label for pattern in patterns for label in pattern.labels})
        found = {}
        waiting = list(forest.single_nodes())
        while waiting:
            prefix = waiting.pop()
            found[prefix.pattern] = prefix
            for depth in range(1, prefix.paths.shape[1] + 1):
                wanted = sorted(next_labels.get((prefix.pattern.nodes, depth), ()))
                if wanted:
                    waiting += prefix.grow(depth, keep=lambda *_, wanted=wanted: np.array(wanted))
        return [[found[ordering] for ordering in group if ordering in found] for group in orderings]


class _Search:
    """One run of the miner. An unordered pattern occurs wherever one of its orderings does, so all are grown."""

    def __init__(self, miner: TreeMiner, forest: Forest, membership: sparse.csr_matrix) -> None:
        self.miner = miner
        self.forest = forest
        self.class_of_tree = membership.indices
        class_sizes = np.bincount(self.class_of_tree)
        by_share = np.ceil(np.round(miner.min_support * class_sizes, 9))  # 0.07 * 100 is a hair above 7
        self.needed = np.maximum(by_share, np.minimum(miner.min_count, class_sizes))  # trees, in each class
        self.most_matches = limits.FREE_SUBTREE_MATCHES + limits.SUBTREE_MATCHES_PER_NODE * len(forest.labels)
        self.n_matches = len(forest.labels)
        self.n_patterns = 0

    def frequent_patterns(self) -> Iterator[tuple[Subtree, list[ScopeList]]]:
        """Each frequent pattern with the scope lists of its orderings, by rising size. Only frequent ones grow."""
        prefixes = [scopes for scopes in self.forest.single_nodes() if self._is_frequent([scopes])]
        self.forest.use_labels(scopes.pattern.labels[0] for scopes in prefixes)
        self._count_patterns(len(prefixes))
        for scopes in prefixes:
            yield scopes.pattern, [scopes]
        for size in range(2, self.miner.max_size + 1):
            grown = []
            for pattern, lists in self._grow(prefixes):
                yield pattern, lists
                if size < self.miner.max_size:  # the largest patterns' lists would only fill the memory
                    grown += lists
            if not grown:
                break
            prefixes = grown

    def _grow(self, prefixes: list[ScopeList]) -> Iterator[tuple[Subtree, list[ScopeList]]]:
        """The frequent patterns that have one node more than a prefix, each with the scope lists of its orderings."""
        unordered = defaultdict(list)
        for prefix in prefixes:
            for depth in range(1, prefix.paths.shape[1] + 1):
                for scopes in prefix.grow(depth, self._promising_labels, self._count_matches):
                    self._count_patterns(1)
                    if self.miner.ordered:
                        yield scopes.pattern, [scopes]
                    else:
                        unordered[scopes.pattern.canonical()].append(scopes)
        for pattern, lists in unordered.items():
            if self._is_frequent(lists):
                yield pattern, lists
            else:
                self._count_patterns(-len(lists))

    def _promising_labels(self, labels: Numbers, trees: Numbers) -> Numbers:
        """The labels that are in enough trees of some class, given each candidate node's label and tree, sorted."""
        if not self.miner.ordered:  # a rare ordering may belong to a frequent pattern
            return distinct(labels)
        n_classes = len(self.needed)
        once_a_tree = run_starts(labels, trees)
        pairs = labels[once_a_tree].astype(np.int64) * n_classes + self.class_of_tree[trees[once_a_tree]]
        pairs, support = np.unique(pairs, return_counts=True)
        label_of_pair, class_of_pair = np.divmod(pairs, n_classes)
        return distinct(label_of_pair[support >= self.needed[class_of_pair]])

    def _is_frequent(self, lists: list[ScopeList]) -> bool:
        """Whether, in some class, enough trees hold one of these orderings of a pattern."""
        trees = distinct(self.forest.trees[find_roots(lists)])
        support = np.bincount(self.class_of_tree[trees], minlength=len(self.needed))
        return bool((support >= self.needed).any())

    def _count_matches(self, more: int) -> None:
        """Refuse a search that would take too long."""
        self.n_matches += more
        if self.n_matches > self.most_matches:
            raise self._refusal(f"needs more than {self.most_matches:,} matches", "FREE_SUBTREE_MATCHES")

    def _count_patterns(self, more: int) -> None:
        """Refuse a search that would take too much memory."""
        self.n_patterns += more
        if self.n_patterns > limits.MAX_SUBTREES:
            raise self._refusal(f"found more than {limits.MAX_SUBTREES:,} patterns", "MAX_SUBTREES")

    def _refusal(self, cause: str, limit: str) -> InputError:
        """An error that names the parameters that would make the search smaller, and the limit that it met."""
        remedies = [
            f"Lower max_size (now {self.miner.max_size})",
            f"raise min_support (now {self.miner.min_support:g})",
        ]
        if self.miner.embedded:
            remedies.append("set embedded=False")
        return InputError(f"The search for subtrees {cause}. {', '.join(remedies)} or raise webclust.limits.{limit}.")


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
    """The nodes that a pattern's root matches, in rising order, given the scope lists of its orderings."""
    if not lists:
        return np.empty(0, np.int32)
    if len(lists) == 1:
        return distinct(lists[0].paths[:, 0])
    return np.unique(np.concatenate([scopes.paths[:, 0] for scopes in lists]))


def count_roots(roots: Iterable[Numbers], forest: Forest) -> sparse.csr_matrix:
    """A row for each tree and a column for each pattern, with the number of the pattern's `roots` in that tree."""
    trees_by_pattern = [forest.trees[nodes] for nodes in roots]
    column_starts = np.cumsum([0, *map(len, trees_by_pattern)])
    rows = np.concatenate([np.empty(0, np.int32), *trees_by_pattern])
    shape = (forest.n_trees, len(trees_by_pattern))
    counts = sparse.csc_matrix((np.ones(len(rows)), rows, column_starts), shape=shape)
    counts.sum_duplicates()
    return counts.tocsr()
