"""A whole source at once: every file is read by its format, and the parts are joined."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webclust.errors import InputError
from webclust.progress import progress
from webclust.readers.archives import root_of
from webclust.readers.columns import DOCUMENT_COLUMNS, TAG_COLUMNS, cell_text
from webclust.readers.files import File, Kind, Request
from webclust.readers.formats import PAGE, TABLE, TEXT, Part, read_file, stream_files
from webclust.readers.joining import Layout, choose_kind, join
from webclust.readers.parallel import parse_files
from webclust.readers.rows import read_collection
from webclust.readers.tags import Pairs, Triples, class_pairs, lookup, to_frame
from webclust.records import Corpus, Document, Skipped, Tree

if TYPE_CHECKING:
    import pandas as pd

Source = str | os.PathLike[str]
Names = Mapping[str, str]

_HETREC_TRIPLES = re.compile(r"(?:^|/)user_tagged[\w-]+\.dat$")
_COLLECTION_FILES = ("results.txt", "docs.txt", "topics.txt", "subtopics.txt", "strel.txt")
_BESIDE_TRIPLES = re.compile(
    r"(tags|artists|movies|bookmarks)\.dat|movies\.csv|(labels?|classes)(?![a-z])(?!.*html?$).*"
)


def read_documents(
    source: Source, *, columns: Names | None = None, selector: str | None = None, exclude: Iterable[str] = ()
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


def read(
    source: Source | Sequence[Source],
    kind: Kind | None = None,
    *,
    classes: Source | Names | None = None,
    exclude: Iterable[str] = (),
    **options: Any,
) -> Any:
    """What a path, or a list of paths, holds. With no `kind`, the options or else the files decide it."""
    request = request_for(kind, classes=classes, **options)
    paths = [existing(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    root, skipped, held = root_of(paths), list[Skipped](), list[File]()
    files = _hold_companions((file for path in paths for file in stream_files(path, root, skipped)), held)
    parts = list(progress(parse_files(partial(read_file, request=request), files), "Reading"))
    beside = [file for file in held if _BESIDE_TRIPLES.fullmatch(_name(file))]
    parts += _read_collections([file for file in held if _name(file) in _COLLECTION_FILES], request)
    if choose_kind(parts, request) != "tags" or not any(part.found for part in parts):
        parts, beside = [*parts, *(read_file(file, request) for file in beside)], []
    for option, format in {"columns": TABLE, "selector": PAGE}.items():
        if options.get(option) and all(part.format != format for part in parts):
            raise InputError(f"`{option}` is for {format}, and the input is none and holds none. Leave it out.")
    if len(paths) == 1:
        parts.sort(key=lambda part: part.name)
    name, kind = paths[0].name if len(paths) == 1 else root.name, choose_kind(parts, request)
    if kind == "tags":
        return _join_triples(name, parts, beside, skipped, classes, exclude)
    if not (corpus := join(parts, skipped, kind, root, exclude, whole=kind == "trees" or bool(options.get("columns")))):
        raise nothing_read("XML documents" if kind == "trees" else kind, name, corpus.skipped)
    return corpus


def request_for(
    kind: Kind | None,
    columns: Names | None = None,
    selector: str | None = None,
    element: str | None = None,
    classes: object = None,
) -> Request:
    """The kind that the options call for. Options that call for different kinds are refused."""
    own = dict(columns or {})
    is_tags = (kind == "tags" or classes is not None) or (not kind and own.keys() & {"user", "resource", "tag", "tags"})
    given: dict[str, Any] = {"selector": selector and "documents", "element": element and "trees"}
    given |= {"classes": classes is not None and "tags", "columns": own and ("tags" if is_tags else "documents")}
    for option, needed in given.items():
        if needed and needed != (kind := kind or needed):
            raise InputError(f"`{option}` is for {needed}, but the method or another option calls for {kind}.")
    tables = {"documents": DOCUMENT_COLUMNS, "tags": TAG_COLUMNS}
    return Request(kind, (tables[kind].named(own),) if kind in tables else (*tables.values(),), selector, element)


def existing(source: Source) -> Path:
    """The absolute path, if something is there. HetRec's triples stand for their folder, which names the tags."""
    path = Path(source).expanduser()
    if not os.fspath(source) or not (os.path.isdir(path) or os.path.isfile(path)):  # noqa: PTH112, PTH113 (never raise)
        raise InputError(f"There is no file or folder {os.fspath(source)[:200]!r}. Check the path.")
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return path.parent if _HETREC_TRIPLES.match(path.name) and path.with_name("tags.dat").is_file() else path


def nothing_read(what: str, name: str, skipped: list[Skipped]) -> InputError:
    """The error for a source that gave nothing, with the first reason."""
    place, reason = min(skipped, key=lambda entry: entry.reason == "hidden", default=("", "it holds none"))
    where = f"{place}: ".removeprefix(name).lstrip(",: ")
    more = f" ({len(skipped) - 1:,} more skipped)" if len(skipped) > 1 else ""
    return InputError(f"No {what} in {name}: {where}{reason.rstrip('.')}{more}.")


def _name(file: File) -> str:
    return file.name.rpartition("/")[2].lower()


def _hold_companions(files: Iterable[File], held: list[File]) -> Iterator[File]:
    """Set aside the files that may have a meaning only beside others."""
    for file in files:
        if _BESIDE_TRIPLES.fullmatch(_name(file)) or (_name(file) in _COLLECTION_FILES and b"\t" in file.data[:40]):
            held.append(file)
        else:
            yield file


def _read_collections(held: list[File], request: Request) -> Iterator[Part]:
    folders: dict[str, dict[str, File]] = {}
    for file in held:
        folders.setdefault(file.name.rpartition("/")[0], {})[_name(file)] = file
    for files in folders.values():
        results = files.get("results.txt") or files.get("docs.txt")
        if not results or "topics.txt" not in files or request.kind not in (None, "documents"):
            yield from (read_file(file, request) for file in files.values())
            continue
        try:
            found = read_collection(results, files)
        except InputError as error:
            found = results.skip(None, f"in this collection: {error}")  # type: ignore[func-returns-value,assignment]
        yield Part(results.name, None, TEXT, found, [entry for file in files.values() for entry in file.skipped])


def _join_triples(
    name: str, parts: list[Part], beside: list[File], skipped: list[Skipped], classes: Any, exclude: Iterable[str]
) -> pd.DataFrame:
    # HetRec ships its triples twice, the second time with timestamps.
    hetrec = min((part.name for part in parts if _HETREC_TRIPLES.search(part.name)), key=len, default=None)
    layout, found, tag_names = Layout(part.name for part in parts if part.found), [], {}
    for part in parts:
        if part.found is not None and (not isinstance(part.found, Triples) or hetrec not in (None, part.name)):
            skipped.append(Skipped(part.name, "not needed for the triples"))
        else:
            found += [part.found] if part.found else []
            skipped += part.skipped
    class_files = [file for file in beside if _name(file).startswith(("label", "class"))]
    if classes is None and len(class_files) > 1:
        raise InputError(
            f"{_name(class_files[0])} and {_name(class_files[1])} both give classes. Choose with `classes=`."
        )
    for file in (file for file in beside if file not in class_files):
        try:
            pairs = lookup(file, "id tagid movieid", "title name tagvalue value")
            tag_names |= dict(pairs) if _name(file) == "tags.dat" else {}
            found += [] if _name(file) == "tags.dat" else [Triples([], [], pairs)]
        except InputError as error:
            file.skip(None, str(error))
        skipped += file.skipped
    pairs = given_classes(next(iter(class_files), None) if classes is None else classes, skipped)
    return triples_frame(name, found, layout.listed(skipped), exclude, tag_names, pairs)


def triples_frame(
    name: str, parts: list[Triples], skipped: list[Skipped], exclude: Iterable[str], tag_names: Names, classes: Any
) -> pd.DataFrame:
    if not any(part.rows for part in parts):
        raise nothing_read("tag assignments", name, skipped)
    return to_frame(parts, skipped, exclude, tag_names, classes)


def given_classes(source: File | Source | Names | None, skipped: list[Skipped]) -> Pairs | None:
    """Pairs of resource and class, from a mapping or a table."""
    if source is None or isinstance(source, Mapping):
        return source and [(cell_text(key), cell_text(label)) for key, label in source.items() if cell_text(label)]  # type: ignore[return-value]
    if not isinstance(source, File):
        path, missed = existing(source), list[Skipped]()
        if len(files := list(stream_files(path, root_of([path]), missed))) != 1:
            raise (
                InputError("`classes` must be a single table.") if files else nothing_read("classes", path.name, missed)
            )
        source = files[0]
    try:
        pairs = class_pairs(source)
    except InputError as error:
        raise InputError(f"{_name(source)}: {error}.") from error
    skipped += source.skipped
    return pairs
