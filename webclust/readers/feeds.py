"""RSS 0.9 to 2.0 and Atom: one document for each item."""

import re
from html import escape

from lxml import etree

from webclust.errors import InputError
from webclust.readers.markup import parse_page, strip_markup
from webclust.readers.sources import SourceFile, decode
from webclust.readers.xml import local_name, parse_xml
from webclust.records import Document

BODY_TAGS = ("encoded", "content", "description", "summary")  # the fullest first

_ITEM_PATHS = {"rss": "{*}channel/{*}item", "RDF": "{*}item", "feed": "{*}entry"}
_PROLOG = r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?])?\s*>)*+"
_FEED_START = re.compile(_PROLOG + r"<(?:[\w.-]+:)?(?:(?:rss|feed)[\s>]|RDF\s[^>]*(?:/rss/|/rdf/simple/))", re.DOTALL)
_START_BYTES = 16_384


def is_feed(file: SourceFile) -> bool:
    """Whether the file opens as a feed does, whatever its name."""
    return _FEED_START.match(decode(file.data[:_START_BYTES])) is not None


def read_feed(file: SourceFile) -> list[Document]:
    """The items as documents with ids `<file>#1`, `<file>#2`, ... Nothing is taken from the channel."""
    items = feed_items(parse_xml(file.data))
    if not items:
        raise InputError("the feed has no items")
    return [_document(item, f"{file.id}#{number}") for number, item in enumerate(items, 1)]


def feed_items(root: etree._Element) -> list[etree._Element]:
    """The items of a feed; none for any other XML."""
    path = _ITEM_PATHS.get(local_name(root.tag))
    return root.findall(path) if path else []


def holds_html(field: etree._Element) -> bool:
    """Whether the text of an item's field is escaped HTML. Atom says when it is; in RSS it is the custom."""
    if local_name(field.tag) not in ("title", *BODY_TAGS) or len(field):
        return False
    return field.get("type", "text" if "/Atom}" in field.tag else "html") in ("html", "text/html")


def _document(item: etree._Element, id: str) -> Document:
    link = _link(item)
    page = parse_page(f"<body>{_html(item, BODY_TAGS)}", id, link)
    return Document(id, strip_markup(_html(item, ("title",))), page.text, link, page.emphasis)


def _html(item: etree._Element, names: tuple[str, ...]) -> str:
    """The first of these fields that has any text, as HTML."""
    for name in names:
        # The item's own vocabulary goes before extensions, such as a picture's media:title.
        for field in sorted(item.iterfind(f".//{{*}}{name}"), key=lambda field: not _is_own(field, item)):
            if (name == "content" and not _is_own(field, item)) or not "".join(field.itertext()).strip():
                continue
            if len(field):
                return re.sub(r"(</?)[\w.-]+:", r"\1", "".join([escape(field.text or ""), *map(_markup, field)]))
            return field.text if holds_html(field) else escape(field.text)
    return ""


def _is_own(field: etree._Element, item: etree._Element) -> bool:
    return field.getparent() is item and etree.QName(field).namespace == etree.QName(item).namespace


def _markup(element: etree._Element) -> str:
    return etree.tostring(element, encoding="unicode", method="html")


def _link(item: etree._Element) -> str:
    links = (link for link in item.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    addresses = [link.get("href") or link.text or "" for link in links]
    addresses += [guid.text or "" for guid in item.iterfind("guid") if "://" in (guid.text or "")]
    return next(filter(None, map(str.strip, addresses)), "")
