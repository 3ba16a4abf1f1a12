"""Which groups of rows are related: an unrelated part leaves its topic, and only related topics get a parent.

A part stays if its mean similarity with the rest is at least a share, KINSHIP, of the geometric mean of the mean
similarities within the two. The rows are those of `groups.scaled_to_chance`.
"""

import numpy as np
from numpy.random import Generator
from scipy import sparse

from webclust.clustering.groups import divide, group_sums, similarity_within
from webclust.clustering.labels import by_size, membership
from webclust.clustering.potts import best_partition
from webclust.clustering.products import products
from webclust.progress import progress

KINSHIP = 0.18
BACKGROUND = 0.5  # the similarity that even unrelated texts have, where chance is 1; it is taken off first
PART_RESOLUTIONS = (1.5, 3, 8)  # at which topics are searched for parts that do not belong
LEAST_PART = 4  # rows
PARENT_RESOLUTIONS = (6, 1.5)  # siblings are on average at least this many times as alike as chance
FEW_CLUSTERS = 10  # a level of no more needs no parents
MOST_PARENTS = 0.75  # of the clusters below; a level that joins fewer is not worth showing


def set_apart(rows: sparse.csr_array, labels: np.ndarray, evidence: float, random: Generator) -> np.ndarray:
    """The groups, after each part that is unrelated to the rest of its group has become a group of its own.

    This is how a small topic is found in a large input. With little `evidence`, from 0 to 1, fewer parts leave.
    """
    for resolution in progress(PART_RESOLUTIONS, "Finding topics"):
        parts = divide(rows, labels, resolution, random)
        leaving = np.flatnonzero(_are_unrelated_to_rest(rows, labels, parts, KINSHIP * evidence**0.25))
        labels = by_size(np.where(np.isin(parts, leaving), len(labels) + parts, labels))
    return labels


def parent_levels(rows: sparse.csr_array, labels: np.ndarray, random: Generator) -> list[np.ndarray]:
    """The levels above these clusters, coarsest first. There may be none, and a cluster with no kin stays alone.

    Whole clusters are grouped by the Potts model, so no count is aimed at, and nothing is joined to reach one.
    """
    levels: list[np.ndarray] = []
    for resolution in PARENT_RESOLUTIONS:
        n_clusters = labels.max() + 1
        if n_clusters <= FEW_CLUSTERS:
            break
        sums, sizes = group_sums(rows, labels)
        parents = best_partition(products(sums) - resolution * np.outer(sizes, sizes), random)
        if parents.max() + 1 <= MOST_PARENTS * n_clusters:
            labels = np.append(parents, -1)[labels]
            levels.insert(0, labels)
    return levels


def _least_similarity(within_one: np.ndarray, within_other: np.ndarray, kinship: float) -> np.ndarray:
    """The mean similarity that two groups need between them to be related, given the mean within each."""
    product = np.maximum(within_one - BACKGROUND, 0) * np.maximum(within_other - BACKGROUND, 0)
    return BACKGROUND + kinship * np.sqrt(product)


def _are_unrelated_to_rest(rows: sparse.csr_array, labels: np.ndarray, parts: np.ndarray, kinship: float) -> np.ndarray:
    """For each part, whether it is unrelated to the rest of its group, and both have LEAST_PART rows or more."""
    members = membership(parts)
    first_members = members.indices[members.indptr[:-1]]
    group_of_part = labels[first_members]
    part_sums, part_sizes = group_sums(rows, parts)
    whole_sums, whole_sizes = group_sums(rows, labels)
    rest_sizes = whole_sizes[group_of_part] - part_sizes

    # Total similarities over pairs, from the sums alone: whole = part + rest + twice what is between them.
    part_with_whole = (part_sums @ whole_sums.T)[np.arange(len(part_sizes)), group_of_part]
    between = part_with_whole - part_sums.power(2).sum(axis=1)
    in_part = similarity_within(rows, parts)
    in_rest = similarity_within(rows, labels)[group_of_part] - in_part - 2 * between

    mean_between = between / np.maximum(part_sizes * rest_sizes, 1)
    mean_in_part = in_part / np.maximum(part_sizes * (part_sizes - 1), 1)
    mean_in_rest = in_rest / np.maximum(rest_sizes * (rest_sizes - 1), 1)
    are_large = np.minimum(part_sizes, rest_sizes) >= LEAST_PART
    return are_large & (mean_between < _least_similarity(mean_in_part, mean_in_rest, kinship))
