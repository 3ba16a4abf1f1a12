"""Groups of rows that are more alike than chance, in time linear in the rows.

A pair of rows gains its similarity, less `resolution` times what chance would give it, and a partition gains the sum
over the pairs within its groups: the Potts model (Reichardt and Bornholdt, 2006). A higher resolution gives smaller and
tighter groups. Rows are scaled so that their dot product is that similarity, and what chance gives is 1.
"""

import numpy as np
from numpy.random import Generator
from scipy import sparse

from webclust.clustering.labels import by_size, membership, without_small
from webclust.clustering.potts import agreed_partition, best_partition
from webclust.clustering.products import products

SAMPLE = 1_500  # rows whose every pair is compared
TOPIC_RESOLUTION = 1.03  # a little above chance
DAMPING = 0.45  # the power of its degree by which a row is divided
CHOOSINESS = 0.2  # a row joins a group if it is more alike than chance by this power of the group's own cohesion
LEAST_DIVISIBLE = 8  # rows in a group
LOWEST_DEGREE = 0.05  # of the mean, so that a row that resembles nothing is not lengthened without limit
MOST_ROUNDS = 6
SETTLED_SHARE = 0.005  # rounds stop once no more of the rows move
MOVING_SHARE = 0.7  # of the rows, in one round; if all moved at once, pairs would swap groups for ever
BATCH = 4_000


def scaled_to_chance(unit: sparse.csr_array, evidence: float) -> sparse.csr_array:
    """Unit rows, with hubs shortened, and all scaled so that the mean product of two different rows is 1.

    A hub resembles everything, and would gather a vague group around it. So each row is divided by a power of its
    degree, the sum of its cosines with the others, as far as the `evidence`, from 0 to 1, allows.
    """
    degrees = np.maximum(unit @ unit.sum(axis=0, dtype=float) - 1, 1e-9)
    relative_degrees = np.maximum(degrees / degrees.mean(), LOWEST_DEGREE)
    lengths = relative_degrees ** -(DAMPING * evidence)
    damped = sparse.diags_array(lengths, dtype=np.float32) @ unit
    [mean_product] = cohesion(damped, np.zeros(len(degrees), int))
    return damped * np.float32(max(mean_product, 1e-6) ** -0.5)


def group_sums(rows: sparse.csr_array, labels: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Each group's sum and size. The product of two sums is the total similarity of the pairs between those groups."""
    members = membership(labels).astype(np.float32)
    return members @ rows, np.diff(members.indptr).astype(float)


def similarity_within(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """The total similarity of the ordered pairs of different members of each group: |sum|² - the sum of |row|²."""
    sums, _ = group_sums(rows, labels)
    return _squared_lengths(sums) - membership(labels) @ _squared_lengths(rows)


def cohesion(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """The mean similarity of two members of each group, or 0 for a group of one."""
    sizes = np.bincount(labels[labels >= 0])
    n_pairs = sizes * (sizes - 1)
    return np.where(n_pairs > 0, similarity_within(rows, labels) / np.maximum(n_pairs, 1), 0)


def find_groups(
    rows: sparse.csr_array, resolution: float, random: Generator, n_runs: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Labels, with -1 for a row on its own; and the stability of the first rows, which are the sample.

    `n_runs` runs vote on the sample's groups, and the other rows join those. The rows that fit worst may be of a topic
    that the sample missed, so they are then grouped again, beside the groups so far.
    """
    n_rows = rows.shape[0]
    sample = rows[:SAMPLE] if n_rows > SAMPLE else rows
    labels = np.full(n_rows, -1)
    labels[:SAMPLE], stability = agreed_partition(products(sample) - np.float32(resolution), n_runs, random)
    if n_rows > SAMPLE:
        labels, gains = settle(rows, without_small(labels, 2), random)
        worst = np.argsort(gains, kind="stable")[: min(SAMPLE, n_rows // 4)]
        labels[worst] = n_rows + worst
        labels = by_size(labels)
        sums, sizes = group_sums(rows, labels)
        joined = best_partition(products(sums) - resolution * np.outer(sizes, sizes), random)
        labels = np.append(joined, -1)[labels]
        labels, _ = settle(rows, without_small(labels, 2), random)
    return without_small(labels, 2), stability


def divide(rows: sparse.csr_array, labels: np.ndarray, resolution: float, random: Generator) -> np.ndarray:
    """The groups within each group. One that is small, or holds fewer than two groups, stays whole."""
    parts = labels.copy()
    members = membership(labels)
    # At most, a group is divided as if it were the whole input. Far above that, a loose one would fall into pairs.
    resolutions = np.minimum(resolution, TOPIC_RESOLUTION * cohesion(rows, labels))
    for group in np.flatnonzero(np.diff(members.indptr) >= LEAST_DIVISIBLE):
        own = members.indices[members.indptr[group] : members.indptr[group + 1]]
        found, _ = find_groups(rows[own], resolutions[group], random)
        if found.max() > 0:
            first_free_label = len(labels) * (group + 1)
            parts[own] = np.where(found < 0, -1, first_free_label + found)
    return by_size(parts)


def settle(rows: sparse.csr_array, labels: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Move each row to the group where it gains most, or to none. No group is emptied. Gives the gains as well."""
    n_rows = rows.shape[0]
    gains = np.zeros(n_rows)
    if labels.max() < 0:
        return labels, gains
    for _ in range(MOST_ROUNDS):
        best, gains = _best_groups(rows, labels)
        may_move = (labels < 0) | (random.random(n_rows) < MOVING_SHARE)
        wanted = np.where(gains > 1e-6, best, -1)
        moved = np.where(may_move, wanted, labels)
        while True:
            was_emptied = (labels >= 0) & ~np.isin(labels, moved)
            if not was_emptied.any():
                break
            moved[was_emptied] = labels[was_emptied]
        share_moved = np.mean(moved != labels)
        labels = moved
        if share_moved <= SETTLED_SHARE:
            break
    return labels, gains


def _best_groups(rows: sparse.csr_array, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the group whose other members give it the greatest total gain, and that gain."""
    sums, sizes = group_sums(rows, labels)
    resolutions = np.maximum(cohesion(rows, labels), 1) ** CHOOSINESS
    by_term = sums.tocsc()
    with_itself = _squared_lengths(rows)
    best = np.zeros(len(labels), int)
    gains = np.zeros(len(labels))
    for start in range(0, len(labels), BATCH):
        batch = slice(start, start + BATCH)
        table = products(rows[batch], by_term) - resolutions * sizes
        placed = np.flatnonzero(labels[batch] >= 0)
        own = labels[batch][placed]
        table[placed, own] -= with_itself[batch][placed] - resolutions[own]
        best[batch] = table.argmax(axis=1)
        gains[batch] = table.max(axis=1)
    return best, gains


def _squared_lengths(rows: sparse.csr_array) -> np.ndarray:
    row_of_entry = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    return np.bincount(row_of_entry, rows.data**2, rows.shape[0])
