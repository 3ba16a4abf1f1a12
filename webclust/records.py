"""What the readers return: documents, trees, and corpora of either."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import translate
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, overload

from webclust.errors import InputError, unknown_name

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

TEXT_LABEL = "#text"


@dataclass(frozen=True, slots=True)
class Document:
    """A page or a search result. `emphasis` holds (start, end) offsets into `text`, sorted and disjoint."""

    id: str
    title: str = ""
    text: str = ""
    url: str = ""
    emphasis: tuple[tuple[int, int], ...] = field(default=(), repr=False)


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


Item = TypeVar("Item", Document, Tree)


@dataclass(frozen=True, repr=False)
class Corpus(Sequence[Item], Generic[Item]):
    """A sequence of documents or trees.

    `labels` gives each item's class (None for an item without one), or is None when no item has a class.
    `groups` likewise gives each item's query, or the article that it is a section of.
    `columns` holds the source's other columns, a value an item; the date of a feed's item, a bookmark or a crawled
    page is "date", as ISO text. `index` is the pandas index of the DataFrame or Series that the items came from.
    `files` gives each item's own file, where a browser could open it, relative to the folder `root`. `root` is
    absolute, and so private: it belongs in no report or table.
    """

    items: list[Item]
    labels: list[str | None] | None = None
    groups: list[str | None] | None = None
    skipped: list[Skipped] = field(default_factory=list)
    columns: dict[str, list[Any]] = field(default_factory=dict)
    index: pd.Index | None = field(default=None, compare=False)  # type: ignore[assignment]  # hides Sequence.index
    root: Path | None = field(default=None, compare=False)
    files: list[str | None] | None = field(default=None, compare=False)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    @overload
    def __getitem__(self, position: int) -> Item: ...
    @overload
    def __getitem__(self, position: slice) -> Corpus[Item]: ...
    def __getitem__(self, position: int | slice) -> Item | Corpus[Item]:
        return self.select(range(len(self))[position]) if isinstance(position, slice) else self.items[position]

    def __repr__(self) -> str:
        return f"<Corpus: {len(self):,} items, {len(self.classes)} classes, {len(self.skipped):,} skipped>"

    @property
    def classes(self) -> list[str]:
        """The distinct classes, sorted."""
        return sorted({label for label in self.labels or () if label is not None})

    def select(self, positions: Iterable[int]) -> Corpus[Item]:
        """The items at these positions, with all that is known of them."""
        kept = list(positions)
        return replace(
            self,
            items=[self.items[position] for position in kept],
            labels=self.labels and [self.labels[position] for position in kept],
            groups=self.groups and [self.groups[position] for position in kept],
            columns={name: [values[position] for position in kept] for name, values in self.columns.items()},
            index=None if self.index is None else self.index.take(kept),
            files=self.files and [self.files[position] for position in kept],
        )

    def keep_classes(self, classes: Iterable[str] | None) -> Corpus[Item]:
        """The items of these classes; the whole corpus if none is named."""
        wanted = check_classes(classes, self.classes)
        if not wanted:
            return self
        return self.select(position for position, label in enumerate(self.labels or ()) if label in wanted)

    def tidied(self, exclude: Iterable[str] = ()) -> Corpus[Item]:
        """With unique ids, and no excluded items, empty columns or file: addresses."""
        items: list[Any] = list(self.items)
        for position, item in enumerate(items):
            if isinstance(item, Document) and public(item.url) != item.url:
                items[position] = replace(item, id=item.id.replace(item.url, public(item.url)), url="")
        ids: list[str] = numbered([item.id for item in items])
        is_excluded: Callable[[str], object] = matcher(exclude)
        tidy = replace(
            self,
            items=[item if item.id == id else replace(item, id=id) for item, id in zip(items, ids, strict=True)],
            skipped=[*self.skipped, *(Skipped(id, "excluded") for id in ids if is_excluded(id))],
            columns={name: cells for name, cells in self.columns.items() if any(cell is not None for cell in cells)},
        ).select(position for position, id in enumerate(ids) if not is_excluded(id))
        unknown = [name for name in ("labels", "groups", "files") if not any(getattr(tidy, name) or ())]
        return replace(tidy, **dict.fromkeys(unknown))  # type: ignore[arg-type]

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
    return address.rstrip("/").rpartition("/")[2] if address[:5].lower() == "file:" else address


def numbered(names: Sequence[str]) -> list[str]:
    """The names with each repeat numbered, as in "a", "a (2)"."""
    taken, repeats, unique = set(names), Counter[str](), []
    for name in names:
        repeats[name] += 1
        while repeats[name] > 1 and f"{name} ({repeats[name]})" in taken:
            repeats[name] += 1
        unique.append(f"{name} ({repeats[name]})" if repeats[name] > 1 else name)
        taken.add(unique[-1])
    return unique


def matcher(patterns: Iterable[str] | None) -> Callable[[str], object]:
    """Tells whether an id fits one of these glob patterns, or lies in a folder or a file that does."""
    globs = [str(glob).removeprefix("./") for glob in ([patterns] if isinstance(patterns, str) else patterns or ())]
    fitting = [translate(form) for glob in globs for form in (glob, glob.rstrip("/") + "[/#]*")]
    return re.compile("|".join(fitting) or "(?!)").match


def check_classes(classes: Iterable[str] | None, known: Sequence[str]) -> set[str]:
    """The requested classes as a set, refusing any that the data does not have."""
    wanted = {classes} if isinstance(classes, str) else {str(name) for name in classes or ()}
    if wanted and not known:
        raise InputError("This corpus has no classes, so `classes` cannot choose among them. Leave it empty.")
    for name in sorted(wanted.difference(known)):
        raise unknown_name("class", name, known)
    return wanted
