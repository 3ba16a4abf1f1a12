"""RSS 0.9 to 2.0, Atom and WordPress's export: one document for each item."""

import re
from dataclasses import replace
from html import escape, unescape
from urllib.parse import urljoin

from lxml import etree

from webclust.errors import InputError
from webclust.readers.files import File, Request, iso_date
from webclust.readers.markup import escape_strays, one_line, parse_page
from webclust.readers.xml import local_name, parse_xml
from webclust.records import Corpus, Document

_BODY_TAGS = ("encoded", "content", "description", "summary")  # the fullest first
_DATE_TAGS = ("pubDate", "published", "date", "issued", "updated", "modified")
_ITEM_PATHS = {"rss": "{*}channel/{*}item", "RDF": "{*}item", "feed": "{*}entry"}
_PROLOG = r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?])?\s*>)*+"
_FEED_START = re.compile(_PROLOG + r"<(?:[\w.-]+:)?(?:(?:rss|feed)[\s>]|RDF\s[^>]*(?:/rss/|/rdf/simple/))", re.DOTALL)
_NOT_A_POST = re.compile(r"attachment|nav_menu_item|revision|custom_css|customize_\w+|oembed_\w+|wp_\w+|acf-[\w-]+")


def is_feed(file: File) -> bool:
    """Whether the file opens as a feed does, whatever its name."""
    return _FEED_START.match(file.start) is not None


def read_feed(file: File, request: Request) -> Corpus[Document]:
    """The items as documents with ids `<file>#1`, `<file>#2`, ... Nothing is taken from the channel."""
    if not (items := feed_items(parse_xml(file.text), file)):
        raise InputError("the feed has no items")
    documents = []
    for number, item in enumerate(items, 1):
        page, title = parse_page(f"<body>{_html(item, _BODY_TAGS)}", ""), _html(item, ("title",))
        # A title is plain text, though some feeds put entities or whole elements in theirs.
        title = parse_page(f"<body>{title}", "").text if "</" in title else unescape(title)
        documents.append(replace(page, id=f"{file.id}#{number}", title=one_line(title), url=_link(item)))
    return Corpus(documents, columns={"date": [*map(item_date, items)]})


def feed_items(root: etree._Element, file: File) -> list[etree._Element]:
    """The items of a feed; none for any other XML. WordPress also exports its pictures, menus and styles as items."""
    path, items = _ITEM_PATHS.get(local_name(root.tag)), []
    for number, item in enumerate(root.findall(path) if path else [], 1):
        if _NOT_A_POST.fullmatch(sort := item.findtext("{*}post_type", "").strip()):
            file.skip(f"item {number}", f"WordPress's {sort}, not a post or page")
        else:
            items.append(item)
    return items


def item_date(item: etree._Element) -> str | None:
    dates = (iso_date(field.text) for tag in _DATE_TAGS for field in item.iterfind(f"{{*}}{tag}"))
    return next(filter(None, dates), None)


def holds_html(field: etree._Element) -> bool:
    """Whether the text of an item's field is escaped HTML. Atom says when it is; in RSS it is the custom."""
    if local_name(field.tag) not in ("title", *_BODY_TAGS) or len(field):
        return False
    return field.get("type", "text" if "/Atom}" in field.tag else "html") in ("html", "text/html")


def _html(item: etree._Element, names: tuple[str, ...]) -> str:
    """The first of these fields that has any text, as HTML."""
    for name in names:
        # The item's own vocabulary goes before extensions, such as a picture's media:title.
        for field in sorted(item.iterfind(f".//{{*}}{name}"), key=lambda field: not _is_own(field, item)):
            is_text = re.search("text|html|xml|plain", field.get("type", "text")) and "".join(field.itertext()).strip()
            if not is_text or (name == "content" and not _is_own(field, item)):
                continue
            if len(field):
                inner = (etree.tostring(child, encoding="unicode", method="html") for child in field)
                return re.sub(r"(</?)[\w.-]+:", r"\1", "".join([escape(field.text or ""), *inner]))
            return escape_strays(field.text) if holds_html(field) else escape(field.text)
    return ""


def _is_own(field: etree._Element, item: etree._Element) -> bool:
    return field.getparent() is item and etree.QName(field).namespace == etree.QName(item).namespace


def _link(item: etree._Element) -> str:
    links = [link for link in item.iterfind("{*}link") if link.get("rel", "alternate") == "alternate"]
    for link in links + [guid for guid in item.iterfind("guid") if "://" in (guid.text or "")]:
        if address := (link.get("href") or link.text or "").strip():
            return urljoin(link.base or "", address)
    return ""
