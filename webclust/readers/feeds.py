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
    items = feed_items(parse_xml(file.text), file)
    if not items:
        raise InputError("the feed has no items")
    documents = []
    for number, item in enumerate(items, 1):
        body = parse_page(f"<body>{_html(item, _BODY_TAGS)}", f"{file.id}#{number}", _link(item))
        documents.append(replace(body, title=_title(item)))
    return Corpus(documents, columns={"date": [item_date(item) for item in items]}, positional=[True] * len(items))


def feed_items(root: etree._Element, file: File) -> list[etree._Element]:
    """The items of a feed; none for any other XML. WordPress also exports its pictures, menus and styles as items."""
    path = _ITEM_PATHS.get(local_name(root.tag))
    items = []
    for number, item in enumerate(root.findall(path) if path else [], 1):
        post_type = item.findtext("{*}post_type", "").strip()
        if _NOT_A_POST.fullmatch(post_type):
            file.skip(f"item {number}", f"WordPress's {post_type}, not a post or page")
        else:
            items.append(item)
    return items


def item_date(item: etree._Element) -> str | None:
    """When the item was published, or else last changed."""
    dates = (iso_date(field.text) for tag in _DATE_TAGS for field in item.iterfind(f"{{*}}{tag}"))
    return next(filter(None, dates), None)


def holds_html(field: etree._Element) -> bool:
    """Whether the text of an item's field is escaped HTML. Atom says when it is; in RSS it is the custom."""
    if local_name(field.tag) not in ("title", *_BODY_TAGS) or len(field):
        return False
    return field.get("type", "text" if "/Atom}" in field.tag else "html") in ("html", "text/html")


def _title(item: etree._Element) -> str:
    """A title is plain text, though some feeds put entities or whole elements in theirs."""
    title = _html(item, ("title",))
    return one_line(parse_page(f"<body>{title}", "").text if "</" in title else unescape(title))


def _html(item: etree._Element, names: tuple[str, ...]) -> str:
    """The first of these fields that has any text, as HTML."""
    for name in names:
        fields = item.findall(f".//{{*}}{name}")
        own = [field for field in fields if _is_own(field, item)]
        # An extension's field, such as media:title, comes second. But its media:content is a picture or a film.
        extensions = [] if name == "content" else [field for field in fields if field not in own]
        for field in own + extensions:
            is_text = re.search("text|html|xml|plain", field.get("type", "text"))
            if is_text and "".join(field.itertext()).strip():
                return _as_html(field)
    return ""


def _as_html(field: etree._Element) -> str:
    """A field's content, whether that is XHTML elements, escaped HTML or plain text."""
    text = field.text or ""
    if not len(field):
        return escape_strays(text) if holds_html(field) else escape(text)
    children = "".join(etree.tostring(child, encoding="unicode", method="html") for child in field)
    without_prefixes = re.sub(r"(</?)[\w.-]+:", r"\1", children)
    return escape(text) + without_prefixes


def _is_own(field: etree._Element, item: etree._Element) -> bool:
    """Whether a field is the item's child, in the item's own vocabulary."""
    return field.getparent() is item and etree.QName(field).namespace == etree.QName(item).namespace


def _link(item: etree._Element) -> str:
    """The address of the page that the item stands for."""
    links = [link for link in item.iterfind("{*}link") if link.get("rel", "alternate") == "alternate"]
    permalinks = [guid for guid in item.iterfind("guid") if "://" in (guid.text or "")]
    for link in links + permalinks:
        address = (link.get("href") or link.text or "").strip()
        if address:
            return urljoin(link.base or "", address)
    return ""
