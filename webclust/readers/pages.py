"""What one file holds: a page as browsers and crawlers save it, plain text, a feed, bookmarks or a table."""

import re
from itertools import takewhile

from webclust.errors import InputError
from webclust.limits import check_tags
from webclust.readers.archives import cause
from webclust.readers.bookmarks import is_bookmarks, read_bookmarks
from webclust.readers.columns import Columns
from webclust.readers.markup import parse_page
from webclust.readers.results import read_result_page, read_table
from webclust.readers.sources import TABLE_SUFFIXES, XML_SUFFIXES, SourceFile, decode, suffix
from webclust.records import Corpus, Document, Skipped

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?((?:HTTP/\d|[A-Za-z][\w -]{0,40}:).*\n(?:[^<\r\n].*\n)*+)(?:\r?\n|(?=<))")
_HEADER_PROOF = re.compile(rb"^(?:HTTP/\d|content-type:|mime-version:|date:.* GMT\r?$)", re.IGNORECASE | re.MULTILINE)
_CONTENT_TYPE = re.compile(rb"^content-type:[ \t]*([ -~]*)", re.IGNORECASE | re.MULTILINE)
_BANKSEARCH = re.compile(rb"((?:[A-Z_]+=.*\n\s*)+?)HTML=")
_BINARY = re.compile(rb"%PDF-|%!PS|{\\rtf|GIF8[79]a|\x89PNG|\xff\xd8\xff|PK\x03\x04|(?!\xff\xfe|\xfe\xff|\s*<)[^\0]*\0")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|title|h[1-6]|p|div|br|table|a href)[\s>/=]", re.IGNORECASE)
_FEED_HINT = re.compile(r"[<:](?:rss|feed|RDF)[\s>]")
_ROOT = re.compile(r"<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_OWN_REPORT = '<meta name="generator" content="webclust">'
_NOTES = re.compile(r"(?:^|/)(?:readme|licen[cs]e|copying|robots)(?:\.\w+)?$", re.IGNORECASE)
_WEBKB_NAME = re.compile(r"(?:^|/)(https?|ftp)[:_]\^\^([^/]*)$")


def read_file(file: SourceFile, columns: Columns, selector: str | None) -> Corpus[Document]:
    """The documents in a file. A file that cannot be read gives none, and the reason."""
    try:
        found = _read(file, columns, selector)
        if not found and not found.skipped:
            raise InputError("holds no documents")
    except (ValueError, RecursionError) as error:  # an InputError, or a parser's own complaint
        reason = f"{file.url}: {cause(error)}" if file.content_type else cause(error)
        return Corpus([], skipped=[Skipped(file.id, reason)])
    return found


def _read(file: SourceFile, columns: Columns, selector: str | None) -> Corpus[Document]:
    ending = "" if file.content_type else suffix(file.id)
    id = file.url if file.content_type else file.id
    page = file if file.content_type else _unwrap(file)
    served_as = page.content_type.lower()
    if ending in (*TABLE_SUFFIXES, ".xls") and "html" not in served_as:
        return read_table(page, columns)
    if _BINARY.match(page.data, 0, 1024) or ending in (".zip", ".tar", ".tgz"):
        packed = ending in (".zip", ".tar", ".tgz")
        raise InputError("an archive, which must be unpacked first" if packed else "not a page, text or table")
    text = decode(page.data, page.content_type)
    start = text[:4096].lstrip()
    if is_bookmarks(start) and not served_as:  # one that a server sent is a page like any other
        return _bookmarks(file.id, text)
    if start.startswith("<") and (ending in XML_SUFFIXES or _FEED_HINT.search(start)):
        from webclust.readers.feeds import is_feed, read_feed

        if is_feed(page):
            return Corpus(read_feed(page._replace(id=id)))
    declared = ending in PAGE_SUFFIXES or "html" in served_as
    if not declared and (ending in XML_SUFFIXES or start.startswith(("<?xml", "<svg"))) and not _ROOT.search(start):
        raise InputError("XML, but not a feed; read_trees reads it")
    if declared or (_HTML.search(start) if start.startswith("<") else not ending and _ROOT.search(start)):
        if _OWN_REPORT in start:  # or clustering a folder twice would take in the first run's output
            raise InputError("a report that webclust wrote")
        check_tags(text)
        if selector:
            return read_result_page(text, page.url, selector)
        return Corpus([parse_page(text, id, page.url)], [page.label])
    if ending not in _TEXT_SUFFIXES and not served_as.startswith("text/plain"):
        raise InputError("not a page, text or table")
    if _NOTES.search(id):
        raise InputError("a note about the data, not a document")
    # Excel saves "Text" and "Unicode Text" as .txt, with tabs on every line, even a title above the header.
    tabbed = takewhile(lambda line: "\t" in line, text[:4096].splitlines()[:5])
    if not served_as and any(columns.find(line.split("\t")) for line in tabbed):
        return read_table(file, columns)
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n[^\S\n]*\n", text))
    return Corpus([Document(id, "", "\n".join(filter(None, paragraphs)), page.url)])


def _unwrap(file: SourceFile) -> SourceFile:
    """The page without what a crawler or browser put around it, with the address, type and class that this gave."""
    data, url, content_type = file.data, file.url, ""
    if name := _WEBKB_NAME.search(file.id):
        url = f"{name[1]}://{name[2].replace('^', '/')}"
    if b"HTML=" in data[:4096] and (header := _BANKSEARCH.match(data, 0, 4096)):
        address = re.search(rb"^URL=(\S+)", header[1], re.MULTILINE)
        label = letter[1] if (letter := re.search(r"(?:^|/)([A-Z])\d+\.\w+$", file.id)) else None
        return SourceFile(file.id, data[header.end() :], label, decode(address[1]) if address else url, "text/html")
    start = 0
    # A redirect leaves one header after another.
    while (header := _HEADER.match(data, start, start + 32_768)) and _HEADER_PROOF.search(header[1]):
        declared = _CONTENT_TYPE.search(header[1])
        start, content_type = header.end(), declared[1].decode() if declared else "text/plain"
    if content_type.lower().startswith("multipart/"):
        return _unwrap_mhtml(file)
    return SourceFile(file.id, data[start:], None, url, content_type)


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
