"""The words in a tree's leaves, and what each leaf weighs."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from webclust.records import Tree
from webclust.text import Language


class Words(NamedTuple):
    """A tree's distinct terms; and for each occurrence of one, its number among them and its node."""

    terms: list[str]
    numbers: NDArray[np.int32]
    nodes: NDArray[np.int32]
    n_nodes: int


# Finding terms is the slow step, and cross-validation meets each tree many times. An entry goes when its tree does.
_known_words: WeakKeyDictionary[Tree, dict[Language, Words]] = WeakKeyDictionary()


def position_weights(tree: Tree) -> NDArray[np.float64]:
    """The root weighs 1, and each node shares its weight equally among its children. The leaves add up to 1."""
    children = np.bincount(np.array(tree.parents[1:], dtype=int)).tolist()
    weights = [1.0]
    for parent in tree.parents[1:]:
        weights.append(weights[parent] / children[parent])
    return np.array(weights)


def find_words(tree: Tree, language: Language) -> Words:
    known = _known_words.setdefault(tree, {})
    if language not in known:
        by_node = [language.terms(text) if text else [] for text in tree.texts]
        terms: dict[str, int] = {}
        numbers = np.array([terms.setdefault(term, len(terms)) for term in chain.from_iterable(by_node)], np.int32)
        nodes = np.repeat(np.arange(len(by_node), dtype=np.int32), list(map(len, by_node)))
        known[language] = Words(list(terms), numbers, nodes, len(by_node))
    return known[language]


def count_keywords(
    texts: Sequence[Words], keywords: Sequence[str], weights: NDArray[np.float64] | None = None
) -> sparse.csr_matrix:
    """One row per tree and one column per keyword. `weights` has one value for each node of each tree in turn."""
    column_of = {term: column for column, term in enumerate(keywords)}
    columns, first_node = [np.empty(0, np.int32)], 0
    counts: list[NDArray] = [np.empty(0)]
    for words in texts:
        own = np.fromiter(map(column_of.get, words.terms, repeat(-1)), np.int32)
        columns.append(own[own >= 0])
        counts.append(
            np.bincount(words.numbers, None if weights is None else weights[first_node + words.nodes])[own >= 0]
        )
        first_node += words.n_nodes
    layout = np.concatenate(counts), np.concatenate(columns), np.cumsum(list(map(len, columns)))
    return sparse.csr_matrix(layout, shape=(len(texts), len(keywords))).sorted_indices()
