"""The records of a JSON or JSON Lines file: its main list of like objects, wherever that lies."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webclust.errors import InputError
from webclust.readers.archives import cause
from webclust.readers.columns import BODY_HEADINGS, DOCUMENT_COLUMNS, Columns, plain_name
from webclust.readers.files import File, iso_date
from webclust.readers.prose import count_words, profile, sample
from webclust.readers.table import Record

MAX_DEPTH = 12  # of the objects within a record that become columns, and of the lists around the records
NOTABLE_SHARE = 0.1  # what is passed over is listed if it has this share of the records' words,
NOTABLE_WORDS = 20  # and at least this many

Fields = dict[str, Any]

_COMPARED = 50  # entries of a list by which all of it is judged
_HINTS = {name for role in ("title", "text") for name in DOCUMENT_COLUMNS.names[role].split()}
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


def is_json(text: str) -> bool:
    """Whether a text opens as an object does, or as a list of objects."""
    return re.match(r'\s*(\[\s*)?{\s*"', text) is not None


def json_records(file: File, text: str, wanted: Sequence[Columns]) -> list[Record]:
    """The file's records, with nested fields as columns such as "metadata.title"."""
    values = _values(file, text)
    objects = [fields for _, value in values for fields in _objects(value, is_whole_file=len(values) == 1)]
    for _ in range(MAX_DEPTH):
        inner = _main_list(file, objects, wanted)
        if inner is None:
            break
        objects = inner
    if not any(objects):
        raise InputError("no records")
    records = [_with_date(fields) for fields in unwrapped(objects)]
    if len(records) == len(values) > 1:
        return [(f"line {line}", fields) for (line, _), fields in zip(values, records, strict=True)]
    return [(f"record {number}", fields) for number, fields in enumerate(records, 1)]


def flattened(value: Mapping[Any, Any], prefix: str = "", depth: int = MAX_DEPTH) -> Fields:
    """An object's fields, with those of the objects inside it under dotted names."""
    fields = {}
    for key, inner in value.items():
        if isinstance(inner, dict) and depth and not _is_one_cell(inner):
            fields.update(flattened(inner, f"{prefix}{key}.", depth - 1))
        else:
            fields[f"{prefix}{key}"] = inner
    return fields


def unwrapped(records: list[Fields]) -> list[Fields]:
    """Records that are only envelopes, as in {"kind": "t3", "data": {...}}, with the inner fields as their own.

    An envelope has no title or text, and one object in it holds most of the fields and words.
    """
    sizes: dict[str, float] = defaultdict(float)  # of each inner object, and under "" of the record's own fields
    for fields in sample(records):
        for name, cell in fields.items():
            inner = name.partition(".")[0] if "." in name else ""
            if not inner and isinstance(cell, str) and (_is_hinted(name) or _is_prose(cell)):
                return records
            sizes[inner] += 1 + _n_words(cell)
    largest = max(sizes, key=sizes.__getitem__, default="")
    if not largest or 2 * sizes[largest] <= sum(sizes.values()):
        return records
    return [{name.removeprefix(f"{largest}."): cell for name, cell in fields.items()} for fields in records]


def _main_list(file: File, objects: list[Fields], wanted: Sequence[Columns]) -> list[Fields] | None:
    """The objects in the list that has the most words, or None if these objects are the records themselves."""
    lists = defaultdict(list)  # under each field's name, the list that each object has there
    for fields in objects:
        for name, cell in fields.items():
            if _holds_objects(cell):
                lists[name].append(cell)
    if not lists or _are_items(objects, wanted):
        return None
    if len(objects) == 1 and _is_by_query(objects[0]):
        return [{"query": query} | fields for query, results in objects[0].items() for fields in _objects(results)]

    n_words = {name: _n_words(cells) for name, cells in lists.items()}
    named = [name for name, cells in lists.items() if _has_fixed(_objects(cells[0]), wanted)]
    main = max(named or lists, key=n_words.__getitem__)
    own_cells = [[fields[name] for name in fields if name not in lists and name != "query"] for fields in objects]
    # A file's one outer object is a wrapper, however long its description, if the list holds items.
    is_wrapper = len(objects) == 1 and (n_words[main] >= NOTABLE_WORDS or _have_content(_objects(lists[main][0])))
    if _n_words(own_cells) > n_words[main] and not named and not is_wrapper:
        return None

    own_prose = [cell for cell in own_cells[0] if _is_prose(cell)]
    n_words[f"the fields around {main}"] = _n_words(own_prose) * len(objects)
    for name, count in n_words.items():
        if name != main and count >= max(NOTABLE_WORDS, NOTABLE_SHARE * n_words[main]):
            file.skip(name, "not in the main list of records; to read it instead, name its text with --column")
    return [fields for outer in objects for fields in _inner_records(outer, main)]


def _inner_records(outer: Fields, name: str) -> list[Fields]:
    """The objects in one of an object's lists, each with the query that the outer object names, if it names one."""
    if not _holds_objects(outer.get(name)):
        return []
    query = {"query": outer["query"]} if isinstance(outer.get("query"), str) else {}
    return [query | fields for fields in _objects(outer[name])]


def _is_by_query(fields: Fields) -> bool:
    """Whether an object has nothing but lists of like results, as in {"jaguar": [...], "python": [...]}."""
    if len(fields) < 2 or not all(map(_holds_objects, fields.values())):
        return False
    return _are_alike([_objects(results)[0] for results in fields.values()])


def _are_items(objects: list[Fields], wanted: Sequence[Columns]) -> bool:
    """Whether the objects are items whatever lists they hold, as issues are, however long their comments."""
    if any(columns.chosen for columns in wanted) or _has_fixed(objects, wanted):
        return _has_fixed(objects, wanted)
    if len(objects) > 1:
        return _have_content(objects)
    fields = unwrapped(objects)[0]
    return any(plain_name(name) in BODY_HEADINGS and not _holds_objects(cell) for name, cell in fields.items())


def _have_content(objects: list[Fields]) -> bool:
    """Whether most objects have a field that is named as a title or a text is. Labels and users have only a name."""
    some = unwrapped(objects[:_COMPARED])
    n_with_content = sum(
        any(_is_hinted(name) and plain_name(name) != "name" and not _holds_objects(fields[name]) for name in fields)
        for fields in some
    )
    return 2 * n_with_content > len(some)


def _has_fixed(objects: list[Fields], wanted: Sequence[Columns]) -> bool:
    """Whether the objects have the fields that the user named, or those of the text that was read before."""
    header = list({name for fields in unwrapped(list(sample(objects))) for name in fields})
    return any(columns.fits(header) and (columns.chosen or columns.fixed(header).get("text")) for columns in wanted)


def _is_hinted(name: str) -> bool:
    """Whether a field has one of the usual names of a title or a text."""
    return plain_name(name) in _HINTS


def _is_prose(cell: Any) -> bool:
    return isinstance(cell, str) and profile([cell]).is_prose


def _objects(value: Any, is_whole_file: bool = False) -> list[Fields]:
    """The entries of a list or of a map from ids to objects, or else the value itself, each as flat fields."""
    if isinstance(value, dict) and is_whole_file:
        value = _by_row(value)
    if isinstance(value, list):
        return [fields for entry in value for fields in (_objects(entry) if isinstance(entry, list) else _one(entry))]
    if _is_map(value):
        return [{"id": key} | flattened(entry) for key, entry in value.items()]
    return _one(value)


def _one(value: Any) -> list[Fields]:
    """A value as one record. Anything but an object or a text is a blank row, and is later reported as one."""
    if isinstance(value, dict):
        return [flattened(value)]
    return [{"text": value} if isinstance(value, str) else {}]


def _holds_objects(cell: Any) -> bool:
    return _is_map(cell) or (isinstance(cell, list) and bool(cell) and isinstance(cell[0], dict))


def _is_one_cell(value: Fields) -> bool:
    """Whether an object stays whole: a map of records, or a text that WordPress wraps as "rendered"."""
    return "rendered" in value or _is_map(value)


def _is_map(value: Any) -> bool:
    """Whether an object only gives ids to like objects, as in {"a": {...}, "b": {...}}."""
    if not isinstance(value, dict) or len(value) < 2:
        return False
    entries = list(value.values())
    if not all(isinstance(entry, dict) for entry in entries):
        return False
    has_own_fields = not all(isinstance(cell, list) for cell in entries[0].values())
    return has_own_fields and _are_alike(entries)


def _are_alike(objects: list[Fields]) -> bool:
    """Whether most objects share most fields with the first."""
    first = objects[0].keys()
    alike = [other for other in objects[1:_COMPARED] if 2 * len(first & other.keys()) > max(len(first), len(other))]
    return 2 * len(alike) > len(objects[1:_COMPARED])


def _by_row(value: Fields) -> Any:
    """A table that is stored by column or as `columns` and `data`, as pandas does, as a list of its rows."""
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        header = [str(name) for name in value["columns"]]
        return [dict(zip(header, row, strict=False)) if isinstance(row, list) else row for row in value["data"]]
    if not value or not all(isinstance(column, dict | list) for column in value.values()):
        return value
    columns = {name: dict(enumerate(cells)) if isinstance(cells, list) else cells for name, cells in value.items()}
    of_text = [name for name, cells in columns.items() if isinstance(next(iter(cells.values()), None), str)]
    # A column shows itself by the row numbers that are its keys, or else by its name.
    with_row_numbers = [name for name in of_text if all(str(row).isdecimal() for row in columns[name])]
    with_usual_name = [name for name in of_text if _is_hinted(name) and "rendered" not in columns[name]]
    telling = with_row_numbers or with_usual_name
    if not telling or any(map(_holds_objects, value.values())):
        return value
    rows = max((columns[name] for name in telling), key=len)
    return [{name: cells.get(row) for name, cells in columns.items()} for row in rows]


def _n_words(value: Any) -> float:
    """About how many words a value holds, at any depth."""
    if isinstance(value, str):
        return count_words(value)
    entries = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(entries, list) or not entries:
        return 0
    some = sample(entries, _COMPARED)
    return sum(map(_n_words, some)) * len(entries) / len(some)


def _with_date(fields: Fields) -> Fields:
    """The record, with the time that Pinboard or JSON Feed gives as "date"."""
    if "extended" in fields and isinstance(fields.get("tags"), str):  # Pinboard, which also puts spaces between tags
        fields["tags"] = fields["tags"].split()
        fields["date"] = iso_date(fields.pop("time", None))
    elif "date_published" in fields and "date" not in fields:
        fields["date"] = iso_date(fields.pop("date_published"))
    return fields


def _values(file: File, text: str) -> list[tuple[int, Any]]:
    """Each value and its line. Where there is one to a line, a bad line costs only itself."""
    try:
        return list(_one_after_another(text))
    except (ValueError, RecursionError) as error:
        lines = re.split(r"\r\n?|\n", text)
        if not any(line.startswith("{") and line.rstrip().endswith("}") for line in lines[:100]):
            raise InputError(f"not valid JSON ({cause(error)})") from error
    values = []
    for number, line in enumerate(lines, 1):
        try:
            values += [(number, value) for _, value in _one_after_another(line.strip().removesuffix(","))]
        except (ValueError, RecursionError):
            file.skip(f"line {number}", "not valid JSON")
    return values


def _one_after_another(text: str) -> Iterator[tuple[int, Any]]:
    """Each value in a text that holds one or more, and the line on which it starts."""
    decoder = json.JSONDecoder(strict=False)
    line = 1
    start = 0
    following = _NEXT_VALUE.search(text)
    while following:
        line += text.count("\n", start, following.start())
        start = following.start()
        value, end = decoder.raw_decode(text, start)
        yield line, value
        following = _NEXT_VALUE.search(text, end)
