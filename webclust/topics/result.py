"""What cluster() returns."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.checks import Between, check_value
from webclust.clustering.labels import by_size
from webclust.clustering.levels import find_levels
from webclust.clustering.matrices import unit_rows
from webclust.corpora import as_data
from webclust.errors import InputError
from webclust.evaluation import score
from webclust.map import headline, notebook_html, notes
from webclust.nodes import NO_CLUSTER, Node, from_ids
from webclust.records import Corpus, Document
from webclust.text import shorten
from webclust.topics import additions, audit, edits, store
from webclust.topics.names import name_by_terms, name_nodes
from webclust.topics.placement import Explanation, closest, place, shares
from webclust.vectors import Vectorizer, blend, embed, need_for_meaning


class _Names(dict[int, str]):
    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A result does not change. Use: result = result.rename(cluster, name)")

    __setitem__ = __delitem__ = __ior__ = update = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[int, str]]]:
        return dict, (dict(self),)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Named clusters at several levels. It never changes: each edit gives a new result.

    Attributes
    ----------
    corpus : the items that were clustered, in input order, with their classes and what was skipped.
    root : the tree of clusters. A node's id is its cluster's number.
    vectors, vectorizer : a unit row of terms for each item, and what makes such rows.
    level : which of `levels` is `labels`.
    method, random_state : how the clusters were found.
    given, edited : the clusters that were named with `rename`, and whether there was any edit or addition.
    triples : for tagged resources, their triples.
    embeddings, meaning : where meaning was used, a row for each item, and the model's name if it has one.
    origins : the first position of each batch of items that came from files, and its folder's address. It is private.
    """

    corpus: Corpus[Document]
    root: Node
    vectors: sparse.csr_array
    vectorizer: Vectorizer
    level: int = 0
    method: str = "auto"
    random_state: int = 0
    given: frozenset[int] = frozenset()
    edited: bool = False
    triples: pd.DataFrame | None = None
    embeddings: np.ndarray | None = None
    meaning: str | None = None
    origins: tuple[tuple[int, str], ...] = ()

    @property
    def levels(self) -> list[np.ndarray]:
        """Each item's cluster at each level, coarse to fine. -1 is in none."""
        return list(self._ids)

    @property
    def labels(self) -> np.ndarray:
        """Each item's cluster, or -1 for an item in none."""
        return self._ids[self.level]

    @property
    def names(self) -> Mapping[int, str]:
        """Each cluster's name, by number."""
        return _Names({number: self._names[number] for number in np.setdiff1d(self.labels, [-1]).tolist()})

    @property
    def languages(self) -> dict[str, int]:
        """The languages that were met, and in how many items."""
        return dict(self.vectorizer.languages_)

    @property
    def scores(self) -> dict[str, float]:
        """Agreement with the items' classes; empty if they have none."""
        return score(self.corpus.labels, self.labels) if self.corpus.labels and len(self.corpus.classes) > 1 else {}

    @cached_property
    def own(self) -> list[Document]:
        """The items without what their sites repeat: menus, footers and the site's name in a title."""
        return self.vectorizer.own_ or [self.vectorizer.template_.split(item)[0] for item in self.corpus]

    @cached_property
    def shares(self) -> sparse.csr_array:
        """Each item's cosine with the rest of its cluster, split among its terms."""
        return shares(self.vectors, self.labels)

    def rows(self, positions: np.ndarray) -> sparse.csr_array:
        """What these items are clustered by: their terms and, where it was used, their meaning."""
        if self.embeddings is None:
            return self.vectors[positions]
        languages = copy(self.vectorizer).fit(items := self.corpus.select(positions).items).item_languages_
        return blend(self.vectors[positions], self.embeddings[positions], languages, need_for_meaning(items, languages))

    def at(self, level: int) -> Self:
        """The same result, with that level as its clusters. 0 is the coarsest, and -1 the finest."""
        check_value("The level", level, Between(-len(self._ids), len(self._ids) - 1))
        return replace(self, level=int(level) % len(self._ids))

    def to_frame(self) -> pd.DataFrame:
        """One row for each item, in input order and under the input's own index: id, cluster, label."""
        ids, names = [item.id for item in self.corpus], [self._names[number] for number in self.labels]
        return pd.DataFrame({"id": ids, "cluster": self.labels, "label": names}, index=self.corpus.index)

    def summary(self) -> pd.DataFrame:
        """One row for each cluster: cluster, label, size, and the ids of its three most typical items."""
        groups = self._typical_first().items()
        rows = [(n, self._names[n], len(items), [self.corpus[i].id for i in items[:3]]) for n, items in groups]
        return pd.DataFrame(rows, columns=["cluster", "label", "size", "typical"])

    def explain(self, id: object) -> Explanation:
        """Why the item with this id is where it is."""
        position = self._positions([id])
        own, parts = int(self.labels[position[0]]), self.shares[position]
        strongest = [n for n in np.argsort(-parts.data, kind="stable")[:6] if parts.data[n] > 1e-6]
        terms = {str(self.vectorizer.terms_[parts.indices[n]]): float(parts.data[n]) for n in strongest}
        (rival,), (cosine,) = closest(self.vectors[position], self.vectors, self.labels, self.labels[position])
        runner_up = self._names[rival] if rival >= 0 else None
        return Explanation(str(id), own, self._names[own], float(parts.sum()), terms, runner_up, float(cosine))

    def predict(self, new: Any) -> np.ndarray:
        """The cluster of each new item, or -1 if it fits none. `new` is anything that cluster() takes."""
        if not len(data := self._read(new)):
            return np.zeros(0, int)
        found = place(self.vectorizer.transform(data), self.vectors, self.labels)
        if isinstance(data, pd.DataFrame):
            return found
        if self.meaning:  # what has too few of a cluster's words may still mean the same
            by_meaning = place(unit_rows(self._embed(data)), unit_rows(self.embeddings), self.labels, sure=1)
            found = np.where(found < 0, by_meaning, found)
        seen = {(item.title, item.text): number for item, number in zip(self.corpus, self.labels, strict=True)}
        return np.array([seen.get((item.title, item.text), n) for item, n in zip(data, found, strict=True)])

    def audit(self) -> pd.DataFrame:
        """One row for each item: its cluster at each level, how well it fits, what is amiss, and your own columns."""
        return self._audit.copy()

    def by(self, column: str, *, plot: bool = False) -> pd.DataFrame:
        """The clusters against a column of `audit()`: counts by value or by period, or a summary of numbers."""
        table = audit.cross(self, column)
        if plot:
            from webclust.figures.clusters import plot_cross

            plot_cross(table)
        return table

    def rename(self, cluster: int | str, name: str) -> Self:
        """Give a cluster a name, which later edits keep. A cluster is known by its number or its name."""
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"A cluster's name must be some text, not {name!r}.")
        number = self._number(cluster)
        if name == NO_CLUSTER or any(name == taken for other, taken in self.names.items() if other != number):
            raise InputError(f"The name {name!r} is taken. Choose another, or merge the two clusters.")
        return self._named(number, name)

    def merge(self, *clusters: int | str) -> Self:
        """Join clusters under the first one's number. They keep the first name that you gave, or are named anew."""
        if len(numbers := list(dict.fromkeys(map(self._number, clusters)))) < 2:
            raise InputError("Give two or more different clusters to merge.")
        edits.merge(ids := self._ids.copy(), self.level, numbers)
        named = [self._names[number] for number in numbers if number in self.given]
        return (self._named(numbers[0], named[0]) if named else self)._with(ids, changed=numbers[0])

    def split(self, cluster: int | str, k: int | None = None) -> Self:
        """Divide a cluster into k, or into as many as it shows. The largest part keeps the number and a given name."""
        members = np.flatnonzero(self.labels == (number := self._number(cluster)))
        rows = self.rows(members)
        check_value("The number of parts", k, Between(2, optional=True))
        if (k or 2) > (n_different := len({(row.indices.tobytes(), row.data.tobytes()) for row in rows})):
            raise InputError(
                f"Cannot split cluster {number} in {k or 2}: too few of its items differ, only {n_different}."
            )
        levels, suggested = find_levels(rows, k, self.random_state)
        if levels[suggested].max() < 1 and not k:
            return self.split(number, 2)
        parts = np.where(levels[suggested] < 0, closest(rows, rows, levels[suggested])[0].clip(0), levels[suggested])
        edits.split(ids := self._ids.copy(), self.level, number, by_size(parts))
        return self._with(ids, changed=number)

    def move(self, ids: Any, cluster: int | str) -> Self:
        """Put the items with these ids (or one id) in a cluster, or with -1 in none."""
        items = self._positions(ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids])
        number = -1 if cluster in (-1, NO_CLUSTER) else self._number(cluster)
        edits.move(table := self._ids.copy(), self.level, items, number, self.vectors)
        return self._with(table)

    def add(self, new: Any) -> Self:
        """Place new items without moving the old. Those that fit nothing form new clusters, or stay in none.

        An item that is here already is listed as skipped, and an id that is taken is numbered.
        """
        if not len(data := self._read(new)):
            return self
        corpus, triples, origins = additions.joined(self, data)
        added, vectorizer = corpus[len(self.corpus) :], copy(self.vectorizer)
        if triples is None and not added:
            return replace(self, corpus=corpus)
        found = self.predict(added) if triples is None else self.predict(triples)[len(self.corpus) :]
        vectors = vectorizer.fit_transform(corpus.items if triples is None else triples)  # new topics bring new words
        embeddings = np.vstack([self.embeddings, self._embed(added)]) if self.meaning else None  # type: ignore[list-item]
        grown = replace(self, corpus=corpus, vectors=vectors, vectorizer=vectorizer, triples=triples)
        grown = replace(grown, embeddings=embeddings, origins=origins)
        return grown._with(additions.extended(grown, self._ids, found))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, assignments.csv and all that `webclust.load` needs. No edited file is ever replaced."""
        store.save(self, folder)

    def __repr__(self) -> str:
        groups, lines = self._typical_first(), [headline(self)]
        for number, items in list(groups.items())[:30]:
            example = shorten(self.own[items[0]].title or self.own[items[0]].text or self.corpus[items[0]].id, 50)
            lines.append(f"{number:>4} {len(items):>7,}  {self._names[number]}  (e.g. {example})")
        lines += [f"... and {len(groups) - 30:,} more groups"] * (len(groups) > 30)
        lines += [f"Skipped {n:,}: {reason}" for reason, n in Counter(r for _, r in self.corpus.skipped).most_common()]
        return "\n".join([*lines, *notes(self)])

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), tuple(getattr(self, part.name) for part in fields(self))

    @cached_property
    def _ids(self) -> np.ndarray:
        ids = self.root.levels()
        ids.flags.writeable = False
        return ids

    @cached_property
    def _names(self) -> dict[int, str]:
        return {node.id: node.name for node in self.root.walk()} | {-1: NO_CLUSTER}

    @cached_property
    def _audit(self) -> pd.DataFrame:
        return audit.audit(self)

    def _typical_first(self) -> dict[int, list[int]]:
        groups: dict[int, list[int]] = {number: [] for number in [*self.names, -1]}
        for position in np.argsort(-self.shares.sum(axis=1).round(6), kind="stable").tolist():
            groups[self.labels[position]].append(position)
        return {number: items for number, items in groups.items() if items}

    def _number(self, cluster: object) -> int:
        found = [number for number, name in self.names.items() if cluster in (number, name)]
        if len(found) != 1:
            where = "Numbers and names are in summary(); for another level's, use at(level) first"
            raise InputError(f"{'More than one cluster' if found else 'No cluster here'} is “{cluster}”. {where}.")
        return found[0]

    def _positions(self, ids: Iterable[object]) -> np.ndarray:
        wanted = [str(id) for id in ids]
        positions = pd.Index([item.id for item in self.corpus]).get_indexer(wanted)
        if (positions < 0).any():
            unknown, example = wanted[positions.argmin()], self.corpus[0].id
            raise InputError(f"No item has the id {unknown!r}. Ids are in to_frame(), and look like {example!r}.")
        return np.unique(positions)

    def _read(self, new: Any) -> Corpus[Document] | pd.DataFrame:
        if isinstance(new, str) and " " in new and not os.path.exists(new):  # noqa: PTH110 (never raises)
            raise InputError("A single string is taken as a path, and there is no such file. Put texts in a list.")
        data = as_data(new, as_tags=self.triples is not None)
        if len(data) and isinstance(data, pd.DataFrame) != (self.triples is not None):
            kind = "documents" if self.triples is None else "tag triples"
            raise InputError(f"These clusters are of {kind}; give more of the same.")
        return data

    def _embed(self, items: Iterable[Document]) -> np.ndarray:
        return embed([self.vectorizer.template_.strip(item) for item in items], self.meaning)

    def _named(self, number: int, name: str) -> Self:
        return replace(self, root=self.root.named({number: name}), given=self.given | {number}, edited=True)

    def _with(self, ids: np.ndarray, changed: int = -1) -> Self:
        """The result with this table of ids. New nodes are named, and so is the changed one if its name is ours."""
        edits.absorb_only_children(ids, self.level, self.given)
        root = from_ids(ids).named({n: name for n, name in self._names.items() if n >= 0 and n != changed})
        root, words = root.named({n: self._names[n] for n in self.given}), self.vectorizer
        if self.triples is not None:
            root = name_by_terms(root, self.vectors, words.terms_[: words.n_tags_])
        elif not all(node.name for node in root.walk()):
            root = name_nodes(root, self.own, words.language_, words.query, words.stop_words)
        given = self.given.intersection(node.id for node in root.walk())
        return replace(self, root=root, given=given, edited=True, level=min(self.level, len(root.levels()) - 1))
