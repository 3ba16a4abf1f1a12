"""Telling real clusters from those that a search finds even in random rows."""

import numpy as np
from numpy.random import Generator
from scipy import sparse

from webclust.clustering.groups import SAMPLE, cohesion
from webclust.clustering.labels import fit_to_own, membership, without_small
from webclust.clustering.matrices import canonical, unit_rows

LEAST_STABILITY = 0.3  # runs agree on about 0.05 of a random text's fellow members, and on 0.5 or more of a real one's
LEAST_EXCESS = 1.1  # times the similarity that the members' degrees explain; groups of random rows reach about 1.05
LEAST_FIT = 1.5  # times the cosine that a row of shuffled words has with its nearest neighbour
N_PROBES = 200  # shuffled rows whose nearest neighbour is looked up


def without_noise(
    unit: sparse.csr_array, rows: sparse.csr_array, labels: np.ndarray, stability: np.ndarray, random: Generator
) -> np.ndarray:
    """The labels, with -1 for the members of a cluster that is neither stable nor tight, and for a cluster of one.

    A cluster is stable if the runs that voted agreed on it: the geometric mean of its own `stability` and the whole
    sample's is high enough. Runs also agree on a group of mere hubs, so that does not count. A cluster is tight if its
    members fit it far better than shuffled rows fit their nearest. `rows` are the `unit` rows, scaled to chance.
    """
    members = membership(labels)
    sampled_members = members[:, :SAMPLE]
    mean_stability = sampled_members @ stability / np.maximum(sampled_members.sum(axis=1), 1)
    is_stable = mean_stability * stability.mean() > LEAST_STABILITY**2
    is_stable &= _are_more_than_hubs(rows, labels)
    mean_fit = members @ fit_to_own(unit, labels) / np.maximum(members.sum(axis=1), 1)
    is_tight = mean_fit > LEAST_FIT * _nearest_by_chance(unit[:SAMPLE], random)
    real_clusters = np.flatnonzero(is_stable | is_tight)
    return without_small(np.where(np.isin(labels, real_clusters), labels, -1), 2)


def _are_more_than_hubs(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Whether each cluster's members are more alike than follows from their being like everything.

    A row's degree is its mean similarity with all the others. Without topics, a pair has their degrees' product.
    """
    with_all = rows @ rows.sum(axis=0, dtype=float)
    with_itself = rows.power(2).sum(axis=1)
    degrees = (with_all - with_itself) / (len(labels) - 1)
    members = membership(labels)
    mean_degrees = members @ degrees / np.maximum(members.sum(axis=1), 1)
    return cohesion(rows, labels) > LEAST_EXCESS * mean_degrees**2


def _nearest_by_chance(unit: sparse.csr_array, random: Generator) -> float:
    """The median cosine of a row with its nearest neighbour, once all entries are dealt out to the rows at random."""
    order = random.permutation(unit.nnz)
    dealt = sparse.csr_array((unit.data[order], unit.indices[order], unit.indptr), unit.shape)
    shuffled = unit_rows(canonical(dealt))
    cosines = (shuffled[:N_PROBES] @ shuffled.T).toarray()
    np.fill_diagonal(cosines, 0)
    return float(np.median(cosines.max(axis=1)))
