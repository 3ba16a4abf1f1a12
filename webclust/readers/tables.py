"""From a file in any format of table to a Table. Excel and Parquet are read here; CSV and JSON have their own files."""

import io
import re
import zipfile
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

from webclust import limits
from webclust.errors import InputError
from webclust.readers.archives import DAMAGE, cause
from webclust.readers.columns import Columns, headings
from webclust.readers.decoding import check_one_encoding
from webclust.readers.delimited import parse_delimited
from webclust.readers.files import File
from webclust.readers.header import HEADER_ROWS, find_header, is_data, numbered_header
from webclust.readers.json_records import is_json, json_records
from webclust.readers.prose import profile
from webclust.readers.table import Record, Table, check_size

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jl")

_FENCES = re.compile(r"\A```\w*|^```\s*\Z", re.MULTILINE)  # around a table that was copied out of Markdown


def parse_table(file: File, wanted: Sequence[Columns], refuses_mixed: bool = True) -> Table:
    """A table whose header fits one of `wanted`. Rows that cannot be read are listed on the file.

    `refuses_mixed` says whether a text in two encodings is an error.
    """
    if file.data.startswith((b"PK\x03\x04", b"PAR1")):
        room = min(limits.MAX_FILE_BYTES, limits.allowed_expansion(len(file.data)))
        table = _parquet(file, room) if file.data.startswith(b"PAR1") else _workbook(file, wanted, room)
        # These formats store a repeated text once, so only the cells show how far they expand.
        n_characters = sum(len(cell) for cell in chain(*table.cells.values()) if isinstance(cell, str))
        check_size(n_characters, room, "characters")
        return table
    text = _FENCES.sub("", file.text) if "```" in file.text else file.text
    check_size(max(text.count("\n"), text.count("\r")), limits.MAX_ROWS, "rows")
    if refuses_mixed:
        check_one_encoding(file.data)
    if file.suffix in JSON_SUFFIXES or is_json(text):
        check_size(sum(map(text.count, "[{,")), limits.MAX_ROWS, "JSON values")
        return Table.of_records(json_records(file, text, wanted))
    return parse_delimited(file, text, wanted)


def _workbook(file: File, wanted: Sequence[Columns], room: int) -> Table:
    """The rows of the sheet with the most words, and of every sheet that is like it or has known headings."""
    sheets = {name: _sheet_records(name, sheet, wanted) for name, sheet in _visible_sheets(file, room).items()}
    headers = {name: list(records[0][1]) for name, records in sheets.items() if records}
    if not headers:
        raise InputError("no rows under the headings")
    fitting = [name for name, header in headers.items() if any(columns.fits(header) for columns in wanted)]
    if not fitting:
        raise wanted[0].missing(next(iter(headers.values())))
    main = max(fitting, key=lambda name: _n_words(sheets[name])) if len(fitting) > 1 else fitting[0]
    records = []
    for name in sheets:
        if name in fitting and (_are_alike(headers[name], headers[main]) or _has_known_content(headers[name], wanted)):
            records += sheets[name]
        else:
            file.skip(f"sheet {name}", "lacks the columns")
    return Table.of_records(records)


def _n_words(records: list[Record]) -> float:
    columns = Table.of_records(records).cells.values()
    return len(records) * sum(profile(cells).row_words for cells in columns)


def _are_alike(header: list[str], other: list[str]) -> bool:
    return 2 * len(set(header) & set(other)) > min(len(header), len(other))


def _has_known_content(header: list[str], wanted: Sequence[Columns]) -> bool:
    """Whether a sheet's headings alone show it to hold items."""
    roles = {role for columns in wanted if columns.fits(header) for role in columns.present(header)}
    return bool(roles - {"id", "url", "class", "query"})


def _visible_sheets(file: File, room: int) -> dict[str, Any]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = {}
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as parts:
            check_size(sum(part.file_size for part in parts.infolist()), room, "bytes")
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheets[about.name] = book.get_sheet_by_name(about.name, load_merged_cells=True)
            else:
                file.skip(f"sheet {about.name}", "hidden")
    except (*DAMAGE, CalamineError) as error:
        raise InputError(f"not a readable .xlsx workbook ({cause(error)}); save it as .xlsx or .csv") from error
    return sheets


def _sheet_records(name: str, sheet: Any, wanted: Sequence[Columns]) -> list[Record]:
    """The rows below a sheet's header."""
    rows = {number: cells for number, cells in enumerate(sheet.to_python(False)) if cells.count("") < len(cells)}
    if not rows:
        return []
    top = list(islice(rows.values(), 2 * HEADER_ROWS))
    position = find_header(top, wanted)
    header = top[position]
    start = list(rows)[position] + 1
    if is_data(header, top[position + 1 :], wanted):
        header = numbered_header(header)
        start -= 1
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():  # a merged cell speaks for each of its rows
        if first >= start and first in rows and column < len(header):
            for number in range(first, min(last, sheet.total_height) + 1):
                if number in rows:
                    rows[number][column] = rows[first][column]
    names = headings(header)
    records = []
    for number, cells in rows.items():
        if number >= start and cells != header:
            fields = dict(zip(names, map(_whole, cells), strict=True))
            records.append((f"sheet {name}, row {number + 1}", fields))
    return records


def _whole(cell: Any) -> Any:
    """Excel keeps 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _parquet(file: File, room: int) -> Table:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    def cells_of(chunk: Any) -> list[Any]:
        if not isinstance(chunk, pyarrow.DictionaryArray):
            return chunk.to_pylist()
        distinct = chunk.dictionary.to_pylist()  # shared between rows, so that repeats take no memory
        return [None if code is None else distinct[code] for code in chunk.indices.to_pylist()]

    try:
        stored = ParquetFile(io.BytesIO(file.data))
        about = stored.metadata
        schema = stored.schema_arrow
        check_size(about.num_rows, min(limits.MAX_ROWS, limits.MAX_CELLS // max(len(schema), 1)), "rows")
        check_size(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)), 4 * room, "bytes")
        flat = [field.name for field in schema if not pyarrow.types.is_nested(field.type)]
        content = ParquetFile(io.BytesIO(file.data), read_dictionary=flat).read()
        columns = [[cell for chunk in column.chunks for cell in cells_of(chunk)] for column in content.columns]
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError, KeyError) as error:
        raise InputError(f"not a readable Parquet file ({cause(error)})") from error
    return Table(dict(zip(headings(schema.names), columns, strict=True)), range(1, content.num_rows + 1), "row ")
