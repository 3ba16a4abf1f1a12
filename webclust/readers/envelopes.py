"""Taking off what a crawler or a browser saved around a page: HTTP and MIME headers, and BankSearch's fields."""

import re
from dataclasses import replace
from email import message_from_bytes

from webclust.errors import InputError
from webclust.readers.decoding import decode
from webclust.readers.files import File

_HEADER_BYTES = 32_768
_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?"  # a byte order mark
    rb"((?:HTTP/\d|[A-Za-z][\w -]{0,40}:).*\n"  # a status line or a field
    rb"(?:[^<\r\n].*\n)*+)"  # more lines,
    rb"(?:\r?\n|(?=<))"  # up to a blank line or the page's first tag
)
_HEADER_PROOF = re.compile(rb"^(?:HTTP/\d|content-type:|mime-version:|date:.* GMT\r?$)", re.IGNORECASE | re.MULTILINE)
_CONTENT_TYPE = re.compile(rb"^content-type:[ \t]*([ -~]*)", re.IGNORECASE | re.MULTILINE)
_STATUS = re.compile(rb"HTTP/[\d.]+ +(\d{3})")
_BANKSEARCH_FIELDS = re.compile(rb"((?:[A-Z_]+=.*\n\s*)+?)HTML=")
_WEBKB_NAME = re.compile(r"(?:^|/)(https?|ftp)[:_]\^\^([^/]*)$")  # an address, with ^ for each slash


def unwrap(file: File) -> File:
    """The page alone, with the address, type, status and class that stood around it."""
    address = _WEBKB_NAME.search(file.name)
    if address:
        file.url = f"{address[1]}://{address[2].replace('^', '/')}"
    fields = _BANKSEARCH_FIELDS.match(file.data, 0, 4096) if b"HTML=" in file.data[:4096] else None
    if fields:
        return _banksearch_page(file, fields)
    body = _without_headers(file)
    return _mime_page(file) if body.content_type.lower().startswith("multipart/") else body


def _without_headers(file: File) -> File:
    """A redirect leaves one header after another, and the last is the page's own."""
    start = 0
    last = b""
    header = _HEADER.match(file.data, 0, _HEADER_BYTES)
    while header and _HEADER_PROOF.search(header[1]):
        start = header.end()
        last = header[1]
        header = _HEADER.match(file.data, start, start + _HEADER_BYTES)
    if not last:
        return file
    content_type = _CONTENT_TYPE.search(last)
    status = _STATUS.match(last)
    return replace(
        file,
        data=file.data[start:],
        content_type=content_type[1].decode() if content_type else "text/plain",
        status=int(status[1]) if status else None,
    )


def _banksearch_page(file: File, fields: re.Match[bytes]) -> File:
    """What follows HTML=. The letter of a name such as E0621.txt is the class."""
    address = re.search(rb"^URL=(\S+)", fields[1], re.MULTILINE)
    letter = re.search(r"(?:^|/)([A-Z])\d+\.\w+$", file.name)
    return replace(
        file,
        data=file.data[fields.end() :],
        url=decode(address[1]) if address else "",
        content_type="text/html",
        label=letter[1] if letter else None,
    )


def _mime_page(file: File) -> File:
    """The first HTML part of a page that a browser saved as one file."""
    for part in message_from_bytes(file.data).walk():
        data = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
        if isinstance(data, bytes):
            url = str(part["Content-Location"] or "")
            return replace(file, data=data, url=url, content_type=str(part["Content-Type"]))
    raise InputError("a MIME file with no page in it")
