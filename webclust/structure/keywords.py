"""The words in the leaves of trees."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from webclust.records import Tree
from webclust.structure.scopes import Numbers
from webclust.text import Language


class Words(NamedTuple):
    """A tree's distinct terms; and for each occurrence of one, its number among them and its node."""

    terms: list[str]
    numbers: Numbers
    nodes: Numbers


# Finding terms is the slow step, and cross-validation meets each tree many times. An entry goes when its tree does.
_known_words: WeakKeyDictionary[Tree, dict[Language, Words]] = WeakKeyDictionary()


def find_words(tree: Tree, language: Language) -> Words:
    known = _known_words.setdefault(tree, {})
    if language not in known:
        by_node = [language.terms(text) if text else [] for text in tree.texts]
        terms: dict[str, int] = {}
        numbers = np.array([terms.setdefault(term, len(terms)) for term in chain.from_iterable(by_node)], np.int32)
        nodes = np.repeat(np.arange(len(by_node), dtype=np.int32), list(map(len, by_node)))
        known[language] = Words(list(terms), numbers, nodes)
    return known[language]


def count_in_nodes(trees: Sequence[Tree], language: Language, keywords: Sequence[str]) -> sparse.csr_matrix:
    """A row for each node of each tree in turn, and a column for each keyword."""
    column_of = {term: column for column, term in enumerate(keywords)}
    cells, n_nodes = [np.empty((2, 0), np.int32)], 0
    for tree in trees:
        words = find_words(tree, language)
        columns = np.fromiter(map(column_of.get, words.terms, repeat(-1)), np.int32)[words.numbers]
        cells.append(np.stack([n_nodes + words.nodes, columns])[:, columns >= 0])
        n_nodes += len(tree.labels)
    places = np.hstack(cells)
    return sparse.csr_matrix((np.ones(places.shape[1]), places), shape=(n_nodes, len(keywords)))
