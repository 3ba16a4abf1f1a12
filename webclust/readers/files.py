"""One file of a source, and what is asked of it: the two things that every reader is given."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email import message_from_bytes
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Literal, NamedTuple

from webclust import limits
from webclust.errors import InputError
from webclust.readers.columns import Columns
from webclust.readers.decoding import decode
from webclust.records import Skipped

Kind = Literal["documents", "trees", "tags"]

_COMPRESSED = re.compile(r"\.(gz|gzip|bz2|xz)$")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?((?:HTTP/\d|[A-Za-z][\w -]{0,40}:).*\n(?:[^<\r\n].*\n)*+)(?:\r?\n|(?=<))")
_HEADER_PROOF = re.compile(rb"^(?:HTTP/\d|content-type:|mime-version:|date:.* GMT\r?$)", re.IGNORECASE | re.MULTILINE)
_CONTENT_TYPE = re.compile(rb"^content-type:[ \t]*([ -~]*)", re.IGNORECASE | re.MULTILINE)
_BANKSEARCH = re.compile(rb"((?:[A-Z_]+=.*\n\s*)+?)HTML=")
_WEBKB_NAME = re.compile(r"(?:^|/)(https?|ftp)[:_]\^\^([^/]*)$")


class Request(NamedTuple):
    """What the caller wants. With no `kind`, each file is read as what it holds."""

    kind: Kind | None
    tables: tuple[Columns, ...]  # the sorts of table that will do
    selector: str | None = None
    element: str | None = None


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
    label: str | None = None
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.record or self.name

    @cached_property
    def suffix(self) -> str:
        """The ending that tells the format. What a server said of it counts for more than its name."""
        return ".html" if "html" in self.content_type.lower() else "" if self.record else suffix(self.name)

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.content_type)

    @cached_property
    def start(self) -> str:
        return self.text[:16_384].lstrip()

    def skip(self, place: str | None, reason: str) -> None:
        """List the file, or a place in it, as not read."""
        if len(self.skipped) >= limits.MAX_ITEMS:
            raise InputError(f"more than {limits.MAX_ITEMS:,} rows cannot be read, such as {place}: {reason}")
        self.skipped.append(Skipped(", ".join(filter(None, [self.name, self.record, place])), reason))


def suffix(name: str) -> str:
    """The ending of a file's name: ".csv" for "Results.CSV.gz"."""
    return os.path.splitext(_COMPRESSED.sub("", name.lower()))[1]  # noqa: PTH122 (several times as fast as Path)


def unwrap(file: File) -> File:
    """The page without what a crawler or browser put around it, with the address, type and class that this gave."""
    if name := _WEBKB_NAME.search(file.name):
        file.url = f"{name[1]}://{name[2].replace('^', '/')}"
    if b"HTML=" in file.data[:4096] and (header := _BANKSEARCH.match(file.data, 0, 4096)):
        url = decode(address[1]) if (address := re.search(rb"^URL=(\S+)", header[1], re.MULTILINE)) else ""
        label = letter[1] if (letter := re.search(r"(?:^|/)([A-Z])\d+\.\w+$", file.name)) else None
        return replace(file, data=file.data[header.end() :], url=url, content_type="text/html", label=label)
    start, content_type = 0, ""
    # A redirect leaves one header after another.
    while (header := _HEADER.match(file.data, start, start + 32_768)) and _HEADER_PROOF.search(header[1]):
        declared = _CONTENT_TYPE.search(header[1])
        start, content_type = header.end(), declared[1].decode() if declared else "text/plain"
    if not content_type.lower().startswith("multipart/"):
        return replace(file, data=file.data[start:], content_type=content_type) if start else file
    for part in message_from_bytes(file.data).walk():
        if part.get_content_type() == "text/html" and isinstance(data := part.get_payload(decode=True), bytes):
            url = str(part["Content-Location"] or "")
            return replace(file, data=data, url=url, content_type=str(part["Content-Type"]))
    raise InputError("a MIME file with no page in it")


def iso_date(given: object) -> str | None:
    """A time in UTC, from ISO or e-mail text, or from seconds, milliseconds or microseconds since 1970."""
    text = str(given).strip()
    if seconds := re.fullmatch(r"(\d{9,10})(?:\d{3}){0,2}", text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds")
    return None
