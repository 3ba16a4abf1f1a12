"""Rows of CSV, TSV, Excel, Parquet and JSON files, with columns found by their usual names."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from webclust import limits
from webclust.errors import InputError, unknown_name
from webclust.readers.archives import cause
from webclust.readers.sources import SourceFile, decode, suffix
from webclust.records import Skipped

Row = tuple[str, dict[str, Any]]  # where it is ("line 7"), and its cells by role

_HEADER_LINES = 30  # titles and notes may stand above the header
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_WRAPPERS = {"results", "items", "organicresults", "organic", "webpages", "hits", "documents", "records", "data"}


class MissingColumns(InputError):
    """The table is not of the kind that was looked for."""


@dataclass(frozen=True)
class Columns:
    """The usual names of each role, best first. A table needs a role from each group in `needs`."""

    names: Mapping[str, Sequence[str]]
    needs: Sequence[Sequence[str]]

    def named(self, chosen: Mapping[str, str] | None) -> "Columns":
        """These columns with the user's own names, each of which must then be there."""
        chosen = chosen or {}
        for role in sorted(set(chosen) - set(self.names)):
            raise unknown_name("key of `columns`", role, self.names)
        own = {role: [plain_name(name)] for role, name in chosen.items()}
        usual = {role: [name for name in names if [name] not in own.values()] for role, names in self.names.items()}
        return replace(self, names=usual | own, needs=[*self.needs, *([role] for role in own)])

    def find(self, header: Iterable[object]) -> dict[str, int]:
        """The position of each role in a header; nothing, if one that is needed is absent."""
        positions = {plain_name(name): position for position, name in reversed(list(enumerate(header)))}
        found = {
            role: positions[name] for role, names in self.names.items() for name in names[::-1] if name in positions
        }
        return found if all(found.keys() & group for group in self.needs) else {}

    def missing(self, header: Iterable[object]) -> MissingColumns:
        seen = ", ".join(repr(cell_text(name)[:30]) for name in islice(header, 12)) or "no header"
        needed = ", ".join(" or ".join(self.names[role][0] for role in group) for group in self.needs)
        example = f"columns={{{self.needs[0][-1]!r}: 'its name'}}"
        return MissingColumns(
            f"needs the columns {needed}, but has {seen}; add or rename the header, or pass {example}"
        )


def plain_name(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)[:100]).casefold())


def cell_text(cell: object) -> str:
    """A cell as it would be typed: "" when missing, and 7 for 7.0. Text such as "NA" or "007" stays as it is."""
    if isinstance(cell, str):
        return cell.strip() if cell.isascii() else cell.encode(errors="replace").decode().strip()
    if isinstance(cell, list | tuple | dict):
        return ", ".join(filter(None, map(cell_text, cell.values() if isinstance(cell, dict) else cell)))
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return decode(cell) if isinstance(cell, bytes) else "" if cell is None else str(cell)


def read_rows(file: SourceFile, columns: Columns, skipped: list[Skipped]) -> Iterator[Row]:
    """The rows of a table in any format. Rows that cannot be read are added to `skipped`."""
    if file.data.startswith(b"PK\x03\x04"):
        return _workbook(file, columns, skipped)
    if file.data.startswith(b"PAR1"):
        return _parquet(file, columns)
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old or password-protected Office file; save it as .xlsx or .csv")
    # A <meta charset> in a cell speaks of the page that the cell holds, not of this file.
    text = decode(file.data, "charset=utf-8" if b"<meta" in file.data[:4096].lower() else "")
    if max(text.count("\n"), text.count("\r")) > limits.MAX_ROWS:
        raise _too_many_rows()
    if suffix(file.id) in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?{\s*"', text):
        return _json(file.id, text, columns, skipped)
    return _delimited(file.id, _LINE.findall(text), columns, skipped)


def _too_many_rows() -> InputError:
    return InputError(f"more than {limits.MAX_ROWS:,} rows, which is the limit; split it")


def _delimited(name: str, lines: list[str], columns: Columns, skipped: list[Skipped]) -> Iterator[Row]:
    # The header is the line, and the delimiter the one, that together show the most known columns.
    delimiters = ",;\t|，" if suffix(name) == ".csv" else "\t,;|，"
    headers = [
        (
            number,
            delimiter,
            next(csv.reader([line[:100_000].rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True)),
        )
        for number, line in enumerate(lines[:_HEADER_LINES])
        for delimiter in delimiters
    ]
    start, delimiter, header = max(headers, key=lambda entry: len(columns.find(entry[2])), default=(0, ",", []))
    if not (positions := columns.find(header)):
        raise columns.missing(max((entry[2] for entry in headers[: len(delimiters)]), key=len, default=[]))
    width = len(header)
    for number, cells in _split(lines, start + 1, delimiter, width):
        if cells == header or not any(map(str.strip, cells)):  # files that were joined repeat their header
            continue
        if len(cells) > width == 1:
            cells = [delimiter.join(cells)]
        if len(cells) > width and any(map(str.strip, cells[width:])):
            reason = f"line {number}: {len(cells)} cells under {width} headings; put text with {delimiter!r} in quotes"
            skipped.append(Skipped(name, reason))
        else:
            cells += [""] * (width - len(cells))
            yield f"line {number}", {role: cells[position] for role, position in positions.items()}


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
                    cells = next(csv.reader([lines[number].rstrip()], delimiter=delimiter, skipinitialspace=True))
            if (patience := patience - reader.line_num) < 0:
                raise InputError(f"line {number + 1}: too many quotes are never closed; export the table again")
        yield number + 1, cells
        number += span


def _workbook(file: SourceFile, columns: Columns, skipped: list[Skipped]) -> Iterator[Row]:
    import openpyxl

    unread: dict[str, MissingColumns] = {}
    try:
        parts = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
        allowed = min(limits.MAX_FILE_BYTES, limits.allowed_expansion(len(file.data)))
        if sum(part.file_size for part in parts) > allowed or any(part.compress_type > 8 for part in parts):
            raise InputError("expands beyond the limit for a workbook; save it as CSV")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            sheets = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            rows = enumerate(islice(sheet.iter_rows(values_only=True), 2**20), 1)  # Excel's own limit
            top = [row for row in islice(rows, _HEADER_LINES) if any(row[1])]
            start, header = max(top, key=lambda row: len(columns.find(row[1])), default=(0, ()))
            if not (positions := columns.find(header)):
                unread[sheet.title] = columns.missing(filter(None, header))
                continue
            for number, cells in chain(top, rows):
                if number > start and any(cell is not None for cell in cells):
                    found = {role: cells[position] for role, position in positions.items() if position < len(cells)}
                    yield f"sheet {sheet.title}, row {number}", found
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(f"not a readable .xlsx workbook ({cause(error)}); save it as .xlsx or .csv") from error
    if unread and len(unread) == len(sheets):
        raise next(iter(unread.values()))
    skipped += [Skipped(file.id, f"sheet {title}: {error}") for title, error in unread.items()]


def _parquet(file: SourceFile, columns: Columns) -> Iterator[Row]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        table = ParquetFile(io.BytesIO(file.data))
        header, about = table.schema_arrow.names, table.metadata
        if not (positions := columns.find(header)):
            raise columns.missing(header)
        if about.num_rows > limits.MAX_ROWS:
            raise _too_many_rows()
        # Repeated values are stored once, so only the decoded batches show the true size.
        room, number = min(4 * limits.MAX_FILE_BYTES, limits.allowed_expansion(len(file.data))), 0
        for batch in table.iter_batches(1024, columns=[header[position] for position in set(positions.values())]):
            if (room := room - batch.nbytes) < 0:
                raise InputError("expands beyond the limit for a table; split it")
            for cells in zip(*(batch[header[position]].to_pylist() for position in positions.values()), strict=True):
                yield f"row {(number := number + 1)}", dict(zip(positions, cells, strict=True))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"not a readable Parquet file ({cause(error)})") from error


def _json(name: str, text: str, columns: Columns, skipped: list[Skipped]) -> Iterator[Row]:
    unfit: list[object] = []
    known: dict[tuple[str, ...], dict[str, int]] = {}

    def records(node: Any, query: object, depth: int) -> Iterator[dict[str, Any]]:
        """The objects that have the columns, looked for inside whatever a search API wraps them in."""
        if isinstance(node, list) and depth:
            for child in node:
                yield from records(child, query, depth - 1)
        elif isinstance(node, dict) and depth:
            if (keys := tuple(node)) not in known:
                known[keys] = columns.find(keys)
            inner = {key: value for key, value in node.items() if value and isinstance(value, list | dict)}
            wrapped = [value for key, value in inner.items() if plain_name(key) in _WRAPPERS]
            query = node.get("query") if isinstance(node.get("query"), str) else query
            if found := list(records(wrapped, query, depth - 1)):
                yield from found
            elif known[keys]:
                yield {"query": query} | {role: node[keys[position]] for role, position in known[keys].items()}
            elif not wrapped:
                for key, value in inner.items():  # {"jaguar": [...], "python": [...]} names its queries
                    by_query = len(inner) == len(node) > 1 and isinstance(value, list)
                    yield from records(value, query or (key if by_query else None), depth - 1)

    count = 0
    for where, value in _json_values(name, text, skipped):
        for number, entry in enumerate(entries := _entries(value, columns), 1):
            place = where if len(entries) == 1 else f"record {number}"
            if not (found := list(records(entry, None, 12))):
                unfit += [] if unfit else [entry]
                skipped.append(Skipped(name, f"{place}: lacks the fields that are needed"))
            count += len(found)
            yield from ((place, record) for record in found)
    if unfit and not count:
        raise columns.missing(unfit[0] if isinstance(unfit[0], dict) else [])


def _json_values(name: str, text: str, skipped: list[Skipped]) -> Iterator[tuple[str, Any]]:
    """The file's one value, or else the value on each of its lines."""
    try:
        whole = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if not re.search(r"^{.*}[ \t,]*\r?$", text[: limits.MAX_PAGE_BYTES], re.MULTILINE):
            raise InputError(f"not valid JSON ({cause(error)})") from error
    else:
        yield "record 1", whole
        return
    for number, line in enumerate(_LINE.findall(text), 1):
        try:
            if line.strip():
                yield f"line {number}", json.loads(line.strip().lstrip("\ufeff").rstrip(","), strict=False)
        except (ValueError, RecursionError):
            skipped.append(Skipped(name, f"line {number}: not valid JSON"))


def _entries(value: Any, columns: Columns) -> list[Any]:
    """A JSON value as a list of records, also when it is stored by column, as pandas does, or is bare texts."""
    if isinstance(value, list):
        return [{"text": entry} if isinstance(entry, str) else entry for entry in value]
    if isinstance(value, dict) and isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"] if type(row) is list]
    if (
        isinstance(value, dict)
        and columns.find(value)
        and all(isinstance(part, dict | list) for part in value.values())
    ):
        parts = {name: dict(enumerate(part)) if isinstance(part, list) else part for name, part in value.items()}
        return [{name: part.get(row) for name, part in parts.items()} for row in max(parts.values(), key=len)]
    return [value]
