"""The table of formats: how each is recognised, and which reader gives which kind of record from it."""

import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from webclust.errors import InputError
from webclust.readers import archives
from webclust.readers.bookmarks import is_bookmarks, read_bookmarks
from webclust.readers.delimited import looks_delimited
from webclust.readers.envelopes import unwrap
from webclust.readers.feeds import is_feed, read_feed
from webclust.readers.files import File, Kind, Request, Unreadable
from webclust.readers.json_records import is_json
from webclust.readers.pages import read_markdown, read_page, read_text
from webclust.readers.rows import read_table
from webclust.readers.tables import JSON_SUFFIXES
from webclust.readers.trees import read_xml
from webclust.records import Skipped

# The formats that are told apart when files are joined. Each name is worded to stand in a message.
PAGE = "a page"
TEXT = "a text"
TABLE = "a table"
XML = "XML"
FEED = "a feed"
BOOKMARKS = "bookmarks"

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
XML_SUFFIXES = (".xml", ".nxml", ".rss", ".atom", ".rdf")
_BINARY_TABLE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".parquet")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".dat", *JSON_SUFFIXES, *_BINARY_TABLE_SUFFIXES)
_TEXT_SUFFIXES = ("", ".txt", ".text", ".rst")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx")

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_BINARY = re.compile(
    rb"%PDF-|%!PS|{\\rtf|GIF8[79]a|\x89PNG|\xff\xd8\xff|PK\x03\x04"  # how the commonest formats begin
    rb"|(?!\xff\xfe|\xfe\xff|\s*<)[^\0]*\0"  # a NUL, in what is neither UTF-16 nor markup
)
_HTML_TAG = re.compile(r"<(?:!doctype html|html|head|body|title|h[1-6]|p|div|br|table|a href)[\s>/=]", re.IGNORECASE)
_HTML_ROOT = re.compile(r"<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_STYLE_OR_SCRIPT = re.compile(
    r"/\*|@(?:font-face|import|charset|media)\b|[^<{}\n]{1,200}{\s*[\w-]+:[^{}]*}|[!(]function\b"
)
_OWN_OUTPUT = re.compile(r'\Aid,cluster,label,title,url,|<meta name="generator" content="webclust">')
_NOTES = re.compile(r"(?:^|/)(?:readme|licen[cs]e|copying|robots)(?:\.(?:txt|text|md|markdown|rst))?$", re.IGNORECASE)

Readers = Mapping[Kind, Callable[[File, Request], Any]]


class Format(NamedTuple):
    """The first reader gives what the file naturally holds. With no readers, the name is the reason to skip it."""

    name: str
    fits: Callable[[File], object]
    readers: Readers = MappingProxyType({})


def _is_page(file: File) -> object:
    """By its name or its tags. What claims to be XML, or does not begin with a tag, needs HTML's root."""
    if file.suffix in PAGE_SUFFIXES:
        return True
    start = file.start[:4096]
    if file.suffix in XML_SUFFIXES or start.startswith("<?xml"):
        return _HTML_ROOT.search(start.partition("<![CDATA[")[0])
    if start.startswith("<"):
        return _HTML_TAG.search(start)
    return not file.suffix and _HTML_ROOT.search(start)


def _is_xml(file: File) -> object:
    """By its name or its opening. A text may well begin with a tag, so it needs XML's declaration."""
    opening = r"<\?xml" if file.suffix in _TEXT_SUFFIXES else r"<\?xml|<[!\w]"
    return not file.content_type and (file.suffix in XML_SUFFIXES or re.match(opening, file.start))


def _is_table(file: File) -> bool:
    """By its name, or else by showing itself to be JSON or delimited. What a server sent is no table."""
    if file.suffix in TABLE_SUFFIXES:
        return True
    if file.content_type or file.start.startswith("<"):
        return False
    if is_json(file.start):
        return file.suffix in _TEXT_SUFFIXES + PAGE_SUFFIXES  # wget saves an API's reply as index.html
    return looks_delimited(file.start, by_shape=file.suffix in _TEXT_SUFFIXES)


_AS_TABLE: Readers = {"documents": read_table, "tags": read_table}
_AS_TEXT: Readers = {"documents": read_text, "tags": read_table, "trees": read_xml}
FORMATS = (
    Format("an archive, which must be unpacked first", lambda f: f.suffix in (".zip", ".tar", ".tgz", ".wacz")),
    Format("an old or locked Office file; save it as .xlsx or .csv", lambda f: f.data.startswith(_OLD_OFFICE)),
    Format("a schema or style sheet", lambda f: f.suffix in (".dtd", ".ent", ".xsd", ".xsl", ".xslt", ".css")),
    Format(TABLE, lambda f: f.suffix in _BINARY_TABLE_SUFFIXES, _AS_TABLE),
    Format("not a page, text or table", lambda f: f.suffix not in TABLE_SUFFIXES and _BINARY.match(f.data, 0, 1024)),
    Format("a note on the files, not a document", lambda f: _NOTES.search(f.id) and not _HTML_ROOT.search(f.start)),
    Format(archives.OWN_OUTPUT, lambda f: _OWN_OUTPUT.search(f.start, 0, 1000)),
    Format(BOOKMARKS, is_bookmarks, {"documents": read_bookmarks, "tags": read_bookmarks, "trees": read_xml}),
    Format(FEED, is_feed, {"documents": read_feed, "trees": read_xml}),
    Format(TEXT, lambda f: f.suffix in _MARKDOWN_SUFFIXES, {"documents": read_markdown}),
    Format(TABLE, _is_table, _AS_TABLE),
    Format(PAGE, _is_page, {"documents": read_page, "trees": read_xml}),
    Format(XML, _is_xml, {"trees": read_xml}),
    Format("a style sheet or script", lambda f: not f.suffix and _STYLE_OR_SCRIPT.match(f.start)),
    Format(TEXT, lambda f: f.suffix in _TEXT_SUFFIXES or "text/plain" in f.content_type.lower(), _AS_TEXT),
    Format("not a page, text or table", lambda f: True),
)


def format_of(file: File) -> Format:
    """The first format that fits."""
    return next(format for format in FORMATS if format.fits(file))


class Part(NamedTuple):
    """What one file gave. `found` is a Corpus, Triples or None, and `saved` is as in Corpus.files."""

    name: str
    saved: str | None
    format: str
    found: Any
    skipped: list[Skipped]
    is_crawled: bool = False


def read_file(file: File, request: Request) -> Part:
    """Parse a file, once. One that cannot be read gives nothing, and the reason."""
    name = ""
    try:
        if not file.record:
            file = unwrap(file)
        name, _, readers = format_of(file)
        if readers is _AS_TEXT and request.names_columns:  # whoever names columns has a table
            name = TABLE
        found = _records(file, request, name, _AS_TABLE if name == TABLE else readers)
    except (ValueError, RecursionError) as error:  # an InputError, or a parser's own complaint
        found = None
        file.skipped.clear()
        place, reason = error.args if isinstance(error, Unreadable) else (None, archives.cause(error))
        file.skip(place, reason)
    return Part(file.name, file.saved, name, found, file.skipped, bool(file.record))


def _records(file: File, request: Request, format_name: str, readers: Readers) -> Any:
    """The kind that was asked for, or else the one that the format naturally holds."""
    if not readers:
        raise InputError(format_name)
    natural = next(iter(readers))
    kind = request.kind or natural
    if kind not in readers:
        raise InputError(f"{format_name}, which holds no {kind}; read_{natural} reads it")
    found = readers[kind](file, request)
    if not found and not file.skipped:
        raise InputError(f"holds no {kind}")
    return found
