"""Rows of CSV, TSV, Excel, Parquet and JSON files."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from w3lib.encoding import html_to_unicode, to_unicode

from webclust import limits
from webclust.errors import InputError
from webclust.readers.archives import cause
from webclust.readers.columns import Columns, MissingColumns, Row, skip_row
from webclust.readers.json_records import read_json
from webclust.readers.sources import SourceFile, suffix
from webclust.records import Skipped

_HEADER_LINES = 30  # titles and notes may stand above the header
_SHEET_COLUMNS = 200  # that are looked at
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_FENCE = re.compile(r"```\w*\s*")  # around a table that was copied out of Markdown


def read_rows(file: SourceFile, columns: Columns, skipped: list[Skipped]) -> Iterator[Row]:
    """The rows of a table in any format. Rows that cannot be read are added to `skipped`."""
    if file.data.startswith((b"PK\x03\x04", b"PAR1")):
        room = min(limits.MAX_FILE_BYTES, limits.allowed_expansion(len(file.data)))
        rows = _workbook(file, columns, room, skipped) if file.data[1:2] == b"K" else _parquet(file, columns, room)
        return _within(rows, room)
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old or password-protected Office file; save it as .xlsx or .csv")
    text = _decode_table(file.data)
    if max(text.count("\n"), text.count("\r")) > limits.MAX_ROWS:
        raise _too_many_rows()
    lines = _LINE.findall(text)
    if "```" in text:
        lines[0], lines[-1] = ("\n" if _FENCE.fullmatch(line) else line for line in (lines[0], lines[-1]))
    if suffix(file.id) in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?{\s*"', text):
        return read_json(file.id, lines, columns, skipped)
    return _delimited(file.id, lines, columns, skipped)


def _decode_table(data: bytes) -> str:
    """A <meta charset> in a cell speaks of the page that the cell holds, so w3lib chooses without seeing any tags."""
    return to_unicode(data, html_to_unicode(None, data.replace(b"<", b" "))[0]).removeprefix("\ufeff")


def _within(rows: Iterator[Row], room: int) -> Iterator[Row]:
    """Excel and Parquet store a repeated text once, so only the rows show how far they expand."""
    for row in rows:
        if (room := room - sum(len(cell) for cell in row[1].values() if isinstance(cell, str))) < 0:
            raise _expands_too_far()
        yield row


def _expands_too_far() -> InputError:
    return InputError("expands beyond the limit for a table; split it, or save it as CSV")


def _too_many_rows() -> InputError:
    return InputError(f"more than {limits.MAX_ROWS:,} rows, which is the limit; split it")


def _delimited(name: str, lines: list[str], columns: Columns, skipped: list[Skipped]) -> Iterator[Row]:
    # The header is the line, and the delimiter the one, that together show the most known columns.
    delimiters = ",;\t|，" if suffix(name) == ".csv" else "\t,;|，"
    headers = [
        (number, delimiter, _cells(line[:100_000].rstrip("\r\n"), delimiter))
        for number, line in enumerate(lines[:_HEADER_LINES])
        for delimiter in delimiters
    ]
    start, delimiter, header = max(headers, key=lambda entry: _fit(columns, entry[2]), default=(0, ",", []))
    if not (positions := columns.select(header)):
        widest = max((entry[2] for entry in headers[: len(delimiters)]), key=len, default=[])
        raise columns.missing(header if columns.present(header) else widest)
    width = len(header)
    for number, cells in _split(lines, start + 1, delimiter, width):
        if cells == header or not "".join(cells).strip():  # files that were joined repeat their header
            continue
        if len(cells) > width == 1:
            cells = [delimiter.join(cells)]
        if len(cells) > width and any(map(str.strip, cells[width:])):
            reason = f"line {number}: {len(cells)} cells under {width} headings; put text with {delimiter!r} in quotes"
            skip_row(skipped, name, reason)
        else:
            cells += [""] * (width - len(cells))
            yield f"line {number}", {role: cells[position] for role, position in positions.items()}


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _fit(columns: Columns, header: Any) -> tuple[int, int]:
    return len(columns.find(header)), len(columns.present(header))


def _split(lines: list[str], number: int, delimiter: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each record with its line number. A quote that is not properly closed is a character, and swallows no rows."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_PAGE_BYTES))
    patience = 10 * len(lines) + 1000
    while number < len(lines):
        cells, span = lines[number].rstrip("\r\n").split(delimiter), 1
        if '"' in lines[number]:
            rest = map(lines.__getitem__, range(number, len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                quoted = next(reader)
                spanned = lines[number : number + reader.line_num]
                # Tabs are rare inside text: lines that each have a full set are rows between two stray quotes.
                if len(spanned) == 1 or not all(line.count("\t") == width - 1 > 0 for line in spanned if line.strip()):
                    cells, span = quoted, len(spanned)
            except csv.Error:
                if delimiter != "\t" and len(cells) > width:  # perhaps only a space after a closing quote
                    cells = _cells(lines[number].rstrip(), delimiter)
            if (patience := patience - reader.line_num) < 0:
                raise InputError(f"line {number + 1}: too many quotes are never closed; export the table again")
        yield number + 1, cells
        number += span


def _workbook(file: SourceFile, columns: Columns, room: int, skipped: list[Skipped]) -> Iterator[Row]:
    import openpyxl

    unread: dict[str, MissingColumns] = {}
    try:
        parts = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
        if sum(part.file_size for part in parts) > room or any(p.compress_type > zipfile.ZIP_DEFLATED for p in parts):
            raise _expands_too_far()
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            sheets = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True).worksheets
        rows_left = limits.MAX_ROWS
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            rows = enumerate(sheet.iter_rows(max_col=_SHEET_COLUMNS, values_only=True), 1)
            top = [row for row in islice(rows, _HEADER_LINES) if any(row[1])]
            start, header = max(top, key=lambda row: _fit(columns, row[1]), default=(0, ()))
            if not (positions := columns.select(header)):
                unread[sheet.title] = columns.missing(header)
                continue
            for number, cells in chain(top, rows):
                if (rows_left := rows_left - 1) < 0:
                    raise _too_many_rows()
                if number > start and cells != header and cells.count(None) < len(cells):
                    yield f"sheet {sheet.title}, row {number}", {role: cells[at] for role, at in positions.items()}
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(f"not a readable .xlsx workbook ({cause(error)}); save it as .xlsx or .csv") from error
    if unread and len(unread) == len(sheets):
        raise next(iter(unread.values()))
    skipped += [Skipped(file.id, f"sheet {title}: lacks the columns") for title in unread]


def _parquet(file: SourceFile, columns: Columns, room: int) -> Iterator[Row]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    def values(column: Any) -> list[Any]:
        if not isinstance(column, pyarrow.DictionaryArray):
            return column.to_pylist()
        distinct = column.dictionary.to_pylist()  # shared between rows, so that repeats take no memory
        return [None if code is None else distinct[code] for code in column.indices.to_pylist()]

    try:
        table = ParquetFile(io.BytesIO(file.data))
        header, about, number = table.schema_arrow.names, table.metadata, 0
        if not (positions := columns.select(header)):
            raise columns.missing(header)
        if about.num_rows > limits.MAX_ROWS:
            raise _too_many_rows()
        if sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)) > 4 * room:
            raise _expands_too_far()
        flat = [field.name for field in table.schema_arrow if not pyarrow.types.is_nested(field.type)]
        table = ParquetFile(io.BytesIO(file.data), read_dictionary=flat)
        for batch in table.iter_batches(columns=sorted({header[position] for position in positions.values()})):
            for cells in zip(*(values(batch[header[position]]) for position in positions.values()), strict=True):
                yield f"row {(number := number + 1)}", dict(zip(positions, cells, strict=True))
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError, KeyError) as error:
        raise InputError(f"not a readable Parquet file ({cause(error)})") from error
