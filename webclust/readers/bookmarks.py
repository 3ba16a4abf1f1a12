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
_DEEPEST_FOLDER = 32
_SECONDS_FROM_1601 = 11_644_473_600  # to 1970; Chrome counts from then


@dataclass
class Bookmark:
    """One saved link."""

    url: str
    title: str
    tags: list[str]
    folders: list[str]  # outermost first
    date: str | None
    note: str = ""

    @property
    def text(self) -> str:
        return ". ".join(filter(None, [self.note, *self.tags]))


def is_bookmarks(file: File) -> bool:
    """Whether the file opens as an export does. One that a server sent is a page like any other."""
    if file.content_type:
        return False
    start = file.start[:1000]
    return bool(_EXPORT.search(start) if start.startswith("<") else _JSON_EXPORT.match(start))


def read_bookmarks(file: File, request: Request) -> Corpus[Document] | Triples:
    """A document for each link, or one person's triples, where a link's folders stand in for tags that it lacks."""
    is_json = file.start.startswith("{")
    links = []
    for link in _json_links(json.loads(file.text), []) if is_json else _html_links(file.text):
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
    documents = [Document(link.url, link.title, link.text, link.url) for link in links]
    labels = [link.folders[0] if link.folders else None for link in links]
    return Corpus(documents, labels, columns={"date": [link.date for link in links]})


def _html_links(text: str) -> list[Bookmark]:
    """The links of an export in which <H3> names a folder, <DL> holds its content, and <DD> is a link's note."""
    links: list[Bookmark] = []
    open_folders: list[str] = []  # the browser's own have no name here
    next_folder = ""
    follows_link = False
    for name, attributes, following in _TAG.findall(text):
        tag = name.lower()
        content = one_line(unescape(following))
        if tag == "h3":
            next_folder = "" if _BUILT_IN_FOLDER.search(f"{attributes}>{content}") else content
            follows_link = False
        elif tag == "dl":
            open_folders.append(next_folder)
            next_folder = ""
        elif tag == "/dl" and open_folders:
            open_folders.pop()
        elif tag == "dd" and follows_link:
            links[-1].note = content
        elif tag in ("a", "post"):
            folders = [folder for folder in open_folders[:_DEEPEST_FOLDER] if folder]
            links.append(_html_link(attributes, content, folders))
            follows_link = True
    return links


def _html_link(attributes: str, content: str, folders: list[str]) -> Bookmark:
    """A browser's or Pocket's <A>, or Delicious's <post>."""
    raw = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(attributes)}
    given = {key: unescape(value) for key, value in raw.items()}
    return Bookmark(
        url=_ENTITY.sub(lambda entity: unescape(entity[0]), raw.get("href", "")).strip(),
        title=given.get("description", content),
        tags=given.get("tag", "").split() or _tags(given.get("tags", "")),
        folders=folders,
        date=iso_date(given.get("add_date") or given.get("time_added") or given.get("time")),
        note=given.get("extended", ""),
    )


def _json_links(node: Any, folders: list[str]) -> Iterator[Bookmark]:
    """Chrome's or Firefox's tree. Its root and the folders just below are the browser's own."""
    if not isinstance(node, dict):
        return
    title = one_line(cell_text(node.get("name") or node.get("title")))
    url = cell_text(node.get("url") or node.get("uri"))
    if url:
        seconds_since_1601 = cell_text(node.get("date_added"))[:-6]
        is_chrome = seconds_since_1601.isdecimal()
        added = int(seconds_since_1601) - _SECONDS_FROM_1601 if is_chrome else node.get("dateAdded")
        yield Bookmark(url, title, _tags(cell_text(node.get("tags"))), folders[2:], iso_date(added))
    children = node.get("roots") or node.get("children")
    if isinstance(children, dict):
        children = list(children.values())
    for child in children if isinstance(children, list) else ():
        yield from _json_links(child, [*folders, title])


def _tags(listed: str) -> list[str]:
    return [tag.strip() for tag in listed.split(",") if tag.strip()]
