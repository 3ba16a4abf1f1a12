"""Tag triples as sparse matrices: who tagged what, and with which word."""

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.clustering.neighbours import neighbour_graph
from webclust.errors import InputError


class Folksonomy:
    """The distinct (user, resource, tag) triples of a table, counted for each pair of kinds.

    `resources`, `tags` and `users` hold the sorted names, so the order of the rows never matters. `resource_tags`,
    `resource_users` and `user_tags` count the triples that join each pair. A blank user or tag joins nothing, and
    the user column may be absent. `classes` has each resource's class, or None.
    """

    def __init__(self, triples: pd.DataFrame) -> None:
        if missing := [name for name in ("resource", "tag") if name not in triples]:
            raise InputError(f"The triples have no {missing[0]!r} column. Name their columns user, resource and tag.")
        resource, self.resources = _numbered(triples["resource"])
        if not len(resource) or resource.min() < 0:
            raise InputError("There must be at least one triple, and each must name a resource. Drop the blank rows.")
        tag, self.tags = _numbered(triples["tag"])
        user, self.users = _numbered(triples["user"] if "user" in triples else pd.Series("", index=triples.index))

        classes = triples.get("class", pd.Series(None, index=triples.index, dtype=object))
        codes, names = pd.factorize(classes, sort=True)
        first = np.full(len(self.resources), len(names))
        np.minimum.at(first, resource[codes >= 0], codes[codes >= 0])
        self.classes, self.n_classes = np.array([*names, None], dtype=object)[first], len(names)
        self._table, self._resource = triples, resource

        pairs = pd.factorize(resource * (len(self.tags) + 1) + tag + 1)[0]
        distinct = ~pd.Series(pairs * (len(self.users) + 1) + user + 1).duplicated().to_numpy()
        resource, tag, user = resource[distinct], tag[distinct], user[distinct]
        self.resource_tags = _count(resource, tag, (len(self.resources), len(self.tags)))
        self.resource_users = _count(resource, user, (len(self.resources), len(self.users)))
        self.user_tags = _count(user, tag, (len(self.users), len(self.tags)))

    def whole_graph(self) -> sparse.csr_array:
        """The 0/1 graph in which each triple is a triangle. Its nodes are the resources, the tags, then the users."""
        tags, users, words = self.resource_tags, self.resource_users, self.user_tags
        blocks = [[None, tags, users], [tags.T, None, words.T], [users.T, words, None]]
        return sparse.block_array(blocks, format="csr").sign()

    def pages_view(self, n_neighbours: int = 10) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Resources alone: a 0/1 graph of nearest neighbours for FURS, and their 0/1 rows over tags, then users."""
        rows = sparse.hstack([self.resource_tags, self.resource_users], format="csr").sign()
        return neighbour_graph(rows, n_neighbours).sign(), rows

    def triples(self) -> pd.DataFrame:
        """The table without its classes, in the order of `resources`."""
        return self._table.iloc[self._resource.argsort(kind="stable")].drop(columns="class", errors="ignore")

    def texts(self) -> list[str]:
        """Each resource's tags as one text."""
        return [", ".join(self.tags[row.indices]) for row in self.resource_tags]

    def classified(self) -> "Folksonomy":
        """The resources that have a class, or all if none has."""
        return Folksonomy(self._table[pd.notna(self.classes)[self._resource]]) if self.n_classes else self

    def sample(self, size: int, random_state: int) -> "Folksonomy":
        """So many resources at random, one at least, with all their triples."""
        ranks = np.random.default_rng(random_state).permutation(len(self.resources))
        return Folksonomy(self._table[ranks[self._resource] < max(size, 1)])


def _numbered(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each value's place among the sorted names, or -1 for a blank; and those names."""
    codes, values = pd.factorize(column)
    texts = pd.Index(values).astype(str)
    places, names = pd.factorize(texts.where(texts != ""), sort=True)
    return np.append(places, -1)[codes], names


def _count(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    both = (rows >= 0) & (columns >= 0)
    return sparse.csr_array((np.ones(both.sum()), (rows[both].astype(np.int32), columns[both].astype(np.int32))), shape)
