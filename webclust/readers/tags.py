"""read_tags: who gave which tag to which resource."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, Self

import pandas as pd

from webclust.errors import InputError
from webclust.readers.archives import existing
from webclust.readers.bookmarks import is_bookmarks, read_bookmarks
from webclust.readers.columns import TAG_COLUMNS, Columns, MissingColumns, Row, cell_text, skip_row
from webclust.readers.sources import (
    HETREC_TRIPLES,
    TABLE_SUFFIXES,
    SourceFile,
    decode,
    nothing_read,
    stream_files,
    suffix,
    whole_source,
)
from webclust.readers.tables import read_rows
from webclust.records import Skipped

_CLASS_FILE = re.compile(r"(labels?|classes)(?![a-z]).*")
_CLASSES = Columns({**TAG_COLUMNS.names, "resource": f"{TAG_COLUMNS.names['resource']} id"}, [["resource"], ["class"]])
_NAMES = Columns({"id": "id tagid movieid", "name": "title name tagvalue value"}, [["id"], ["name"]])
_TITLE_FILES = ("artists.dat", "movies.dat", "bookmarks.dat", "movies.csv")
_ONLY_USER = "me"
_CHUNK_ROWS = 100_000


# pandas copies `.attrs` in depth at every operation on a table, which long lists would make slow.
class _Uncopied:
    def __deepcopy__(self, memo: object) -> Self:
        return self


class _Titles(_Uncopied, dict[str, str]): ...


class _SkippedRows(_Uncopied, list[Skipped]): ...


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
    `columns` names unusual columns, as in {"resource": "ISBN"}. Its keys: user, resource, tag, tags, class, title.
    """
    path, wanted = whole_source(existing(source)), TAG_COLUMNS.named(columns)
    skipped: list[Skipped] = []
    files = _tag_files(path, skipped)
    class_files = [file for file in files if len(files) > 1 and _CLASS_FILE.fullmatch(_name(file))]
    # HetRec ships its triples twice, the second time with timestamps.
    hetrec = min((file.id for file in files if HETREC_TRIPLES.fullmatch(_name(file))), key=len, default=None)
    tables: list[pd.DataFrame] = []
    tag_names: dict[str, str] = {}
    titles: dict[str, str] = {}
    for file in (file for file in files if file not in class_files):
        missed: list[Skipped] = []
        try:
            if hetrec and _name(file) == "tags.dat":
                tag_names = _names(file, missed)
            elif len(files) > 1 and _name(file) in _TITLE_FILES:
                titles |= _names(file, missed)
            elif hetrec and file.id != hetrec:
                raise InputError("not needed for the triples")
            else:
                rows = _bookmark_rows(file, missed) if _is_bookmarks(file) else read_rows(file, wanted, missed)
                tables += [_clean(file.id, chunk, missed) for chunk in _chunks(rows)]
        except InputError as error:
            missed = [Skipped(file.id, str(error))]
        skipped += missed
    if not any(map(len, tables)):
        raise nothing_read("tag assignments", path, skipped)
    table = pd.concat(tables, ignore_index=True)
    if tag_names:
        table["tag"] = table["tag"].map(tag_names).fillna(table["tag"])
    if classes is None and len(class_files) > 1:
        raise InputError(f"{class_files[0].id} and {class_files[1].id} both give classes. Choose one with `classes=`.")
    if classes is not None or class_files:
        table["class"] = _classes(table["resource"], class_files[0] if classes is None else classes, skipped)
    return _triples(path.name, table, titles, skipped)


def from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """What read_tags would give for a table that is already in memory."""
    roles, skipped = TAG_COLUMNS.find(frame.columns), list(frame.attrs.get("skipped", ()))
    table = _clean("table", frame.iloc[:, list(roles.values())].set_axis(list(roles), axis=1), skipped)
    if table.empty:
        raise nothing_read("tag assignments", Path("table"), skipped)
    return _triples("table", table, frame.attrs.get("titles", {}), skipped)


def _tag_files(path: Path, skipped: list[Skipped]) -> list[SourceFile]:
    files = []
    for file in stream_files(path, skipped):
        if file.id == path.name or suffix(file.id) in (*TABLE_SUFFIXES, ".txt") or _is_bookmarks(file):
            files.append(file)
        else:
            skipped.append(Skipped(file.id, "not a table or a bookmark export"))
    return sorted(files, key=lambda file: file.id)


def _chunks(rows: Iterator[Row]) -> Iterator[pd.DataFrame]:
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        yield pd.DataFrame([cells for _, cells in chunk], index=[where for where, _ in chunk], dtype=object)


def _clean(name: str, cells: pd.DataFrame, skipped: list[Skipped]) -> pd.DataFrame:
    """Cells by role as text, with one tag to a row, less the rows that lack a user, a resource or a tag."""
    if "tag" not in cells and "tags" in cells:
        cells = cells.assign(tag=cells["tags"].map(_split_tags, na_action="ignore")).explode("tag")
    table = pd.DataFrame({"user": _ONLY_USER, "resource": "", "tag": ""}, index=cells.index)
    for role in cells.columns.intersection(["user", "resource", "tag", "class", "title"]):
        table[role] = _texts(cells[role])
    blank = table[["user", "resource", "tag"]] == ""
    incomplete = blank.any(axis=1).to_numpy()
    for where, role in blank[incomplete].idxmax(axis=1).items():
        skip_row(skipped, name, f"{where if isinstance(where, str) else f'row {where}'}: no {role}")
    return table[~incomplete].reset_index(drop=True)


def _texts(column: pd.Series) -> Any:
    try:
        codes, distinct = pd.factorize(column)  # each distinct value is converted once
    except TypeError:  # lists cannot be hashed
        codes, distinct = pd.factorize(column.map(cell_text, na_action="ignore"))
    return pd.Series([*map(cell_text, distinct.tolist()), ""]).array[codes]  # a missing value has the code -1


def _split_tags(cell: Any) -> list[str]:
    if isinstance(cell, str):  # "a, b", or a list as Python prints it
        cell = (
            re.findall(r"['\"](.{1,200}?)['\"](?:,|])", cell)
            if cell[:2] in ("['", '["', "[]")
            else re.split("[,;|，；、]", cell)
        )
    return list(filter(None, map(cell_text, cell if isinstance(cell, Iterable) else [cell])))


def _triples(name: str, table: pd.DataFrame, titles: Mapping[str, str], skipped: list[Skipped]) -> pd.DataFrame:
    """The public form: what is known of a resource holds for all its rows, and titles go to `.attrs`."""

    def pairs(role: str) -> list[tuple[str, str]]:
        given = table[["resource", role]].dropna().drop_duplicates() if role in table else pd.DataFrame()
        return [(resource, value) for resource, value in given.to_numpy().tolist() if value]

    triples = table[["user", "resource", "tag"]].copy()
    if classes := _one_class_each(name, pairs("class"), skipped):
        triples["class"] = triples["resource"].map(classes)
    triples.attrs = {"skipped": _SkippedRows(skipped), "titles": _Titles({**titles, **dict(pairs("title"))})}
    return triples


def _name(file: SourceFile) -> str:
    return file.id.rpartition("/")[2].lower()


def _is_bookmarks(file: SourceFile) -> bool:
    return is_bookmarks(decode(file.data[:4096]))


def _bookmark_rows(file: SourceFile, skipped: list[Skipped]) -> Iterator[Row]:
    """One person's bookmarks. A link's folders stand in for its tags when it has none, as in most browsers."""
    text = decode(file.data)
    owner = re.search(r'<posts[^<>]*\buser="([^"]+)"', text[:1000])
    user = owner[1] if owner else os.path.splitext(file.id)[0]  # noqa: PTH122
    for link in read_bookmarks(file.id, text, skipped):
        yield link.url, {"user": user, "resource": link.url, "tags": link.tags or link.folders, "title": link.title}


def _names(file: SourceFile, skipped: list[Skipped]) -> dict[str, str]:
    rows = read_rows(file, _NAMES, skipped)
    return {cell_text(row.get("id")): name for _, row in rows if (name := cell_text(row.get("name")))}


def _classes(
    resources: pd.Series, source: SourceFile | str | os.PathLike[str] | Mapping[str, str], skipped: list[Skipped]
) -> pd.Series:
    """Each row's class, from a mapping or a table of resource and class."""
    if isinstance(source, str | os.PathLike):
        missed: list[Skipped] = []
        path = existing(source)
        if len(files := list(stream_files(path, missed))) != 1:
            raise InputError("`classes` must be a single table.") if files else nothing_read("classes", path, missed)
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
        rows = list(read_rows(file, _CLASSES, skipped))
    except MissingColumns:
        # Two columns need no header: one that is there names no resource, and so has no effect.
        text = decode(file.data)
        delimiter = next((mark for mark in "\t,; " if mark in text[:1000].partition("\n")[0]), ",")
        headed = file._replace(id="classes.csv", data=f"\ufeffresource{delimiter}class\n{text}".encode())
        rows = list(read_rows(headed, _CLASSES, skipped))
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
