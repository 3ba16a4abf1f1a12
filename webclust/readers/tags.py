"""read_tags: who gave which tag to which resource."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from sys import intern

import pandas as pd

from webclust.errors import InputError
from webclust.readers.archives import existing
from webclust.readers.bookmarks import is_bookmarks, read_bookmarks
from webclust.readers.sources import TABLE_SUFFIXES, SourceFile, decode, nothing_read, stream_files, suffix
from webclust.readers.tables import Columns, MissingColumns, Row, cell_text, read_rows
from webclust.readers.triples import CLASS_COLUMNS, HETREC_TRIPLES, TAG_COLUMNS, whole_source
from webclust.records import Skipped

_CLASS_FILE = re.compile(r"(labels?|classes)(?![a-z]).*")
_TAG_NAMES = Columns({"id": ["tagid", "id"], "name": ["tagvalue", "value"]}, [["id"], ["name"]])
_TITLES = Columns({"id": ["id", "movieid"], "name": ["title", "name"]}, [["id"], ["name"]])
_TITLE_FILES = ("artists.dat", "movies.dat", "bookmarks.dat", "movies.csv")
_ONLY_USER = "me"


class Shared(dict):
    """Metadata for `.attrs`, which pandas would otherwise copy in depth at every operation on the table."""

    def __deepcopy__(self, memo: object) -> "Shared":
        return self


class SharedList(list):
    def __deepcopy__(self, memo: object) -> "SharedList":
        return self


def read_tags(
    source: str | os.PathLike[str],
    *,
    classes: str | os.PathLike[str] | Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Read tag assignments from a table, a bookmark export, or a folder or archive such as HetRec's.

    The result has the text columns user, resource and tag, and class if any is known. `.attrs["skipped"]` lists what
    was not read, and `.attrs["titles"]` maps resources to their titles where the source has them.

    `classes` is a table of resource and class, or a mapping; in a folder, a table named labels* or classes* serves.
    `columns` names unusual columns, as in {"resource": "ISBN"}. Its keys are user, resource, tag, tags, class and title.
    """
    path, wanted = whole_source(existing(source)), TAG_COLUMNS.named(columns)
    skipped: list[Skipped] = []
    tables: list[pd.DataFrame] = []
    titles: dict[str, str] = {}
    files = []
    for file in stream_files(path, skipped):
        if file.id == path.name or suffix(file.id) in (*TABLE_SUFFIXES, ".txt", ".xml") or _bookmarks(file):
            files.append(file)
        else:
            skipped.append(Skipped(file.id, "not a table or a bookmark export"))
    files.sort(key=lambda file: file.id)
    # HetRec ships its triples twice, the second time with timestamps.
    hetrec = sorted((file for file in files if HETREC_TRIPLES.fullmatch(_name(file))), key=lambda file: len(file.id))[
        :1
    ]
    tag_names: dict[str, str] = {}
    class_files = []
    for file in files:
        missed: list[Skipped] = []
        try:
            if len(files) > 1 and _CLASS_FILE.fullmatch(_name(file)):
                class_files.append(file)
            elif hetrec and _name(file) == "tags.dat":
                tag_names = _names(file, _TAG_NAMES, missed)
            elif len(files) > 1 and _name(file) in _TITLE_FILES:
                titles |= _names(file, _TITLES, missed)
            elif hetrec and file not in hetrec:
                raise InputError("not needed for the triples")
            else:
                rows = _bookmark_rows(file, missed) if _bookmarks(file) else read_rows(file, wanted, missed)
                tables.append(table := from_rows(file.id, rows, missed))
                titles |= table.attrs.pop("titles")
                table.attrs.clear()
        except InputError as error:
            missed = [Skipped(file.id, str(error))]
        skipped += missed
    if not any(len(table) for table in tables):
        raise nothing_read("tag assignments", path, skipped)
    triples = pd.concat(tables, ignore_index=True)
    if tag_names:
        triples["tag"] = triples["tag"].map(tag_names).fillna(triples["tag"])
    if classes is None and len(class_files) > 1:
        raise InputError(f"{class_files[0].id} and {class_files[1].id} both give classes. Choose one with `classes=`.")
    if classes is not None or class_files:
        triples["class"] = _classes(triples["resource"], class_files[0] if classes is None else classes, skipped)
    triples.attrs = {"skipped": SharedList(skipped), "titles": Shared(titles)}
    return triples


def from_rows(name: str, rows: Iterable[Row], skipped: list[Skipped]) -> pd.DataFrame:
    """Triples from rows that have one tag each, or a list of them."""
    triples, titles, classes = [], {}, []
    for where, row in rows:
        user, resource = intern(cell_text(row.get("user", _ONLY_USER))), intern(cell_text(row.get("resource")))
        tags = _tags(row)
        if not (user and resource and tags):
            skipped.append(
                Skipped(name, f"{where}: no {'tag' if user and resource else 'resource' if user else 'user'}")
            )
            continue
        triples += [(user, resource, intern(tag)) for tag in tags]
        if "title" in row and (title := cell_text(row["title"])):
            titles[resource] = title
        if "class" in row:
            classes.append((resource, cell_text(row["class"])))
    table = pd.DataFrame(triples, columns=["user", "resource", "tag"])
    if known := _one_class_each(name, classes, skipped):
        table["class"] = table["resource"].map(known)
    table.attrs = {"skipped": SharedList(skipped), "titles": Shared(titles)}
    return table


def _tags(row: dict) -> list[str]:
    cell = row.get("tag", row.get("tags"))
    if not isinstance(cell, list | tuple):
        text = cell_text(cell)
        if "tag" in row:
            return [text] if text else []
        # Pinboard and Delicious, which alone say "href", put spaces between tags.
        cell = text.split() if "spaced" in row and "," not in text else re.split(r"[,;|，；、]", text)
    return list(filter(None, map(cell_text, cell)))


def _name(file: SourceFile) -> str:
    return file.id.rpartition("/")[2].lower()


def _bookmarks(file: SourceFile) -> bool:
    return is_bookmarks(decode(file.data[:4096]))


def _bookmark_rows(file: SourceFile, skipped: list[Skipped]) -> Iterator[Row]:
    """One person's bookmarks. A link's folders stand in for its tags when it has none, as in most browsers."""
    text = decode(file.data)
    owner = re.search(r'<posts[^<>]*\buser="([^"]+)"', text[:1000])
    user = owner[1] if owner else os.path.splitext(file.id)[0]  # noqa: PTH122
    for link in read_bookmarks(file.id, text, skipped):
        yield link.url, {"user": user, "resource": link.url, "tags": link.tags or link.folders, "title": link.title}


def _names(file: SourceFile, columns: Columns, skipped: list[Skipped]) -> dict[str, str]:
    rows = read_rows(file, columns, skipped)
    return {cell_text(row.get("id")): name for _, row in rows if (name := cell_text(row.get("name")))}


def _classes(
    resources: pd.Series, source: SourceFile | str | os.PathLike[str] | Mapping[str, str], skipped: list[Skipped]
) -> pd.Series:
    """Each row's class, from a mapping or a table of resource and class."""
    if isinstance(source, str | os.PathLike):
        missed: list[Skipped] = []
        path = existing(source)
        if len(files := list(stream_files(path, missed))) != 1:
            raise (
                nothing_read("classes", path, missed) if not files else InputError("`classes` must be a single table.")
            )
        source = files[0]
    name = source.id if isinstance(source, SourceFile) else "classes"
    try:
        pairs = list(_class_pairs(source, skipped) if isinstance(source, SourceFile) else source.items())
    except InputError as error:
        raise InputError(f"{name}: {error}.") from error
    known = _one_class_each(name, [(cell_text(key), cell_text(label)) for key, label in pairs], skipped)
    labels = resources.map(known)
    if labels.isna().all():
        raise InputError(f"{name} gives no resource a class. Its first column must hold ids like {resources[0]!r}.")
    return labels


def _class_pairs(file: SourceFile, skipped: list[Skipped]) -> list[tuple[object, object]]:
    try:
        rows = list(read_rows(file, CLASS_COLUMNS, skipped))
    except MissingColumns:
        # Two columns need no header: one that is there names no resource, and so has no effect.
        text = decode(file.data)
        delimiter = next((mark for mark in "\t,; " if mark in text[:1000].partition("\n")[0]), ",")
        headed = file._replace(id="classes.csv", data=f"\ufeffresource{delimiter}class\n{text}".encode())
        rows = list(read_rows(headed, CLASS_COLUMNS, skipped))
    return [(row.get("resource"), row.get("class")) for _, row in rows]


def _one_class_each(name: str, pairs: Iterable[tuple[str, str]], skipped: list[Skipped]) -> dict[str, str]:
    given: dict[str, set[str]] = {}
    for resource, label in pairs:
        if label:
            given.setdefault(resource, set()).add(label)
    for resource, labels in given.items():
        if len(labels) > 1:
            skipped.append(Skipped(name, f"{resource}: has {len(labels)} classes, so it is given none"))
    return {resource: min(labels) for resource, labels in given.items() if len(labels) == 1}
