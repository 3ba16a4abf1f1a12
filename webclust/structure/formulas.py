"""Formulas (1) to (4) of Yan et al. (2009), reconstructed from a damaged text. Each gives a row for each tree.

`in_nodes` counts each keyword in each node of each tree in turn, and `positions` has a weight for each such node.
A `support` is the share of the training trees that hold a subtree (DF / N) or a keyword (n / N).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags

from webclust.clustering.matrices import unit_rows
from webclust.records import TEXT_LABEL, Tree
from webclust.structure.scopes import Forest, ScopeList

Weights = NDArray[np.float64]


def position_weights(tree: Tree) -> Weights:
    """The root weighs 1, and each node shares its weight equally among its children. The leaves add up to 1."""
    n_children = Counter(tree.parents)
    weights = [1.0]
    for parent in tree.parents[1:]:
        weights.append(weights[parent] / n_children[parent])
    return np.array(weights)


def structure_weights(counts: csr_matrix, support: Weights) -> csr_matrix:
    """(1) ds(s) = TF(s) ln(N / DF(s) + 0.5), from each subtree's count TF in each tree and its support DF / N."""
    return counts @ diags(np.log(1 / support + 0.5))


def keyword_frequencies(trees: Sequence[Tree], in_nodes: csr_matrix, positions: Weights) -> csr_matrix:
    """(2) TF(k) = the sum, over a tree's leaves, of the leaf's position weight times its count of k."""
    nodes = np.arange(len(positions))
    tree_starts = np.cumsum([0, *(len(tree.labels) for tree in trees)])
    weight_in_tree = csr_matrix((positions, nodes, tree_starts), shape=(len(trees), len(nodes)))
    return weight_in_tree @ in_nodes


def content_weights(frequencies: csr_matrix, support: Weights) -> csr_matrix:
    """(3) W(k) = TF(k) ln(N / n(k)), scaled to unit length, where a keyword's support is n(k) / N."""
    return csr_matrix(unit_rows(frequencies @ diags(np.log(1 / support))))


def joint_weights(trees: Sequence[Tree], in_nodes: csr_matrix, positions: Weights, covers: Weights) -> csr_matrix:
    """(4) W(k) = the sum over subtrees s of ds(s) TF(k, s), where TF(k, s) is (2) over the leaves that s matches.

    Summed leaf by leaf instead, that is (2) with each position weight stretched by the leaf's `cover`.
    """
    return keyword_frequencies(trees, in_nodes, positions * covers)


def cover(forest: Forest, found: list[list[ScopeList]], ds: csr_matrix) -> Weights:
    """For each node, the sum of ds(s) over the subtrees s that match it. A `#text` leaf is matched with its element.

    `found` has each subtree's scope lists, and `ds` its weight by formula (1) in each tree.
    """
    total = np.zeros(len(forest.labels))
    by_subtree = ds.tocsc()
    for subtree, lists in enumerate(found):
        if not lists:
            continue
        stored = slice(by_subtree.indptr[subtree], by_subtree.indptr[subtree + 1])
        ds_in_tree = np.zeros(forest.n_trees)
        ds_in_tree[by_subtree.indices[stored]] = by_subtree.data[stored]
        nodes = np.concatenate([nodes for scopes in lists for nodes in scopes.matched()])
        total[nodes] += ds_in_tree[forest.trees[nodes]]  # a node listed twice is added to once
    if TEXT_LABEL in forest.codes:
        is_text = forest.labels == forest.codes[TEXT_LABEL]
        total[is_text] = total[forest.parents[is_text]]
    return total
