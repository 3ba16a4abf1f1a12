"""Nested clusters of any unit rows, from a few broad topics down to groups of a few items."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from webclust.clustering.groups import SAMPLE, Rows, find_groups, settle
from webclust.clustering.labels import by_size, fit_to_own, join_clusters, membership, without_small
from webclust.clustering.matrices import canonical, distinct_rows, unit_rows
from webclust.clustering.trials import prepare_trials
from webclust.errors import InputError

BROAD = 1.05  # the resolution of topics: their members are, on average, a little more alike than chance
STEP = 2.2  # from the resolution of one level to the next
LOCAL = 1.2
KINSHIP = 0.18  # a part that is less like the rest of its cluster than this is a topic of its own
LUCK = 1.5
STEADY = 0.3  # runs agree on about 0.05 of a random text's company, and on 0.5 or more of a real one's
MISFIT = 0.15  # an item is in no cluster if its fit is below this share of the median item's
FEW = 10  # so many items need no finer level, and so many clusters no coarser one
MOST_DIVIDED = 2_000  # a level with more clusters is the last
RUNS = 8
APART = (1.5, 3, 8)
BE = 0.5
PMIN = 4
E1 = 0.1
E2 = 0.25


def find_levels(vectors: Any, n_clusters: int | None = None, random_state: int = 0) -> tuple[list[np.ndarray], int]:
    """Label arrays from coarse to fine, each nested in the one before, and the position of the suggested one.

    That level has exactly `n_clusters`, if given. -1 is in no cluster. Equal rows stay together, and the order of the
    rows does not matter.
    """
    unit, random = unit_rows(vectors), np.random.default_rng(random_state)
    firsts, copy_of = distinct_rows(unit)
    if (n_clusters or 0) > len(firsts):
        raise InputError(f"Cannot make {n_clusters} clusters: only {len(firsts)} items differ in their terms.")
    if len(firsts) < 2:
        return [copy_of], 0
    unit = unit[firsts]
    rows = Rows.of(unit)
    labels, steadiness = _topics(rows, random)
    if n_clusters:
        labels = _exactly(n_clusters, unit, rows, labels, random)
    fits = fit_to_own(unit, labels)
    kept = np.where(fits < MISFIT * np.median(fits), -1, labels)
    if n_clusters:
        labels = np.where(np.isin(labels, kept), kept, labels)
    else:
        labels = without_small(np.where(_are_real(unit, labels, fits, steadiness, random), kept, -1), 2)
        repeated = np.flatnonzero((labels < 0) & (np.bincount(copy_of + 1)[1:] >= max(2, len(rows) / 100)))
        labels[repeated] = len(rows) + repeated
    coarser = [labels := by_size(labels)]
    while coarser[0].max() >= FEW:
        coarser.insert(0, join_clusters(unit, coarser[0], (coarser[0].max() + 3) // 3))
    levels = [*coarser, *_finer(rows, labels, random)]
    return [np.append(by_size(level), -1)[copy_of] for level in levels], len(coarser) - 1


def _topics(rows: Rows, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Broad groups, less their parts that are unrelated to the rest; and the steadiness of the sample's rows."""
    labels, steadiness = find_groups(rows, BROAD * rows.evidence**E1, RUNS, random)
    if labels.max() < 0:  # no pair stands out, as among near-copies of one text
        return find_groups(rows, 0.01, 1, random)
    for resolution in APART:
        parts = _divide(rows, labels, resolution, 2 * PMIN, random)
        is_apart = np.append(_kinship(rows, labels, parts) < KINSHIP * rows.evidence**E2, False)
        labels = by_size(np.where(is_apart[parts], len(rows) + parts, labels))
    typical = np.median(np.bincount(labels + 1)[labels[labels >= 0] + 1])
    labels = without_small(labels, min(len(rows) ** 0.5 / 9, typical / 2))
    return settle(rows, labels, random)[0], steadiness


def _kinship(rows: Rows, labels: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """How alike each part and the rest of its cluster are, as a share of how alike each is within itself."""
    members = membership(parts)
    parents, sizes = labels[members.indices[members.indptr[:-1]]], members.sum(axis=1)
    own, whole = rows.sums(parts), rows.sums(labels)
    with_whole = (own.vectors @ whole.vectors.T)[np.arange(len(own)), parents], own.masses * whole.masses[parents]
    inner, between = rows.within(parts), with_whole - own.squares()
    rest = rows.within(labels)[:, parents] - inner - 2 * between
    inner, between, rest = (np.divide(*np.maximum(pairs, 1e-9)) - BE for pairs in (inner, between, rest))
    are_large = np.minimum(sizes, np.bincount(labels + 1)[parents + 1] - sizes) >= PMIN
    return np.where(are_large, between / np.sqrt(np.maximum(inner * rest, 1e-9)), 1)


def _are_real(
    unit: sparse.csr_array, labels: np.ndarray, fits: np.ndarray, steadiness: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Whether each row's cluster is more than luck, which finds groups in any rows.

    Either the runs agreed on it, or it fits its members better than a nearest neighbour would if terms were shuffled.
    """
    sample, order = unit[:SAMPLE], random.permutation(unit[:SAMPLE].nnz)
    shuffled = unit_rows(canonical(sparse.csr_array((sample.data[order], sample.indices[order], sample.indptr))))
    luck = LUCK * np.median(np.partition((shuffled[:200] @ shuffled.T).toarray(), -2)[:, -2])
    members = membership(labels)
    return np.append((members[:, :SAMPLE] @ (steadiness * steadiness.mean() - STEADY**2) > 0) | (members @ (fits - luck) > 0), False)[labels]


def _exactly(k: int, unit: sparse.csr_array, rows: Rows, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """k clusters, joined from the first level that has enough; or, if none has, from a trial of Direct."""
    finer = _finer(rows, labels, random)
    while labels.max() + 1 < k:
        if (labels := next(finer, None)) is None:  # type: ignore[assignment]
            return prepare_trials(unit)(k, random.integers(2**31))[1]
    return settle(rows, join_clusters(unit, labels, k), random)[0] if k > 1 else np.zeros(len(rows), int)


def _finer(rows: Rows, labels: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Ever finer levels. A resolution that adds few clusters gives no level of its own."""
    n_before = labels.max() + 1
    for resolution in [*STEP ** np.arange(1, 9), np.inf]:
        if n_before > MOST_DIVIDED or np.bincount(labels + 1)[1:].max(initial=0) <= FEW:
            break
        labels = _divide(rows, labels, resolution, FEW + 1, random)
        if labels.max() + 1 >= 1.5 * n_before:
            n_before = labels.max() + 1
            yield labels
    if labels.max() + 1 > n_before:
        yield labels


def _divide(rows: Rows, labels: np.ndarray, resolution: float, least: int, random: np.random.Generator) -> np.ndarray:
    """The groups within each cluster of at least `least` rows. One that holds fewer than two groups stays whole."""
    parts, members, cohesions = labels.copy(), membership(labels), rows.cohesion(labels)
    for cluster in np.flatnonzero(members.sum(axis=1) >= least):
        own = members.indices[members.indptr[cluster] : members.indptr[cluster + 1]]
        # Far above its own cohesion, a loose cluster would fall to dust.
        found = find_groups(rows[own], min(resolution, LOCAL * cohesions[cluster]), 1, random)[0]
        if found.max() > 0:
            parts[own] = np.where(found < 0, -1, len(rows) * (cluster + 1) + found)
    return by_size(parts)
