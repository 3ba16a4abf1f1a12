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
from webclust.readers.tables import Table, parse_table
from webclust.records import Skipped, matcher

if TYPE_CHECKING:
    import pandas as pd

Pairs = Sequence[tuple[str, str]]
_ONLY_USER = "me"


class Triples(NamedTuple):
    """Rows of user, resource and tag, with what is known beside them."""

    rows: Sequence[tuple[str, str, str]] = ()
    classes: Pairs = ()  # of resources
    titles: Pairs = ()  # of resources
    names: Pairs = ()  # of tags that are numbers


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
    has_users = any(users)
    resources = table.column(roles["resource"])
    if "tag" in roles:
        tag_lists: Iterable[list[str]] = ([tag] if tag else [] for tag in table.column(roles["tag"]))
    else:
        tag_lists = map(_split_tags, table.cells[roles["tags"][0]])
    for place, user, resource, tags in zip(table.places, users, resources, tag_lists, strict=True):
        if (user or not has_users) and resource and tags:
            rows += [(user, resource, tag) for tag in tags]
        else:
            file.skip(f"{table.unit}{place}", "no user" if not user else "no resource" if not resource else "no tag")
    classes, titles = (zip(resources, table.column(roles.get(role, [])), strict=True) for role in ("class", "title"))
    return Triples(rows, list(dict.fromkeys(classes)), list(dict.fromkeys(titles)))


def _split_tags(cell: Any) -> list[str]:
    if isinstance(cell, str):  # a list as Python prints it, or "a, b"
        is_printed = cell[:2] in ("['", '["', "[]")
        cell = re.findall(r"['\"](.{1,200}?)['\"](?:,|])", cell) if is_printed else re.split("[,;|，；、]", cell)
    return list(filter(None, map(cell_text, cell if isinstance(cell, Iterable) else [cell])))


def lookup(file: File, keys: str, values: str) -> Pairs:
    """Two columns of a table, each under one of its usual names."""
    columns = Columns({"key": keys, "value": values}, [["key"], ["value"]])
    table = parse_table(file, [columns])
    roles = columns.present(table.cells)
    return list(zip(table.column(roles.get("key", [])), table.column(roles.get("value", [])), strict=True))


def class_pairs(file: File) -> Pairs:
    """A table of resource and class. Two columns need no header: one that is there names no resource."""
    with suppress(InputError):
        return lookup(file, f"{TAG_COLUMNS.names['resource']} id", TAG_COLUMNS.names["class"])
    delimiter = next((mark for mark in "\t,; " if mark in file.start.partition("\n")[0]), ",")
    headed = File(file.name, f"resource{delimiter}class\n{file.text}".encode(), skipped=file.skipped)
    return lookup(headed, "resource", "class")


def to_frame(parts: Sequence[Triples], skipped: list[Skipped], exclude: Iterable[str], classes: Pairs) -> pd.DataFrame:
    """The public form: a resource's class stands in all its rows, and titles go to `.attrs`. `classes` overrule."""
    import pandas as pd

    frame = pd.DataFrame([row for part in parts for row in part.rows], columns=["user", "resource", "tag"])
    excluded = list(filter(matcher(exclude), frame["resource"].unique()))
    frame = frame[~frame["resource"].isin(excluded)].reset_index(drop=True)
    if names := {tag: name for part in parts for tag, name in part.names if name}:
        frame["tag"] = frame["tag"].map(names).fillna(frame["tag"])
    given = {pair for pair in classes or [pair for part in parts for pair in part.classes] if pair[1]}
    n_classes = Counter(resource for resource, _ in given)
    labels = frame["resource"].map({resource: label for resource, label in given if n_classes[resource] == 1})
    if labels.notna().any():
        frame["class"] = labels
    elif classes and len(frame):
        raise InputError(f"The table of classes gives no resource a class. It needs ids like {frame['resource'][0]!r}.")
    skipped += [Skipped(resource, "excluded") for resource in excluded]
    skipped += sorted(Skipped(key, "has several classes, so it is given none") for key, n in n_classes.items() if n > 1)
    titles = _Titles(pair for part in parts for pair in part.titles if pair[1])
    frame.attrs = {"skipped": _SkippedRows(skipped), "titles": titles}
    return frame
