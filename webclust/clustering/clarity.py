"""How clearly a partition stands out in the data, judged without any classes."""

import numpy as np
from scipy import sparse

from webclust.clustering.groups import SAMPLE
from webclust.clustering.products import products

N_NEIGHBOURS = 5


class Clarity:
    """Scores partitions of unit rows: (share of nearest neighbours kept together) * (effective clusters) ** power.

    One cluster of everything keeps all neighbours together, and each division parts some. A good division parts few.
    Neighbours are taken within a sample of fixed size, so that more data alone does not favour finer clusters.
    """

    def __init__(self, unit: sparse.csr_array, power: float) -> None:
        self.power = power
        cosines = products(unit[:SAMPLE])
        np.fill_diagonal(cosines, 0)
        n_neighbours = min(N_NEIGHBOURS, len(cosines) - 1)
        least = np.partition(cosines, -n_neighbours, axis=1)[:, [-n_neighbours]]
        self.rows, self.neighbours = np.nonzero((cosines >= least) & (cosines > 0))

    def of(self, labels: np.ndarray) -> float:
        """The score of a label for each row, where -1 is a cluster of its own."""
        own = labels[self.rows]
        are_together = (own >= 0) & (own == labels[self.neighbours])
        share_together = are_together.sum() / max(len(own), 1)
        return share_together * effective_clusters(labels) ** self.power


def effective_clusters(labels: np.ndarray) -> float:
    """How many equal clusters would have the same entropy. A row in no cluster counts as one of its own."""
    sizes = np.append(np.bincount(labels[labels >= 0]), np.ones(np.count_nonzero(labels < 0)))
    shares = sizes[sizes > 0] / len(labels)
    return float(np.exp(-np.sum(shares * np.log(shares))))
