"""Where a new item belongs, and why an old one is where it is. Rows have length 1, and the label -1 is no cluster."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from webclust.clustering.labels import closest, fit_to_own

NEAREST = 5  # members of a cluster that an item is compared with
SAMPLE_SIZE = 2_000
SURE_BELONGING = 0.25  # is enough, however tight the clusters are

# The share of the old items that would be refused, were they new. It is higher for short texts, since one word in
# common is all that many of them have with their cluster, and an unrelated text may have as much by chance.
REFUSED_PAGES = 0.07
REFUSED_SHORT_TEXTS = 0.23
SHORT_TEXT_TERMS = 32
UNCLUSTERED_BIAS = 0.2  # old texts in no cluster helped to shape no centre, so they look looser than new ones will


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
            lines = [f"{self.id!r} is in no cluster: it has too little in common with any."]
        elif not self.terms:
            lines = [
                f"{self.id!r} is in cluster {self.cluster}, {self.label!r}, but shares no term with another member."
            ]
        else:
            shared = ", ".join(f"{term} ({part:.2f})" for term, part in self.terms.items())
            lines = [
                f"{self.id!r} is in cluster {self.cluster}, {self.label!r}.",
                f"Its similarity to the other members is {self.similarity:.2f}, most of all through: {shared}.",
            ]
        if self.runner_up:
            nearest = "nearest cluster" if self.cluster < 0 else "nearest other cluster"
            lines.append(f"The {nearest} is {self.runner_up!r}, at {self.runner_up_similarity:.2f}.")
        return "\n".join(lines)


def place(
    new: sparse.csr_array, rows: sparse.csr_array, labels: np.ndarray, sure: float = SURE_BELONGING
) -> np.ndarray:
    """The cluster of `rows` that is nearest to each new row, or -1 if the new row does not belong there.

    belonging = sqrt(cosine with the cluster's centre * mean cosine with its five nearest members)

    A new row belongs if this reaches `sure`, or if it is no lower than that of all but the loosest old rows.
    """
    if labels.max(initial=-1) < 0:
        return np.full(new.shape[0], -1)
    is_short = np.median(np.diff(rows.indptr)) < SHORT_TEXT_TERMS
    refused_share = REFUSED_PAGES
    if is_short:
        refused_share = REFUSED_SHORT_TEXTS + UNCLUSTERED_BIAS * np.mean(labels < 0)

    fits = fit_to_own(rows, labels).clip(0)
    by_fit = np.argsort(fits, kind="stable")  # so that a sample does not depend on the order of the rows
    members = {cluster: _sample(by_fit[labels[by_fit] == cluster]) for cluster in np.setdiff1d(labels, [-1])}

    # An old row is measured as if it were new: against the rest of its own cluster or, if it has none, the nearest.
    old = _sample(by_fit)
    is_member = labels[old] >= 0
    old_clusters, old_cosines = closest(rows[old], rows, labels)
    old_clusters[is_member] = labels[old[is_member]]
    old_cosines[is_member] = fits[old[is_member]]
    old_belonging = np.sqrt(old_cosines * _nearness(rows[old], old_clusters, is_member, rows, members))
    enough = min(np.quantile(old_belonging, refused_share), sure)

    clusters, cosines = closest(new, rows, labels)
    belonging = np.sqrt(cosines * _nearness(new, clusters, np.zeros(len(clusters), bool), rows, members))
    return np.where(belonging >= enough, clusters, -1)


def _nearness(
    these: sparse.csr_array,
    clusters: np.ndarray,
    is_member: np.ndarray,
    rows: sparse.csr_array,
    members: dict[int, np.ndarray],
) -> np.ndarray:
    """The mean cosine of each of these rows with the few nearest other members of its cluster."""
    means = np.zeros(len(clusters))
    for cluster in np.setdiff1d(clusters, [-1]):
        by_term = rows[members[cluster]].T.tocsr()
        positions = np.flatnonzero(clusters == cluster)
        for batch in np.array_split(positions, 1 + len(positions) // SAMPLE_SIZE):
            cosines = (these[batch] @ by_term).toarray().clip(0)
            highest_first = -np.sort(-cosines)
            nearest = highest_first[:, :NEAREST]
            nearest_but_itself = highest_first[:, 1 : NEAREST + 1]
            as_new = nearest.mean(axis=1)
            as_member = nearest_but_itself.sum(axis=1) / max(nearest_but_itself.shape[1], 1)
            means[batch] = np.where(is_member[batch], as_member, as_new)
    return means


def _sample(positions: np.ndarray) -> np.ndarray:
    """At most SAMPLE_SIZE of these, evenly spaced."""
    return positions[:: 1 + len(positions) // SAMPLE_SIZE]
