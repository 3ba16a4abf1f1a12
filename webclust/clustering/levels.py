"""Nested clusters of any unit rows, from a few broad topics down to groups of a few items."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

from webclust.clustering.groups import SAMPLE, Rows, find_groups, settle
from webclust.clustering.labels import by_size, fit_to_own, join_clusters, membership, without_small
from webclust.clustering.matrices import canonical, distinct_rows, unit_rows
from webclust.clustering.trials import prepare_trials
from webclust.errors import InputError
from webclust.progress import progress

BROAD, RUNS = 1.05, 8  # the resolution of topics, a little above chance; and how many runs vote on them
PARTS = (1.5, 3, 8)  # the resolutions at which topics are searched for parts that do not belong
KINSHIP, LEAST_PART = 0.18, 4  # such a part is less like the rest than this, and has at least so many items
LOOSE = 0.9  # a topic whose broadest parts keep this share of its gain only lumps them together
STEP = 2  # from the resolution of one finer level to the next
ENOUGH = 10_000  # entries. With fewer, as in one list of results, unrelated words are weak evidence of two topics
STEADY = 0.3  # runs agree on about 0.05 of a random text's company, and on 0.5 or more of a real one's
MISFIT = 0.15  # an item is in no cluster if its fit is below this share of the median item's
FEW, MANY = 10, 2_000  # a few clusters need no coarser level, and many get no finer one


def find_levels(
    vectors: Any, n_clusters: int | None = None, random_state: int = 0, detail: float = 1.0
) -> tuple[list[np.ndarray], int]:
    """Label arrays from coarse to fine, each nested in the one before, and the position of the suggested one.

    That level has exactly `n_clusters`, if given; `detail` multiplies its resolution. -1 is in no cluster. Equal rows
    stay together, and the order of the rows does not matter.
    """
    unit, random = unit_rows(vectors), np.random.default_rng(random_state)
    firsts, copy_of = distinct_rows(unit)
    if (n_clusters or 0) > len(firsts):
        raise InputError(f"Cannot make {n_clusters} clusters: only {len(firsts)} items differ in their terms.")
    if len(firsts) < 2:
        return [copy_of], 0
    unit = unit[firsts]
    rows = Rows.of(unit, evidence := min(1, unit.nnz / ENOUGH))
    labels, steadiness = _topics(rows, detail, evidence, random)
    if n_clusters:
        labels = _exactly(n_clusters, unit, rows, labels, random)
    fits = fit_to_own(unit, labels)
    kept = np.where(fits < MISFIT * np.median(fits), -1, labels)
    if n_clusters:  # a count that was asked for is kept, even if a cluster is one odd item
        labels = np.where(np.isin(labels, kept), kept, labels)
    else:
        labels = without_small(np.where(_are_real(unit, labels, fits, steadiness, random), kept, -1), 2)
        is_repeated = (labels < 0) & (np.bincount(copy_of + 1)[1:] >= max(2, len(rows) / 100))
        labels[is_repeated] = len(rows) + np.flatnonzero(is_repeated)
    coarser = [labels := by_size(labels)]
    while FEW <= coarser[0].max() <= 2 * MANY:
        coarser.insert(0, join_clusters(unit, coarser[0], coarser[0].max() // 3 + 1))
    levels, finer = coarser.copy(), list(_finer(rows, labels, random))
    for parts in finer[:-1]:
        if (shown := _unless_shavings(levels[-1], parts)).max() > levels[-1].max():
            levels.append(shown)
    return [np.append(by_size(level), -1)[copy_of] for level in [*levels, *finer[-1:]]], len(coarser) - 1


def _unless_shavings(labels: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """The parts, but a cluster that only loses a few stray items stays whole until a finer level really divides it."""
    sizes, is_large = np.bincount(labels + 1), (parts >= 0) & (np.bincount(parts + 1)[parts + 1] >= 2 * LEAST_PART)
    n_large = np.bincount(labels[is_large][np.unique(parts[is_large], return_index=True)[1]] + 1, minlength=len(sizes))
    is_whole = (n_large == 1) & (np.bincount(labels + 1, is_large) >= 0.9 * sizes)
    return by_size(np.where(is_whole[labels + 1], labels + len(parts), parts))


def _topics(rows: Rows, detail: float, evidence: float, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Broad groups, with the parts that are unrelated to the rest set apart; and the sample's steadiness."""
    labels, steadiness = find_groups(rows, detail * BROAD * evidence**0.1, RUNS, random)
    if labels.max() < 0:  # no pair stands out, as among near-copies of one text
        return find_groups(rows, 0.01, 1, random)
    for finer in progress(PARTS, "Finding topics"):
        parts = _divide(rows, labels, finer, 2 * LEAST_PART, random)
        is_apart = np.append(_are_apart(rows, labels, parts, evidence, finer == PARTS[0]), False)
        labels = by_size(np.where(is_apart[parts], len(rows) + parts, labels))
    # A crumb is tiny both beside the whole and beside the typical item's cluster.
    crumb = min(len(rows) ** 0.5 / 9, np.median(np.bincount(labels + 1)[labels[labels >= 0] + 1]) / 2)
    return settle(rows, without_small(labels, crumb), random)[0], steadiness


def _are_apart(rows: Rows, labels: np.ndarray, parts: np.ndarray, evidence: float, broadest: bool) -> np.ndarray:
    """Which parts are far less like the rest of their cluster than each is like itself, or are only lumped together."""
    members, own, whole = membership(parts), rows.sums(parts), rows.sums(labels)
    parents, sizes = labels[members.indices[members.indptr[:-1]]], members.sum(axis=1)
    with_whole = (own.vectors @ whole.vectors.T)[np.arange(len(own)), parents], own.masses * whole.masses[parents]
    inner, between, total = rows.within(parts), with_whole - own.squares, rows.within(labels)[:, parents]
    are_lumped = np.bincount(parents, inner[0] - inner[1])[parents] > LOOSE * (total[0] - total[1])
    rest = total - inner - 2 * between
    # Unrelated texts still share about half of what chance gives.
    inner, between, rest = (np.divide(*np.maximum(pairs, 1e-9)) - 0.5 for pairs in (inner, between, rest))
    are_large = np.minimum(sizes, np.bincount(labels + 1)[parents + 1] - sizes) >= LEAST_PART
    are_unrelated = between < KINSHIP * evidence**0.25 * np.sqrt(np.maximum(inner * rest, 0))
    return are_large & are_unrelated | are_lumped & (broadest and evidence == 1)


def _are_real(unit: Any, labels: np.ndarray, fits: np.ndarray, steadiness: np.ndarray, random: Generator) -> np.ndarray:
    """Whether each row's cluster is more than luck, which finds groups in any rows.

    Either the runs agreed on it, or it fits its members far better than their nearest neighbours would by chance.
    """
    sample, members = unit[:SAMPLE], membership(labels)
    order = random.permutation(sample.nnz)
    shuffled = unit_rows(canonical(sparse.csr_array((sample.data[order], sample.indices[order], sample.indptr))))
    luck = np.median(np.partition((shuffled[:200] @ shuffled.T).toarray(), -2)[:, -2])
    are_steady = members[:, :SAMPLE] @ (steadiness * steadiness.mean() - STEADY**2) > 0
    return np.append(are_steady | (members @ (fits - 1.5 * luck) > 0), False)[labels]


def _exactly(k: int, unit: sparse.csr_array, rows: Rows, labels: np.ndarray, random: Generator) -> np.ndarray:
    """k clusters, joined from the first level that has enough; or, if none has, from a trial of Direct."""
    enough = (level for level in chain([labels], _finer(rows, labels, random)) if level.max() + 1 >= k > 1)
    if (found := next(enough, None)) is None:
        return prepare_trials(unit)(k, int(random.integers(2**31)))[1]
    return settle(rows, join_clusters(unit, by_size(found), k), random)[0]


def _finer(rows: Rows, labels: np.ndarray, random: Generator) -> Iterator[np.ndarray]:
    """Ever finer levels. Clusters of a few items wait for the last, and a step that adds few clusters is no level."""
    n_before = labels.max() + 1
    for resolution in progress([*STEP ** np.arange(1, 7), np.inf], "Finding finer levels"):
        is_last = resolution == np.inf
        labels = _divide(rows, labels, resolution, 2 * LEAST_PART if is_last else FEW + 1, random)
        if labels.max() + 1 > n_before * (1 if is_last else 1.4):
            yield labels
            if (n_before := labels.max() + 1) > MANY:
                return


def _divide(rows: Rows, labels: np.ndarray, resolution: float, least: int, random: Generator) -> np.ndarray:
    """The groups within each cluster of at least `least` rows. One that holds fewer than two groups stays whole."""
    parts, members = labels.copy(), membership(labels)
    large = np.flatnonzero(members.sum(axis=1) >= least)
    for cluster, cohesion in zip(large, rows.cohesion(labels)[large] if len(large) else [], strict=True):
        own = members.indices[members.indptr[cluster] : members.indptr[cluster + 1]]
        # At most, it is divided as if it were the whole input: far above that, a loose cluster would fall to dust.
        found = find_groups(rows[own], min(resolution, BROAD * cohesion), 1, random)[0]
        if found.max() > 0:
            parts[own] = np.where(found < 0, -1, len(rows) * (cluster + 1) + found)
    return by_size(parts)
