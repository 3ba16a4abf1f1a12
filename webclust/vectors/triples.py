"""Tag triples as matrices of counts."""

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.errors import InputError


class TripleCounts:
    """The distinct (user, resource, tag) triples of a table, counted for each pair of kinds.

    `resources`, `tags` and `users` hold the sorted names, so the order of the rows never matters. `resource_tags`,
    `resource_users` and `user_tags` count the triples that join each pair. A blank user or tag joins nothing, and
    the user column may be absent. `resource_of_row` gives each row of the table its place in `resources`.
    """

    def __init__(self, triples: pd.DataFrame) -> None:
        for name in ("resource", "tag"):
            if name not in triples:
                raise InputError(f"The triples have no {name!r} column. Name their columns user, resource and tag.")
        resource, self.resources = _numbered(triples["resource"])
        if not len(resource) or resource.min() < 0:
            raise InputError("There must be at least one triple, and each must name a resource. Drop the blank rows.")
        tag, self.tags = _numbered(triples["tag"])
        user, self.users = _numbered(triples["user"] if "user" in triples else pd.Series("", index=triples.index))
        self.resource_of_row = resource

        is_distinct = ~pd.DataFrame({"resource": resource, "tag": tag, "user": user}).duplicated().to_numpy()
        resource = resource[is_distinct]
        tag = tag[is_distinct]
        user = user[is_distinct]
        self.resource_tags = tally(resource, tag, (len(self.resources), len(self.tags)))
        self.resource_users = tally(resource, user, (len(self.resources), len(self.users)))
        self.user_tags = tally(user, tag, (len(self.users), len(self.tags)))


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], dtype: type = float) -> sparse.csr_array:
    """How often each row number stands beside each column number. A pair with a -1 is not counted."""
    is_known = (rows >= 0) & (columns >= 0)
    cells = (rows[is_known].astype(np.int32), columns[is_known].astype(np.int32))
    return sparse.csr_array((np.ones(is_known.sum(), dtype), cells), shape)


def _numbered(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each value's place among the sorted names, or -1 for a blank; and those names."""
    codes, values = pd.factorize(column)
    texts = pd.Index(values).astype(str)
    places, names = pd.factorize(texts.where(texts != ""), sort=True)
    return np.append(places, -1)[codes], names
