"""Tag triples as graphs: who tagged what, and with which word."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from webclust.clustering.neighbours import neighbour_graph
from webclust.vectors.triples import TripleCounts


class Folksonomy(TripleCounts):
    """A table of (user, resource, tag) triples, and the graphs that can be drawn from it.

    `resources`, `tags` and `users` hold the sorted names, so the order of the rows never matters. The user column may
    be absent. `classes` has each resource's class, from a column "class", or None.
    """

    def __init__(self, triples: pd.DataFrame) -> None:
        super().__init__(triples)
        self._table = triples
        classes = triples.get("class", pd.Series(None, index=triples.index, dtype=object))
        class_of_row, names = pd.factorize(classes, sort=True)
        has_class = class_of_row >= 0
        # A resource with several classes gets the first by name. One with none gets the place after the last name.
        class_of_resource = np.full(len(self.resources), len(names))
        np.minimum.at(class_of_resource, self.resource_of_row[has_class], class_of_row[has_class])
        self.classes = np.array([*names, None], dtype=object)[class_of_resource]
        self.n_classes = len(names)

    def whole_graph(self) -> sparse.csr_array:
        """The 0/1 graph in which each triple is a triangle. Its nodes are the resources, the tags, then the users."""
        blocks = [
            [None, self.resource_tags, self.resource_users],
            [self.resource_tags.T, None, self.user_tags.T],
            [self.resource_users.T, self.user_tags, None],
        ]
        return sparse.block_array(blocks, format="csr").sign()

    def pages_view(self, n_neighbours: int = 10) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Resources alone: a 0/1 graph of nearest neighbours for FURS, and their 0/1 rows over tags, then users."""
        rows = sparse.hstack([self.resource_tags, self.resource_users], format="csr").sign()
        return neighbour_graph(rows, n_neighbours).sign(), rows

    def triples(self) -> pd.DataFrame:
        """The table without its classes, in the order of `resources`."""
        order = self.resource_of_row.argsort(kind="stable")
        return self._table.iloc[order].drop(columns="class", errors="ignore")

    def texts(self) -> list[str]:
        """Each resource's tags as one text."""
        return [", ".join(self.tags[row.indices]) for row in self.resource_tags]

    def select(self, positions: ArrayLike) -> "Folksonomy":
        """The resources at these positions of `resources`, with all their triples."""
        return Folksonomy(self._table[np.isin(self.resource_of_row, positions)])

    def classified(self) -> "Folksonomy":
        """The resources that have a class, or all if none has."""
        return self.select(np.flatnonzero(pd.notna(self.classes))) if self.n_classes else self

    def sample(self, size: int, random_state: int) -> "Folksonomy":
        """So many resources at random, one at least, with all their triples."""
        ranks = np.random.default_rng(random_state).permutation(len(self.resources))
        return self.select(np.flatnonzero(ranks < max(size, 1)))
