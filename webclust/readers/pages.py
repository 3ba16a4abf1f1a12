"""Files that are one document: a page, Markdown or plain text. And a saved page of search results, which is many."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qs, urljoin

from selectolax.lexbor import LexborNode, SelectolaxError

from webclust.errors import InputError
from webclust.readers.files import File, Request, iso_date
from webclust.readers.markup import HEADING_TAGS, escape_strays, one_line, parse_html, parse_page
from webclust.records import Corpus, Document

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(\s*[\w#].*?)\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"""^(\w+) ?[:=] *(?:[>|]-?\s+)?(["']?)(.*?)\2[ \t]*$""", re.MULTILINE)  # in YAML or TOML
_REDIRECT_FIELDS = ("q", "url", "uddg")  # where search engines put the address that a link leads on to


def read_page(file: File, request: Request) -> Corpus[Document]:
    """The page as one document or, given a selector, a document for each result on it."""
    if request.selector:
        return _results(file, request.selector)
    return Corpus([parse_page(file.text, file.id, file.url)], [file.label], columns=file.columns)


def read_text(file: File, request: Request) -> Corpus[Document]:
    """A line for each paragraph. Where no blank line parts any, each line is one."""
    text = _with_unix_lines(file.text)
    paragraphs = re.split(r"\n\s*\n", text)
    if len(paragraphs) == 1:
        paragraphs = text.split("\n")
    lines = filter(None, map(one_line, paragraphs))
    return Corpus([Document(file.id, "", "\n".join(lines), file.url)], columns=file.columns)


def read_markdown(file: File, request: Request) -> Corpus[Document]:
    """The page that it would become. Front matter gives the title and the date."""
    import mistune

    text = _with_unix_lines(file.text)
    front = _FRONT_MATTER.match(text)
    fields = {name.lower(): value for name, _, value in _FIELD.findall(front[2])} if front else {}
    if front and fields:
        text = text[front.end() :]
    page = parse_page(f"<body>{escape_strays(str(mistune.html(text)))}", file.id)
    page = replace(page, title=one_line(fields.get("title", "")))
    return Corpus([page], columns={"date": [iso_date(fields.get("date"))]})


def _with_unix_lines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def _results(file: File, selector: str) -> Corpus[Document]:
    """One document for each outermost element that matches."""
    try:
        matches = parse_html(file.text).css(selector)
    except SelectolaxError as error:
        raise InputError(f"{selector!r} is not a CSS selector; try one such as 'div.result'") from error
    if not matches:
        raise InputError(f"nothing matches {selector!r}; find the element around one result with the browser's Inspect")
    documents: list[Document] = []
    inside_a_result: set[int] = set()
    for node in matches:
        if node.mem_id not in inside_a_result:
            inside_a_result.update(inner.mem_id for inner in node.traverse())
            documents.append(_result(node, str(len(documents) + 1), file.url))
    return Corpus(documents, positional=[True] * len(documents))


def _result(node: LexborNode, id: str, page_url: str) -> Document:
    """A search result: its heading or first link is the title, and the rest is the snippet."""
    first_link = next((link for link in node.css("a[href]") if link.text().strip()), None)
    heading = node.css_first(HEADING_TAGS) or first_link
    link = (heading and heading.css_first("a[href]")) or first_link
    address = _target(page_url, link.attributes.get("href") or "") if link else ""
    title = (heading and heading.html) or ""
    snippet = (node.html or "").replace(title, " ", 1)
    snippet = re.sub(r"<t[dh]\b", "<p", snippet)  # outside their table, cells would run together
    return Document(id, parse_page(title, "").text, parse_page(f"<body>{snippet}", "").text, address)


def _target(page_url: str, href: str) -> str:
    """Where a result's link leads, seen through the search engine's own redirect."""
    fields = parse_qs(href.partition("?")[2]) if href.startswith("/") else {}
    for name in _REDIRECT_FIELDS:
        for value in fields.get(name, ()):
            if value.startswith("http"):
                return value
    with suppress(ValueError):
        return urljoin(page_url, href)
    return href
