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
        if len(places) == self.size[node]:
            return places
        owners = documents[places]
        is_first = np.append(True, owners[1:] != owners[:-1])
        return places[is_first]


def find_nodes(tokens: np.ndarray, documents: np.ndarray) -> Nodes:
    """Every phrase with two different continuations. Token 0 ends a sentence, and no two such ends are alike.

    Sorting the suffixes puts those under one node side by side (Abouelhoda, Kurtz and Ohlebusch, 2004).
    `documents` gives each token's document, in rising order.
    """
    if not len(tokens):
        return Nodes(*np.zeros((6, 0), dtype=np.int64))
    is_end = tokens == 0
    symbols = np.where(is_end, tokens.max() + np.cumsum(is_end), tokens)
    symbols = symbols.astype(np.min_scalar_type(symbols.max()))
    suffixes = divsufsort(symbols)
    common = kasai(symbols, suffixes).astype(np.int64)

    n_documents = documents[-1] + 1
    keys = np.random.default_rng(0).integers(2**63, size=n_documents)  # their sum is the signature of a set
    last_seen = np.full(n_documents, -1)
    found = np.zeros((5, len(tokens)), np.int64)  # there are fewer nodes than tokens
    path = np.zeros((4, len(tokens) + 1), np.int64)
    n_found = _walk(common, documents[suffixes], keys, last_seen, tuple(path), found)
    return Nodes(suffixes, *found[:, :n_found])


@compiled
def _walk(
    common: np.ndarray, documents: np.ndarray, keys: np.ndarray, last_seen: np.ndarray, path: tuple, found: np.ndarray
) -> int:
    """Visit the leaves in order, write each node into a column of `found` after its last leaf, and count the nodes.

    Leaf i is the i-th sorted suffix, and common[i] is the length of the prefix that it shares with the next. `path`
    is a stack of the nodes above the current leaf, with the root at 0. A node's size and signature are sums over its
    leaves. A document that comes again is subtracted at the lowest node above both of its leaves (Hui, 1992), so each
    sum counts it once, and no set of documents is ever built.
    """
    first, length, size, signature = path
    top = 0
    n_found = 0
    for leaf in range(len(common)):
        document = documents[leaf]
        if last_seen[document] >= 0:
            above_both = _last_at_most(first, top, last_seen[document])
            size[above_both] -= 1
            signature[above_both] -= keys[document]
        last_seen[document] = leaf

        # The finished subtree is at first the leaf alone. It grows by each node that the next leaf is not under.
        finished_first = leaf
        finished_size = 1
        finished_signature = keys[document]
        while length[top] > common[leaf]:
            finished_first = first[top]
            finished_size += size[top]
            finished_signature += signature[top]
            found[0, n_found] = finished_first
            found[1, n_found] = leaf + 1
            found[2, n_found] = length[top]
            found[3, n_found] = finished_size
            found[4, n_found] = finished_signature
            n_found += 1
            top -= 1
        if length[top] < common[leaf]:  # it parts from the next leaf at a new node
            top += 1
            first[top] = finished_first
            length[top] = common[leaf]
            size[top] = 0
            signature[top] = 0
        size[top] += finished_size
        signature[top] += finished_signature
    return n_found


@compiled
def _last_at_most(rising: np.ndarray, high: int, value: int) -> int:
    """The last position up to `high` that holds at most `value`. np.searchsorted would take a second to compile."""
    low = 0
    while low < high:
        middle = (low + high + 1) // 2
        if rising[middle] <= value:
            low = middle
        else:
            high = middle - 1
    return low
