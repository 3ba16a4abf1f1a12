"""Keeping the names of a user's folders out of the files that a run writes."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

from webclust import terminal
from webclust.handover import FILES_MEDIA_TYPE
from webclust.outputs import own_name
from webclust.records import numbered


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
    above = set()
    for path in [*paths, "~/anything"]:
        whole = start.absolute() / os.path.expanduser(path)  # noqa: PTH111 (pathlib raises on a name such as ~old)
        spellings = [whole, Path(os.path.normpath(whole)), whole.resolve()]
        # A top folder alone, such as /data, is as likely to be part of a user's text.
        deep = {str(folder) for spelling in spellings for folder in spelling.parents if folder.parent.name}
        above |= {(folder, r"(?:[/\\]+|(?![\w-]))") for folder in deep}
        for typed in (path.rstrip("/\\"), str(PurePath(path)), *map(str, spellings)):
            if (folders := typed.removesuffix(name := PurePath(typed).name)).strip("./\\"):
                above.add((folders, f"(?={_however_escaped(name)})"))
    longest_first = sorted(above, key=lambda pair: -len(pair[0]))
    pattern = re.compile(r"(?<![\w<])(?:" + "|".join(_however_escaped(text) + end for text, end in longest_first) + ")")

    def hide(part: Any) -> Any:
        if isinstance(part, dict):
            is_binary = {"image/png", "image/jpeg", FILES_MEDIA_TYPE}.__contains__
            return {key: value if is_binary(key) else hide(value) for key, value in part.items()}
        if isinstance(part, list):
            return [hide(item) for item in part]
        return pattern.sub("…/", part) if isinstance(part, str) else part

    return hide(content)


def _however_escaped(text: str) -> str:
    """A pattern for the text as it is, or as Markdown, HTML or Python's repr spells it."""
    entity = r"(?:<span>)?&#?\w+;(?:</span>)?"
    parts = [char if char.isalnum() or char == "/" else rf"(?:\\?{re.escape(char)}|{entity})" for char in text]
    return "".join(r"\s*" if char.isspace() else part for char, part in zip(text, parts, strict=True))
