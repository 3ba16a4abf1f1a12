"""Which reader fits a path, and records from data that is already in memory."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webclust import readers
from webclust.corpora.named import GENRES, with_genres
from webclust.errors import InputError
from webclust.readers.archives import members
from webclust.readers.columns import DOCUMENT_COLUMNS, TAG_COLUMNS, Columns, Row
from webclust.readers.documents import assemble
from webclust.readers.pages import PAGE_SUFFIXES
from webclust.readers.results import from_rows
from webclust.readers.sources import (
    HETREC_TRIPLES,
    TABLE_SUFFIXES,
    XML_SUFFIXES,
    SourceFile,
    decode,
    stream_files,
    suffix,
)
from webclust.readers.tables import read_rows
from webclust.records import Corpus, Document, Tree

if TYPE_CHECKING:
    import pandas as pd

_IN_WORDS = {"documents": "Pages or texts", "trees": "Trees", "tags": "Tag triples"}
_SAMPLE = 30  # files of an archive that are looked at; to list them all would decompress it twice


def read_path(path: Path, kind: str | None) -> Corpus[Any] | pd.DataFrame:
    try:
        return _read_as(path, kind or kind_of(path))
    except InputError as error:
        if kind is None or (held := kind_of(path)) == kind:
            raise
        raise InputError(
            f"{_IN_WORDS[kind]} are needed here, and this looks like {_IN_WORDS[held].lower()}. {error}"
        ) from error


def _read_as(path: Path, kind: str) -> Corpus[Any] | pd.DataFrame:
    if kind != "tags":
        return readers.read_trees(path) if kind == "trees" else readers.read_documents(path)
    triples = readers.read_tags(path)
    if "class" not in triples and is_hetrec_lastfm(path):
        genres = with_genres(triples, {name: name for name in GENRES.values()})
        return genres if len(genres) else triples
    return triples


def is_hetrec_lastfm(path: Path) -> bool:
    names = {name.rpartition("/")[2] for name in _names(path)}
    return {"user_taggedartists.dat", "tags.dat"} <= names and not any(n.startswith(("label", "class")) for n in names)


def kind_of(path: Path) -> str:
    """Whether a path holds "documents", "trees" or "tags". Feeds and bookmark exports count as documents."""
    names = _names(path)
    if any(HETREC_TRIPLES.fullmatch(name.rpartition("/")[2]) for name in names):
        return "tags"
    endings = list(map(suffix, names))
    pages, xml, tables = (sum(map(endings.count, group)) for group in (PAGE_SUFFIXES, XML_SUFFIXES, TABLE_SUFFIXES))
    if xml > pages and xml >= tables and 2 * xml >= len(names) - tables:
        from webclust.readers.bookmarks import is_bookmarks
        from webclust.readers.feeds import is_feed

        first = next((file for file in stream_files(path, []) if suffix(file.id) in XML_SUFFIXES), None)
        return "documents" if first and (is_feed(first) or is_bookmarks(decode(first.data[:4096]))) else "trees"
    if not pages and (tables or endings == [".txt"]):
        files = (file for file in stream_files(path, []) if suffix(file.id) in TABLE_SUFFIXES or len(names) == 1)
        if any(map(_holds_triples, islice(files, 10))):
            return "tags"
    return "documents"


def _names(path: Path) -> list[str]:
    with closing(members(path, [])) as found:  # type: ignore[type-var]
        return [member.name for member in islice(found, 1000 if path.is_dir() else _SAMPLE)]


def _holds_triples(file: SourceFile) -> bool:
    def first_row(columns: Columns) -> dict[str, Any]:
        try:
            return next((cells for _, cells in islice(read_rows(file, columns, []), 100) if cells), {})
        except InputError:
            return {}

    return bool(row := first_row(TAG_COLUMNS)) and _are_triples(row, first_row(DOCUMENT_COLUMNS))


def _are_triples(tag_roles: Mapping[str, Any], document_roles: Mapping[str, Any]) -> bool:
    """Articles may list their tags too: a table is of triples if it says who tagged, or has no text to cluster."""
    return bool(tag_roles) and (not document_roles or ("user" in tag_roles and "text" not in document_roles))


def from_memory(source: Any) -> Corpus[Document] | pd.DataFrame:
    """Documents or triples from a corpus, a DataFrame, or a sequence of strings, Documents, Trees or dicts."""
    if isinstance(source, Corpus):
        documents = [Document(item.id, text=item.text) if isinstance(item, Tree) else item for item in source]
        unique = assemble(documents, source.labels or [], source.groups or [], source.skipped)
        return replace(source, items=unique.items, labels=unique.labels, groups=unique.groups)
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].Series):
        source = source.to_frame("text")
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        return _from_frame(source)
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a path, a Corpus, a DataFrame or a list of strings."
        )
    items = list(source)
    if items and all(isinstance(item, Mapping) for item in items):
        import pandas as pd

        return _from_frame(pd.DataFrame(items, dtype=object))
    if all(isinstance(item, Document | Tree) for item in items):
        return from_memory(Corpus(items))
    for position, item in enumerate(items):
        if not isinstance(item, str | None) and item == item:  # None and NaN are empty documents
            raise InputError(f"Item {position} is a {type(item).__name__}. Give a list of strings, or of Documents.")
    return _documents((f"item {position}", {"id": position, "text": item}) for position, item in enumerate(items))


def _from_frame(frame: pd.DataFrame) -> Corpus[Document] | pd.DataFrame:
    tag_roles, document_roles = TAG_COLUMNS.find(frame.columns), DOCUMENT_COLUMNS.find(frame.columns)
    if _are_triples(tag_roles, document_roles):
        from webclust.readers import tags

        return tags.from_frame(frame)
    if not document_roles:
        seen = ", ".join(map(repr, frame.columns[:12]))
        raise InputError(
            f"The table needs a title or text column, or user, resource and tag, but has {seen}. Rename them."
        )
    return replace(_documents(_frame_rows(frame, DOCUMENT_COLUMNS.select(list(frame.columns)))), index=frame.index)


def _frame_rows(frame: pd.DataFrame, roles: dict[str, int]) -> Iterator[Row]:
    cells = frame.iloc[:, list(roles.values())].astype(object)
    for index, *values in cells.where(cells.notna(), None).itertuples(name=None):
        yield f"row {index}", {"id": index} | dict(zip(roles, values, strict=True))


def _documents(rows: Iterable[Row]) -> Corpus[Document]:
    # Blank rows stay, so that the result lines up with the caller's own data.
    return from_memory(from_rows("table", rows, [], keep_blank=True))
