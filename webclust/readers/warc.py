"""The pages of a WARC crawl."""

import re
import zlib
from collections.abc import Iterator
from typing import IO

from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader

from webclust import limits
from webclust.errors import InputError
from webclust.readers.archives import DAMAGE, Member, cause
from webclust.records import Skipped

_HEADER_BYTES = 1_000_000
_READABLE = re.compile(r"$|text/(html|plain|xml)|application/(\w+\+)?xml", re.IGNORECASE)


class _Record:
    """One record's view of the stream. warcio would read a header of any length, so its lines are rationed."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.read, self.tell, self.room = stream, stream.read, stream.tell, _HEADER_BYTES

    def readline(self, size: int | None = None) -> bytes:
        line = self.stream.readline(min(size or _HEADER_BYTES, _HEADER_BYTES))
        self.room -= len(line)
        if self.room < 0:
            raise ArchiveLoadFailed("a header of impossible size")
        return line


def read_warc(stream: IO[bytes], member: Member, skipped: list[Skipped]) -> Iterator[tuple[str, str, bytes]]:
    """The address, content type and body of each page. Requests and the crawler's own notes are not pages."""
    # warcio's iterator accepts a truncated file in silence, so records are taken one by one and measured.
    loader, allowed, count = ArcWarcRecordLoader(verify_http=False), limits.allowed_expansion(member.size), 0
    blank_lines = 0
    try:
        while line := stream.readline(1000):
            if line.isspace() and (blank_lines := blank_lines + 1) < 100:
                continue
            blank_lines = 0
            record = loader.parse_record_stream(_Record(stream), line, "warc")
            url = (record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
            if stream.tell() + (record.length or 0) > allowed or count >= limits.MAX_ITEMS:
                raise InputError(f"past the limit on size or expansion after {count:,} records; the rest is not read")
            content_type, body, reason = _page(record)
            while record.raw_stream.read(limits.MEGABYTE):
                pass
            if record.length is None or record.raw_stream.limit or not stream.readline(2):
                raise EOFError("the last record is incomplete")
            count += 1
            allowed -= max(0, len(body) - record.length)
            if record.rec_type not in ("response", "resource", "conversion") or url.startswith(("metadata:", "dns:")):
                continue
            if reason:
                skipped.append(Skipped(member.name, f"{url}: {reason}"))
            else:
                yield url, content_type or "text/html", body
    except (*DAMAGE, ArchiveLoadFailed, AttributeError) as error:  # the last, for a response with no address
        reason = f"truncated or damaged after {count:,} records ({cause(error)[:80]}); the rest is lost"
        skipped.append(Skipped(member.name, reason))


def _page(record: ArcWarcRecord) -> tuple[str, bytes, str]:
    """A record's content type and body, or the reason to skip it."""
    http = record.http_headers
    content_type = (http or record.rec_headers).get_header("Content-Type") or ""
    coding = (http.get_header("Content-Encoding") or "identity").lower() if http else "identity"
    if http and not http.get_statuscode().startswith("2"):
        return "", b"", f"the server answered {http.statusline}"
    if not _READABLE.match(content_type):
        return "", b"", f"not a page ({content_type})"
    if record.rec_headers.get_header("WARC-Truncated"):
        return "", b"", "truncated by the crawler"
    if coding not in ("identity", "gzip", "x-gzip", "deflate"):
        return "", b"", f"compressed as {coding}; crawl with gzip or none"
    if (record.length or 0) > limits.MAX_PAGE_BYTES:
        return "", b"", "larger than the limit for a page"
    chunked = http and (http.get_header("Transfer-Encoding") or "").lower() == "chunked"
    body = (ChunkedDataReader(record.raw_stream) if chunked else record.raw_stream).read()
    if coding == "deflate" or body.startswith(b"\x1f\x8b"):
        # The window size tells zlib whether to expect a header; servers send "deflate" both with and without.
        inflater = zlib.decompressobj(47 if body.startswith((b"\x1f\x8b", b"\x78")) else -15)
        try:
            body = inflater.decompress(body, limits.MAX_PAGE_BYTES)
        except zlib.error:
            return "", b"", "its compressed body is damaged"
        if not inflater.eof:
            return "", body, "its compressed body is cut short, or larger than the limit for a page"
    return content_type, body, "" if body.strip() else "empty"
