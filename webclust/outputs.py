"""How a notebook hands its tables and figures to the runner, and how users' text is kept as text, and private."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath, PureWindowsPath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# A notebook writes no files, so that it runs alike under any tool and on any machine. It displays its tables, as
# {name: {"columns": [...], "data": [...]}}, and other forms of an output, as {suffix: Base64}, under these media types.
TABLES_MEDIA_TYPE = "application/vnd.webclust.tables+json"
FILES_MEDIA_TYPE = "application/vnd.webclust.files+json"
FIGURE_NAME_KEY = "webclust_figure"  # in an output's metadata: the name of its files
# Set in the kernels that the runner starts, to the folder that the report will be in, or to nothing.
REPORT_FOLDER_VARIABLE = "WEBCLUST_REPORT_FOLDER"

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"-\d+(\.\d+)?(e-?\d+)?")
_MARKUP = re.compile(r"[\\`*_{}\[\]<>#|~&!@]|:(?=\S)|^[-+=]|(?<=\d)[.)](?= )|(?<=www)\.")
# MathJax looks for pairs of dollar signs, or \( and \[, within one run of text; an element of its own breaks the run.
_MATHS = re.compile(r"\$|\\|&#92;")


def no_maths(html: str) -> str:
    """HTML-escaped text in which no formula can begin."""
    return _MATHS.sub(lambda match: f"<span>&#{36 if match[0] == '$' else 92};</span>", html)


def plain(text: object) -> str:
    """Text for use inside Markdown that cannot become markup, a link or mathematics."""
    escaped = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(str(text).split()))
    return no_maths(escaped)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs, and an apostrophe before text that it would run as a formula."""
    guarded = table.map(_guard).rename(columns=_guard)
    return guarded.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig", errors="replace")


def unguarded(table: pd.DataFrame) -> pd.DataFrame:
    """A table read from such a file, without the apostrophes."""
    return table.replace(f"^'(?={_FORMULA.pattern})", "", regex=True)


def own_name(path: str) -> str:
    """A file's or folder's name without the folders above it. A named corpus keeps its name."""
    name = PureWindowsPath(path).name  # it knows both kinds of separator
    return name if name not in ("", "..") else Path(path).resolve().name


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


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
