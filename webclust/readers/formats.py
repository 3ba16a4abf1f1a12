"""The table of formats: how each is recognised, and which reader gives which kind of record from it."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from webclust import limits
from webclust.errors import InputError
from webclust.readers import archives
from webclust.readers.bookmarks import is_bookmarks, read_bookmarks
from webclust.readers.columns import DOCUMENT_COLUMNS, TAG_COLUMNS
from webclust.readers.feeds import is_feed, read_feed
from webclust.readers.files import File, Kind, Request, Unreadable, suffix, unwrap
from webclust.readers.json_records import is_json
from webclust.readers.pages import read_markdown, read_page, read_text
from webclust.readers.rows import read_table
from webclust.readers.trees import read_xml
from webclust.records import Skipped

PAGE, TEXT, TABLE, XML, FEED = "a page", "a text", "a table", "XML", "a feed"
PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".rst")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx")
_BINARY_TABLE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".parquet")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".dat", ".json", ".jsonl", ".ndjson", ".jl", *_BINARY_TABLE_SUFFIXES)
_XML_SUFFIXES = (".xml", ".nxml", ".rss", ".atom", ".rdf")

_BINARY = re.compile(rb"%PDF-|%!PS|{\\rtf|GIF8[79]a|\x89PNG|\xff\xd8\xff|PK\x03\x04|(?!\xff\xfe|\xfe\xff|\s*<)[^\0]*\0")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|title|h[1-6]|p|div|br|table|a href)[\s>/=]", re.IGNORECASE)
_ROOT = re.compile(r"<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_CODE = re.compile(r"/\*|@(?:font-face|import|charset|media)\b|[^<{}\n]{1,200}{\s*[\w-]+:[^{}]*}|[!(]function\b")
_OWN_OUTPUT = re.compile(r'\Aid,cluster,label,title,url,|<meta name="generator" content="webclust">')
_NOTES = re.compile(r"(?:^|/)(?:readme|licen[cs]e|copying|robots)(?:\.(?:txt|text|md|markdown|rst))?$", re.IGNORECASE)


class Format(NamedTuple):
    """The first reader gives what the file naturally holds. With no readers, the name is the reason to skip it."""

    name: str
    fits: Callable[[File], object]
    readers: Mapping[Kind, Callable[[File, Request], Any]] = {}


def _is_page(file: File) -> object:
    start = file.start[:4096]
    if file.suffix in _XML_SUFFIXES or start.startswith("<?xml"):
        return file.suffix in PAGE_SUFFIXES or _ROOT.search(start.partition("<![CDATA[")[0])
    has_tags = _HTML.search(start) if start.startswith("<") else not file.suffix and _ROOT.search(start)
    return file.suffix in PAGE_SUFFIXES or has_tags


def _is_xml(file: File) -> object:
    opening = r"<\?xml" if file.suffix in _TEXT_SUFFIXES else r"<\?xml|<[!\w]"
    return not file.content_type and (file.suffix in _XML_SUFFIXES or re.match(opening, file.start))


def _is_table(file: File) -> bool:
    """Under any other name a table must show itself: by JSON, by tabs under known headings, or by those of triples."""
    if file.suffix in _TABLE_SUFFIXES or file.content_type:
        return file.suffix in _TABLE_SUFFIXES
    if file.start.startswith("<") or is_json(file.start):  # wget saves an API's reply as index.html
        return is_json(file.start) and file.suffix in _TEXT_SUFFIXES + PAGE_SUFFIXES
    lines = file.start[:2000].splitlines()[:5]
    tabbed = [line.split("\t") for line in takewhile(lambda line: "\t" in line, lines)]
    return any(map(DOCUMENT_COLUMNS.find, tabbed)) or any(TAG_COLUMNS.find(re.split("[\t,;|]", line)) for line in lines)


_AS_TABLE: Any = {"documents": read_table, "tags": read_table}
_AS_TEXT: Any = {"documents": read_text, "tags": read_table, "trees": read_xml}
FORMATS = (
    Format("an archive, which must be unpacked first", lambda f: f.suffix in (".zip", ".tar", ".tgz", ".wacz")),
    Format("an old or locked Office file; save it as .xlsx or .csv", lambda f: f.data[:4] == b"\xd0\xcf\x11\xe0"),
    Format("a schema or style sheet", lambda f: f.suffix in (".dtd", ".ent", ".xsd", ".xsl", ".xslt", ".css")),
    Format(TABLE, lambda f: f.suffix in _BINARY_TABLE_SUFFIXES, _AS_TABLE),
    Format("not a page, text or table", lambda f: f.suffix not in _TABLE_SUFFIXES and _BINARY.match(f.data, 0, 1024)),
    Format("a note on the files, not a document", lambda f: _NOTES.search(f.id) and not _ROOT.search(f.start)),
    Format(archives.OWN_OUTPUT, lambda f: _OWN_OUTPUT.search(f.start, 0, 1000)),
    Format("bookmarks", is_bookmarks, {"documents": read_bookmarks, "tags": read_bookmarks, "trees": read_xml}),
    Format(FEED, is_feed, {"documents": read_feed, "trees": read_xml}),
    Format(TEXT, lambda f: f.suffix in _MARKDOWN_SUFFIXES, {"documents": read_markdown}),
    Format(TABLE, _is_table, _AS_TABLE),
    Format(PAGE, _is_page, {"documents": read_page, "trees": read_xml}),
    Format(XML, _is_xml, {"trees": read_xml}),
    Format("a style sheet or script", lambda f: not f.suffix and _CODE.match(f.start)),
    Format(TEXT, lambda f: f.suffix in _TEXT_SUFFIXES or "text/plain" in f.content_type.lower(), _AS_TEXT),
    Format("not a page, text or table", lambda f: True),
)


def format_of(file: File) -> Format:
    """The first format that fits."""
    return next(format for format in FORMATS if format.fits(file))


class Part(NamedTuple):
    """What one file gave: a corpus, triples or nothing."""

    name: str
    saved: str | None
    format: str
    found: Any
    skipped: list[Skipped]


def read_file(file: File, request: Request) -> Part:
    """Parse a file, once. One that cannot be read gives nothing, and the reason."""
    name, found = "", None
    try:
        name, _, readers = format_of(file := file if file.record else unwrap(file))
        if readers is _AS_TEXT and request.tables[0].chosen:  # whoever names columns has a table
            name, readers = TABLE, _AS_TABLE
        if (kind := request.kind or next(iter(readers), "documents")) not in readers:
            raise InputError(f"{name}, which holds no {kind}; read_{next(iter(readers))} reads it" if readers else name)
        if not (found := readers[kind](file, request)) and not file.skipped:
            raise InputError(f"holds no {kind}")
    except (ValueError, RecursionError) as error:  # an InputError, or a parser's own complaint
        file.skipped.clear()
        file.skip(*(error.args if isinstance(error, Unreadable) else (None, archives.cause(error))))
    return Part(file.name, file.saved, name, found, file.skipped)


def stream_files(path: Path, root: Path, skipped: list[Skipped]) -> Iterator[File]:
    """Each file, or each page of a crawl, in stored order and one in memory at a time."""
    grown = 0
    for member in archives.members(path, root, skipped):
        holds_many = suffix(member.name) in _TABLE_SUFFIXES + _XML_SUFFIXES
        limit = limits.MAX_FILE_BYTES if holds_many else limits.MAX_PAGE_BYTES
        try:
            with member.open() as stored:
                stream = archives.decompressed(stored)
                if stream.peek(7)[:7] in (b"WARC/0.", b"WARC/1."):  # type: ignore[attr-defined]
                    from webclust.readers.warc import read_warc

                    yield from read_warc(stream, member, skipped)
                    continue
                limit = limit if stream is stored else min(limit, limits.allowed_expansion(member.size))
                data = b"" if member.size > limit else stream.read(member.size if stream is stored else limit + 1)
        except archives.DAMAGE as error:
            skipped.append(Skipped(member.name, f"cannot be read ({archives.cause(error)})"))
            continue
        # Compressed files inside an archive share its allowance, or the two ratios would multiply.
        if not member.saved and (grown := grown + len(data)) > limits.allowed_expansion(path.stat().st_size):
            raise archives.expands_too_far(path)
        if max(member.size, len(data)) > limit:
            skipped.append(Skipped(member.name, f"larger than the limit of {limit / limits.MEGABYTE:g} MB; split it"))
        elif not data or data.isspace():
            skipped.append(Skipped(member.name, "an empty file"))
        else:
            yield File(member.name, data, member.saved if stream is stored else None)


def checksum(path: Path, everything: bool = False) -> str:
    """The SHA-256 of a file, or of the names and contents of a folder's files: all, or those that have a reader."""
    digests, skipped, alone = {}, list[Skipped](), archives.Member("", 0, lambda: path.open("rb"))
    for member in archives.members(path, path, skipped) if path.is_dir() else [alone]:
        with suppress(*archives.DAMAGE, ValueError), member.open() as stream:  # the reader will say why not
            start = b"" if everything or member is alone else archives.decompressed(stream).read(16_384)
            if not start or start.startswith(b"WARC/") or format_of(unwrap(File(member.name, start))).readers:
                stream.seek(0)
                digests[member.name] = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    listing = sorted(digests.items()), sorted(skipped) if everything else []
    return digests.get("") or hashlib.sha256(ascii(listing).encode()).hexdigest()
