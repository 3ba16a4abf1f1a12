"""The words in the nodes of trees."""

from collections.abc import Sequence
from itertools import repeat
from sys import intern
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from webclust.records import Tree
from webclust.text import Language


class _Words(NamedTuple):
    """A tree's different terms and, for each word of its text, which term it is and which node holds it."""

    terms: list[str]
    term_of_word: np.ndarray
    node_of_word: np.ndarray


# Finding terms is the slow step, and cross-validation meets each tree many times. An entry goes when its tree does.
_known_words: WeakKeyDictionary[Tree, dict[Language, _Words]] = WeakKeyDictionary()


def vocabulary_of(trees: Sequence[Tree], language: Language) -> list[str]:
    """Every term of these trees, sorted."""
    return sorted(set().union(*(_words_of(tree, language).terms for tree in trees)))


def count_in_nodes(trees: Sequence[Tree], language: Language, keywords: list[str]) -> sparse.csr_matrix:
    """How often each keyword (a column) is in the text of each node of each tree in turn (a row)."""
    column_of = {term: column for column, term in enumerate(keywords)}
    rows = [np.empty(0, np.int32)]
    columns = [np.empty(0, np.int32)]
    n_nodes = 0
    for tree in trees:
        words = _words_of(tree, language)
        column_of_term = np.fromiter(map(column_of.get, words.terms, repeat(-1)), np.int32)
        column_of_word = column_of_term[words.term_of_word]
        is_keyword = column_of_word >= 0
        rows.append(n_nodes + words.node_of_word[is_keyword])
        columns.append(column_of_word[is_keyword])
        n_nodes += len(tree.labels)
    cells = (np.concatenate(rows), np.concatenate(columns))
    return sparse.csr_matrix((np.ones(len(cells[0])), cells), shape=(n_nodes, len(keywords)))


def _words_of(tree: Tree, language: Language) -> _Words:
    """The words of a tree, as the language reads them. They are found once, and remembered while the tree lives."""
    known = _known_words.setdefault(tree, {})
    if language not in known:
        number_of: dict[str, int] = {}
        term_of_word = []
        node_of_word = []
        for node, text in enumerate(tree.texts):
            if text:
                terms = language.terms(text)
                term_of_word += [number_of.setdefault(term, len(number_of)) for term in terms]
                node_of_word += [node] * len(terms)
        terms = list(map(intern, number_of))
        known[language] = _Words(terms, np.array(term_of_word, np.int32), np.array(node_of_word, np.int32))
    return known[language]
