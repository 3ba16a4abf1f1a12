"""A whole source at once: files, each read by its format and then joined, or data that is already in memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webclust.errors import InputError
from webclust.progress import progress
from webclust.readers.columns import DOCUMENT_COLUMNS, TAG_COLUMNS, cell_text
from webclust.readers.files import File, Kind, Request
from webclust.readers.formats import PAGE, TABLE, Part, read_file, stream_files
from webclust.readers.joining import HETREC_TRIPLES, join
from webclust.readers.markup import plain_text
from webclust.readers.parallel import parse_files
from webclust.readers.rows import from_table
from webclust.readers.tables import Table, headings
from webclust.readers.tags import Pairs, Triples, class_pairs, lookup, to_frame
from webclust.records import Corpus, Document, Skipped, Tree

if TYPE_CHECKING:
    import pandas as pd

Source = str | os.PathLike[str]
Names = Mapping[str, str]

_FILE_NAME = re.compile(r"(?!\w+://|www\.)\S+\.(?:x?html?|mhtml?|txt|md|xml|csv|tsv|jsonl?|xlsx|warc|pdf)(?:\.gz)?")
_RESULTS = ("results.txt", "docs.txt")
_BESIDE_RESULTS = ("topics.txt", "subtopics.txt", "strel.txt")
_BESIDE_TRIPLES = r"(tags|artists|movies|bookmarks)\.dat|movies\.csv|(labels?|classes)(?![a-z])(?!.*html?$)[^/]*"
_COMPANION = re.compile(rf"(^|/)({'|'.join(_BESIDE_RESULTS)}|{_BESIDE_TRIPLES})$", re.IGNORECASE)


def read_documents(
    source: Source, *, columns: Names | None = None, selector: str | None = None, exclude: Sequence[str] = ()
) -> Corpus[Document]:
    """Read pages, text files, search results, feeds, bookmarks or WARC crawls from a file, folder or archive.

    A document's class is its sub-folder, or what its table's class column says. Files are in the order of their
    paths, and whatever was not read is in `.skipped` with the reason.

    `columns` names a table's columns where they are not the usual ones, as in {"text": "Beschreibung"}. Its keys are
    id, title, text, url, class and query. `selector` is the CSS selector of one result on a saved result page.
    `exclude` holds patterns such as "drafts/*", for the ids to leave out.
    """
    return read(source, "documents", columns=columns, selector=selector, exclude=exclude)


def read_trees(path: Source, *, element: str | None = None) -> Corpus[Tree]:
    """The XML in a file, folder or archive. A tree's class is its sub-folder.

    `element` chooses the document. By default it is each item of a feed, and the whole of any other file. "/" takes
    every file whole, and a tag such as "article" takes each outermost element of that name. The parts of a file get
    the ids `<file>#1`, `<file>#2`, ... and the file as their group. A file that cannot be read whole is in `.skipped`.
    """
    return read(path, "trees", element=element)


def read_tags(source: Source, *, classes: Source | Names | None = None, columns: Names | None = None) -> pd.DataFrame:
    """Read tag assignments from a table, a bookmark export, or a folder or archive such as HetRec's.

    The result has the text columns user, resource and tag, and class if any is known. `.attrs["skipped"]` lists what
    was not read, and `.attrs["titles"]` maps resources to their titles where the source has them.

    `classes` is a table of resource and class, or a mapping; in a folder, a table named labels* or classes* serves.
    `columns` names unusual columns, as in {"resource": "ISBN"}. Its keys: user, resource, tag, tags, class, title.
    """
    return read(source, "tags", classes=classes, columns=columns)


def read(source: Any, kind: Kind | None = None, *, exclude: Sequence[str] = (), **options: Any) -> Any:
    """What a path, or a list of paths, holds. With no `kind`, the options or else the files decide it."""
    request = _request_for(kind, **options)
    paths = [existing(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    root = paths[0] if len(paths) == 1 and paths[0].is_dir() else Path(os.path.commonpath([p.parent for p in paths]))
    skipped, held = list[Skipped](), list[File]()
    files: Iterator[File] = (file for path in paths for file in stream_files(path, root, skipped))
    files = _hold_companions(files, held) if len(paths) == 1 else files  # a list keeps its order
    parts = list(progress(parse_files(partial(read_file, request=request), files), "Reading"))
    served = [part for part in parts if isinstance(part.found, Triples) or part.name.lower().endswith(_RESULTS)]
    parts += (companions := [_read_companion(file, served, request) for file in held])
    beside = [pair for part in companions if isinstance(part.found, Triples) for pair in part.found.classes if pair[1]]
    for option, format in {"columns": TABLE, "selector": PAGE}.items():
        if options.get(option) and all(part.format != format for part in parts):
            raise InputError(f"`{option}` is for {format}, and the input has none. Leave it out.")
    if len(paths) == 1:
        parts.sort(key=lambda part: part.name)
    data = join(parts, skipped, request, root, exclude, _given_classes(options.get("classes"), skipped) or beside)
    return _not_empty(data, request.kind or "documents", (paths[0] if len(paths) == 1 else root).name)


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
    if isinstance(found := from_table(file, table, _request_for(kind, **options).tables, places), Corpus):
        return replace(found, skipped=file.skipped, index=index).tidied(exclude)
    titles, classes = Triples(titles=list(frame.attrs.get("titles", {}).items())), options.get("classes")
    triples = to_frame([titles, found], file.skipped, exclude, _given_classes(classes, file.skipped))
    return _not_empty(triples, "tags", "table")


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


def _request_for(kind: Kind | None, columns: Names | None = None, classes: object = None, **options: Any) -> Request:
    """The kind that the options call for. Options that call for different kinds are refused."""
    is_tags = kind == "tags" or classes or (not kind and {"user", "resource", "tag", "tags"} & set(columns or ()))
    needs: Any = {"selector": "documents", "element": "trees", "classes": "tags"}
    for option, value in {**options, "classes": classes, "columns": columns}.items():
        if value and (needed := needs.get(option, "tags" if is_tags else "documents")) != (kind := kind or needed):
            raise InputError(f"`{option}` is for {needed}, but the method or another option calls for {kind}.")
    tables = {"documents": DOCUMENT_COLUMNS, "tags": TAG_COLUMNS}
    return Request(kind, (tables[kind].named(columns or {}),) if kind in tables else (*tables.values(),), **options)


def existing(source: Source) -> Path:
    """The absolute path, if something is there. HetRec's triples stand for their folder, which names the tags."""
    path = Path(source).expanduser()
    if not os.fspath(source) or not (os.path.isdir(path) or os.path.isfile(path)):  # noqa: PTH112, PTH113 (never raise)
        raise InputError(f"There is no file or folder {os.fspath(source)[:200]!r}. Check the path.")
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return path.parent if HETREC_TRIPLES.match(path.name) and path.with_name("tags.dat").is_file() else path


def _not_empty(data: Any, what: str, name: str) -> Any:
    """The corpus or triples, unless nothing was read: then the first reason is raised."""
    if len(data):
        return data
    skipped = data.skipped if isinstance(data, Corpus) else data.attrs["skipped"]
    place, reason = min(skipped, key=lambda entry: entry.reason == "hidden", default=("", "it holds none"))
    where = f"{place}: ".removeprefix(name).lstrip(",: ")
    more = f" ({len(skipped) - 1:,} more skipped)" if len(skipped) > 1 else ""
    raise InputError(f"No {what} in {name}: {where}{reason.rstrip('.')}{more}.")


def _given_classes(source: Source | Names | None, skipped: list[Skipped]) -> Pairs:
    """Pairs of resource and class, from a mapping or a table."""
    if source is None or isinstance(source, Mapping):
        return [(cell_text(resource), cell_text(label)) for resource, label in (source or {}).items()]
    if len(files := list(stream_files(path := existing(source), path.parent, []))) != 1:
        raise InputError(f"`classes` must be a single table, and {path.name} is not.")
    return class_pairs(replace(files[0], skipped=skipped))


def _hold_companions(files: Iterable[File], held: list[File]) -> Iterator[File]:
    """Set aside the files that may have a meaning only beside others."""
    for file in files:
        if _COMPANION.search(file.name):
            held.append(file)
        else:
            yield file


def _read_companion(file: File, parts: list[Part], request: Request) -> Part:
    """Names and classes for triples, or queries and classes for a list of results; else a file like any other."""
    folder, _, name = file.name.lower().rpartition("/")
    listed = {f"{folder}/{results}".lstrip("/") for results in _RESULTS}
    results = next((part.found for part in parts if part.name.lower() in listed), None)
    found = None
    try:
        if name in _BESIDE_RESULTS and isinstance(results, Corpus):
            _describe_results(results, name, file)
        elif name in _BESIDE_RESULTS or not any(isinstance(part.found, Triples) for part in parts):
            return read_file(file, request)
        elif name.startswith(("label", "class")):
            found = Triples(classes=class_pairs(file))
        else:
            pairs = lookup(file, "id tagid movieid", "title name tagvalue value")
            found = Triples(names=pairs) if name == "tags.dat" else Triples(titles=pairs)
    except InputError as error:
        file.skip(None, str(error))
    return Part(file.name, None, TABLE, found, file.skipped)


def _describe_results(results: Any, name: str, file: File) -> None:
    """AMBIENT, ODP-239 or MORESQUE. Result "3.17" answers topic 3, and its class is its first subtopic."""
    if name == "topics.txt":
        queries = {id: plain_text(query).replace("_", " ") for id, query in lookup(file, "id", "description")}
        results.groups[:] = [queries.get(topic := result.id.partition(".")[0], topic) for result in results]
    elif name == "strel.txt":
        subtopics = dict(reversed(lookup(file, "resultid docid", "subtopicid")))
        results.labels[:] = [subtopics.get(result.id) for result in results]
