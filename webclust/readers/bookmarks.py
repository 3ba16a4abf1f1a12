"""Bookmark exports: the Netscape format that every browser writes, Pocket's, Delicious's XML, and browsers' JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from typing import Any

from webclust.readers.columns import cell_text
from webclust.readers.files import File, Request, iso_date
from webclust.readers.markup import one_line
from webclust.readers.tags import Triples
from webclust.records import Corpus, Document, public

_EXPORT = re.compile(r"<!DOCTYPE\s+NETSCAPE-Bookmark|<posts[\s>][^<]*<post\s|<a\s[^<>]*\stime_added=", re.IGNORECASE)
_JSON_EXPORT = re.compile(r'{.*("roots":\s*{\s*"(bookmark_bar|other|synced)"|"text/x-moz-place-container")', re.DOTALL)
# The format never closes its <DT> tags, so a parser that builds a tree nests it as deep as it is long.
_TAG = re.compile(r"""<(/?[a-z][a-z0-9]*+)((?:[^<>"]++|"[^"]*+")*+)>([^<]*)""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\w{1,8});")  # any other & in an address is itself, as in "&region="
_BUILT_IN_FOLDER = re.compile(
    r"PERSONAL_TOOLBAR_FOLDER|UNFILED_BOOKMARKS_FOLDER|com\.apple\.ReadingList"
    r"|FOLDED>(Favou?rites|Bookmarks (Bar|Menu)|Favoritos|个人收藏)$",  # Safari marks its own by name alone
    re.IGNORECASE,
)
_SECONDS_FROM_1601 = 11_644_473_600  # to 1970; Chrome counts from then


@dataclass
class Bookmark:
    url: str
    title: str
    tags: list[str]
    folders: list[str]  # outermost first
    date: str | None
    note: str = ""


def is_bookmarks(file: File) -> bool:
    """Whether the file opens as an export does. One that a server sent is a page like any other."""
    start = file.start[:1000]
    return not file.content_type and bool(_JSON_EXPORT.match(start) or (start[:1] == "<" and _EXPORT.search(start)))


def read_bookmarks(file: File, request: Request) -> Corpus[Document] | Triples:
    """A document for each link, or one person's triples, where a link's folders stand in for tags that it lacks."""
    links = []
    for link in _json_links(json.loads(file.text), []) if file.start[0] == "{" else _html_links(file.text):
        if not link.url or link.url.lower().startswith(("javascript:", "place:", "data:")):
            file.skip(f"bookmark {link.title!r}", "not a link to a page")
        elif request.kind == "tags" and not (link.tags or link.folders):
            file.skip(f"bookmark {link.title!r}", "no tag")
        else:
            links.append(link)
    if request.kind == "tags":
        owner = re.search(r'<posts[^<>]*\buser="([^"]+)"', file.start)
        user = owner[1] if owner else file.name.removesuffix(file.suffix)
        rows = [(user, public(link.url), tag) for link in links for tag in link.tags or link.folders]
        return Triples(rows, titles=[(public(link.url), link.title) for link in links])
    documents = [Document(k.url, k.title, ". ".join(filter(None, [k.note, *k.tags])), k.url) for k in links]
    labels = [link.folders[0] if link.folders else None for link in links]
    return Corpus(documents, labels, columns={"date": [link.date for link in links]})


def _html_links(text: str) -> list[Bookmark]:
    links: list[Bookmark] = []
    folders: list[str] = []
    heading, last = "", None
    for match in _TAG.finditer(text):
        tag, content = match[1].lower(), one_line(unescape(match[3]))
        if tag == "h3":
            heading, last = "" if _BUILT_IN_FOLDER.search(f"{match[2]}>{content}") else content, None
        elif tag == "dl":
            folders.append(heading)
            heading = ""
        elif tag == "/dl" and folders:
            folders.pop()
        elif tag == "dd" and last:
            last.note = content
        elif tag in ("a", "post"):
            raw = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(match[2])}
            given = {key: unescape(value) for key, value in raw.items()}
            url = _ENTITY.sub(lambda entity: unescape(entity[0]), raw.get("href", "")).strip()
            tags = given.get("tag", "").split() or _tags(given.get("tags", ""))
            date = iso_date(given.get("add_date") or given.get("time_added") or given.get("time"))
            title, note = given.get("description", content), given.get("extended", "")
            links.append(last := Bookmark(url, title, tags, [*filter(None, folders[:32])], date, note))
    return links


def _json_links(node: Any, folders: list[str]) -> Iterator[Bookmark]:
    """Chrome's or Firefox's tree. Its root and the folders just below are the browser's own."""
    if not isinstance(node, dict):
        return
    title = one_line(cell_text(node.get("name") or node.get("title")))
    if url := cell_text(node.get("url") or node.get("uri")):
        since_1601 = cell_text(node.get("date_added"))[:-6]
        added = int(since_1601) - _SECONDS_FROM_1601 if since_1601.isdecimal() else node.get("dateAdded")
        yield Bookmark(url, title, _tags(cell_text(node.get("tags"))), folders[2:], iso_date(added))
    below = node.get("roots") or node.get("children")
    for child in below.values() if isinstance(below, dict) else below if isinstance(below, list) else ():
        yield from _json_links(child, [*folders, title])


def _tags(listed: str) -> list[str]:
    return [tag.strip() for tag in listed.split(",") if tag.strip()]
