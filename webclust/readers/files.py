"""One file of a source, and what is asked of it: the two things that every reader is given."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from webclust import limits
from webclust.errors import InputError
from webclust.readers.columns import DOCUMENT_COLUMNS, TAG_COLUMNS, Columns, Names
from webclust.readers.decoding import decode
from webclust.records import Reading, Skipped

Kind = Literal["documents", "trees", "tags"]

_COMPRESSED = re.compile(r"\.(gz|gzip|bz2|xz)$")
_START_CHARACTERS = 16_384  # by which a format is recognised
_SINCE_1970 = re.compile(r"(\d{9,10})(?:\d{3}){0,2}")  # seconds, and perhaps their thousandths or millionths


class Request(NamedTuple):
    """What the caller wants. With no `kind`, each file is read as what it holds.

    `documents` and `tags` say what to look for in a table, and are None where that sort of table will not do.
    """

    kind: Kind | None
    documents: Columns | None
    tags: Columns | None
    selector: str | None = None
    element: str | None = None

    @classmethod
    def of(
        cls,
        kind: Kind | None,
        columns: Names | None = None,
        classes: object = None,
        selector: str | None = None,
        element: str | None = None,
        like: Reading | None = None,
    ) -> "Request":
        """The request that the readers' options make. Options that call for different kinds are refused."""
        names_tags = not kind and {"user", "resource", "tag", "tags"} & set(columns or ())
        table_kind: Kind = "tags" if kind == "tags" or classes or names_tags else "documents"
        calls: list[tuple[str, object, Kind]] = [
            ("selector", selector, "documents"),
            ("element", element, "trees"),
            ("classes", classes, "tags"),
            ("columns", columns, table_kind),
        ]
        for option, value, needed in calls:
            if value and kind not in (None, needed):
                raise InputError(f"`{option}` is for {needed}, but the method or another option calls for {kind}.")
            if value:
                kind = needed
        documents = None if kind == "tags" else DOCUMENT_COLUMNS.named(columns, like)
        tags = None if kind == "documents" else TAG_COLUMNS.named(columns, like)
        return cls(kind, documents, tags, selector, element)

    @property
    def tables(self) -> list[Columns]:
        """The sorts of table that will do."""
        return [columns for columns in (self.documents, self.tags) if columns]

    @property
    def names_columns(self) -> bool:
        return bool(self.tables[0].chosen)


class Unreadable(InputError):
    """A fault at some place in a file. The reason leaves the place out, so that like faults can be counted."""

    def __str__(self) -> str:
        return ": ".join(self.args)  # the place, and the reason


@dataclass
class File:
    """A file, or one record of a crawl. `name` is its path in the source, and the rest is what is known of it."""

    name: str
    data: bytes
    saved: str | None = None  # as in Corpus.files
    record: str | None = None  # the address of a crawl's record, which is then its id
    url: str = ""
    content_type: str = ""
    date: str | None = None
    status: int | None = None  # of the server's reply
    label: str | None = None
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.record or self.name

    @property
    def columns(self) -> dict[str, list[Any]]:
        """What a crawler noted of it, as the columns of a corpus with this one item."""
        known = {"date": self.date, "status": self.status}
        return {name: [value] for name, value in known.items() if value is not None}

    @cached_property
    def suffix(self) -> str:
        """The ending that tells the format. What a server said of it counts for more than its name."""
        if "html" in self.content_type.lower():
            return ".html"
        return "" if self.record else suffix(self.name)

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.content_type)

    @cached_property
    def start(self) -> str:
        return self.text[:_START_CHARACTERS].lstrip()

    def skip(self, place: str | None, reason: str) -> None:
        """List the file, or a place in it, as not read."""
        if len(self.skipped) >= limits.MAX_ITEMS:
            raise InputError(f"more than {limits.MAX_ITEMS:,} rows cannot be read, such as {place}: {reason}")
        self.skipped.append(Skipped(", ".join(filter(None, [self.name, self.record, place])), reason))


def suffix(name: str) -> str:
    """The ending of a file's name: ".csv" for "Results.CSV.gz"."""
    return os.path.splitext(_COMPRESSED.sub("", name.lower()))[1]  # noqa: PTH122 (several times as fast as Path)


def iso_date(given: object) -> str | None:
    """A time in UTC, from ISO or e-mail text, or from seconds, milliseconds or microseconds since 1970."""
    text = str(given).strip()
    since_1970 = _SINCE_1970.fullmatch(text)
    if since_1970:
        return datetime.fromtimestamp(int(since_1970[1]), UTC).isoformat()
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds")
    return None
