"""CSV, TSV, Excel, Parquet and JSON files, each parsed into the same Table."""

import csv
import io
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from webclust import limits
from webclust.errors import InputError
from webclust.readers.archives import DAMAGE, cause
from webclust.readers.columns import Columns, cell_text
from webclust.readers.files import File, Unreadable
from webclust.readers.json_records import Record, is_json, json_records
from webclust.records import numbered

_HEADER_LINES = 30  # titles and notes may stand above the header
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_FENCES = re.compile(r"\A```\w*|^```\s*\Z", re.MULTILINE)  # around a table that was copied out of Markdown


class Table(NamedTuple):
    """Each heading's cells, and where each row stands: `unit` and its place make "line 7"."""

    cells: dict[str, list[Any]]
    places: Sequence[object]
    unit: str = ""
    is_european: bool = False  # semicolons go with decimal commas

    def column(self, headings: Sequence[str]) -> list[str]:
        """Each row's text under the first of these headings that the row has."""
        cells = self.cells[headings[0]] if headings else [""] * len(self.places)
        for heading in headings[1:]:
            cells = [other if cell is None else cell for cell, other in zip(cells, self.cells[heading], strict=True)]
        return [cell_text(cell) for cell in cells]


def parse_table(file: File, wanted: Sequence[Columns]) -> Table:
    """A table in any format, whose header fits one of `wanted`. Rows that cannot be read are listed on the file."""
    if file.data.startswith((b"PK\x03\x04", b"PAR1")):
        room = min(limits.MAX_FILE_BYTES, limits.allowed_expansion(len(file.data)))
        table = _from_records(_workbook(file, wanted, room)) if file.data[1:2] == b"K" else _parquet(file, room)
        # These formats store a repeated text once, so only the cells show how far they expand.
        _check(sum(len(cell) for cell in chain(*table.cells.values()) if isinstance(cell, str)), room, "characters")
        return table
    text = _FENCES.sub("", file.text) if "```" in file.text else file.text
    _check(max(text.count("\n"), text.count("\r")), limits.MAX_ROWS, "rows")
    if file.suffix in (".json", ".jsonl", ".ndjson", ".jl") or is_json(text):
        _check(sum(map(text.count, "[{,")), limits.MAX_ROWS, "JSON values")
        return _from_records(json_records(file, text, wanted))
    return _delimited(file, _LINE.findall(text) or [""], wanted)


def _from_records(records: Sequence[Record]) -> Table:
    """A table of records that need not all have the same fields."""
    fields = dict.fromkeys(chain.from_iterable(record for _, record in records))
    _check(len(fields) * len(records), limits.MAX_CELLS, "cells")
    return Table({name: [record.get(name) for _, record in records] for name in fields}, [at for at, _ in records])


def _check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"more than {limit:,} {what}, which is the limit for this table; split it, or save it as CSV")


def _fit(wanted: Sequence[Columns], cells: Sequence[Any]) -> tuple[int, int]:
    """How much a row looks like a header: the roles that it fills if it has all that are needed, and if not."""
    header = [cell for cell in cells if isinstance(cell, str)]
    return max((len(columns.find(header)), len(columns.present(header))) for columns in wanted)


def headings(cells: Iterable[Any]) -> list[str]:
    """Distinct names. A first column without one is pandas' index, and stays without."""
    names = (" ".join(cell_text(cell).split()) for cell in cells)
    return numbered([name or (f"column {number}" if number > 1 else "") for number, name in enumerate(names, 1)])


def _delimited(file: File, lines: list[str], wanted: Sequence[Columns]) -> Table:
    # The header is the row, and the delimiter the one, that together show the most known columns.
    top = [line[:100_000] for line in lines[:_HEADER_LINES]]
    delimiters = ",;\t|，" if file.suffix == ".csv" else "\t,;|，"
    rows = [(first, end, mark, cells) for mark in delimiters for first, end, cells in _split(top, 0, mark, 0)]
    _, start, delimiter, header = max(rows, key=lambda row: (_fit(wanted, row[3]), -row[0], len(row[3])))
    if not _fit(wanted, header)[0]:
        raise wanted[0].missing(header)
    width, places, flat = len(header), [], list[str]()
    for number, _, cells in _split(lines, start, delimiter, width):
        if cells == header or not "".join(cells).strip():  # files that were joined repeat their header
            continue
        if len(cells) > width == 1:
            cells = [delimiter.join(cells)]
        if len(cells) > width and any(map(str.strip, cells[width:])):
            file.skip(f"line {number}", f"more cells than headings; put text with {delimiter!r} in quotes")
        else:
            places.append(number)
            flat += map(sys.intern, cells[:width] + [""] * (width - len(cells)))  # repeats then take no memory
            _check(len(flat), limits.MAX_CELLS, "cells")
    return Table({name: flat[at::width] for at, name in enumerate(headings(header))}, places, "line ", delimiter == ";")


def _split(lines: list[str], number: int, delimiter: str, width: int) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first and last line, and its cells. A quote that is not properly closed swallows no rows."""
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
                if not width or (delimiter != "\t" and len(cells) > width):  # perhaps a space after a closing quote
                    cells = next(csv.reader([lines[number].rstrip()], delimiter=delimiter, skipinitialspace=True))
            if (patience := patience - reader.line_num) < 0:
                raise Unreadable(f"line {number + 1}", "too many quotes are never closed; export the table again")
        yield number + 1, number + span, cells
        number += span


def _workbook(file: File, wanted: Sequence[Columns], room: int) -> list[Record]:
    try:
        _check(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(file.data)).infolist()), room, "bytes")
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in book.sheet_names]
    except (*DAMAGE, CalamineError) as error:
        raise InputError(f"not a readable .xlsx workbook ({cause(error)}); save it as .xlsx or .csv") from error
    records: list[Record] = []
    unread = {}
    for sheet in sheets:
        rows = {n: cells for n, cells in enumerate(sheet.to_python(False)) if cells.count("") < len(cells)}
        start = max(islice(rows, _HEADER_LINES), key=lambda number: _fit(wanted, rows[number]), default=0)
        if not _fit(wanted, header := rows.get(start, []))[0]:
            unread[sheet.name] = headings(header)
            continue
        for (first, column), (last, _) in sheet.merged_cell_ranges or ():  # a merged cell speaks for each of its rows
            if start < first and first in rows and column < len(header):
                for number in rows.keys() & range(first, last + 1):
                    rows[number][column] = rows[first][column]
        names = headings(header)
        for number, cells in rows.items():
            if number > start and cells != header:
                cells = [int(c) if isinstance(c, float) and c.is_integer() else c for c in cells]  # Excel has no ints
                records.append((f"sheet {sheet.name}, row {number + 1}", dict(zip(names, cells, strict=True))))
    if not records:
        raise wanted[0].missing(next(iter(unread.values()))) if unread else InputError("no rows under the headings")
    for name in unread:
        file.skip(f"sheet {name}", "lacks the columns")
    return records


def _parquet(file: File, room: int) -> Table:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    def cells(chunk: Any) -> list[Any]:
        if not isinstance(chunk, pyarrow.DictionaryArray):
            return chunk.to_pylist()
        distinct = chunk.dictionary.to_pylist()  # shared between rows, so that repeats take no memory
        return [None if code is None else distinct[code] for code in chunk.indices.to_pylist()]

    try:
        about, schema = (stored := ParquetFile(io.BytesIO(file.data))).metadata, stored.schema_arrow
        _check(about.num_rows, min(limits.MAX_ROWS, limits.MAX_CELLS // max(len(schema), 1)), "rows")
        _check(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)), 4 * room, "bytes")
        flat = [field.name for field in schema if not pyarrow.types.is_nested(field.type)]
        columns = ParquetFile(io.BytesIO(file.data), read_dictionary=flat).read().columns
        found = [[cell for chunk in column.chunks for cell in cells(chunk)] for column in columns]
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError, KeyError) as error:
        raise InputError(f"not a readable Parquet file ({cause(error)})") from error
    return Table(dict(zip(headings(schema.names), found, strict=True)), range(1, len(found and found[0]) + 1), "row ")
