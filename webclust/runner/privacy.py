"""Keeping the names of a user's folders out of the files that a run writes."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

from webclust import terminal
from webclust.handover import FILES_MEDIA_TYPE
from webclust.outputs import own_name
from webclust.records import numbered

SWEEPS_FOLDER = "sweeps"  # where sweeps go by default. We chose that name, so it gives nothing away
_BINARY_TYPES = {"image/png", "image/jpeg", FILES_MEDIA_TYPE}
_NOT_WITHIN_A_WORD_OR_TAG = r"(?<![\w<])"
_END_OF_FOLDER = r"(?:[/\\]+|(?![\w-]))"
_HTML_ENTITY = r"(?:<span>)?&#?\w+;(?:</span>)?"


def paths_in(value: object, folder: Path = Path()) -> list[str]:
    """The texts anywhere in a value that name a file or folder, as seen from `folder`."""
    if isinstance(value, dict):
        return paths_in(list(value.values()), folder)
    if isinstance(value, list | tuple | set | frozenset):
        return [path for item in value for path in paths_in(item, folder)]
    if value and isinstance(value, str) and os.path.lexists(folder / terminal.path(value)):
        return [value]
    return []


def own_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path's own name, numbered where an earlier path has the same."""
    distinct = list(dict.fromkeys(paths))
    names = numbered([own_name(path) for path in distinct])
    return dict(zip(distinct, names, strict=True))


def hide_folders(content: Any, paths: Iterable[str], start: Path = Path()) -> Any:
    """Text, or JSON that holds text, with "…/" for the folders above each path, as it is seen from `start`.

    The home folder is always hidden, since warnings quote the paths of the code that raised them.
    """
    private = {found for path in [*paths, "~/anything"] for found in _folders_above(path, start)}
    longest_first = sorted(private, key=lambda found: len(found[0]), reverse=True)
    alternatives = [_however_escaped(folders) + ending for folders, ending in longest_first]
    pattern = re.compile(f"{_NOT_WITHIN_A_WORD_OR_TAG}(?:{'|'.join(alternatives)})")
    return _hidden(content, pattern)


def _folders_above(path: str, start: Path) -> Iterator[tuple[str, str]]:
    """Each way to spell the folders above a path, with a pattern for what must follow it."""
    whole = start.absolute() / terminal.path(path)
    absolute_spellings = [whole, Path(os.path.normpath(whole)), whole.resolve()]
    for spelling in absolute_spellings:
        for folder in spelling.parents:
            if folder.parent.name:  # a top folder alone, such as /data, is as likely to be part of a user's text
                yield str(folder), _END_OF_FOLDER
    # Any other folders are hidden only where the path's own name follows them.
    for text in (path.rstrip("/\\"), str(PurePath(path)), *map(str, absolute_spellings)):
        name = PurePath(text).name
        folders = text.removesuffix(name)
        if folders.strip("./\\") not in ("", SWEEPS_FOLDER):
            yield folders, f"(?={_however_escaped(name)})"


def _hidden(content: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(content, dict):
        return {key: value if key in _BINARY_TYPES else _hidden(value, pattern) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_hidden(item, pattern) for item in content]
    if isinstance(content, str):
        return pattern.sub("…/", content)
    return content


def _however_escaped(text: str) -> str:
    """A pattern for the text as it is, or as Markdown, HTML or Python's repr spells it."""
    parts = []
    for character in text:
        if character.isalnum() or character == "/":
            parts.append(character)
        elif character.isspace():
            parts.append(r"\s*")
        else:
            parts.append(rf"(?:\\?{re.escape(character)}|{_HTML_ENTITY})")
    return "".join(parts)
