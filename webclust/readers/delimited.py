"""CSV and TSV. pandas' reader loses rows to a stray quote, so the lines are split here."""

import csv
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from webclust import limits
from webclust.readers.columns import DOCUMENT_COLUMNS, TAG_COLUMNS, Columns, headings
from webclust.readers.files import File, Unreadable
from webclust.readers.header import HEADER_ROWS, find_header, is_data, known_roles, numbered_header
from webclust.readers.table import Table, check_size

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_QUOTED = re.compile(r'(?<![^\t,;\r\n])"(?:[^"]|"")*+"')  # a cell in quotes
_NOTE_LINES = 5  # above the header of a file that is not named as a table
_TRIAL_LINES = 1_000  # of which each delimiter is tried on the first rows
_EVEN_SHARE = 0.7  # of the rows must have as many cells as the header, or the mark is mere punctuation


class _Row(NamedTuple):
    first_line: int  # counted from 1
    last_line: int
    cells: list[str]


class _Trial(NamedTuple):
    delimiter: str
    header: _Row
    below: list[list[str]]  # the first rows under the header
    n_roles: int
    is_even: bool


def looks_delimited(text: str, by_shape: bool) -> bool:
    """Whether a file with another name is a table: by its headings, or by the same delimiters on every line."""
    lines = text.splitlines()
    tabbed = [line.split("\t") for line in takewhile(lambda line: "\t" in line, lines[:_NOTE_LINES])]
    if any(DOCUMENT_COLUMNS.present(row).keys() & {"title", "text"} for row in tabbed):
        return True
    if any(TAG_COLUMNS.fits(re.split("[\t,;|]", line[:2000])) for line in lines[:_NOTE_LINES]):
        return True
    if not by_shape:
        return False
    rows = [line for line in _QUOTED.sub("cell", text).splitlines() if line.strip()]
    whole_rows = rows[: max(2, len(rows) - 1)]  # the last may be cut short
    return any(_is_regular(whole_rows, delimiter) for delimiter in "\t,;")


def _is_regular(lines: list[str], delimiter: str) -> bool:
    """Whether, below any notes, every line has the delimiter as often as the header has it."""
    start = next((number for number, line in enumerate(lines[:_NOTE_LINES]) if delimiter in line.strip()), None)
    if start is None:
        return False
    header, *rows = lines[start:]
    count = header.rstrip().count(delimiter)
    is_plain_case = delimiter == "\t" and start == 0  # anything else could be chance, in few rows or columns
    fewest = 1 if is_plain_case else 2
    if f"{delimiter} " in header or min(count, len(rows)) < fewest:
        return False
    return all(count <= row.count(delimiter) <= count + 1 for row in rows)  # some exports end each row with one more


def parse_delimited(file: File, text: str, wanted: Sequence[Columns]) -> Table:
    """The rows below the header. One with more cells than headings is listed on the file."""
    lines = _LINE.findall(text)
    delimiter, header, start = _layout(lines, ",;\t|，" if file.suffix == ".csv" else "\t,;|，", wanted)
    if not any(columns.fits(headings(header)) for columns in wanted):
        raise wanted[0].missing(headings(header))
    width = len(header)
    places = []
    flat: list[str] = []
    for line, _, cells in _split(lines, start, delimiter, width):
        if cells == header or not "".join(cells).strip():  # files that were joined repeat their header
            continue
        if width == 1:
            cells = [delimiter.join(cells)]
        if any(cell.strip() for cell in cells[width:]):
            file.skip(f"line {line}", f"more cells than headings; put text with {delimiter!r} in quotes")
            continue
        places.append(line)
        flat += map(sys.intern, cells[:width] + [""] * (width - len(cells)))  # repeats then take no memory
        check_size(len(flat), limits.MAX_CELLS, "cells")
    columns = {name: flat[position::width] for position, name in enumerate(headings(header))}
    return Table(columns, places, "line ", delimiter)


def _layout(lines: list[str], delimiters: str, wanted: Sequence[Columns]) -> tuple[str, list[str], int]:
    """The delimiter, the header, and the number of lines before the first row.

    The delimiter is the one under which the header has the most known headings, then the one that gives even rows,
    and then the one that gives the most columns.
    """
    top = [line[:100_000] for line in lines[:_TRIAL_LINES]]
    trials = [_trial(top, delimiter, wanted) for delimiter in delimiters]
    best = max(trials, key=lambda trial: (trial.n_roles, trial.is_even, len(trial.header.cells)))
    if is_data(best.header.cells, best.below, wanted):
        return best.delimiter, numbered_header(best.header.cells), best.header.first_line - 1
    return best.delimiter, best.header.cells, best.header.last_line


def _trial(lines: list[str], delimiter: str, wanted: Sequence[Columns]) -> _Trial:
    """The table's first rows under one delimiter. Where that proves to be only punctuation, there is one column."""
    filled = (row for row in _split(lines, 0, delimiter, 0) if "".join(row.cells).strip())
    rows = list(islice(filled, 2 * HEADER_ROWS)) or [_Row(1, 1, [""])]
    position = find_header([row.cells for row in rows], wanted)
    header = rows[position]
    below = [row.cells for row in rows[position + 1 :]]
    width = len(header.cells)
    is_padded_title = width == 1 and header.cells[0].endswith((",", ";", "\t"))  # under another delimiter than its own
    n_roles = 0 if is_padded_title else known_roles(header.cells, wanted)
    n_even = sum(len(cells) == width or (len(cells) == width + 1 and not cells[-1]) for cells in below)
    is_even = width > 1 and n_even >= _EVEN_SHARE * len(below)
    reads_as_a_sentence = all(cell.startswith(" ") for cell in header.cells[1:])
    if not n_roles and position > 0 and (reads_as_a_sentence or not is_even):
        whole_lines = [row._replace(cells=[delimiter.join(row.cells)]) for row in rows]
        return _Trial(delimiter, whole_lines[0], [row.cells for row in whole_lines[1:]], 0, False)
    return _Trial(delimiter, header, below, n_roles, is_even)


def _split(lines: list[str], start: int, delimiter: str, width: int) -> Iterator[_Row]:
    """The rows from a line on. `width` is the number of headings, or 0 while that is unknown."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_PAGE_BYTES))
    lines_left_to_try = 10 * len(lines) + 1000  # each unclosed quote is followed to the file's end
    position = start
    while position < len(lines):
        cells = lines[position].rstrip("\r\n").split(delimiter)
        n_lines = 1
        if '"' in lines[position]:
            cells, n_lines, n_tried = _quoted_row(lines, position, delimiter, width)
            lines_left_to_try -= n_tried
            if lines_left_to_try < 0 and width:
                raise Unreadable(f"line {position + 1}", "too many quotes are never closed; export the table again")
        yield _Row(position + 1, position + n_lines, cells)
        position += n_lines


def _quoted_row(lines: list[str], position: int, delimiter: str, width: int) -> tuple[list[str], int, int]:
    """A row's cells, the lines that it takes, and those that were tried. A stray quote swallows no other row."""
    unquoted = lines[position].rstrip("\r\n").split(delimiter)
    following = (lines[number] for number in range(position, len(lines)))
    reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        if width and (delimiter == "\t" or len(unquoted) <= width):
            return unquoted, 1, reader.line_num
        lenient = csv.reader([lines[position].rstrip()], delimiter=delimiter, skipinitialspace=True)
        return next(lenient), 1, reader.line_num  # perhaps a space follows a closing quote
    # Tabs are rare inside text: lines that each have a full set are rows between two stray quotes.
    spanned = [line for line in lines[position : position + reader.line_num] if line.strip()]
    if reader.line_num > 1 and width > 1 and all(line.count("\t") == width - 1 for line in spanned):
        return unquoted, 1, reader.line_num
    return cells, reader.line_num, reader.line_num
