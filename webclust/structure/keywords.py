"""The words in a tree's leaves, and what each leaf weighs."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from webclust.records import Tree
from webclust.text import Language

# Finding terms is the slow step, and cross-validation meets each tree many times. An entry goes when its tree does.
_known_terms: WeakKeyDictionary[Tree, tuple[Language, list[list[str]]]] = WeakKeyDictionary()


def position_weights(tree: Tree) -> NDArray[np.float64]:
    """The root weighs 1, and each node shares its weight equally among its children. The leaves add up to 1."""
    children = np.bincount(np.array(tree.parents[1:], dtype=int)).tolist()
    weights = [1.0]
    for parent in tree.parents[1:]:
        weights.append(weights[parent] / children[parent])
    return np.array(weights)


def node_terms(trees: Sequence[Tree], language: Language) -> list[list[str]]:
    """The terms in each node of each tree."""
    found = []
    for tree in trees:
        known = _known_terms.get(tree)
        if known is None or known[0] != language:
            none: list[str] = []
            known = _known_terms[tree] = language, [language.terms(text) if text else none for text in tree.texts]
        found += known[1]
    return found


def count_keywords(terms: Sequence[list[str]], columns: Mapping[str, int]) -> sparse.csr_matrix:
    """One row per node and one column per keyword."""
    found = np.fromiter(map(columns.get, chain.from_iterable(terms), repeat(-1)), np.int64)
    rows = np.repeat(np.arange(len(terms)), list(map(len, terms)))[found >= 0]
    return sparse.csr_matrix((np.ones(len(rows)), (rows, found[found >= 0])), shape=(len(terms), len(columns)))
