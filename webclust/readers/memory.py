"""Records from data that is already in memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from webclust.errors import InputError
from webclust.readers.columns import cell_text
from webclust.readers.files import File, Kind
from webclust.readers.rows import from_table
from webclust.readers.source import given_classes, read, request_for, triples_frame
from webclust.readers.tables import Table, from_records, headings
from webclust.readers.tags import Triples
from webclust.records import Corpus, Document, Tree

if TYPE_CHECKING:
    import pandas as pd

_FILE_NAME = re.compile(
    r"(?!\w+://|www\.)\S+\.(?:x?html?|mhtml?|txt|md|xml|csv|tsv|jsonl?|xlsx|warc|pdf)(?:\.gz)?", re.I
)


def from_memory(source: Any, kind: Kind | None = None, *, exclude: Iterable[str] = (), **options: Any) -> Any:
    """Documents or triples from a Corpus, a DataFrame, or a sequence of strings, paths, Documents, Trees or dicts."""
    import pandas as pd

    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a path, a Corpus, a DataFrame or a list of strings."
        )
    index = source.index if isinstance(source, pd.Series | pd.DataFrame) else None
    items = [] if isinstance(source, pd.DataFrame) else list(source)
    if items and all(map(_names_a_file, items[:50])) and all(isinstance(item, str | os.PathLike) for item in items):
        found = read(items, kind, exclude=exclude, **options)
        return found if index is None else _with_index(found, items, index)
    is_table = isinstance(source, pd.DataFrame) or (items and all(isinstance(item, Mapping) for item in items))
    for option in (
        name for name, value in options.items() if value and not (is_table and name in ("columns", "classes"))
    ):
        raise InputError(
            f"`{option}` does not apply to this {type(source).__name__}, which is already read. Leave it out."
        )
    if not isinstance(source, pd.DataFrame) and all(isinstance(item, Document | Tree) for item in items):
        return (source if isinstance(source, Corpus) else Corpus(items, index=index)).tidied(exclude)
    file = File("table", b"", skipped=list(getattr(source, "attrs", {}).get("skipped", ())))
    if isinstance(source, pd.DataFrame):
        cells = [column.astype(object).where(column.notna(), None).tolist() for _, column in source.items()]
        table = Table(dict(zip(headings(source.columns), cells, strict=True)), source.index.tolist(), "row ")
    elif is_table:
        fields = [dict(zip(headings(item), map(_known, item.values()), strict=True)) for item in items]
        table = from_records(file, [(f"item {position}", record) for position, record in enumerate(fields)])
    else:
        for position, item in enumerate(items := [*map(_known, items)]):
            if not isinstance(item, str | None) and index is None:
                raise InputError(
                    f"Item {position} is a {type(item).__name__}. Give a list of strings, or of Documents."
                )
        table, kind = Table({"text": items}, range(len(items)), "item "), None
    ids = [cell_text(label) for label in (range(len(items)) if index is None else index)]
    found = from_table(file, table, request_for(kind, **options).tables, ids)
    if not isinstance(found, Triples):
        return replace(found, skipped=file.skipped, index=index).tidied(exclude)
    titles = Triples([], [], list(getattr(source, "attrs", {}).get("titles", {}).items()))
    classes = given_classes(options.get("classes"), file.skipped)
    return triples_frame("table", [titles, found], file.skipped, exclude, {}, classes)


def _known(cell: Any) -> Any:
    """None for each of pandas' ways to say that a value is missing."""
    import pandas as pd

    return None if not isinstance(cell, str) and pd.isna(cell) is True else cell


def _names_a_file(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return bool(_FILE_NAME.fullmatch(item) or (re.search(r"[/\\]|\.\w+$", item) and os.path.exists(item)))  # noqa: PTH110


def _with_index(corpus: Any, paths: list[Any], index: pd.Index) -> Any:
    """A Series of paths lends its index to the documents, if each is a file of its own."""
    if not isinstance(corpus, Corpus) or not corpus.root or not corpus.files or not all(corpus.files):
        return corpus
    rows: dict[str, list[int]] = {}
    for row, path in reversed(list(enumerate(paths))):
        rows.setdefault(os.path.realpath(os.path.expanduser(path)), []).append(row)  # noqa: PTH111
    taken = [rows.get(os.path.realpath(corpus.root / str(file)), []) for file in corpus.files]
    return replace(corpus, index=index.take([found.pop() for found in taken])) if all(taken) else corpus
