"""From the parts that files gave to one corpus, with its ids and classes."""

import glob
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from webclust.readers.archives import packed_depth
from webclust.readers.companions import COLLECTION
from webclust.readers.files import Kind, Request
from webclust.readers.formats import BOOKMARKS, Part
from webclust.readers.sifting import sift
from webclust.readers.tags import Pairs, to_frame
from webclust.readers.values import values
from webclust.records import EXCLUDED, Corpus, Reading, Skipped, matcher


class Paths:
    """The ids and classes that files get from their paths.

    The wrapper is the folders that hold every file, such as www.example.org/ in a mirror. A class is the first folder
    below it. An id is the path below the folder that the user gave or packed, and so stays the same when a second
    sub-folder appears. That folder lies `depth` steps into the wrapper.
    """

    def __init__(self, wrapper: Sequence[str], depth: int) -> None:
        self.wrapper = list(wrapper)
        self.depth = depth

    def id_of(self, name: str) -> str:
        return _below(self.wrapper[: self.depth], name)

    def below_wrapper(self, name: str) -> str:
        return _below(self.wrapper, name)

    def class_of(self, name: str) -> str | None:
        folder, slash, _ = self.below_wrapper(name).partition("/")
        return folder if slash else None

    def anchored(self, patterns: Sequence[str], names: list[str]) -> list[str]:
        """The patterns that fit these files only below the wrapper, written out so that they still fit without one."""
        folders = [glob.escape(folder) for folder in self.wrapper[self.depth :]]
        anchored = []
        for pattern in patterns:
            fits = matcher([pattern])
            if any(fits(self.below_wrapper(name)) and not fits(self.id_of(name)) for name in names):
                anchored.append("/".join([*folders, pattern.removeprefix("./")]))
        return anchored


def _below(folders: list[str], name: str) -> str:
    """A path without those of these folders with which it begins."""
    steps = name.split("/")
    return "/".join(steps[len(shared_steps([steps[:-1], folders])) :])


def _given_depth(given: Sequence[Path], wrapper: Sequence[str]) -> int:
    """How many of the wrapping folders only say where the files were kept.

    Most archives list the folder that was packed. Windows' do not, but are named after it. Failing both, any of the
    folders may be private, such as home/ann/.
    """
    if len(given) > 1:
        return len(wrapper)
    depth = packed_depth(given[0])
    if depth is not None:
        return depth
    name = given[0].stem.removesuffix(".tar")
    return wrapper.index(name) + 1 if name in wrapper else len(wrapper)


def shared_steps(paths: list[list[str]]) -> list[str]:
    """The folders with which all these paths begin."""
    return list(os.path.commonprefix(paths))  # noqa: RUF071 (it compares whole folders here, not characters)


def join(
    parts: list[Part],
    skipped: list[Skipped],
    request: Request,
    *,
    exclude: Sequence[str],
    classes: Pairs,
    given: Sequence[Path],
    is_folder: bool,
    wrapper: Sequence[str] | None = None,
) -> Any:
    """A corpus or triples. Only now are all paths known, and with them the ids and classes."""
    fits_pattern = matcher(exclude)
    kind, kept = sift(parts, skipped, request, fits_pattern)
    if wrapper is None:
        wrapper = shared_steps([part.name.split("/")[:-1] for part in kept])
    paths = Paths(wrapper, 0 if is_folder else _given_depth(given, wrapper))
    is_one_file = len({part.name for part in kept}) == 1

    def is_excluded(name: str) -> bool:
        return any(map(fits_pattern, (name, paths.id_of(name), paths.below_wrapper(name))))

    excluded = {part.name for part in kept if is_excluded(part.name)}
    kept = [part for part in kept if part.name not in excluded]
    # What lies in an excluded folder counts as excluded, whatever else was wrong with it.
    excluded |= {_file_of(entry) for entry in skipped if is_excluded(_file_of(entry))}
    skipped = [entry for entry in skipped if _file_of(entry) not in excluded]
    skipped += [Skipped(name, EXCLUDED) for name in excluded]
    skipped = [Skipped(paths.id_of(place), reason) for place, reason in skipped]
    skipped.sort(key=_file_of)  # the rows of one file stay in their order

    if kind == "tags":
        for part in kept:
            if part.format == BOOKMARKS:  # their user is named after the file
                part.found.rows[:] = [(paths.id_of(user), resource, tag) for user, resource, tag in part.found.rows]
        return to_frame([part.found for part in kept], skipped, exclude, classes)
    if is_one_file and exclude:  # a pattern may name a row by its own id, without the file's
        kept = [part._replace(found=part.found.tidied(exclude)) for part in kept]
        skipped += [entry for part in kept for entry in part.found.skipped]
    anchored = paths.anchored(exclude, list(excluded))
    corpus = _corpus(kept, paths, kind, is_one_file, is_folder)
    return replace(corpus, skipped=skipped, options={"exclude": anchored} if anchored else {}).tidied(exclude)


def _file_of(entry: Skipped) -> str:
    return entry.id.partition(", ")[0]


def _corpus(parts: list[Part], paths: Paths, kind: Kind, is_one_file: bool, is_folder: bool) -> Corpus[Any]:
    """The parts' items in one corpus. A file's folder is their class, unless the file gives classes itself."""
    items = []
    labels: list[str | None] = []
    groups: list[str | None] = []
    files = []
    positional: list[bool] = []
    are_sections = kind == "trees" and any(len(part.found) > 1 for part in parts)
    for part in parts:
        found = part.found
        path = paths.id_of(part.name)
        needs_no_file = is_one_file and (not is_folder or part.format == COLLECTION)
        for item in found:
            if item.id == part.name or item.id.startswith(f"{part.name}#"):
                id = path + item.id.removeprefix(part.name)
            elif needs_no_file or (part.is_crawled and "://" in item.id):
                id = item.id
            else:
                id = f"{path}#{item.id}"
            items.append(item if id == item.id else replace(item, id=id))
            files.append(part.saved if item.id == part.name else None)
        labels += found.labels if any(found.labels or ()) else [paths.class_of(part.name)] * len(found)
        groups += found.groups or [path if are_sections else None] * len(found)
        positional += found.positional or [False] * len(found)
    reading = Reading.of_all(part.found.reading for part in parts)
    return Corpus(items, labels, groups, columns=_columns(parts), files=files, positional=positional, reading=reading)


def _columns(parts: list[Part]) -> dict[str, list[Any]]:
    """Every part's columns, with None for the items of a part that lacks one."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.found.columns):
        cells = [cell for part in parts for cell in part.found.columns.get(name, [None] * len(part.found))]
        has_text_and_numbers = len({isinstance(cell, str) for cell in cells if cell is not None}) > 1
        columns[name] = values(cells) if has_text_and_numbers else cells
    return columns
