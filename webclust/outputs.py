"""Users' text, made safe to write into Markdown, HTML and spreadsheets."""

from __future__ import annotations

import csv
import io
import re
from codecs import BOM_UTF8
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# How a cell begins that a spreadsheet would run as a formula, after any apostrophes that guard it already.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e-?\d+)?")
_MARKUP = re.compile(
    r"""
    [\\`*_{}\[\]<>\#|~&!@]    # emphasis, code, links, tables and HTML
    | :(?=\S)                 # an address's scheme, or an emoji's name
    | ^[-+=]                  # a list's bullet, or a heading's underline
    | (?<=\d)[.)](?=\ )       # a list's number
    | (?<=www)\.              # an address without a scheme
    """,
    re.VERBOSE,
)
# MathJax looks for pairs of dollar signs, or \( and \[, within one run of text; an element of its own breaks the run.
_MATHS = {"$": "<span>&#36;</span>", "\\": "<span>&#92;</span>", "&#92;": "<span>&#92;</span>"}


def no_maths(html: str) -> str:
    """HTML-escaped text in which no formula can begin."""
    return re.sub("|".join(map(re.escape, _MATHS)), lambda match: _MATHS[match[0]], html)


def plain(text: object) -> str:
    """Text for use inside Markdown that cannot become markup, a link or mathematics."""
    escaped = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(str(text).split()))
    return no_maths(escaped)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs, and an apostrophe before text that it would run as a formula."""
    file = io.BytesIO()
    file.write(BOM_UTF8)
    text = io.TextIOWrapper(file, "utf-8", errors="replace", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_guard, table.columns))
    cells = table.astype(object).to_numpy(na_value=None, copy=True)
    writer.writerows(map(_guard, row) for row in cells)
    text.flush()
    return file.getvalue()


def unguarded(table: pd.DataFrame) -> pd.DataFrame:
    """A table read from such a file, without the apostrophes."""
    return table.replace(f"^'(?={_FORMULA.pattern})", "", regex=True)


def own_name(path: str) -> str:
    """A file's or folder's name without the folders above it. A named corpus keeps its name."""
    name = PureWindowsPath(path).name  # it knows both kinds of separator
    return name if name not in ("", "..") else Path(path).resolve().name


def _guard(cell: object) -> object:
    """The cell, with an apostrophe before it if it would be taken for a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
