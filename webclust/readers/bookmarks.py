"""Bookmark exports: the Netscape format that every browser writes, and Delicious's XML."""

import re
from dataclasses import dataclass
from html import unescape

from webclust.records import Skipped

_EXPORT = re.compile(r"<!DOCTYPE\s+NETSCAPE-Bookmark-file|<posts[\s>][^<]*<post\s", re.IGNORECASE)
# The format never closes its <DT> tags, so a parser that builds a tree nests it as deep as it is long.
_TAG = re.compile(r"""<(/?[a-z][a-z0-9]*+)((?:[^<>"]++|"[^"]*+")*+)>([^<]*)""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_BUILT_IN_FOLDER = re.compile(r"PERSONAL_TOOLBAR_FOLDER|UNFILED_BOOKMARKS_FOLDER", re.IGNORECASE)


@dataclass
class Bookmark:
    url: str
    title: str
    tags: list[str]
    folders: list[str]  # outermost first
    note: str = ""


def is_bookmarks(text: str) -> bool:
    return bool(_EXPORT.search(text, 0, 1000))


def read_bookmarks(name: str, text: str, skipped: list[Skipped]) -> list[Bookmark]:
    """The links in the order of the export. Bookmarklets and the browser's saved searches are not pages."""
    links: list[Bookmark] = []
    folders: list[str] = []
    heading, last = "", None
    for match in _TAG.finditer(text):
        tag, content = match[1].lower(), " ".join(unescape(match[3]).split())
        if tag == "h3":
            heading, last = "" if _BUILT_IN_FOLDER.search(match[2]) else content, None
        elif tag == "dl":
            folders.append(heading)
            heading = ""
        elif tag == "/dl" and folders:
            folders.pop()
        elif tag == "dd" and last:
            last.note = content
        elif tag in ("a", "post"):
            given = {key.lower(): unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(match[2])}
            url, title, last = given.get("href", "").strip(), given.get("description", content), None
            if not url or url.lower().startswith(("javascript:", "place:", "data:")):
                skipped.append(Skipped(name, f"bookmark {title!r}: not a link to a page"))
                continue
            tags = given.get("tag", "").split() or [part.strip() for part in given.get("tags", "").split(",")]
            last = Bookmark(url, title, [*filter(None, tags)], [*filter(None, folders[:32])], given.get("extended", ""))
            links.append(last)
    return links
