"""Users' text, made safe to write into Markdown, HTML and spreadsheets."""

from __future__ import annotations

import re
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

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


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
