"""The pages of a WARC crawl."""

import io
import re
import zlib
from collections.abc import Iterator
from typing import IO

from warcio.bufferedreaders import ChunkedDataReader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser, StatusAndHeadersParserException

from webclust import limits
from webclust.errors import InputError
from webclust.readers.archives import DAMAGE, Member, cause
from webclust.readers.files import File, iso_date
from webclust.records import Skipped

_HEADER_BYTES = 1_000_000
_READABLE = re.compile(r"$|text/(html|plain|xml)|application/(\w+\+)?xml", re.IGNORECASE)
_CONTENT = ("response", "resource", "conversion", "revisit", "continuation")
_UNREAD_CODINGS = ("br", "zstd", "compress")  # as in a browser, a coding that nobody knows, such as "none", is none
_GZIP = b"\x1f\x8b"
_ZLIB = b"\x78"

_Record = tuple[StatusAndHeaders, bytes]  # its fields, and its block


def read_warc(stream: IO[bytes], member: Member, skipped: list[Skipped]) -> Iterator[File]:
    """Each page as a file. Requests and the crawler's own notes are not pages."""
    room = limits.allowed_expansion(member.size)
    count = 0
    unfinished: dict[str, list[_Record]] = {}  # the segments of each record that is not yet whole
    try:
        for count, (fields, block) in enumerate(_records(stream, room), 1):
            if room < 0 or count > limits.MAX_ITEMS:
                raise OSError("past the limit on size or expansion")
            url = fields.get("WARC-Target-URI", "").strip("<>")
            if fields["WARC-Type"] not in _CONTENT or url.startswith(("metadata:", "dns:", "urn:")):
                continue
            whole = _with_earlier_segments(fields, block, unfinished)
            if whole is None:
                continue
            try:
                status, content_type, body = _reply(*whole)
            except InputError as error:
                skipped.append(Skipped(f"{member.name}, {url}", str(error)))
                continue
            room -= len(body)
            date = iso_date(whole[0]["WARC-Date"])
            yield File(member.name, body, None, url or f"record {count}", url, content_type, date, status)
    except (*DAMAGE, ValueError, StatusAndHeadersParserException) as error:
        reason = f"truncated or damaged ({cause(error)[:80]}); the rest is lost"
        skipped.append(Skipped(f"{member.name}, after {count:,} records", reason))
    for (fields, _), *_ in unfinished.values():
        skipped.append(Skipped(f"{member.name}, {fields['WARC-Target-URI']}", "has segments in another file"))


def _records(stream: IO[bytes], room: int) -> Iterator[_Record]:
    """warcio's iterator takes a truncated file for a whole one, and reads a header of any length."""
    header = bytearray()
    for line in iter(lambda: stream.readline(_HEADER_BYTES), b""):
        ends_header = line.isspace() and header[-100:].strip()  # and is not a blank line between records
        header += line
        if len(header) >= _HEADER_BYTES:
            raise OSError("a header of impossible size")
        if ends_header:
            fields = StatusAndHeadersParser(["WARC/"]).parse(io.BytesIO(header.lstrip()))
            header.clear()
            length = int(fields.get("Content-Length", "-1"))
            if not 0 <= length <= room - stream.tell():
                raise OSError("a record's length is absent, or past the limit on expansion")
            block = stream.read(min(length, limits.MAX_PAGE_BYTES + 1))
            stream.seek(length - len(block), io.SEEK_CUR)
            if not stream.readline(2):
                raise EOFError("the last record is incomplete")
            yield fields, block
    if header.strip():
        raise EOFError("the last record is incomplete")


def _with_earlier_segments(
    fields: StatusAndHeaders, block: bytes, unfinished: dict[str, list[_Record]]
) -> _Record | None:
    """The whole record. If this is a segment and more are to come, it goes to `unfinished` instead."""
    if not fields["WARC-Segment-Number"]:
        return fields, block
    origin = fields["WARC-Segment-Origin-ID"] or fields["WARC-Record-ID"]
    segments = unfinished.setdefault(origin, [])
    segments.append((fields, block))
    total = fields["WARC-Segment-Total-Length"]  # only the last has it
    if not total or total != str(sum(len(piece) for _, piece in segments)):
        return None
    del unfinished[origin]
    return segments[0][0], b"".join(piece for _, piece in segments)


def _reply(fields: StatusAndHeaders, block: bytes) -> tuple[int | None, str, bytes]:
    """A record's HTTP status, content type and body. One that is no whole page raises the reason."""
    if fields["WARC-Type"] == "revisit":
        raise InputError("a revisit, whose content the crawler kept only the first time")
    stream = io.BytesIO(block)
    headers = fields  # a record without HTTP's headers says its type itself
    status = "100" if block.startswith(b"HTTP/") else ""
    while status.startswith("1") and stream.tell() < len(block):  # an interim reply comes before the real one
        headers = StatusAndHeadersParser([], verify=False).parse(stream)
        status = headers.get_statuscode() or "nothing"
    content_type = headers.get("Content-Type", "text/html")
    coding = headers.get("Content-Encoding", "").lower()

    if status and not status.startswith("2"):
        raise InputError(f"the server answered {status[:7]}")
    if not _READABLE.match(content_type):
        raise InputError(f"not a page ({content_type.partition(';')[0]})")
    if status == "206" and not _is_whole_range(headers.get("Content-Range", "")):
        raise InputError("only a part of a page (206)")
    if fields["WARC-Truncated"]:
        raise InputError("truncated by the crawler")
    if any(name.strip() in _UNREAD_CODINGS for name in coding.split(",")):
        raise InputError(f"compressed as {coding}; crawl with gzip or none")
    if len(block) > limits.MAX_PAGE_BYTES:
        raise InputError("larger than the limit for a page")

    is_chunked = headers.get("Transfer-Encoding", "").lower() == "chunked"
    body = (ChunkedDataReader(stream) if is_chunked else stream).read()
    if coding == "deflate" or body.startswith(_GZIP):
        body = _inflated(body)
    if not body.strip():
        raise InputError("an empty reply")
    return int(status) if status.isdecimal() else None, content_type or "text/html", body


def _is_whole_range(content_range: str) -> bool:
    """Whether a range such as "bytes 0-99/100" is all of the page."""
    match = re.fullmatch(r"bytes 0-(\d{1,12})/(\d{1,12})", content_range)
    return match is not None and int(match[1]) + 1 == int(match[2])


def _inflated(body: bytes) -> bytes:
    """Servers send "deflate" both with a header and without, and zlib's window size says which to expect."""
    with_either_header = 32 + zlib.MAX_WBITS
    without_header = -zlib.MAX_WBITS
    inflater = zlib.decompressobj(with_either_header if body.startswith((_GZIP, _ZLIB)) else without_header)
    try:
        page = inflater.decompress(body, limits.MAX_PAGE_BYTES)
    except zlib.error as error:
        raise InputError("its compressed body is damaged") from error
    if not inflater.eof:
        raise InputError("its compressed body is cut short, or larger than the limit for a page")
    return page
