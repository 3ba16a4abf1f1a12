"""Nested clusters of any unit rows, from a few broad topics down to groups of a few items."""

from typing import Any

import numpy as np

from webclust.clustering.consensus import consensus
from webclust.clustering.labels import by_size, centroids, nearest
from webclust.clustering.matrices import distinct_rows, unit_rows


def find_levels(vectors: Any, n_clusters: int | None = None, random_state: int = 0) -> tuple[list[np.ndarray], int]:
    """Label arrays from coarse to fine, each nested in the one before, and the position of the suggested one."""
    rows = unit_rows(vectors)
    firsts, copy_of = distinct_rows(rows)
    if not len(firsts):
        return [copy_of], 0
    rows, random = rows[firsts], np.random.default_rng(random_state)
    sample = rows[:3200]
    found = consensus([sample], n_clusters and min(n_clusters, len(firsts)), random)
    found = np.r_[found, nearest(rows[3200:], centroids(sample, found))]
    finer = np.full(len(found), -1)
    for cluster in np.flatnonzero(np.bincount(found[found >= 0]) >= 20):
        members = np.flatnonzero(found == cluster)[:1000]
        parts = consensus([rows[members]], 3, random)
        finer[members] = np.where(parts < 0, -1, parts + 3 * cluster)
    return [np.append(by_size(labels), -1)[copy_of] for labels in (found, finer) if labels.max() >= 0], 0
