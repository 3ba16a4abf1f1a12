"""How a notebook hands its tables and figures to the runner, and how users' text is kept as text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# A notebook writes no files. It displays {table name: {"columns": [...], "data": [...]}} under this media type, and
# names each figure in the output's metadata under this key, so it runs alike under any tool and on any machine.
TABLES_MEDIA_TYPE = "application/vnd.webclust.tables+json"
FIGURE_NAME_KEY = "webclust_figure"
# Set in the kernels that the runner starts, to the folder that the report will be in.
REPORT_FOLDER_VARIABLE = "WEBCLUST_REPORT_FOLDER"

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"-\d+(\.\d+)?(e-?\d+)?")
# MathJax looks for pairs of dollar signs, or \( and \[, within one run of text; an element of its own breaks the run.
_MATHS = re.compile(r"\$|\\|&#92;")


def no_maths(html: str) -> str:
    """HTML-escaped text in which no formula can begin."""
    return _MATHS.sub(lambda match: f"<span>&#{36 if match[0] == '$' else 92};</span>", html)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs, and an apostrophe before text that it would run as a formula."""
    guarded = table.map(_guard).rename(columns=_guard)
    return guarded.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig", errors="replace")


def unguarded(table: pd.DataFrame) -> pd.DataFrame:
    """A table read from such a file, without the apostrophes."""
    return table.replace(f"^'(?={_FORMULA.pattern})", "", regex=True)


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
