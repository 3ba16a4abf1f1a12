"""What cluster() returns. Its methods check what the user gives, and hand plain data to the modules beside this one."""

import glob
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from webclust.errors import InputError
from webclust.map import report_html
from webclust.nodes import NO_CLUSTER, Node
from webclust.outputs import csv_bytes
from webclust.records import Corpus, Document
from webclust.result_folder import REPORT
from webclust.topics import additions, relabelling, renaming, splitting, store, tree_edits, updates
from webclust.topics.changes import Changes
from webclust.topics.items import Items
from webclust.topics.matching import match, missing_folders
from webclust.topics.source import Data, Source
from webclust.topics.spreadsheet import TABLE, Intake, read_sheet
from webclust.topics.view import View


@dataclass(frozen=True, eq=False, repr=False)
class Result(View):
    """Named clusters at several levels. It never changes: each edit gives a new result. `View` lists its attributes."""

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
            return {TABLE: csv_bytes(self._audit), REPORT: report_html(self._contents, self._audit).encode()}

        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        return store.save(Path(folder).expanduser(), parts, render, overwrite)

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
