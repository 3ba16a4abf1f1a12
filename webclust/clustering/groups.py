"""Groups of rows that are more alike than chance, in time linear in the rows.

A pair of rows gains its product, less `resolution` times what chance would give it, and a partition gains the sum over
the pairs within its groups: the Potts model. A higher resolution gives smaller and tighter groups.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import sparse

from webclust.clustering.labels import by_size, membership, without_small
from webclust.clustering.potts import agreed_partition

SAMPLE = 1_500  # rows whose every pair is compared
DAMPING = 0.45  # a row that resembles everything is shortened by this power of its degree, or it gathers a vague group
ALLOWANCE = 0.2  # and what chance gives it grows by this power
PICKINESS = 0.2  # a row joins a group if it is more alike than chance by this power of the group's own cohesion
_ROUNDS, _BATCH = 6, 4_000


@dataclass(frozen=True)
class Rows:
    """Vectors, with masses such that `masses[i] * masses[j]` is the product that chance would give rows i and j."""

    vectors: sparse.csr_array
    masses: np.ndarray

    @classmethod
    def of(cls, unit: sparse.csr_array, evidence: float) -> Self:
        """Unit rows, corrected for their degrees as far as the `evidence`, from 0 to 1, allows."""
        degrees = np.maximum(unit @ unit.sum(axis=0, dtype=float) - 1, 1e-9)
        degrees = np.maximum(degrees / degrees.mean(), 0.05) ** evidence
        rows = cls(sparse.diags_array(degrees**-DAMPING, dtype=np.float32) @ unit, degrees**ALLOWANCE)
        return cls(rows.vectors, rows.masses * np.sqrt(rows.cohesion(np.zeros(len(degrees), int))[0]))

    def __len__(self) -> int:
        return len(self.masses)

    def __getitem__(self, positions: np.ndarray | slice) -> "Rows":
        return Rows(self.vectors[positions], self.masses[positions])

    def sums(self, labels: np.ndarray) -> "Rows":
        """A row for each group. Its product with another is the sum over their members' pairs, and so is chance."""
        members = membership(labels).astype(np.float32)
        return Rows(members @ self.vectors, members @ self.masses)

    @cached_property
    def squares(self) -> np.ndarray:
        """Each row's product with itself, and below it what chance would give."""
        owners = np.repeat(np.arange(len(self)), np.diff(self.vectors.indptr))
        return np.array([np.bincount(owners, self.vectors.data**2, len(self)), self.masses**2])

    def within(self, labels: np.ndarray) -> np.ndarray:
        """The sum of products over each group's ordered pairs, and below it what chance would give."""
        return self.sums(labels).squares - self.squares @ membership(labels).T

    def cohesion(self, labels: np.ndarray) -> np.ndarray:
        """How many times more alike than chance each group's members are."""
        return np.divide(*np.maximum(self.within(labels), 1e-9))


def find_groups(rows: Rows, resolution: float, n_runs: int, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Labels, with -1 for a row on its own, and the steadiness of the first rows, which are the sample.

    The other rows join the sample's groups. Those that fit worst are then grouped again, beside the groups so far.
    """

    def partition(units: Rows, n_runs: int) -> tuple[np.ndarray, np.ndarray]:
        products = (units.vectors @ units.vectors.T).toarray()
        return agreed_partition(products - resolution * np.outer(units.masses, units.masses), n_runs, random)

    labels = np.full(len(rows), -1)
    labels[:SAMPLE], steadiness = partition(rows[:SAMPLE] if len(rows) > SAMPLE else rows, n_runs)
    if len(rows) > SAMPLE:
        labels, gains = settle(rows, without_small(labels, 2), random)
        worst = np.argsort(gains, kind="stable")[: min(SAMPLE, len(rows) // 4)]
        labels[worst] = len(rows) + worst
        labels = by_size(labels)
        labels = np.append(partition(rows.sums(labels), 1)[0], -1)[labels]
        labels = settle(rows, without_small(labels, 2), random)[0]
    return without_small(labels, 2), steadiness


def settle(rows: Rows, labels: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Move each row to the group where it gains most, or to none. No group is emptied. Gives the gains as well."""
    squares, gains, best = rows.squares, np.zeros(len(rows)), np.zeros(len(rows), int)
    for _ in range(_ROUNDS if labels.max() >= 0 else 0):
        sums, resolutions = rows.sums(labels), np.maximum(rows.cohesion(labels), 1) ** PICKINESS
        by_term = sums.vectors.T.tocsr()
        for batch in np.array_split(np.arange(len(rows)), 1 + len(rows) // _BATCH):
            table = (rows.vectors[batch] @ by_term).toarray() - np.outer(rows.masses[batch], resolutions * sums.masses)
            own = batch[labels[batch] >= 0]
            table[own - batch[0], labels[own]] -= squares[0, own] - resolutions[labels[own]] * squares[1, own]
            best[batch], gains[batch] = table.argmax(axis=1), table.max(axis=1)
        # If all moved at once, pairs of rows would swap groups for ever.
        moving = (labels < 0) | (random.random(len(rows)) < 0.7)
        moved = np.where(moving, np.where(gains > 1e-6, best, -1), labels)
        while (emptied := np.isin(labels, moved, invert=True) & (labels >= 0)).any():
            moved[emptied] = labels[emptied]
        n_moved, labels = (moved != labels).sum(), moved
        if n_moved <= len(rows) / 200:
            break
    return labels, gains
