"""A whole source at once: every file is read by its format, and the parts are joined."""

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
from webclust.readers.archives import root_of
from webclust.readers.columns import DOCUMENT_COLUMNS, TAG_COLUMNS, cell_text
from webclust.readers.files import File, Kind, Request
from webclust.readers.formats import PAGE, TABLE, Part, read_file, stream_files
from webclust.readers.joining import HETREC_TRIPLES, join
from webclust.readers.markup import plain_text
from webclust.readers.parallel import parse_files
from webclust.readers.tags import Pairs, Triples, class_pairs, lookup
from webclust.records import Corpus, Document, Skipped, Tree

if TYPE_CHECKING:
    import pandas as pd

Source = str | os.PathLike[str]
Names = Mapping[str, str]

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
    request = request_for(kind, **options)
    paths = [existing(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    root, skipped, held = root_of(paths), list[Skipped](), list[File]()
    files: Iterator[File] = (file for path in paths for file in stream_files(path, root, skipped))
    files = _hold_companions(files, held) if len(paths) == 1 else files  # a list keeps its order
    parts = list(progress(parse_files(partial(read_file, request=request), files), "Reading"))
    served = [part for part in parts if isinstance(part.found, Triples) or part.name.lower().endswith(_RESULTS)]
    parts += (companions := [_read_companion(file, served, request) for file in held])
    beside = [pair for part in companions if isinstance(part.found, Triples) for pair in part.found.classes if pair[1]]
    for option, format in {"columns": TABLE, "selector": PAGE}.items():
        if options.get(option) and all(part.format != format for part in parts):
            raise InputError(f"`{option}` is for {format}, and the input is none and holds none. Leave it out.")
    if len(paths) == 1:
        parts.sort(key=lambda part: part.name)
    data = join(parts, skipped, request, root, exclude, given_classes(options.get("classes"), skipped) or beside)
    return not_empty(data, request.kind or "documents", (paths[0] if len(paths) == 1 else root).name)


def request_for(kind: Kind | None, columns: Names | None = None, classes: object = None, **options: Any) -> Request:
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


def not_empty(data: Any, what: str, name: str) -> Any:
    """The corpus or triples, unless nothing was read: then the first reason is raised."""
    if len(data):
        return data
    skipped = data.skipped if isinstance(data, Corpus) else data.attrs["skipped"]
    place, reason = min(skipped, key=lambda entry: entry.reason == "hidden", default=("", "it holds none"))
    where = f"{place}: ".removeprefix(name).lstrip(",: ")
    more = f" ({len(skipped) - 1:,} more skipped)" if len(skipped) > 1 else ""
    raise InputError(f"No {what} in {name}: {where}{reason.rstrip('.')}{more}.")


def given_classes(source: Source | Names | None, skipped: list[Skipped]) -> Pairs:
    """Pairs of resource and class, from a mapping or a table."""
    if source is None or isinstance(source, Mapping):
        return [(cell_text(resource), cell_text(label)) for resource, label in (source or {}).items()]
    if len(files := list(stream_files(path := existing(source), root_of([path]), []))) != 1:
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
