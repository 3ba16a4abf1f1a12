"""Search results and other short documents: from tables, AMBIENT-style collections and saved result pages."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from urllib.parse import parse_qs, urljoin

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from webclust import limits
from webclust.errors import InputError
from webclust.readers.markup import parse_page, strip_markup
from webclust.readers.sources import SourceFile
from webclust.readers.tables import Columns, Row, cell_text, read_rows
from webclust.records import Corpus, Document, Skipped

_NAMES = {
    "id": "id docid documentid resultid pageid 编号 序号 編號 序號",
    "title": "title headline heading pagetitle name subject titulo título 标题 题目 网页标题 名称 標題 題目",
    "text": "text content body snippet abstract summary description extract excerpt contents desc html texto contenido "
    "resumen descripción descripcion 正文 内容 文本 摘要 简介 描述 片段 內容 簡介",
    "url": "url link href uri address enlace 网址 链接 地址 网页链接 網址 連結 鏈接",
    "class": "class label category subtopic topic clase categoría categoria 类别 分类 类 主题 類別 分類 主題",
    "query": "query searchquery searchterm keyword consulta 查询 查询词 搜索词 检索词 关键词 关键字 查詢 關鍵詞 關鍵字",
}
DOCUMENT_COLUMNS = Columns({role: names.split() for role, names in _NAMES.items()}, [("title", "text")])
COLLECTION_FILES = ("results.txt", "docs.txt", "topics.txt", "subtopics.txt", "strel.txt")

_WHOLE_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|title)\b", re.IGNORECASE)


def to_document(id: str, title: str, text: str, url: str = "") -> Document:
    """A document from text that may hold a snippet's markup, or be a whole page."""
    if _WHOLE_PAGE.match(text):
        page = parse_page(text, id, url)
        return replace(page, title=strip_markup(title) or page.title)
    return Document(id, strip_markup(title), strip_markup(text), url)


def from_rows(name: str, rows: Iterable[Row], skipped: list[Skipped], keep_blank: bool = False) -> Corpus[Document]:
    """One document a row. A row without an id is known by its number."""
    documents, labels, groups = [], [], []
    for number, (where, row) in enumerate(rows, 1):
        if number > limits.MAX_ITEMS:
            raise InputError(f"more than {limits.MAX_ITEMS:,} documents, which is the limit; split it")
        id, title, text, url, label, query = (cell_text(row.get(role)) for role in _NAMES)
        try:
            if not (title or text or keep_blank):
                raise InputError("no title or text")
            documents.append(to_document(id or str(number), title, text, url))
        except InputError as error:
            skipped.append(Skipped(name, f"{where}: {error}"))
            continue
        labels.append(label or None)
        groups.append(query or None)
    return Corpus(documents, labels, groups, skipped)


def read_table(file: SourceFile, columns: Columns = DOCUMENT_COLUMNS) -> Corpus[Document]:
    skipped: list[Skipped] = []
    return from_rows(file.id, read_rows(file, columns, skipped), skipped)


def read_collection(files: Mapping[str, SourceFile]) -> Corpus[Document]:
    """AMBIENT, ODP-239 or MORESQUE. Result "3.17" answers topic 3, and its class is its first subtopic."""
    corpus = read_table(files.get("results.txt") or files["docs.txt"])

    def pairs(name: str, keys: list[str], values: list[str]) -> dict[str, str]:
        rows = read_rows(files[name], Columns({"key": keys, "value": values}, [["key"], ["value"]]), corpus.skipped)
        return {cell_text(row["key"]): cell_text(row["value"]) for _, row in reversed(list(rows))}

    queries = pairs("topics.txt", ["id"], ["description"])
    subtopics = pairs("strel.txt", ["resultid", "docid"], ["subtopicid"]) if "strel.txt" in files else {}
    topics = [document.id.partition(".")[0] for document in corpus]
    return replace(
        corpus,
        labels=[subtopics.get(document.id) for document in corpus],
        groups=[strip_markup(queries.get(topic, topic)).replace("_", " ") for topic in topics],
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
        text = parse_page(f"<body>{markup.replace(title, ' ', 1)}".replace("<td", " <td"), "").text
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
