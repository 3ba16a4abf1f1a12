"""Nested clusters of any unit rows: `auto`'s topics, the levels below them, and parents over related ones."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

from webclust.clustering.clarity import Clarity
from webclust.clustering.groups import TOPIC_RESOLUTION, divide, find_groups, scaled_to_chance, settle
from webclust.clustering.kinship import parent_levels, set_apart
from webclust.clustering.labels import by_size, closest, join_clusters, without_small
from webclust.clustering.matrices import distinct_rows, unit_rows
from webclust.clustering.noise import without_noise
from webclust.clustering.trials import prepare_trials
from webclust.errors import InputError
from webclust.progress import progress

N_VOTES = 8  # runs that vote on the topics, so that the seed hardly matters
ENOUGH_ENTRIES = 10_000  # with fewer, as in one list of results, unshared words are weak evidence of two topics
SMALLEST_TOPIC = 0.11  # times the square root of the number of rows: 6 of 3,000, or 35 of 100,000
FINER_RESOLUTIONS = (2, 4, 8, 16, 32, np.inf)
LEAST_GROWTH = 1.4  # a level has this many times the clusters of the one before, or it is not worth showing
MOST_CLUSTERS = 2_000  # a level with more gets no finer one
MANY_TOPICS = 50  # a finer level is suggested only if it has about this many clusters, or more
WORTH_OF_DETAIL = 0.1  # twice the clusters are worth losing 7% of the neighbours, since 2 ** 0.1 = 1.07
WORTH_OF_EVEN_SIZES = 0.03  # the same power where the count is given, and only the clusters' sizes can differ
KMEANS_ROUNDS = 6


def find_levels(vectors: Any, n_clusters: int | None = None, random_state: int = 0) -> tuple[list[np.ndarray], int]:
    """Label arrays from coarse to fine, each nested in the one before, and the position of the suggested one.

    That level has exactly `n_clusters`, if given. -1 is in no cluster. Equal rows stay together, and the order of the
    rows does not matter. Notebook 07 builds the same method by hand, and shows what each step is worth.
    """
    all_rows = unit_rows(vectors)
    firsts, copy_of = distinct_rows(all_rows)
    if n_clusters and n_clusters > len(firsts):
        raise InputError(f"Cannot make {n_clusters} clusters: only {len(firsts)} items differ in their terms.")
    if len(firsts) < 2:
        return [copy_of], 0
    unit = all_rows[firsts]
    random = np.random.default_rng(random_state)
    evidence = min(1, unit.nnz / ENOUGH_ENTRIES)
    rows = scaled_to_chance(unit, evidence)

    topics, stability = _topics(rows, evidence, random)
    if n_clusters:
        suggested = _exactly(n_clusters, unit, rows, topics, random)
        from_suggested = [suggested, *_finer_levels(rows, suggested, random)]
    else:
        topics = without_noise(unit, rows, topics, stability, random)
        topics = _with_repeated_rows(topics, copy_of)
        ladder = [topics, *_finer_levels(rows, topics, random)]
        from_suggested = ladder[_clearest(unit, ladder) :]
    parents = parent_levels(rows, from_suggested[0], random)

    levels = [np.append(by_size(labels), -1)[copy_of] for labels in [*parents, *from_suggested]]
    return levels, len(parents)


def _topics(rows: sparse.csr_array, evidence: float, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Broad groups, with the parts that are unrelated to the rest set apart; and the sample's stability."""
    resolution = TOPIC_RESOLUTION * evidence**0.1  # a little lower where there is little text
    labels, stability = find_groups(rows, resolution, random, N_VOTES)
    if labels.max() < 0:  # no pair stands out, as among near-copies of one text, so any shared word will do
        return find_groups(rows, 0.01, random)
    labels = set_apart(rows, labels, evidence, random)
    labels, _ = settle(rows, without_small(labels, _least_size(labels)), random)
    return labels, stability


def _least_size(labels: np.ndarray) -> float:
    """A topic is too small to keep if it is tiny both beside the whole and beside the typical item's topic."""
    placed = labels[labels >= 0]
    typical_size = np.median(np.bincount(placed)[placed])
    return min(SMALLEST_TOPIC * np.sqrt(len(labels)), typical_size / 2)


def _with_repeated_rows(labels: np.ndarray, copy_of: np.ndarray) -> np.ndarray:
    """A row in no cluster becomes one if it stands for a hundredth of the items, and for two at least."""
    n_copies = np.bincount(copy_of[copy_of >= 0])
    is_repeated = (labels < 0) & (n_copies >= max(2, len(labels) / 100))
    own_label = len(labels) + np.arange(len(labels))
    return by_size(np.where(is_repeated, own_label, labels))


def _finer_levels(rows: sparse.csr_array, labels: np.ndarray, random: Generator) -> Iterator[np.ndarray]:
    """Ever finer levels, each made by dividing every cluster at twice the last resolution."""
    n_shown = labels.max() + 1
    for resolution in progress(FINER_RESOLUTIONS, "Finding finer levels"):
        if n_shown > MOST_CLUSTERS:
            return
        labels = divide(rows, labels, resolution, random)
        n_clusters = labels.max() + 1
        growth_needed = 1 if resolution == np.inf else LEAST_GROWTH
        if n_clusters > growth_needed * n_shown:
            n_shown = n_clusters
            yield labels


def _clearest(unit: sparse.csr_array, ladder: list[np.ndarray]) -> int:
    """The position of the level to suggest: the topics, unless a level of many close topics is clearer still."""
    candidates = [0] + [depth for depth, labels in enumerate(ladder) if depth and labels.max() >= MANY_TOPICS]
    if len(candidates) == 1:
        return 0
    clarity = Clarity(unit, WORTH_OF_DETAIL)
    return max(candidates, key=lambda depth: clarity.of(ladder[depth]))


def _exactly(
    k: int, unit: sparse.csr_array, rows: sparse.csr_array, topics: np.ndarray, random: Generator
) -> np.ndarray:
    """k clusters: the first level that has enough is joined down to k, and its rows then settle among those k.

    The Potts model favours topics of unequal size, which is wrong for many close topics of a like size. So for many
    clusters, k-means from the next finer level is tried too, and the clearer of the two partitions is kept.
    """
    ladder = chain([topics], _finer_levels(rows, topics, random))
    with_enough = (by_size(labels) for labels in ladder if labels.max() + 1 >= k > 1)
    first = next(with_enough, None)
    if first is None:  # no level has that many, so a trial of Direct makes them
        return prepare_trials(unit)(k, int(random.integers(2**31)))[1]
    by_potts, _ = settle(rows, join_clusters(unit, first, k), random)
    if k < MANY_TOPICS:
        return by_potts
    by_k_means = _k_means(unit, join_clusters(unit, next(with_enough, first), k))
    return max([by_potts, by_k_means], key=Clarity(unit, WORTH_OF_EVEN_SIZES).of)


def _k_means(unit: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """The labels after some rounds of moving each row to the nearest centre, for as long as no cluster is emptied."""
    n_clusters = labels.max() + 1
    for _ in range(KMEANS_ROUNDS):
        moved, _ = closest(unit, unit, labels)
        if np.array_equal(moved, labels) or len(np.unique(moved[moved >= 0])) < n_clusters:
            break
        labels = moved
    return labels
