"""What one file holds: a page as browsers and crawlers save it, plain text, a feed, bookmarks or a table."""

import re
from dataclasses import replace

from webclust.errors import InputError
from webclust.readers.bookmarks import is_bookmarks, read_bookmarks
from webclust.readers.markup import parse_page
from webclust.readers.results import read_result_page, read_table
from webclust.readers.sources import TABLE_SUFFIXES, XML_SUFFIXES, SourceFile, decode, suffix
from webclust.readers.tables import Columns, MissingColumns
from webclust.records import Corpus, Document, Skipped

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?((?:HTTP/\d|[A-Za-z][\w -]{0,40}:).*\n(?:[^<\r\n].*\n)*+)(?:\r?\n|(?=<))")
_HEADER_PROOF = re.compile(rb"^(?:HTTP/\d|(?:content-type|mime-version|server):)", re.IGNORECASE | re.MULTILINE)
_CONTENT_TYPE = re.compile(rb"^content-type:[ \t]*([ -~]*)", re.IGNORECASE | re.MULTILINE)
_BANKSEARCH = re.compile(rb"((?:[A-Z_]+=.*\n\s*)+?)HTML=")
_BINARY = re.compile(rb"%PDF-|%!PS|{\\rtf|GIF8[79]a|\x89PNG|\xff\xd8\xff|PK\x03\x04|(?!\xff\xfe|\xfe\xff|\s*<)[^\0]*\0")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|title|h[1-6]|p|div|br|table|a href)[\s>/=]", re.IGNORECASE)
_HTML_ROOT = re.compile(r"<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_NOTES = re.compile(r"(?:^|/)(?:readme|licen[cs]e|copying|robots)(?:\.\w+)?$", re.IGNORECASE)
_WEBKB_NAME = re.compile(r"(?:^|/)(https?)[:_]\^\^([^/]*)$")


def read_file(file: SourceFile, columns: Columns, selector: str | None) -> Corpus[Document]:
    """The documents in a file. A file that cannot be read gives none, and the reason."""
    try:
        found = _read(file, columns, selector)
        if not found and not found.skipped:
            raise InputError("holds no documents")
    except InputError as error:
        return Corpus([], skipped=[Skipped(file.id, f"{file.url}: {error}" if file.content_type else str(error))])
    return found


def _read(file: SourceFile, columns: Columns, selector: str | None) -> Corpus[Document]:
    ending = "" if file.content_type else suffix(file.id)
    id = file.url if file.content_type else file.id
    page = file if file.content_type else _unwrap(file)
    if ending in (*TABLE_SUFFIXES, ".xls") and not page.content_type:
        return read_table(file, columns)
    if _BINARY.match(page.data, 0, 1024) or ending in (".zip", ".tar", ".tgz"):
        raise InputError("not a page, text or table (if it is an archive, unpack it first)")
    text = decode(page.data, page.content_type)
    start = text[:4096].lstrip()
    if is_bookmarks(start) and not page.content_type:  # one that a server sent is a page like any other
        return _bookmarks(file.id, text)
    xml = ending in XML_SUFFIXES or start.startswith(("<?xml", "<rss", "<feed", "<svg"))
    if xml and not (root := _HTML_ROOT.search(start)) or (xml and re.search("<(rss|feed)", start[: root.start()])):
        from webclust.readers.feeds import is_feed, read_feed

        if is_feed(page):
            return Corpus(read_feed(page._replace(id=id)))
        if ending not in PAGE_SUFFIXES:
            raise InputError("XML, but not a feed; read_trees reads it")
    if ending in PAGE_SUFFIXES or "html" in page.content_type.lower() or (start[:1] == "<" and _HTML.search(start)):
        return read_result_page(text, page.url, selector) if selector else Corpus([parse_page(text, id, page.url)])
    if ending not in _TEXT_SUFFIXES and not page.content_type.lower().startswith("text/plain"):
        raise InputError("not a page, text or table")
    if _NOTES.search(id):
        raise InputError("a note about the data, not a document")
    if "\t" in start and not page.content_type:  # Excel saves "Text" and "Unicode Text" as .txt
        try:
            return read_table(file, replace(columns, needs=[*columns.needs, ("id", "url", "text"), ("id", "title")]))
        except MissingColumns:
            pass
    return Corpus([Document(id, "", " ".join(text.split()), page.url)])


def _unwrap(file: SourceFile) -> SourceFile:
    """The page without what a crawler or browser put around it, and with the address and type that this gave."""
    data, url, content_type, label = file.data, file.url, "", None
    if name := _WEBKB_NAME.search(file.id):
        url = f"{name[1]}://{name[2].replace('^', '/')}"
    if b"HTML=" in data[:4096] and (header := _BANKSEARCH.match(data, 0, 4096)):
        address = re.search(rb"^URL=(\S+)", header[1], re.MULTILINE)
        return SourceFile(file.id, data[header.end() :], label, decode(address[1]) if address else url, "text/html")
    start = 0
    # A redirect leaves one header after another.
    while (header := _HEADER.match(data, start, start + 32_768)) and _HEADER_PROOF.search(header[1]):
        declared = _CONTENT_TYPE.search(header[1])
        start, content_type = header.end(), declared[1].decode() if declared else "text/html"
    if content_type.lower().startswith("multipart/"):
        return _unwrap_mhtml(file)
    return SourceFile(file.id, data[start:], label, url, content_type)


def _unwrap_mhtml(file: SourceFile) -> SourceFile:
    from email import message_from_bytes

    try:
        part = next(part for part in message_from_bytes(file.data).walk() if part.get_content_type() == "text/html")
    except (StopIteration, RecursionError) as error:
        raise InputError("a MIME file with no page in it") from error
    data, url = part.get_payload(decode=True), str(part.get("Content-Location", file.url))
    return SourceFile(file.id, data if isinstance(data, bytes) else b"", None, url, str(part["Content-Type"]))


def _bookmarks(name: str, text: str) -> Corpus[Document]:
    skipped: list[Skipped] = []
    links = read_bookmarks(name, text, skipped)
    documents = [
        Document(link.url, link.title, ". ".join(filter(None, [link.note, *link.tags])), link.url) for link in links
    ]
    return Corpus(documents, [link.folders[0] if link.folders else None for link in links], None, skipped)
