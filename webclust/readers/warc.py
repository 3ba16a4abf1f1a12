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


def read_warc(stream: IO[bytes], member: Member, skipped: list[Skipped]) -> Iterator[File]:
    """Each page as a file. Requests and the crawler's own notes are not pages."""
    room, count = limits.allowed_expansion(member.size), 0
    segments: dict[str, tuple[StatusAndHeaders, list[bytes]]] = {}  # of the records that are not yet whole
    try:
        for count, (fields, block) in enumerate(_records(stream, room), 1):
            url = fields.get("WARC-Target-URI", "").strip("<>")
            if room < 0 or count > limits.MAX_ITEMS:
                raise OSError("past the limit on size or expansion")
            if fields["WARC-Type"] not in _CONTENT or url.startswith(("metadata:", "dns:", "urn:")):
                continue
            if fields["WARC-Segment-Number"]:
                origin = fields["WARC-Segment-Origin-ID"] or fields["WARC-Record-ID"]
                segments.setdefault(origin, (fields, []))[1].append(block)
                if fields["WARC-Segment-Total-Length"] != str(sum(map(len, segments[origin][1]))):
                    continue
                fields, block = segments[origin][0], b"".join(segments.pop(origin)[1])
            try:
                content_type, body = _page(fields, block)
                room -= len(body)
                date = iso_date(fields["WARC-Date"])
                yield File(member.name, body, None, url or f"record {count}", url, content_type, date)
            except InputError as error:
                skipped.append(Skipped(f"{member.name}, {url}", str(error)))
    except (*DAMAGE, ValueError, StatusAndHeadersParserException) as error:
        reason = f"truncated or damaged ({cause(error)[:80]}); the rest is lost"
        skipped.append(Skipped(f"{member.name}, after {count:,} records", reason))
    for fields, _ in segments.values():
        skipped.append(Skipped(f"{member.name}, {fields['WARC-Target-URI']}", "has segments in another file"))


def _records(stream: IO[bytes], room: int) -> Iterator[tuple[StatusAndHeaders, bytes]]:
    """warcio's iterator takes a truncated file for a whole one, and reads a header of any length."""
    header = bytearray()
    while line := stream.readline(_HEADER_BYTES):
        is_end = line.isspace() and header[-100:].strip()  # and not a blank line between records
        header += line
        if len(header) >= _HEADER_BYTES:
            raise OSError("a header of impossible size")
        if is_end:
            fields = StatusAndHeadersParser(["WARC/"]).parse(io.BytesIO(header.lstrip()))
            if not 0 <= (length := int(fields.get("Content-Length", "-1"))) <= room - stream.tell():
                raise OSError("a record's length is absent, or past the limit on expansion")
            block, header = stream.read(min(length, limits.MAX_PAGE_BYTES + 1)), bytearray()
            stream.seek(length - len(block), io.SEEK_CUR)
            if not stream.readline(2):
                raise EOFError("the last record is incomplete")
            yield fields, block
    if header.strip():
        raise EOFError("the last record is incomplete")


def _page(fields: StatusAndHeaders, block: bytes) -> tuple[str, bytes]:
    """A record's content type and body. One that is no whole page raises the reason."""
    if fields["WARC-Type"] == "revisit":
        raise InputError("a revisit, whose content the crawler kept only the first time")
    stream, http, status = io.BytesIO(block), fields, "100" if block.startswith(b"HTTP/") else "200"
    while status.startswith("1") and stream.tell() < len(block):  # an interim reply comes before the real one
        status = (http := StatusAndHeadersParser([], verify=False).parse(stream)).get_statuscode()
    content_type, coding = http.get("Content-Type", "text/html"), http.get("Content-Encoding", "identity").lower()
    span = re.fullmatch(r"bytes 0-(\d{1,12})/(\d{1,12})", http.get("Content-Range", ""))
    for is_faulty, reason in (
        (not status.startswith("2"), f"the server answered {status[:3]}"),
        (not _READABLE.match(content_type), f"not a page ({content_type.partition(';')[0]})"),
        (status == "206" and not (span and int(span[1]) + 1 == int(span[2])), "only a part of a page (206)"),
        (fields["WARC-Truncated"], "truncated by the crawler"),
        (coding not in ("identity", "gzip", "x-gzip", "deflate"), f"compressed as {coding}; crawl with gzip or none"),
        (len(block) > limits.MAX_PAGE_BYTES, "larger than the limit for a page"),
    ):
        if is_faulty:
            raise InputError(reason)
    body = (ChunkedDataReader(stream) if http.get("Transfer-Encoding", "").lower() == "chunked" else stream).read()
    if coding == "deflate" or body.startswith(b"\x1f\x8b"):
        # The window size tells zlib whether to expect a header; servers send "deflate" both with and without.
        inflater = zlib.decompressobj(47 if body.startswith((b"\x1f\x8b", b"\x78")) else -15)
        try:
            body = inflater.decompress(body, limits.MAX_PAGE_BYTES)
        except zlib.error as error:
            raise InputError("its compressed body is damaged") from error
        if not inflater.eof:
            raise InputError("its compressed body is cut short, or larger than the limit for a page")
    if not body.strip():
        raise InputError("an empty reply")
    return content_type or "text/html", body
