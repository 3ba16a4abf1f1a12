"""Search results and other short documents: from tables, AMBIENT-style collections and saved result pages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import unescape
from itertools import chain, islice
from typing import Any
from urllib.parse import parse_qs, urljoin

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from webclust import limits
from webclust.errors import InputError
from webclust.readers.columns import DOCUMENT_COLUMNS, SPARE, TAG_COLUMNS, Columns, Row, cell_text, plain_name, skip_row
from webclust.readers.markup import parse_page, strip_markup
from webclust.readers.sources import SourceFile
from webclust.readers.tables import read_rows
from webclust.records import Corpus, Document, Skipped

COLLECTION_FILES = ("results.txt", "docs.txt", "topics.txt", "subtopics.txt", "strel.txt")

_WHOLE_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|title)\b", re.IGNORECASE)
_NOT_A_TAG = re.compile(r"<(?!/?[a-z][\w:-]*+(?:\s[^<>]*+)?/?>|!--)", re.IGNORECASE)  # as in "x<y" or "<ann@e.org>"
_ESCAPED_HIGHLIGHT = re.compile(r"&lt;/?(?:b|br|em|strong)&gt;", re.IGNORECASE)
_PROSE = re.compile(r"[\u4e00-\u9fff]{2}|(?<!\S)[^\W\d_]+[,.]?(?!\S)")  # about one match for each word
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,30};)")


def _to_document(id: str, title: str, text: str, url: str = "") -> Document:
    """A document from text that may hold a snippet's markup, or be a whole page."""
    limits.check_tags(title + text)
    if _WHOLE_PAGE.match(text):
        page = parse_page(text, id, url)
        return replace(page, title=_plain(title) or page.title)
    return Document(id, _plain(title), _plain(text), url)


def _plain(snippet: str) -> str:
    """Without markup, and without the entities that are left where text was escaped more than once."""
    text = strip_markup(_NOT_A_TAG.sub("&lt;", snippet))
    if "&" in text:
        text = _ENTITY.sub(lambda match: unescape(f"&{match[1]}"), _ESCAPED_HIGHLIGHT.sub(" ", text))
    return " ".join(text.split())


def from_rows(name: str, rows: Iterable[Row], skipped: list[Skipped], keep_blank: bool = False) -> Corpus[Document]:
    """One document a row. A row without an id is known by its number."""
    documents, labels, groups = [], [], []
    rows = iter(rows)
    opening = list(islice(rows, 50))
    _refuse_unnamed_text([row for _, row in opening])
    for number, (where, row) in enumerate(chain(opening, rows), 1):
        if number > limits.MAX_ITEMS:
            raise InputError(f"more than {limits.MAX_ITEMS:,} documents, which is the limit; split it")
        id, title, text, url, label, query = (cell_text(row.get(role)) for role in DOCUMENT_COLUMNS.names)
        if "text" not in row:  # a list of links says what they are about in its tags, as bookmarks do
            text = next((cell_text(cell).replace("|", ", ") for role, cell in row.items() if _is_tags(role)), "")
        try:
            if not (title or text or keep_blank):
                raise InputError("no title or text")
            documents.append(_to_document(id or str(number), title, text, url))
        except InputError as error:
            skip_row(skipped, name, f"{where}: {error}")
            continue
        labels.append(label or None)
        groups.append(query or None)
    return Corpus(documents, labels, groups, skipped)


def _is_tags(role: str) -> bool:
    return role.startswith(SPARE) and plain_name(role.removeprefix(SPARE)) in TAG_COLUMNS.names["tags"].split()


def _refuse_unnamed_text(rows: list[dict[str, Any]]) -> None:
    """Clustering a survey by its Name column, when its Feedback column has the text, would be quietly wrong."""
    words: Counter[str] = Counter()
    for row in rows:
        for role, cell in row.items():
            if isinstance(cell, str) and (role == "title" or role.startswith(SPARE)) and not _is_tags(role):
                words[role] += len(_PROSE.findall(cell[:2000]))
    for role, n_words in words.most_common(1):
        if n_words > max(1.5 * words["title"], 4 * len(rows)):
            heading = cell_text(role.removeprefix(SPARE))[:40]
            raise InputError(
                f"the text seems to be in the column {heading!r}; rename that to 'text' or say --column text "
                f"{heading!r}, or say --column title NAME to use the title alone (in Python, columns=)"
            )


def read_table(file: SourceFile, columns: Columns = DOCUMENT_COLUMNS) -> Corpus[Document]:
    skipped: list[Skipped] = []
    return from_rows(file.id, read_rows(file, columns, skipped), skipped)


def read_collection(files: Mapping[str, SourceFile]) -> Corpus[Document]:
    """AMBIENT, ODP-239 or MORESQUE. Result "3.17" answers topic 3, and its class is its first subtopic."""
    corpus = read_table(files.get("results.txt") or files["docs.txt"])

    def pairs(name: str, keys: str, values: str) -> dict[str, str]:
        rows = read_rows(files[name], Columns({"key": keys, "value": values}, [["key"], ["value"]]), corpus.skipped)
        return {cell_text(row["key"]): cell_text(row["value"]) for _, row in reversed(list(rows))}

    queries = pairs("topics.txt", "id", "description")
    subtopics = pairs("strel.txt", "resultid docid", "subtopicid") if "strel.txt" in files else {}
    topics = [document.id.partition(".")[0] for document in corpus]
    return replace(
        corpus,
        labels=[subtopics.get(document.id) for document in corpus],
        groups=[_plain(queries.get(topic, topic)).replace("_", " ") for topic in topics],
    )


def read_result_page(html: str, url: str, selector: str) -> Corpus[Document]:
    """One document for each element that matches: its heading or first link is the title, the rest the snippet."""
    parse_page(html, "")  # refuses a page that is nested too deeply
    try:
        matches = LexborHTMLParser(html).css(selector)
    except SelectolaxError as error:
        raise InputError(f"{selector!r} is not a CSS selector; try one such as 'div.result'") from error
    if not matches:
        raise InputError(f"nothing matches {selector!r}; find the element around one result with the browser's Inspect")
    documents: list[Document] = []
    taken: set[int] = set()
    for node in matches:
        if node.mem_id in taken:  # a match inside a match is part of that result
            continue
        taken.update(inner.mem_id for inner in node.traverse())
        links = [link for link in node.css("a[href]") if link.text().strip()]
        heading = node.css_first("h1, h2, h3, h4, h5, h6") or next(iter(links), None)
        link = (heading and heading.css_first("a[href]")) or next(iter(links), None)
        markup, title = node.html or "", (heading and heading.html) or ""
        address = _target(url, link.attributes.get("href") or "") if link else ""
        # Outside their table, cells would run together.
        text = parse_page("<body>" + re.sub(r"<t[dh]\b", "<p", markup.replace(title, " ", 1)), "").text
        documents.append(Document(str(len(documents) + 1), parse_page(title, "").text, text, address))
    return Corpus(documents)


def _target(page_url: str, href: str) -> str:
    """Where a result's link leads, seen through the search engine's own redirect."""
    fields = parse_qs(href.partition("?")[2]) if href.startswith("/") else {}
    wrapped = [value for name in ("q", "url", "uddg") for value in fields.get(name, ()) if value.startswith("http")]
    try:
        return wrapped[0] if wrapped else urljoin(page_url, href) if page_url.startswith("http") else href
    except ValueError:
        return href
