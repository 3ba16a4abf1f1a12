"""What a result holds, and all that can be seen of it. Nothing here makes an edit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.checks import Between, check_value
from webclust.clustering.labels import closest, fit_by_term
from webclust.errors import counted
from webclust.evaluation import score
from webclust.map import Contents, cell_html
from webclust.nodes import NO_CLUSTER, Node
from webclust.outputs import no_maths
from webclust.progress import is_unattended
from webclust.records import Corpus, Document
from webclust.text import shorten
from webclust.topics import crosstab
from webclust.topics.audit import audit_table
from webclust.topics.changes import Changes
from webclust.topics.items import Items, typical_first
from webclust.topics.placement import Explanation
from webclust.topics.source import Source
from webclust.topics.spreadsheet import TABLE, Intake
from webclust.vectors import Vectorizer

_CLUSTERS_PRINTED = 30
_TERMS_EXPLAINED = 6
_TYPICAL_IN_A_SUMMARY = 3


class _Names(dict[int, str]):
    """A dict that says how to rename a cluster, where a plain one would seem to have done it."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A result does not change. Use: result = result.rename(cluster, name)")

    __setitem__ = __delitem__ = __ior__ = update = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[int, str]]]:
        return dict, (dict(self),)


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """Named clusters at several levels.

    Attributes
    ----------
    corpus : the items that were clustered, in input order, with their classes and what was skipped.
    root : the tree of clusters. A node's id is its cluster's number.
    vectors, vectorizer : a unit row of terms for each item, and what makes such rows.
    level : which of `levels` is `labels`.
    method, random_state : how the clusters were found.
    triples : for tagged resources, their triples.
    embeddings, meaning : where meaning was used, a row for each item, and the model's name if it has one.
    source : how the input was read. `add`, `update` and `predict` read theirs in the same way.
    changes : what the last `add` or `update` found to be new, changed or gone.
    given, moved : the clusters that the user named, and the positions of the items that the user placed.
    n_added : how many items came after the vectorizer was last fitted.
    next_id : no cluster ever had this number, or a higher one.
    history : a mark for each edit so far, by which `save` knows whether a folder holds other work.
    intake : what `load` took in from an edited table.
    edition : if the last edit came from a table, which one that was.
    """

    corpus: Corpus[Document]
    root: Node
    vectors: sparse.csr_array
    vectorizer: Vectorizer
    level: int = 0
    method: str = "auto"
    random_state: int = 0
    triples: pd.DataFrame | None = None
    embeddings: np.ndarray | None = None
    meaning: str | None = None
    source: Source = field(default_factory=Source)
    changes: Changes | None = None
    given: frozenset[int] = frozenset()
    moved: frozenset[int] = frozenset()
    n_added: int = 0
    next_id: int = 0
    history: tuple[str, ...] = ()
    intake: Intake | None = None
    edition: str = ""

    def __post_init__(self) -> None:
        if self.source == Source():
            object.__setattr__(self, "source", Source.of(self.corpus if self.triples is None else self.triples))
        if self.meaning and Path(self.meaning).is_dir():  # the model must be found again from any working folder
            object.__setattr__(self, "meaning", str(Path(self.meaning).resolve()))

    @property
    def levels(self) -> list[np.ndarray]:
        """Each item's cluster at each level, coarse to fine. -1 is in none."""
        return list(self._levels)

    @property
    def labels(self) -> np.ndarray:
        """Each item's cluster, or -1 for an item in none."""
        return self._levels[self.level]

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
        return list(self._items.own)

    @cached_property
    def shares(self) -> sparse.csr_array:
        """Each item's cosine with the rest of its cluster, split among its terms."""
        return fit_by_term(self.vectors, self.labels)

    def at(self, level: int) -> Self:
        """The same result, with that level as its clusters. 0 is the coarsest, and -1 the finest."""
        n_levels = len(self._levels)
        check_value("The level", level, Between(-n_levels, n_levels - 1))
        return self._copy(level=int(level) % n_levels, edition="")

    def to_frame(self) -> pd.DataFrame:
        """One row for each item, in input order and under the input's own index: id, cluster, label."""
        names = [self._names[number] for number in self.labels.tolist()]
        return pd.DataFrame({"id": self._items.ids, "cluster": self.labels, "label": names}, index=self.corpus.index)

    def summary(self) -> pd.DataFrame:
        """One row for each cluster: cluster, label, size, the ids of its three most typical items, and keywords."""
        groups = typical_first(self.labels, self.shares.sum(axis=1))
        rows = []
        for (number, items), words in zip(groups.items(), self._items.keywords(list(groups.values())), strict=True):
            typical = [self._items.ids[item] for item in items[:_TYPICAL_IN_A_SUMMARY]]
            rows.append((number, self._names[number], len(items), typical, words if number >= 0 else []))
        return pd.DataFrame(rows, columns=["cluster", "label", "size", "typical", "keywords"])

    def explain(self, id: object) -> Explanation:
        """Why the item with this id is where it is."""
        position = self._items.positions([id])
        cluster = int(self.labels[position[0]])
        shares = self.shares[position]
        strongest = [n for n in np.argsort(-shares.data, kind="stable")[:_TERMS_EXPLAINED] if shares.data[n] > 1e-6]
        terms = {str(self.vectorizer.terms_[shares.indices[n]]): float(shares.data[n]) for n in strongest}
        (rival,), (cosine,) = closest(self.vectors[position], self.vectors, self.labels, self.labels[position])
        runner_up = self._names[rival] if rival >= 0 else None
        return Explanation(str(id), cluster, self._names[cluster], float(shares.sum()), terms, runner_up, float(cosine))

    def audit(self) -> pd.DataFrame:
        """One row for each item: its cluster at each level, how well it fits, what is amiss, and your own columns."""
        return self._audit.copy()

    def by(self, column: str, *, plot: bool = False) -> pd.DataFrame:
        """The clusters against a column of `audit()`: counts by value or by period, or a summary of numbers."""
        if column in self.corpus.columns:
            values = pd.Series(self.corpus.columns[column], name=column)
        else:
            values = crosstab.column_named(self._audit, column)
        table = crosstab.cross(self.labels, self.names, values)
        if plot:
            from webclust.figures.clusters import plot_cross  # matplotlib is slow to import

            plot_cross(table)
        return table

    def __repr__(self) -> str:
        lines = [self._contents.headline]
        groups = typical_first(self.labels, self.shares.sum(axis=1))
        for number, items in list(groups.items())[:_CLUSTERS_PRINTED]:
            typical = self._items.own[items[0]]
            example = shorten(typical.title or typical.text or typical.id, 50)
            lines.append(f"{number:>4} {len(items):>7,}  {self._names[number]}  (e.g. {example})")
        if len(groups) > _CLUSTERS_PRINTED:
            lines.append(f"... and {counted(len(groups) - _CLUSTERS_PRINTED, 'more group')}")
        for reason, n_items in Counter(entry.reason for entry in self.corpus.skipped).most_common():
            lines.append(f"Skipped {n_items:,}: {reason}")
        return "\n".join([*lines, *self._remarks(), *self._contents.notes])

    def _repr_html_(self) -> str:
        remarks = "".join(f"<p>{no_maths(escape(remark))}</p>" for remark in self._remarks())
        return cell_html(self._contents, None if is_unattended() else self._audit) + remarks

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), tuple(getattr(self, part.name) for part in fields(self))

    # What is derived from the fields

    @cached_property
    def _items(self) -> Items:
        return Items(**{part.name: getattr(self, part.name) for part in fields(Items)})

    @cached_property
    def _levels(self) -> np.ndarray:
        levels = self.root.levels()
        levels.flags.writeable = False
        return levels

    @cached_property
    def _names(self) -> dict[int, str]:
        """The names of the clusters of all levels."""
        return {node.id: node.name for node in self.root.walk()} | {-1: NO_CLUSTER}

    @cached_property
    def _audit(self) -> pd.DataFrame:
        flags = self._items.flags
        if self.changes:
            flags = flags.copy()
            flags.insert(0, "change", self.changes.marks(self._items.ids))
        return audit_table(self.corpus, self._items.own.titles, self.vectors, self.root, self.level, flags)

    @cached_property
    def _contents(self) -> Contents:
        shown = {name: getattr(self, name) for name in ("corpus", "root", "level", "vectors", "vectorizer")}
        return Contents(**shown, own=self._items.own, title=self.source.name, scores=self.scores)

    def _remarks(self) -> list[str]:
        """Sentences on how the input was read, on the last addition or update, and on what an edited table held."""
        remarks = [str(self.source.reading)] if self.source.reading else []
        if self.changes:
            remarks.append(f"Last change of items: {self.changes}")
        if self.intake:
            remarks += [f"From {TABLE}: {sentence}" for sentence in self.intake.sentences]
        return remarks

    def _copy(self, **changes: Any) -> Self:
        """A result of the same items, which keeps what was worked out about them."""
        result = replace(self, **changes)
        vars(result)["_items"] = self._items
        return result
