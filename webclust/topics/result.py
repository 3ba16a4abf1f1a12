"""What cluster() returns. Its methods check what the user gives, and hand plain data to the modules beside this one."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from hashlib import sha256
from html import escape
from itertools import count
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.checks import Between, check_value
from webclust.clustering.labels import closest, fit_by_term
from webclust.errors import InputError, counted
from webclust.evaluation import score
from webclust.map import Contents, cell_html, report_html
from webclust.nodes import NO_CLUSTER, Node
from webclust.outputs import csv_bytes, no_maths
from webclust.progress import is_unattended
from webclust.records import Corpus, Document
from webclust.text import shorten
from webclust.topics import additions, crosstab, relabelling, renaming, splitting, store, tree_edits, updates
from webclust.topics.audit import audit_table
from webclust.topics.changes import Changes
from webclust.topics.items import Items, typical_first
from webclust.topics.matching import match, missing_folders
from webclust.topics.placement import Explanation
from webclust.topics.source import Data, Source
from webclust.topics.spreadsheet import TABLE, Intake, read_sheet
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
class Result:
    """Named clusters at several levels. It never changes: each edit gives a new result.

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

    # Looking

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

    # Correcting

    def rename(self, cluster: int | str, name: str) -> Self:
        """Give a cluster a name, which later edits keep. A cluster is known by its number or its name."""
        number = self._number(cluster)
        self._check_name(name, besides=number)
        return self._with_tree(self.root.named({number: name}), self._fresh(), given=self.given | {number})

    def rename_with(self, function: Callable[[renaming.Topic], str | None]) -> Self:
        """Let a function name the clusters of every level, but those that you named. It may ask a language model.

        It gets a `Topic`, with `keywords`, `typical` items and the names around it, and gives a name, or None for the
        present one.
        """
        names = renaming.names_from(function, self.root, self._items, kept=self.given)
        return self._with_tree(self.root.named(names), self._fresh())

    def merge(self, *clusters: int | str) -> Self:
        """Join clusters under the first one's number. They keep the first name that you gave, or are named anew."""
        numbers = list(dict.fromkeys(map(self._number, clusters)))
        if len(numbers) < 2:
            raise InputError("Give two or more different clusters to merge.")
        fresh = self._fresh()
        root = tree_edits.merge(self.root, self.level, numbers, fresh)
        given_names = [self._names[number] for number in numbers if number in self.given]
        if not given_names:
            return self._with_tree(root, fresh)
        return self._with_tree(root.named({numbers[0]: given_names[0]}), fresh, given=self.given | {numbers[0]})

    def split(self, cluster: int | str, k: int | None = None) -> Self:
        """Divide a cluster into k, or into as many as it shows. `split(-1)` looks for topics among the unclustered.

        The largest part keeps the number. A name that you gave goes to the part that it fits, or before each part's.
        """
        fresh = self._fresh()
        if cluster in (-1, NO_CLUSTER):
            root = self.root
            for members in splitting.topics_among(self._items, np.flatnonzero(self.labels < 0), k):
                root = tree_edits.insert(root, self.level, Node(next(fresh), "", tuple(members)))
            return self._with_tree(root, fresh)
        number = self._number(cluster)
        parts = splitting.parts_of(self._items, np.flatnonzero(self.labels == number), k, f"cluster {number}")
        root = tree_edits.split(self.root, self.level, number, parts, fresh)
        if number not in self.given:
            return self._with_tree(root, fresh)
        root, named = splitting.hand_down(self._names[number], parts, root, self.level, self._items)
        return self._with_tree(root, fresh, given=self.given - {number} | named)

    def move(self, ids: Any, cluster: int | str) -> Self:
        """Put the items with these ids (or one id) in a cluster, or with -1 in none."""
        items = self._items.positions(ids).tolist()
        number = -1 if cluster in (-1, NO_CLUSTER) else self._number(cluster)
        root = tree_edits.move(self.root, self.level, items, number, self.vectors)
        return self._with_tree(root, self._fresh(), moved=self.moved.union(items))

    def group(self, ids: Any, name: str) -> Self:
        """Make a new cluster, with this name, of the items with these ids."""
        items = self._items.positions(ids).tolist()
        if not items:
            raise InputError("Give the ids of one or more items to group.")
        self._check_name(name)
        fresh = self._fresh()
        node = Node(next(fresh), name, tuple(items))
        root = tree_edits.insert(self.root, self.level, node)
        return self._with_tree(root, fresh, given=self.given | {node.id}, moved=self.moved.union(items))

    def with_table(self, data: bytes) -> Self:
        """The result with the corrections in an edited copy of its assignments.csv. `load` calls this."""
        old_notes = {name: self.corpus.columns[name] for name in self.source.notes}
        sheet = read_sheet(data, self._audit, old_notes, self.edition)
        corrections = relabelling.corrections_in(sheet, self.root, self.level)
        fresh = self._fresh()
        root, named = relabelling.corrected(self.root, self.level, corrections, self.vectors, fresh)
        sentences = corrections.sentences(self._names) + sheet.sentences(old_notes, len(self.corpus))
        intake = Intake(sha256(data).hexdigest(), tuple(sentences), is_whole=not sheet.left_over)
        noted = self._copy(
            corpus=replace(self.corpus, columns=self.corpus.columns | sheet.notes),
            source=replace(self.source, notes=tuple(sheet.notes)),
            intake=intake,
        )
        changes = {"given": self.given | named, "moved": self.moved | corrections.moved, "edition": sheet.edition}
        return noted._with_tree(root, fresh, content=[intake.checksum], **changes)

    # Following the source

    def predict(self, new: Any, **options: Any) -> np.ndarray:
        """The cluster of each new item, or -1 if it fits none.

        `new` is anything that cluster() takes, and is read as the first input was, but that no item is excluded.
        The options, such as `columns`, are the readers' own.
        """
        reader = replace(self.source, exclude=())
        return self._items.predict(reader.read(new, self.triples is not None, **options), self.labels)

    def add(self, new: Any, **options: Any) -> Self:
        """Place new items without moving, replacing or removing any. Those that fit nothing may form new clusters.

        An item that is here already is listed as skipped, and an id that is taken is numbered.
        """
        batch = self._read(new, options)
        if not len(batch):
            return self
        source = self.source.followed_by(Source.of(batch), len(self.corpus))
        triples = None
        renumbered: list[tuple[str, str]] = []
        if isinstance(batch, pd.DataFrame):
            triples = additions.with_triples(self.corpus, self.triples, batch)
            corpus = additions.resources_of(triples)
        else:
            repeats = match(self.corpus, self.source, batch, is_same_source=False)
            corpus, renumbered = additions.with_batch(self.corpus, batch, repeats)
        pairs = np.arange(len(corpus))
        pairs[len(self.corpus) :] = -1
        succession = self._succession(corpus, triples, pairs)
        return self._after(succession, source, replace(succession.changes(), renumbered=tuple(renumbered)))

    def update(self, source: Any, *, force: bool = False, **options: Any) -> Self:
        """The result as its source is now: new items are placed, changed ones read again, and gone ones dropped.

        Names, numbers and corrections stay, and `changes` says what was found. To drop most items takes `force`.
        """
        data = self._read(source, options)
        if not len(data):
            raise InputError("There is nothing to update from: the input is empty.")
        triples = data if isinstance(data, pd.DataFrame) else None
        corpus = additions.resources_of(data) if isinstance(data, pd.DataFrame) else data
        pairs = match(self.corpus, self.source, corpus, is_same_source=True)
        n_gone = len(self.corpus) - int((pairs >= 0).sum())
        if not force:
            updates.check_loss(len(self.corpus), n_gone)  # before the long part of the work
        succession = self._succession(corpus, triples, pairs)
        rewritten = succession.rewritten().tolist()
        if not force:
            updates.check_loss(len(self.corpus), n_gone, len(rewritten))
        unsettled = [position for position in rewritten if pairs[position] not in self.moved]
        return self._after(succession, self.source.replaced_by(Source.of(data)), succession.changes(), unsettled)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path | None:
        """Write report.html, assignments.csv and all that `webclust.load` needs.

        A saved result with corrections that this one lacks is replaced only with `overwrite`, and edits to its files
        never are. If an edited table held more than `load` took in, it is kept as a copy, whose path is returned.
        """

        def render() -> dict[str, bytes]:
            return {TABLE: csv_bytes(self._audit), store.REPORT: report_html(self._contents, self._audit).encode()}

        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        return store.save(Path(folder).expanduser(), parts, render, overwrite)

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

    # Checking what the user gives

    def _number(self, cluster: object) -> int:
        found = [number for number, name in self.names.items() if cluster in (number, name)]
        if len(found) != 1:
            which = "More than one cluster" if found else "No cluster here"
            advice = "Numbers and names are in summary(); for another level's, use at(level) first"
            raise InputError(f"{which} is “{cluster}”. {advice}.")
        return found[0]

    def _check_name(self, name: object, besides: int | None = None) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"A cluster's name must be some text, not {name!r}.")
        if name == NO_CLUSTER or any(name == taken for number, taken in self.names.items() if number != besides):
            raise InputError(f"The name {name!r} is taken. Choose another, or use merge or move.")

    def _read(self, new: Any, options: Mapping[str, Any]) -> Data:
        """Later input, without what was excluded, even if its ids now begin with a folder that the old ones lack."""
        data = self.source.read(new, self.triples is not None, **options)
        if isinstance(data, pd.DataFrame) or not self.source.exclude:
            return data
        folder, _ = missing_folders(self.corpus, data)
        patterns = [glob.escape(folder) + pattern for pattern in self.source.exclude]
        return self.source.read(data, False, exclude=patterns) if folder else data

    # Making the next result

    def _fresh(self) -> Iterator[int]:
        """Numbers that no cluster has ever had."""
        return count(max(self.next_id, max(self._names) + 1))

    def _copy(self, **changes: Any) -> Self:
        """A result of the same items, which keeps what was worked out about them."""
        result = replace(self, **changes)
        vars(result)["_items"] = self._items
        return result

    def _with_tree(self, root: Node, fresh: Iterator[int], content: Iterable[str] = (), **changes: Any) -> Self:
        """The result after an edit: with this tree, its new nodes named, and a mark in its history.

        The mark is a checksum of the one before, the tree and any new `content`, so the same steps give the same marks.
        """
        given = changes.pop("given", self.given)
        changes.setdefault("edition", "")
        root = self._items.named(replace(tree_edits.tidied(root, self.level, given), members=root.members))
        levels = root.levels()
        names = {node.id: node.name for node in root.walk()}
        mark = sha256(levels.tobytes())
        for text in [*(self.history[-1:] or self._items.ids), *names.values(), *content]:
            mark.update(text.encode(errors="replace") + b"\0")
        return self._copy(
            root=root,
            level=min(self.level, len(levels) - 1),
            given=frozenset(given).intersection(names),
            next_id=next(fresh),
            history=(*self.history, mark.hexdigest()[:16]),
            **changes,
        )

    def _succession(self, corpus: Corpus[Document], triples: Any, pairs: np.ndarray) -> updates.Succession:
        """The items that follow these. They keep what the user wrote about them in the table."""
        noted = additions.with_notes(corpus, self.corpus, pairs, self.source.notes)
        return updates.succeed(self._items, noted, triples, pairs)

    def _after(
        self, succession: updates.Succession, source: Source, changes: Changes, unsettled: Collection[int] = ()
    ) -> Self:
        """The result over the items that follow these, with the new and the `unsettled` ones placed."""
        fresh = self._fresh()
        root = succession.carry(self.root, self.level, unsettled, fresh)
        items = {part.name: getattr(succession.new, part.name) for part in fields(Items)}
        moved = np.flatnonzero(np.isin(succession.pairs, list(self.moved)))
        result = replace(self, **items, source=source, changes=changes, moved=frozenset(moved.tolist()))
        marks = changes.marks(succession.new.ids)
        texts = (item.text for item, mark in zip(succession.new.corpus, marks, strict=True) if mark)
        return result._with_tree(root, fresh, content=[*succession.new.ids, *texts])
