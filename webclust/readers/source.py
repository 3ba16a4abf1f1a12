"""Reading a path, or a list of paths: each file by its format, and then all of them joined."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webclust.errors import InputError
from webclust.progress import progress
from webclust.readers.archives import is_archive
from webclust.readers.columns import Names, cell_text
from webclust.readers.companions import COLLECTION, hold_back, read_companions
from webclust.readers.files import File, Kind, Request
from webclust.readers.formats import BOOKMARKS, FEED, PAGE, TABLE, TEXT, XML, Part, read_file
from webclust.readers.joining import join
from webclust.readers.parallel import Chore, parse_files
from webclust.readers.sifting import HETREC_TRIPLES
from webclust.readers.streams import single_file, stream_files
from webclust.readers.tags import Pairs, Triples, class_pairs
from webclust.records import Corpus, Document, Reading, Skipped, Tree

if TYPE_CHECKING:
    import pandas as pd

Location = str | os.PathLike[str]
Classes = Location | Mapping[Any, Any] | None

_FORMATS_OF_OPTION = {
    "columns": (TABLE, COLLECTION),
    "selector": (PAGE,),
    "element": (XML, FEED, PAGE, BOOKMARKS, TEXT),
}


class NotApplicable(InputError):
    """An option is for a format that the source does not have."""


def read_documents(
    source: Location, *, columns: Names | None = None, selector: str | None = None, exclude: Sequence[str] = ()
) -> Corpus[Document]:
    """Read pages, text files, tables, feeds, bookmarks or WARC crawls from a file, folder or archive.

    A document's class is its sub-folder, or what its table's class column says. Files are in the order of their
    paths, and whatever was not read is in `.skipped` with the reason.

    A table's title and text are chosen by what its columns hold, and `.reading` says which they were. To choose them
    yourself, give `columns`, as in {"text": "Review"} or {"text": ["Pros", "Cons"]}. Its keys are id, title, text, url,
    class and query. `selector` is the CSS selector of one result on a saved result page. `exclude` holds patterns such
    as "drafts/*", for the ids to leave out.
    """
    return read(source, "documents", columns=columns, selector=selector, exclude=exclude)


def read_trees(path: Location, *, element: str | None = None) -> Corpus[Tree]:
    """The XML in a file, folder or archive. A tree's class is its sub-folder.

    `element` chooses the document. By default it is each item of a feed, and the whole of any other file. "/" takes
    every file whole, and a tag such as "article" takes each outermost element of that name. The parts of a file get
    the ids `<file>#1`, `<file>#2`, ... and the file as their group. A file that cannot be read whole is in `.skipped`.
    """
    return read(path, "trees", element=element)


def read_tags(source: Location, *, classes: Classes = None, columns: Names | None = None) -> pd.DataFrame:
    """Read tag assignments from a table, a bookmark export, or a folder or archive such as HetRec's.

    The result has the text columns user, resource and tag, and class if any is known. `.attrs["skipped"]` lists what
    was not read, and `.attrs["titles"]` maps resources to their titles where the source has them.

    `classes` is a table of resource and class, or a mapping; in a folder, a table named labels* or classes* serves.
    `columns` names unusual columns, as in {"resource": "ISBN"}. Its keys: user, resource, tag, tags, class, title.
    """
    return read(source, "tags", classes=classes, columns=columns)


def read(
    source: Any,
    kind: Kind | None = None,
    *,
    exclude: Sequence[str] = (),
    like: Reading | None = None,
    root: Path | None = None,
    meanwhile: Chore = None,
    **options: Any,
) -> Any:
    """What a path, or a list of paths, holds. With no `kind`, the options or else the files decide it.

    `like` and `root` are the reading and the folder of an earlier source. A table that has the same columns is read by
    them, and files inside that folder get the ids that they had, or would have had, then. `meanwhile` is other
    work, which is done only if workers can parse beside it.
    """
    request = Request.of(kind, like=like, **options)
    exclude = [exclude] if isinstance(exclude, str) else [str(pattern) for pattern in exclude or ()]
    paths = [existing(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    is_folder = len(paths) == 1 and paths[0].is_dir()
    wrapper = None
    if root and all(path.is_relative_to(root) and not is_archive(path) for path in paths):
        is_folder = True
        wrapper = None if paths == [root] else _lone_folders(root)
    else:
        root = paths[0] if is_folder else Path(os.path.commonpath([path.parent for path in paths]))
    roots = [root if is_folder else _below_any_home(path, root) for path in paths]

    skipped: list[Skipped] = []
    parts, classes_beside = _read_parts(paths, roots, request, skipped, meanwhile)
    for option, formats in _FORMATS_OF_OPTION.items():
        if options.get(option) and all(part.format not in formats for part in parts):
            raise NotApplicable(f"`{option}` is for {formats[0]}, and the input has none. Leave it out.")
    classes = given_classes(options.get("classes"), skipped) or classes_beside
    data = join(
        parts, skipped, request, exclude=exclude, classes=classes, given=paths, is_folder=is_folder, wrapper=wrapper
    )

    name = paths[0].name if len(paths) == 1 else ""
    check_not_empty(data, request.kind or "documents", name or "these files")
    if isinstance(data, Corpus):
        data = replace(data, root=root) if set(roots) == {root} else replace(data, files=None)
    return noting(data, name, exclude=exclude, selector=request.selector, element=request.element)


def existing(source: Location) -> Path:
    """The absolute path, if something is there. HetRec's triples stand for their folder, which names the tags."""
    path = Path(source).expanduser()
    if not os.fspath(source) or not (os.path.isdir(path) or os.path.isfile(path)):  # noqa: PTH112, PTH113 (never raise)
        raise InputError(f"There is no file or folder {os.fspath(source)[:200]!r}. Check the path.")
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return path.parent if HETREC_TRIPLES.match(path.name) and path.with_name("tags.dat").is_file() else path


def noting(data: Any, name: str = "", **options: Any) -> Any:
    """A corpus or triples that also say how they were read. Patterns to exclude add to those already noted."""
    facts = vars(data) if isinstance(data, Corpus) else data.attrs
    noted = dict(facts.get("options", {}))
    options["exclude"] = list(dict.fromkeys([*noted.get("exclude", ()), *options.get("exclude", ())]))
    noted |= {option: value for option, value in options.items() if value}
    name = name or facts.get("name", "")
    if isinstance(data, Corpus):
        return replace(data, name=name, options=noted)
    data.attrs |= {"name": name, "options": noted}
    return data


def check_not_empty(data: Any, what: str, name: str) -> None:
    """Refuse a corpus or triples in which nothing was read, with the first reason."""
    if len(data):
        return
    skipped = data.skipped if isinstance(data, Corpus) else data.attrs["skipped"]
    place, reason = min(skipped, key=lambda entry: entry.reason == "hidden", default=("", "it holds none"))
    where = f"{place}: ".removeprefix(name).lstrip(",: ")
    more = f" ({len(skipped) - 1:,} more skipped)" if len(skipped) > 1 else ""
    raise InputError(f"No {what} in {name}: {where}{reason.rstrip('.')}{more}.")


def given_classes(source: Classes, skipped: list[Skipped]) -> Pairs:
    """Pairs of resource and class, from a mapping or a table."""
    if source is None:
        return []
    if isinstance(source, Mapping):
        return [(cell_text(resource), cell_text(label)) for resource, label in source.items()]
    return class_pairs(replace(single_file(existing(source), "`classes`"), skipped=skipped))


def _read_parts(
    paths: list[Path], roots: list[Path], request: Request, skipped: list[Skipped], meanwhile: Chore
) -> tuple[list[Part], Pairs]:
    """What each file gives, and the classes that a table beside the triples gives. A list of paths keeps its order."""
    files: Iterator[File] = (
        file for path, root in zip(paths, roots, strict=True) for file in stream_files(path, root, skipped)
    )
    held: list[File] = []
    if len(paths) == 1:
        files = hold_back(files, held)
    parts = list(progress(parse_files(partial(read_file, request=request), files, meanwhile), "Reading"))
    companions = read_companions(held, parts, request)
    parts += companions
    if len(paths) == 1:
        parts.sort(key=lambda part: part.name)
    beside = [part.found for part in companions if isinstance(part.found, Triples)]
    return parts, [(resource, label) for triples in beside for resource, label in triples.classes if label]


def _below_any_home(path: Path, root: Path) -> Path:
    """The folder that a path is named from: the root, or a user's home if one lies between, to keep its name out."""
    for folder in path.parents:
        if folder == root or not folder.is_relative_to(root):
            break
        if folder.parent.name in ("home", "Users") or folder == Path.home():
            return folder
    return root


def _lone_folders(folder: Path) -> list[str]:
    """The folders that wrap everything in this one, each being all that the last holds."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    if len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink():
        return [entries[0].name, *_lone_folders(entries[0])]
    return []
