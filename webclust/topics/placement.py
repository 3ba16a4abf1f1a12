"""How well items fit clusters. Rows have length 1, and labels are node ids, with -1 for none."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from webclust.clustering.labels import closest, fit_by_term

shares = fit_by_term
_SAMPLE, _NEAREST = 2_000, 5
_LOOSEST = 0.07  # the share of the members that would be refused, were they new
_SURE = 0.25  # is enough however tight the clusters are


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why an item is where it is. `terms` splits its cosine with the rest of its cluster among the terms they share."""

    id: str
    cluster: int
    label: str
    similarity: float
    terms: dict[str, float]
    runner_up: str | None
    runner_up_similarity: float

    def __repr__(self) -> str:
        if self.cluster < 0:
            where = f"{self.id!r} is in no cluster: it has too little in common with any."
        elif not self.terms:
            where = f"{self.id!r} is in cluster {self.cluster}, {self.label!r}, but shares no term with another member."
        else:
            shared = ", ".join(f"{term} ({part:.2f})" for term, part in self.terms.items())
            where = (
                f"{self.id!r} is in cluster {self.cluster}, {self.label!r}.\n"
                f"Its similarity to the other members is {self.similarity:.2f}, most of all through: {shared}."
            )
        rival = f"\nThe nearest {'other ' * (self.cluster >= 0)}cluster is {self.runner_up!r}"
        return where + (f"{rival}, at {self.runner_up_similarity:.2f}." if self.runner_up else "")


def place(new: sparse.csr_array, rows: sparse.csr_array, labels: np.ndarray, sure: float = _SURE) -> np.ndarray:
    """Each new row's nearest cluster, or -1 if it belongs there less than `sure` and less than nearly all members do.

    Belonging is the geometric mean of two cosines: with the cluster's centre, and with its few nearest members.
    """
    found, cosines = closest(new, rows, labels)
    fits = shares(rows, labels).sum(axis=1).clip(0)
    members = np.flatnonzero(labels >= 0)
    members = members[np.argsort(fits[members], kind="stable")]

    def nearness(these: sparse.csr_array, clusters: np.ndarray, skip: int) -> np.ndarray:
        means = np.zeros(len(clusters))
        for cluster in np.setdiff1d(clusters, [-1]):
            others, mine = (
                rows[_spread(members[labels[members] == cluster])].T.tocsr(),
                np.flatnonzero(clusters == cluster),
            )
            for part in np.array_split(mine, 1 + len(mine) // _SAMPLE):
                nearest = -np.sort(-(these[part] @ others).toarray())[:, skip : skip + _NEAREST]
                means[part] = nearest.sum(axis=1).clip(0) / max(nearest.shape[1], 1)
        return means

    known = _spread(members)
    usual = np.sqrt(fits[known] * nearness(rows[known], labels[known], skip=1))  # a member's nearest is itself
    least = min(np.quantile(usual, _LOOSEST), sure) if len(known) else 0
    return np.where(np.sqrt(cosines * nearness(new, found, skip=0)) >= least, found, -1)


def _spread(positions: np.ndarray) -> np.ndarray:
    return positions[:: 1 + len(positions) // _SAMPLE]
