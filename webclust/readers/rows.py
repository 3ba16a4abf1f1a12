"""From a table's rows to documents or tag triples, whether the table was a file or is in memory."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from webclust import limits
from webclust.errors import InputError
from webclust.readers.columns import TAG_COLUMNS, Columns, plain_name, values
from webclust.readers.files import File, Request
from webclust.readers.markup import one_line, parse_page, plain_text
from webclust.readers.tables import Table, parse_table
from webclust.readers.tags import Triples, to_triples
from webclust.records import Corpus, Document

_WHOLE_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|title)\b", re.IGNORECASE)
_MIME_TYPE = re.compile(r"(?:text|image|application|font|video|audio)/[\w.+-]+(?:; ?\w+=\S+)*")
_PROSE = re.compile(r"[\u4e00-\u9fff]{2}|(?<!\S)[^\W\d_]+[,.]?(?!\S)")  # about one match for each word
_UNNAMED = re.compile(r"|__index_level_\d+__")  # pandas' index


def read_table(file: File, request: Request) -> Corpus[Document] | Triples:
    return from_table(file, parse_table(file, request.tables), request.tables)


def from_table(file: File, table: Table, wanted: Sequence[Columns], row_ids: Sequence[str] = ()) -> Any:
    """What the table holds. With `row_ids` no row is dropped, so that the result lines up with the caller's data."""
    fitting = {"user" in columns.names: columns for columns in wanted if columns.find(table.cells)}
    if not fitting:
        raise wanted[0].missing(list(table.cells))
    tags, documents = fitting.get(True), fitting.get(False)
    # Articles may list their tags too: a table is of triples if it says who tagged, or has no text to cluster.
    if tags and (not documents or ("user" in tags.find(table.cells) and "text" not in documents.find(table.cells))):
        return to_triples(file, table, tags)
    return _documents(file, table, fitting[False], row_ids)


def _documents(file: File, table: Table, columns: Columns, row_ids: Sequence[str]) -> Corpus[Document]:
    if len(table.places) > limits.MAX_ITEMS:
        raise InputError(f"more than {limits.MAX_ITEMS:,} documents, which is the limit; split it")
    roles = columns.find(table.cells)
    ids, titles, urls = (table.column(roles.get(role, [])) for role in ("id", "title", "url"))
    texts, roles["text"] = _texts(table, roles.get("text", []))
    shown = {plain_name(roles[role][0]) for role in ("id", "title", "text", "url") if roles.get(role)}
    others = [name for name in table.cells if plain_name(name) not in shown and not _UNNAMED.fullmatch(name)]
    if not roles["text"]:  # a list of links says what they are about in its tags, as bookmarks do
        tags = TAG_COLUMNS.present(others).get("tags", [])
        texts = [text.replace("|", ", ") for text in table.column(tags)]
        if "title" not in columns.chosen:
            _refuse_unnamed_text(table, titles, set(others).difference(tags, *roles.values()))
    documents = {}
    for row, (id, title, text, url) in enumerate(zip(ids, titles, texts, urls, strict=True)):
        id = id or (row_ids[row] if row_ids else str(row + 1))
        try:
            if not (title or text or row_ids):
                raise InputError("no title or text")
            page = parse_page(text, id, url) if _WHOLE_PAGE.match(text) else Document(id, "", plain_text(text), url)
            documents[row] = replace(page, title=one_line(plain_text(title))) if title else page
        except InputError as error:
            file.skip(f"{table.unit}{table.places[row]}", str(error))
            documents |= {row: Document(id, url=url)} if row_ids else {}
    kept = {name: values([table.cells[name][row] for row in documents], table.is_european) for name in others}
    labels, queries = (table.column(roles.get(role, [])) for role in ("class", "query"))
    classes, groups = ([column[row] or None for row in documents] for column in (labels, queries))
    return Corpus(list(documents.values()), classes, groups, columns=kept)


def _texts(table: Table, headings: list[str]) -> tuple[list[str], list[str]]:
    """Each row's first text under these headings, and the headings that gave any. A crawler's MIME types are none."""
    texts, used = [""] * len(table.places), []
    for heading in headings:
        cells = [("" if _MIME_TYPE.fullmatch(cell) else cell) for cell in table.column([heading])]
        texts = [text or cell for text, cell in zip(texts, cells, strict=True)]
        used += [heading] if any(cells) else []
    return texts, used


def _refuse_unnamed_text(table: Table, titles: list[str], others: set[str]) -> None:
    """Clustering a survey by its Name column, when its Feedback column has the text, would be quietly wrong."""

    def words(cells: Sequence[object]) -> int:
        return sum(len(_PROSE.findall(cell[:2000])) for cell in cells[:50] if isinstance(cell, str))

    n_words, heading = max(((words(table.cells[name]), name[:40]) for name in others), default=(0, ""))
    if n_words > max(1.5 * words(titles), 4 * len(titles[:50])):
        raise InputError(
            f"the text seems to be in the column {heading!r}; rename that to 'text' or say --column text "
            f"{heading!r}, or say --column title NAME to use the title alone (in Python, columns=)"
        )
