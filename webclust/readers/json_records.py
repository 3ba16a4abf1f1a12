"""The records of a JSON or JSON Lines file, wherever a search API, a browser or pandas has put them."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from webclust.errors import InputError
from webclust.readers.archives import cause
from webclust.readers.columns import Columns, plain_name
from webclust.readers.files import File, iso_date

Record = tuple[str, dict[str, Any]]  # where it is ("line 7"), and its fields

_WRAPPERS = {"results", "items", "organicresults", "organic", "webpages", "hits", "documents", "records", "data"}
_MAX_DEPTH = 12  # of wrappers around the records
_NEXT = re.compile(r"[^\s\ufeff]")


def is_json(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?{\s*"', text) is not None


def json_records(file: File, text: str, wanted: Sequence[Columns]) -> list[Record]:
    """Each object that has the fields of one of `wanted`, with the query or id that its place gives it."""
    fits = cache(lambda fields: any(columns.find(fields) for columns in wanted))

    def records(node: Any, inherited: dict[str, Any], depth: int) -> list[dict[str, Any]]:
        if isinstance(node, list) and depth:
            found = [records(child, inherited, depth - 1) for child in node]
            # An entry without the fields that its neighbours have goes on as a blank row, and is reported as one.
            return [record for group in found for record in group or [{}]] if any(found) else []
        if not isinstance(node, dict) or not depth:
            return []
        is_record = fits(tuple(node))
        inner = {key: value for key, value in node.items() if isinstance(value, list if is_record else list | dict)}
        inherited = inherited | ({"query": node["query"]} if isinstance(node.get("query"), str) else {})
        wrapped = {key: value for key, value in inner.items() if plain_name(key) in _WRAPPERS}
        below = []
        for key, value in (wrapped if wrapped or is_record else inner).items():
            # The keys of {"jaguar": [...], "python": [...]} are queries, and those of {"a": {...}, "b": {...}} ids.
            keyed = not wrapped and len(inner) == len(node) > 1
            role = "query" if isinstance(value, list) else "id"
            below += records(value, ({role: key} if keyed else {}) | inherited, depth - 1)
        if below or not is_record:
            return below
        record = inherited | node
        if "extended" in node and isinstance(node.get("tags"), str):  # Pinboard puts spaces between tags
            record |= {"tags": node["tags"].split(), "date": iso_date(record.pop("time", None))}
        elif "date_published" in node and "date" not in node:  # JSON Feed
            record["date"] = iso_date(record.pop("date_published"))
        return [record]

    values = [(line, _by_record(value, wanted)) for line, value in _values(file, text)]
    rows = [(line, record) for line, value in values for record in records(value, {}, _MAX_DEPTH) or [{}]]
    if not any(record for _, record in rows):
        first = next((value[0] if isinstance(value, list) else value for _, value in values if value), None)
        raise wanted[0].missing(list(first) if isinstance(first, dict) else []) if first else InputError("no records")
    is_lines = len(values) == len(rows) > 1
    return [(f"line {line}" if is_lines else f"record {n}", record) for n, (line, record) in enumerate(rows, 1)]


def _values(file: File, text: str) -> list[tuple[int, Any]]:
    """Each value and its line. Where there is one to a line, a bad line costs only itself."""
    try:
        return list(_one_after_another(text))
    except (ValueError, RecursionError) as error:
        lines, values = re.split(r"\r\n?|\n", text), []
        if not any(line.startswith("{") and line.rstrip().endswith("}") for line in lines[:100]):
            raise InputError(f"not valid JSON ({cause(error)})") from error
    for number, line in enumerate(lines, 1):
        try:
            values += [(number, value) for _, value in _one_after_another(line.strip().removesuffix(","))]
        except (ValueError, RecursionError):
            file.skip(f"line {number}", "not valid JSON")
    return values


def _one_after_another(text: str) -> Iterator[tuple[int, Any]]:
    decoder, line, start, end = json.JSONDecoder(strict=False), 1, 0, 0
    while following := _NEXT.search(text, end):
        line, start = line + text.count("\n", start, following.start()), following.start()
        value, end = decoder.raw_decode(text, start)
        yield line, value


def _by_record(value: Any, wanted: Sequence[Columns]) -> Any:
    """The value as records, if it is a list of bare texts or is stored by column, as pandas does."""
    if isinstance(value, list):
        return [{"text": entry} if isinstance(entry, str) else entry for entry in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        header = list(map(str, value["columns"]))
        return [dict(zip(header, row, strict=False)) if isinstance(row, list) else row for row in value["data"]]
    used = [name for columns in wanted for names in columns.find(value).values() for name in names]
    if used and all(isinstance(part, dict | list) for part in value.values()):
        parts = {name: dict(enumerate(part)) if isinstance(part, list) else part for name, part in value.items()}
        return [{name: part.get(row) for name, part in parts.items()} for row in max((parts[n] for n in used), key=len)]
    return value
