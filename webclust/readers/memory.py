"""Records from data that is already in memory."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from webclust.errors import InputError
from webclust.readers.columns import cell_text
from webclust.readers.files import File, Kind
from webclust.readers.rows import from_table
from webclust.readers.source import existing, given_classes, not_empty, read, request_for
from webclust.readers.tables import Table, headings
from webclust.readers.tags import Triples, to_frame
from webclust.records import Corpus, Document, Tree

_FILE_NAME = re.compile(r"(?!\w+://|www\.)\S+\.(?:x?html?|mhtml?|txt|md|xml|csv|tsv|jsonl?|xlsx|warc|pdf)(?:\.gz)?")


def from_memory(source: Any, kind: Kind | None = None, *, exclude: Sequence[str] = (), **options: Any) -> Any:
    """Documents or triples from a Corpus, a DataFrame, or a sequence of strings, paths, Documents, Trees or dicts."""
    import pandas as pd

    given = type(source).__name__
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read a {given}. Give a path, a Corpus, a DataFrame or a list of strings.")
    index = source.index if isinstance(source, pd.Series | pd.DataFrame) else None
    is_frame, items = isinstance(source, pd.DataFrame), list(source)
    if not is_frame and items and all(map(_names_a_file, items)):
        return _read_files(items, index, kind, exclude=exclude, **options)
    is_table = is_frame or (items and all(isinstance(item, Mapping) for item in items))
    for option, value in options.items():
        if value and not (is_table and option in ("columns", "classes")):
            raise InputError(f"`{option}` does not apply to this {given}, which is already read. Leave it out.")
    if is_table:
        frame: Any = source if is_frame else pd.DataFrame(items, index, dtype=object)
    elif all(isinstance(item, Document | Tree) for item in items):
        return (source if isinstance(source, Corpus) else Corpus(items, index=index)).tidied(exclude)
    else:
        frame, kind = pd.Series(items, index, dtype=object).to_frame("text"), None
        for position, item in frame["text"].dropna().items():
            if not isinstance(item, str) and index is None:
                raise InputError(f"Item {position} is a {type(item).__name__}. Give a list of strings or Documents.")
    file, places = File("table", b"", skipped=list(frame.attrs.get("skipped", ()))), [*map(cell_text, frame.index)]
    cells = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
    table = Table(dict(zip(headings(frame.columns), cells, strict=True)), places, "row ")
    if isinstance(found := from_table(file, table, request_for(kind, **options).tables, places), Corpus):
        return replace(found, skipped=file.skipped, index=index).tidied(exclude)
    titles, classes = Triples(titles=list(frame.attrs.get("titles", {}).items())), options.get("classes")
    triples = to_frame([titles, found], file.skipped, exclude, given_classes(classes, file.skipped))
    return not_empty(triples, "tags", "table")


def _names_a_file(item: object) -> object:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return _FILE_NAME.fullmatch(item) or (re.search(r"[/\\]\w|\.\w+$", item) and os.path.exists(item))  # noqa: PTH110


def _read_files(paths: list[Any], index: Any, kind: Kind | None, **options: Any) -> Any:
    """A Series of paths lends its index to the items, if each is a file of its own."""
    data = read(paths, kind, **options)
    if index is None or not isinstance(data, Corpus) or not data.root or not all(files := data.files or [None]):
        return data
    rows = {existing(path): row for row, path in enumerate(paths)}
    taken = [rows.get(data.root / str(file)) for file in files]
    return data if None in taken else replace(data, index=index.take(taken))
