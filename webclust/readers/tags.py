"""Who gave which tag to which resource: from a table, and the tables beside it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from webclust.errors import InputError
from webclust.readers.columns import TAG_COLUMNS, Columns, cell_text
from webclust.readers.files import File
from webclust.readers.table import Table
from webclust.readers.tables import parse_table
from webclust.records import EXCLUDED, Reading, Skipped, matcher

if TYPE_CHECKING:
    import pandas as pd

Pairs = Sequence[tuple[str, str]]

_ONLY_USER = "me"
_PRINTED_ENTRY = re.compile(r"""['"](.{1,200}?)['"](?:,|])""")  # of a list as Python prints it


class Triples(NamedTuple):
    """Rows of user, resource and tag, with what is known beside them."""

    rows: Sequence[tuple[str, str, str]] = ()
    classes: Pairs = ()  # of resources
    titles: Pairs = ()  # of resources
    names: Pairs = ()  # of tags that are numbers
    reading: Reading | None = None


# pandas copies `.attrs` in depth at every operation on a table, which long lists would make slow.
class _Uncopied:
    def __deepcopy__(self, memo: object) -> Self:
        return self


class _Titles(_Uncopied, dict[str, str]): ...


class SkippedRows(_Uncopied, list[Skipped]):
    """The list in `.attrs["skipped"]`."""


def to_triples(file: File, table: Table, columns: Columns) -> Triples:
    """One tag to a row, less the rows that lack a resource, a tag, or a user where other rows have one."""
    roles = columns.present(table.cells)
    users = table.column(roles["user"]) if "user" in roles else [_ONLY_USER] * len(table.places)
    has_users = any(users)
    resources = table.column(roles["resource"])
    if "tag" in roles:
        tag_lists: Iterable[list[str]] = ([tag] if tag else [] for tag in table.column(roles["tag"]))
        roles.pop("tags", None)
    else:
        tag_lists = map(_split_tags, table.cells[roles["tags"][0]])
    rows = []
    for place, user, resource, tags in zip(table.places, users, resources, tag_lists, strict=True):
        if has_users and not user:
            file.skip(f"{table.unit}{place}", "no user")
        elif not resource or not tags:
            file.skip(f"{table.unit}{place}", "no tag" if resource else "no resource")
        else:
            rows += [(user, resource, tag) for tag in tags]

    def of_resources(role: str) -> Pairs:
        return list(dict.fromkeys(zip(resources, table.column(roles.get(role, [])), strict=True)))

    reading = Reading({role: table.needed(headings) for role, headings in roles.items()}, [])
    return Triples(rows, of_resources("class"), of_resources("title"), reading=reading)


def _split_tags(cell: Any) -> list[str]:
    """The tags in a list, in a list as Python prints it, or in a text such as "a, b"."""
    if isinstance(cell, str):
        is_printed = cell[:2] in ("['", '["', "[]")
        cell = _PRINTED_ENTRY.findall(cell) if is_printed else re.split("[,;|，；、]", cell)
    tags = map(cell_text, cell if isinstance(cell, Iterable) else [cell])
    return [tag for tag in tags if tag]


def lookup(file: File, keys: str, values: str) -> Pairs:
    """Two columns of a table, each under one of its usual names."""
    columns = Columns({"key": keys, "value": values}, [["key"], ["value"]])
    table = parse_table(file, [columns], refuses_mixed=False)  # better a few garbled names, as HetRec has, than none
    if not columns.fits(table.cells):
        raise columns.missing(list(table.cells))
    roles = columns.present(table.cells)
    return list(zip(table.column(roles["key"]), table.column(roles["value"]), strict=True))


def class_pairs(file: File) -> Pairs:
    """A table of resource and class. Two columns need no header: one that is there names no resource."""
    with suppress(InputError):
        return lookup(file, f"{TAG_COLUMNS.names['resource']} id", TAG_COLUMNS.names["class"])
    first_line = file.start.partition("\n")[0]
    delimiter = next((mark for mark in "\t,; " if mark in first_line), ",")
    headed = File(file.name, f"resource{delimiter}class\n{file.text}".encode(), skipped=file.skipped)
    return lookup(headed, "resource", "class")


def to_frame(parts: Sequence[Triples], skipped: list[Skipped], exclude: Iterable[str], classes: Pairs) -> pd.DataFrame:
    """The public form: a resource's class stands in all its rows, and titles go to `.attrs`. `classes` overrule."""
    import pandas as pd

    frame = pd.DataFrame([row for part in parts for row in part.rows], columns=["user", "resource", "tag"])
    excluded = list(filter(matcher(exclude), frame["resource"].unique()))
    frame = frame[~frame["resource"].isin(excluded)].reset_index(drop=True)
    skipped += [Skipped(resource, EXCLUDED) for resource in excluded]

    names = {tag: name for part in parts for tag, name in part.names if name}
    if names:
        frame["tag"] = frame["tag"].map(names).fillna(frame["tag"])

    pairs = classes or [pair for part in parts for pair in part.classes]
    labelled = {(resource, label) for resource, label in pairs if label}
    n_classes = Counter(resource for resource, _ in labelled)
    labels = frame["resource"].map({resource: label for resource, label in labelled if n_classes[resource] == 1})
    if labels.notna().any():
        frame["class"] = labels
    elif classes and len(frame):
        raise InputError(f"The table of classes gives no resource a class. It needs ids like {frame['resource'][0]!r}.")
    in_several = sorted(resource for resource, n in n_classes.items() if n > 1)
    skipped += [Skipped(resource, "has several classes, so it is given none") for resource in in_several]

    titles = _Titles((resource, title) for part in parts for resource, title in part.titles if title)
    for resource in excluded:
        titles.pop(resource, None)
    reading = Reading.of_all(part.reading for part in parts)
    frame.attrs = {"skipped": SkippedRows(skipped), "titles": titles, "reading": reading}
    return frame
