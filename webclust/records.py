"""What the readers return: documents, trees, and corpora of either."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import translate
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, overload

from webclust.errors import InputError, listed, unknown_name

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

TEXT_LABEL = "#text"
EXCLUDED = "excluded"  # the reason in `skipped` for what an `exclude` pattern left out

Spans = tuple[tuple[int, int], ...]  # (start, end) offsets into a text, sorted and disjoint


@dataclass(frozen=True, slots=True)
class Document:
    """A page or a search result. `emphasis` and `headings` are spans of `text`; a heading is also emphasis."""

    id: str
    title: str = ""
    text: str = ""
    url: str = ""
    emphasis: Spans = field(default=(), repr=False)
    headings: Spans = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if self.emphasis:
            object.__setattr__(self, "emphasis", _with_shared_offsets(self.emphasis))
            object.__setattr__(self, "headings", _with_shared_offsets(self.headings))

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """A document that a worker sends is made anew, and so shares its offsets too."""
        return Document, (self.id, self.title, self.text, self.url, self.emphasis, self.headings)


def _with_shared_offsets(spans: Spans) -> Spans:
    """Equal spans. An object of its own for each number would take a tenth of the memory of a corpus of pages."""
    return tuple([(_shared(start), _shared(end)) for start, end in spans])


@lru_cache(maxsize=2**16)
def _shared(offset: int) -> int:
    return offset


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Tree:
    """An XML document as nodes in preorder: each has a label, a parent (-1 for the root) and its own text.

    An attribute is a leaf labelled `@name`. Only leaves have text: where an element has attributes or children as
    well, each run of its text is a leaf labelled `#text`.
    """

    id: str
    labels: tuple[str, ...]
    parents: tuple[int, ...]
    texts: tuple[str, ...]

    @property
    def text(self) -> str:
        """All the text, in document order."""
        return " ".join(filter(None, self.texts))

    def with_root(self, label: str) -> Tree:
        """The same tree under another root tag, for collections whose root tag gives the class away."""
        return replace(self, labels=(label, *self.labels[1:]))

    def __repr__(self) -> str:
        return f"<Tree {self.id!r}: {len(self.labels):,} nodes under {self.labels[0]!r}>"


class Skipped(NamedTuple):
    """What was not read: its place, such as "a.csv, line 7", and a reason that is the same for like faults."""

    id: str
    reason: str


class Reading(NamedTuple):
    """How a table was read.

    columns       the headings that filled each role, in the form that the readers' own `columns` takes, such as
                  {"title": ["Summary"], "text": ["Description"]}.
    unread        the other columns of prose.
    placeholders  the cells, such as "[deleted]", that were taken to mean that a row has no text.
    """

    columns: dict[str, list[str]]
    unread: list[str]
    placeholders: Sequence[str] = ()

    def __str__(self) -> str:
        roles = [role for role in ("user", "resource", "tag", "tags", "title", "text") if role in self.columns]
        sentences = ["Read " + "; ".join(f"the {role} from {listed(self.columns[role])}" for role in roles) + "."]
        if self.placeholders:
            sentences.append(f"Left out, as many rows say just this: {listed(self.placeholders, 3)}.")
        if self.unread:
            sentences.append(f"Other prose, not read: {listed(self.unread, 6)}. To choose, use --column text NAME.")
        return " ".join(sentences)

    @classmethod
    def of_all(cls, readings: Iterable[Reading | None]) -> Reading | None:
        """One account of several tables, or None if there was no table."""
        tables = [reading for reading in readings if reading]
        if not tables:
            return None
        roles = _distinct(table.columns for table in tables)
        columns = {role: _distinct(table.columns.get(role, []) for table in tables) for role in roles}
        unread = _distinct(table.unread for table in tables)
        return cls(columns, unread, _distinct(table.placeholders for table in tables))


def _distinct(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for names in lists for name in names))


Item = TypeVar("Item", Document, Tree)
_PER_ITEM = ("labels", "groups", "files", "positional")  # a corpus's lists that are None or have a value an item


@dataclass(frozen=True, repr=False)
class Corpus(Sequence[Item], Generic[Item]):
    """A sequence of documents or trees, with what is known of each and of how they were read.

    labels      each item's class, or None for an item without one. The list is None if no item has a class.
    groups      likewise each item's query, or the article that it is a section of.
    skipped     what was not read, and why.
    columns     the source's other columns, a value an item. "date" is the date of a feed's item, a bookmark or a
                crawled page, as ISO text, and "status" is a crawled page's HTTP status.
    index       the pandas index of the DataFrame or Series that the items came from.
    root        the folder that was read. It is absolute, and so private: it belongs in no report or table.
    files       each item's own file, relative to `root`, where a browser could open it.
    positional  whether each item's id is only its position, such as a row's number, and so may change when the
                source is exported again. The list is None if every id is the item's own.
    reading     which columns were read, if the source had a table.
    options     the `exclude`, `selector` and `element` that the reader was given.
    name        the name of the file, folder or named corpus, without its path.
    """

    items: list[Item]
    labels: list[str | None] | None = None
    groups: list[str | None] | None = None
    skipped: list[Skipped] = field(default_factory=list)
    columns: dict[str, list[Any]] = field(default_factory=dict)
    index: pd.Index | None = field(default=None, compare=False)  # type: ignore[assignment]  # hides Sequence.index
    root: Path | None = field(default=None, compare=False)
    files: list[str | None] | None = field(default=None, compare=False)
    positional: list[bool] | None = field(default=None, compare=False)
    reading: Reading | None = field(default=None, compare=False)
    options: dict[str, Any] = field(default_factory=dict, compare=False)
    name: str = field(default="", compare=False)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    @overload
    def __getitem__(self, position: int) -> Item: ...
    @overload
    def __getitem__(self, position: slice) -> Corpus[Item]: ...
    def __getitem__(self, position: int | slice) -> Item | Corpus[Item]:
        if isinstance(position, slice):
            return self.select(range(len(self))[position])
        return self.items[position]

    def __repr__(self) -> str:
        return f"<Corpus: {len(self):,} items, {len(self.classes)} classes, {len(self.skipped):,} skipped>"

    @property
    def classes(self) -> list[str]:
        """The distinct classes, sorted."""
        return sorted({label for label in self.labels or () if label is not None})

    def select(self, positions: Iterable[int]) -> Corpus[Item]:
        """The items at these positions, with all that is known of them."""
        kept = list(positions)

        def taken(values: list[Any] | None) -> Any:
            return values and [values[position] for position in kept]

        return replace(
            self,
            items=taken(self.items),
            columns={name: taken(values) for name, values in self.columns.items()},
            index=None if self.index is None else self.index.take(kept),
            **{name: taken(getattr(self, name)) for name in _PER_ITEM},
        )

    def keep_classes(self, classes: Iterable[str] | None) -> Corpus[Item]:
        """The items of these classes; the whole corpus if none is named."""
        wanted = check_classes(classes, self.classes)
        if not wanted:
            return self
        return self.select(position for position, label in enumerate(self.labels or ()) if label in wanted)

    def tidied(self, exclude: Iterable[str] = ()) -> Corpus[Item]:
        """With unique ids, and without excluded items, file: addresses, or columns and lists that hold nothing."""
        items: list[Any] = [_without_file_address(item) for item in self.items]
        ids: list[str] = numbered([item.id for item in items])
        items = [item if item.id == id else replace(item, id=id) for item, id in zip(items, ids, strict=True)]
        is_excluded: Callable[[str], object] = matcher(exclude)
        tidy = replace(
            self,
            items=items,
            skipped=[*self.skipped, *(Skipped(id, EXCLUDED) for id in ids if is_excluded(id))],
            columns={name: cells for name, cells in self.columns.items() if any(cell is not None for cell in cells)},
        )
        tidy = tidy.select(position for position, id in enumerate(ids) if not is_excluded(id))
        empty: dict[str, Any] = {name: None for name in _PER_ITEM if not any(getattr(tidy, name) or ())}
        return replace(tidy, **empty)

    def as_documents(self) -> Corpus[Document]:
        """The same corpus, with each tree as a document of its text."""
        items = [Document(item.id, text=item.text) if isinstance(item, Tree) else item for item in self.items]
        return replace(self, items=items)  # type: ignore[arg-type,return-value]

    def to_frame(self) -> pd.DataFrame:
        """One row per item: id, title, text, url."""
        import pandas as pd

        columns = ["id", "title", "text", "url"]
        rows = [[getattr(item, name, "") for name in columns] for item in self.items]
        return pd.DataFrame(rows, columns=columns, index=self.index)


def public(address: str) -> str:
    """The address, or only the last part of a file: address, which names private folders."""
    if address[:5].lower() == "file:":
        return address.rstrip("/").rpartition("/")[2]
    return address


def _without_file_address(item: Item) -> Item:
    if isinstance(item, Document) and public(item.url) != item.url:
        return replace(item, id=item.id.replace(item.url, public(item.url)), url="")
    return item


def numbered(names: Sequence[str]) -> list[str]:
    """The names with each repeat numbered, as in "a", "a (2)". A number that another name has is passed over."""
    taken = set(names)
    times_seen: Counter[str] = Counter()
    unique = []
    for name in names:
        times_seen[name] += 1
        if times_seen[name] == 1:
            unique.append(name)
            continue
        while f"{name} ({times_seen[name]})" in taken:
            times_seen[name] += 1
        unique.append(f"{name} ({times_seen[name]})")
        taken.add(unique[-1])
    return unique


def matcher(patterns: Iterable[str] | None) -> Callable[[str], object]:
    """A test of whether an id fits one of these glob patterns, or lies in a folder or a file that does."""
    expressions = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns or ():
        glob = str(pattern).removeprefix("./")
        inside = glob.rstrip("/") + "[/#]*"
        expressions += [translate(glob), translate(inside)]
    nothing = "(?!)"
    return re.compile("|".join(expressions) or nothing).match


def check_classes(classes: Iterable[str] | None, known: Sequence[str]) -> set[str]:
    """The requested classes as a set, refusing any that the data does not have."""
    wanted = {classes} if isinstance(classes, str) else {str(name) for name in classes or ()}
    if wanted and not known:
        raise InputError("This corpus has no classes, so `classes` cannot choose among them. Leave it empty.")
    unknown = sorted(wanted.difference(known))
    if unknown:
        raise unknown_name("class", unknown[0], known)
    return wanted
