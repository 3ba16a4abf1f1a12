"""Corrections to a tree, made on its table of node ids: a row for each level, and a column for each item.

Each function changes the table in place, and keeps every level nested in the one before.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from webclust.topics.placement import closest


def merge(ids: np.ndarray, level: int, clusters: Sequence[int]) -> None:
    """Join clusters under the first one's id and parent. What was within them stays apart at the finer levels."""
    members = np.flatnonzero(np.isin(ids[level], clusters))
    fresh = ids.max() + 1 + np.unique(ids[level, members], return_inverse=True)[1]
    ids[: level + 1, members] = ids[: level + 1, [np.argmax(ids[level] == clusters[0])]]
    for row in ids[level + 1 :]:
        is_undivided = np.isin(row[members], clusters)
        row[members] = clusters[0] if is_undivided.all() else np.where(is_undivided, fresh, row[members])


def split(ids: np.ndarray, level: int, cluster: int, parts: np.ndarray) -> None:
    """Divide a cluster's members into parts 0, 1, ..., of which part 0 keeps the id."""
    members = np.flatnonzero(ids[level] == cluster)
    ids[level, members] = np.where(parts == 0, cluster, ids.max() + parts)
    ids[:level][ids[:level] == cluster] = ids.max() + 1
    finer = ids[level + 1 :, members]
    for node in np.unique(finer[(finer >= 0) & (finer != cluster)]):  # one that is cut keeps its id where most of it is
        cut = np.bincount(parts[(finer == node).any(axis=0)]).argmax()
        finer = np.where((finer == node) & (parts != cut), max(ids.max(), finer.max()) + 1 + parts, finer)
    ids[level + 1 :, members] = np.where(finer == cluster, ids[level, members], finer)


def move(ids: np.ndarray, level: int, items: np.ndarray, cluster: int, vectors: sparse.csr_array) -> None:
    """Put items in a cluster, and at each finer level in the nearest part of where they then are. -1 is none."""
    if cluster < 0:
        ids[:, items] = -1
        return
    items = items[ids[level, items] != cluster]
    ids[: level + 1, items] = ids[: level + 1, [np.argmax(ids[level] == cluster)]]
    ids[level + 1 :, items] = -1
    for above, row in zip(ids[level:], ids[level + 1 :], strict=False):
        for parent in np.setdiff1d(above[items], [-1]):
            arrivals, residents = items[above[items] == parent], np.flatnonzero(above == parent)
            is_undivided = parent in row[residents]
            row[arrivals] = (
                parent if is_undivided else closest(vectors[arrivals], vectors[residents], row[residents])[0]
            )


def absorb_only_children(ids: np.ndarray, level: int, kept: Collection[int]) -> None:
    """Below a level, drop each node that holds all of its parent, unless it is to be kept."""
    for above, row in zip(ids[level:], ids[level + 1 :], strict=False):
        is_whole = (row >= 0) & (np.bincount(row + 1)[row + 1] == np.bincount(above + 1)[above + 1])
        np.copyto(row, above, where=is_whole & ~np.isin(row, list(kept)))
