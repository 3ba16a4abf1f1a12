"""Who gave which tag to which resource: from a table, with the names and classes that lie beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from webclust.errors import InputError
from webclust.readers.columns import TAG_COLUMNS, Columns, MissingColumns, cell_text
from webclust.readers.files import File
from webclust.readers.tables import Table, parse_table
from webclust.records import Skipped, matcher

if TYPE_CHECKING:
    import pandas as pd

Pairs = list[tuple[str, str]]
_ONLY_USER = "me"


class Triples(NamedTuple):
    """Rows of user, resource and tag, with pairs of a resource and its class, and of a resource and its title."""

    rows: list[tuple[str, str, str]]
    classes: Pairs
    titles: Pairs


# pandas copies `.attrs` in depth at every operation on a table, which long lists would make slow.
class _Uncopied:
    def __deepcopy__(self, memo: object) -> Self:
        return self


class _Titles(_Uncopied, dict[str, str]): ...


class _SkippedRows(_Uncopied, list[Skipped]): ...


def to_triples(file: File, table: Table, columns: Columns) -> Triples:
    """One tag to a row, less the rows that lack a user, a resource or a tag."""
    roles, rows = columns.find(table.cells), []
    users = table.column(roles["user"]) if "user" in roles else [_ONLY_USER] * len(table.places)
    resources = table.column(roles["resource"])
    if "tag" in roles:
        tag_lists: Iterable[list[str]] = ([tag] if tag else [] for tag in table.column(roles["tag"]))
    else:
        tag_lists = map(_split_tags, table.cells[roles["tags"][0]])
    for place, user, resource, tags in zip(table.places, users, resources, tag_lists, strict=True):
        if user and resource and tags:
            rows += [(user, resource, tag) for tag in tags]
        else:
            file.skip(f"{table.unit}{place}", "no user" if not user else "no resource" if not resource else "no tag")
    facts = (
        zip(resources, table.column(roles[role]), strict=True) if role in roles else () for role in ("class", "title")
    )
    return Triples(rows, *([pair for pair in dict.fromkeys(pairs) if pair[1]] for pairs in facts))


def _split_tags(cell: Any) -> list[str]:
    if isinstance(cell, str):  # a list as Python prints it, or "a, b"
        is_printed = cell[:2] in ("['", '["', "[]")
        cell = re.findall(r"['\"](.{1,200}?)['\"](?:,|])", cell) if is_printed else re.split("[,;|，；、]", cell)
    return list(filter(None, map(cell_text, cell if isinstance(cell, Iterable) else [cell])))


def lookup(file: File, keys: str, values: str) -> Pairs:
    """Two columns of a table, each under one of its usual names."""
    columns = Columns({"key": keys, "value": values}, [["key"], ["value"]])
    table = parse_table(file, [columns])
    if not (roles := columns.find(table.cells)):
        raise columns.missing(list(table.cells))
    return [pair for pair in zip(table.column(roles["key"]), table.column(roles["value"]), strict=True) if pair[1]]


def class_pairs(file: File) -> Pairs:
    """A table of resource and class. Two columns need no header: one that is there names no resource."""
    try:
        return lookup(file, f"{TAG_COLUMNS.names['resource']} id", TAG_COLUMNS.names["class"])
    except MissingColumns:
        delimiter = next((mark for mark in "\t,; " if mark in file.start.partition("\n")[0]), ",")
        headed = File(file.name, f"resource{delimiter}class\n{file.text}".encode(), skipped=file.skipped)
        return lookup(headed, "resource", "class")


def to_frame(
    parts: Sequence[Triples],
    skipped: list[Skipped],
    exclude: Iterable[str],
    tag_names: Mapping[str, str],
    classes: Pairs | None,
) -> pd.DataFrame:
    """The public form: a resource's class stands in all its rows, and titles go to `.attrs`."""
    import pandas as pd

    frame = pd.DataFrame([row for part in parts for row in part.rows], columns=["user", "resource", "tag"])
    if excluded := list(filter(matcher(exclude), frame["resource"].unique())):
        skipped += [Skipped(resource, "excluded") for resource in excluded]
        frame = frame[~frame["resource"].isin(excluded)].reset_index(drop=True)
    if tag_names:
        frame["tag"] = frame["tag"].map(tag_names).fillna(frame["tag"])
    given: dict[str, set[str]] = {}
    for resource, label in [pair for part in parts for pair in part.classes] if classes is None else classes:
        given.setdefault(resource, set()).add(label)
    skipped += [Skipped(key, "has several classes, so it is given none") for key in given if len(given[key]) > 1]
    labels = frame["resource"].map({resource: min(found) for resource, found in given.items() if len(found) == 1})
    if labels.notna().any():
        frame["class"] = labels
    elif classes is not None and len(frame):
        raise InputError(f"The table of classes gives no resource a class. It needs ids like {frame['resource'][0]!r}.")
    frame.attrs = {"skipped": _SkippedRows(skipped), "titles": _Titles(p for part in parts for p in part.titles)}
    return frame
