"""Reading data that is already in memory. Every row or string stays an item, so a result lines up with its input."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webclust.errors import InputError
from webclust.readers.columns import cell_text, headings
from webclust.readers.files import File, Kind, Request
from webclust.readers.json_records import flattened, unwrapped
from webclust.readers.rows import from_table
from webclust.readers.source import check_not_empty, existing, given_classes, noting, read
from webclust.readers.table import Table
from webclust.readers.tags import Triples, to_frame
from webclust.records import Corpus, Document, Reading, Tree

if TYPE_CHECKING:
    import pandas as pd

_FILE_NAME = re.compile(r"(?!\w+://|www\.)\S+\.(?:x?html?|mhtml?|txt|md|xml|csv|tsv|jsonl?|xlsx|warc|pdf)(?:\.gz)?")
_LIKE_A_PATH = re.compile(r"[/\\]\w|\.\w+$")


def from_memory(
    source: Any,
    kind: Kind | None = None,
    *,
    exclude: Sequence[str] = (),
    like: Reading | None = None,
    root: Path | None = None,
    **options: Any,
) -> Any:
    """Documents or triples from a Corpus, a DataFrame, or a sequence of strings, paths, Documents, Trees or dicts."""
    import pandas as pd

    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        name = type(source).__name__
        raise InputError(f"Cannot read a {name}. Give a path, a Corpus, a DataFrame or a list of strings.")
    index = source.index if isinstance(source, pd.Series) else None
    items = [] if isinstance(source, pd.DataFrame) else list(source)
    if items and all(map(_names_a_file, items)):
        return _with_index(read(items, kind, exclude=exclude, like=like, root=root, **options), items, index)

    if isinstance(source, pd.DataFrame):
        _check_options(source, options, allowed=("columns", "classes"))
        data = _from_frame(source, Request.of(kind, like=like, **options), exclude, options.get("classes"))
        index = source.index
    elif items and all(isinstance(item, Mapping) for item in items):
        _check_options(source, options, allowed=("columns", "classes"))
        frame = pd.DataFrame(unwrapped([flattened(item) for item in items]), index, dtype=object)
        data = _from_frame(frame, Request.of(kind, like=like, **options), exclude, options.get("classes"))
    elif all(isinstance(item, Document | Tree) for item in items):
        _check_options(source, options)
        data = source if isinstance(source, Corpus) else Corpus(items)
    else:
        _check_options(source, options)
        data = _from_texts(items, index)
    if isinstance(data, Corpus):
        data = (data if index is None else replace(data, index=index)).tidied(exclude)
    return noting(data, exclude=exclude)


def _check_options(source: Any, options: dict[str, Any], allowed: Sequence[str] = ()) -> None:
    for option, value in options.items():
        if value and option not in allowed:
            name = type(source).__name__
            raise InputError(f"`{option}` does not apply to this {name}, which is already read. Leave it out.")


def _from_texts(texts: list[Any], index: pd.Index | None) -> Corpus[Document]:
    """A document for each string, and an empty one for each missing value."""
    import pandas as pd

    column = pd.Series(texts, index, dtype=object)
    if index is None:
        for position, text in column.dropna().items():
            if not isinstance(text, str):
                raise InputError(f"Item {position} is a {type(text).__name__}. Give a list of strings or Documents.")
    corpus = _from_frame(column.to_frame("text"), Request.of("documents", {"text": "text"}))
    return corpus if corpus.reading.placeholders else replace(corpus, reading=None)  # there was no column to choose


def _from_frame(frame: pd.DataFrame, request: Request, exclude: Sequence[str] = (), classes: Any = None) -> Any:
    """A document for each row, whose id is its label in the index unless a column gives one; or else triples."""
    file = File("table", b"", skipped=list(frame.attrs.get("skipped", ())))
    row_ids = [cell_text(label) for label in frame.index]
    cells = frame.astype(object).to_numpy(na_value=None, copy=True)
    table = Table(dict(zip(headings(frame.columns), cells.T.tolist(), strict=True)), row_ids, "row ")
    found = from_table(file, table, request, row_ids)
    if isinstance(found, Corpus):
        index_is_positions = frame.index.name is None and frame.index.dtype.kind in "iu"
        return replace(found, skipped=file.skipped, positional=found.positional if index_is_positions else None)

    titles = Triples(titles=list(frame.attrs.get("titles", {}).items()))
    triples = to_frame([titles, found], file.skipped, exclude, given_classes(classes, file.skipped))
    check_not_empty(triples, "tags", "table")
    # Triples that a reader gave have our own headings by now, and remember those of their file.
    triples.attrs |= {fact: frame.attrs[fact] for fact in ("reading", "options", "name") if fact in frame.attrs}
    return triples


def _names_a_file(item: object) -> bool:
    """Whether an item is a path. A string is one if it is just a file's name, or if that file exists."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return bool(_FILE_NAME.fullmatch(item) or (_LIKE_A_PATH.search(item) and os.path.exists(item)))  # noqa: PTH110


def _with_index(data: Any, paths: list[Any], index: pd.Index | None) -> Any:
    """A Series of paths lends its index to the items, if each is a file of its own."""
    if index is None or not isinstance(data, Corpus):
        return data
    if not data.root:  # the files are from several trees, and only their order is left to go by
        return replace(data, index=index) if len(data) == len(paths) and not data.skipped else data
    row_of = {existing(path): row for row, path in enumerate(paths)}
    rows = [row_of.get(data.root / file) if file else None for file in data.files or [None]]
    return data if None in rows else replace(data, index=index.take(rows))
