"""Files that are one document: a page, Markdown or plain text. And a saved page of search results, which is many."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qs, urljoin

from selectolax.lexbor import SelectolaxError

from webclust.errors import InputError
from webclust.readers.files import File, Request, iso_date
from webclust.readers.markup import escape_strays, one_line, parse_html, parse_page
from webclust.records import Corpus, Document

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(\s*[\w#].*?)\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"""^(\w+) ?[:=] *(?:[>|]-?\s+)?(["']?)(.*?)\2[ \t]*$""", re.MULTILINE)


def read_page(file: File, request: Request) -> Corpus[Document]:
    if request.selector:
        return _results(file, request.selector)
    return Corpus([parse_page(file.text, file.id, file.url)], [file.label], columns={"date": [file.date]})


def read_text(file: File, request: Request) -> Corpus[Document]:
    """A line for each paragraph. Where no blank line parts any, each line is one."""
    text = re.sub(r"\r\n?", "\n", file.text).strip()
    paragraphs = re.split(r"\n\s*\n", text)
    lines = map(one_line, paragraphs if len(paragraphs) > 1 else text.split("\n"))
    return Corpus([Document(file.id, "", "\n".join(filter(None, lines)), file.url)], columns={"date": [file.date]})


def read_markdown(file: File, request: Request) -> Corpus[Document]:
    """The page that it would become. Front matter gives the title and the date."""
    import mistune

    text, fields = re.sub(r"\r\n?", "\n", file.text).strip(), {}
    if (front := _FRONT_MATTER.match(text)) and (found := _FIELD.findall(front[2])):
        text, fields = text[front.end() :], {name.lower(): value for name, _, value in found}
    page = parse_page(f"<body>{escape_strays(str(mistune.html(text)))}", file.id)
    title, date = one_line(fields.get("title", "")), iso_date(fields.get("date"))
    return Corpus([replace(page, title=title)], columns={"date": [date]})


def _results(file: File, selector: str) -> Corpus[Document]:
    """One document for each element that matches: its heading or first link is the title, the rest the snippet."""
    try:
        matches = parse_html(file.text).css(selector)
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
        first_link = next((link for link in node.css("a[href]") if link.text().strip()), None)
        heading = node.css_first("h1, h2, h3, h4, h5, h6") or first_link
        link = (heading and heading.css_first("a[href]")) or first_link
        markup, title = node.html or "", (heading and heading.html) or ""
        address = _target(file.url, link.attributes.get("href") or "") if link else ""
        # Outside their table, cells would run together.
        text = parse_page("<body>" + re.sub(r"<t[dh]\b", "<p", markup.replace(title, " ", 1)), "").text
        documents.append(Document(str(len(documents) + 1), parse_page(title, "").text, text, address))
    return Corpus(documents)


def _target(page_url: str, href: str) -> str:
    """Where a result's link leads, seen through the search engine's own redirect."""
    fields = parse_qs(href.partition("?")[2]) if href.startswith("/") else {}
    wrapped = [value for name in ("q", "url", "uddg") for value in fields.get(name, ()) if value.startswith("http")]
    with suppress(ValueError):
        return wrapped[0] if wrapped else urljoin(page_url, href)
    return href
