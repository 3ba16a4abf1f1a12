"""The branching nodes of a generalised suffix tree, found from a suffix array without building the tree."""

from typing import NamedTuple

import numpy as np
from pydivsufsort import divsufsort, kasai

from webclust.compiled import compiled


class Nodes(NamedTuple):
    """A node's phrase has `length` tokens and begins at each of the positions suffixes[first:last]."""

    suffixes: np.ndarray
    first: np.ndarray
    last: np.ndarray
    length: np.ndarray
    size: np.ndarray  # how many documents hold the phrase
    signature: np.ndarray  # equal for equal sets of documents

    def first_occurrences(self, node: int, documents: np.ndarray) -> np.ndarray:
        """The earliest position of a node's phrase in each of its documents, in order."""
        places = np.sort(self.suffixes[self.first[node] : self.last[node]])
        owners = documents.take(places)
        return places[np.append(True, owners[1:] != owners[:-1])]


def find_nodes(tokens: np.ndarray, documents: np.ndarray) -> Nodes:
    """Every phrase with two different continuations. Token 0 ends a sentence, and no two such ends are alike.

    Sorting the suffixes puts those under one node side by side (Abouelhoda, Kurtz and Ohlebusch, 2004).
    """
    if not len(tokens):
        return Nodes(*np.zeros((6, 0), dtype=np.int64))
    ends = tokens == 0
    symbols = np.where(ends, tokens.max() + np.cumsum(ends), tokens)
    symbols = symbols.astype(np.min_scalar_type(symbols.max()))
    suffixes = divsufsort(symbols)
    shared = kasai(symbols, suffixes).astype(np.int64)
    keys = np.random.default_rng(0).integers(2**63, size=documents[-1] + 1)  # their sum is the signature of a set
    return Nodes(suffixes, *_walk(shared, documents[suffixes], keys))


@compiled
def _walk(shared: np.ndarray, documents: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Visit the nodes bottom-up. shared[i] is the length of the prefix common to sorted suffixes i and i + 1.

    A document that comes again is subtracted at the lowest node above both occurrences (Hui, 1992), so sums over a
    subtree count it once, and no set of documents is ever built.
    """
    n = len(shared)
    nodes, found = np.empty((5, n), np.int64), 0
    first, length, size, signature = np.zeros((4, n + 1), np.int64)  # the open nodes, the root at 0
    top = 0
    seen_at = np.full(len(keys), -1)
    for leaf in range(n):
        document = documents[leaf]
        if seen_at[document] >= 0:
            above = np.searchsorted(first[: top + 1], seen_at[document], side="right") - 1
            size[above] -= 1
            signature[above] -= keys[document]
        seen_at[document] = leaf
        start, count, total = leaf, 1, keys[document]
        while length[top] > shared[leaf]:
            start, count, total = first[top], count + size[top], total + signature[top]
            nodes[:, found] = start, leaf + 1, length[top], count, total
            found += 1
            top -= 1
        if length[top] < shared[leaf]:
            top += 1
            first[top], length[top], size[top], signature[top] = start, shared[leaf], 0, 0
        size[top] += count
        signature[top] += total
    return nodes[:, :found]
