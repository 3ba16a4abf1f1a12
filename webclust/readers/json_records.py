"""The records of a JSON or JSON Lines file, wherever a search API or pandas has put them."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from webclust import limits
from webclust.errors import InputError
from webclust.readers.archives import cause
from webclust.readers.columns import Columns, Row, plain_name, skip_row
from webclust.records import Skipped

_WRAPPERS = {"results", "items", "organicresults", "organic", "webpages", "hits", "documents", "records", "data"}
_MAX_DEPTH = 12  # of wrappers around the records


def read_json(name: str, lines: list[str], columns: Columns, skipped: list[Skipped]) -> Iterator[Row]:
    find = cache(columns.select)

    def records(node: Any, inherited: dict[str, Any], depth: int) -> list[dict[str, Any]]:
        if isinstance(node, list) and depth:
            found = [records(child, inherited, depth - 1) for child in node]
            # An entry without the fields that its neighbours have goes on as a blank row, and is reported as one.
            return [record for group in found for record in group or [{}]] if any(found) else []
        if not isinstance(node, dict) or not depth:
            return []
        positions, values = find(tuple(node)), list(node.values())
        inner = {key: value for key, value in node.items() if isinstance(value, list if positions else list | dict)}
        inherited = inherited | ({"query": node["query"]} if isinstance(node.get("query"), str) else {})
        wrapped = {key: value for key, value in inner.items() if plain_name(key) in _WRAPPERS}
        below = []
        for key, value in (wrapped if wrapped or positions else inner).items():
            # The keys of {"jaguar": [...], "python": [...]} are queries, and those of {"a": {...}, "b": {...}} ids.
            keyed = not wrapped and len(inner) == len(node) > 1
            role = "query" if isinstance(value, list) else "id"
            below += records(value, ({role: key} if keyed else {}) | inherited, depth - 1)
        if below or not positions:
            return below
        record = inherited | {role: values[position] for role, position in positions.items()}
        if "extended" in node and isinstance(record.get("tags"), str):  # Pinboard puts spaces between tags
            record["tags"] = record["tags"].split()
        return [record]

    first, fitted = None, False
    for where, value in _values(name, lines, skipped):
        value = _by_record(value, columns)
        first = value if first is None else first
        found = records(value, {}, _MAX_DEPTH)
        fitted = fitted or bool(found)
        for number, record in enumerate(found or [{}], 1):
            yield where or f"record {number}", record
    if not fitted and first:
        sample = first[0] if isinstance(first, list) else first
        raise columns.missing(list(sample) if isinstance(sample, dict) else [])


def _values(name: str, lines: list[str], skipped: list[Skipped]) -> Iterator[tuple[str, Any]]:
    """The file's one value, or else the value on each of its lines."""
    text = "".join(lines)
    if sum(map(text.count, "[{,")) > limits.MAX_ROWS:
        raise InputError(f"more than {limits.MAX_ROWS:,} JSON values, which is the limit; split it or use CSV")
    if re.match(r"{\s*\n", text) and re.search(r"\n}\s*{", text):  # indented objects one after another, as jq writes
        text = "[" + re.sub(r"\n}(\s*){", r"\n},\1{", text) + "]"
    try:
        whole = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if not any(line.startswith("{") and line.rstrip().endswith("}") for line in lines[:100]):
            raise InputError(f"not valid JSON ({cause(error)})") from error
    else:
        yield "", whole
        return
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield f"line {number}", json.loads(line.strip().lstrip("\ufeff"), strict=False)
        except (ValueError, RecursionError):
            skip_row(skipped, name, f"line {number}: not valid JSON")


def _by_record(value: Any, columns: Columns) -> Any:
    """The value as records, if it is a list of bare texts or is stored by column, as pandas does."""
    if isinstance(value, list):
        return [{"text": entry} if isinstance(entry, str) else entry for entry in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        header = list(map(str, value["columns"]))
        return [dict(zip(header, row, strict=False)) if isinstance(row, list) else row for row in value["data"]]
    if (positions := columns.find(value)) and all(isinstance(part, dict | list) for part in value.values()):
        used = [list(value.items())[position] for position in positions.values()]
        parts = {name: dict(enumerate(part)) if isinstance(part, list) else part for name, part in used}
        return [{name: part.get(row) for name, part in parts.items()} for row in max(parts.values(), key=len)]
    return value
