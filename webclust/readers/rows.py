"""From a table's rows to documents or tag triples, whether the table was a file or is in memory."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import unescape

from webclust import limits
from webclust.errors import InputError
from webclust.readers.columns import Columns, cell_text, plain_name
from webclust.readers.files import File, Request
from webclust.readers.markup import one_line, parse_page, plain_text
from webclust.readers.prose import profile
from webclust.readers.table import Table
from webclust.readers.tables import parse_table
from webclust.readers.tags import Triples, to_triples
from webclust.readers.text_columns import COPY_SHARE, choose
from webclust.readers.values import values
from webclust.records import Corpus, Document, Reading

_WHOLE_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|title)\b", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_PANDAS_INDEX = re.compile(r"|__index_level_\d+__")


def read_table(file: File, request: Request) -> Corpus[Document] | Triples:
    """A document for each row of a file, or its tag triples."""
    return from_table(file, parse_table(file, request.tables), request)


def from_table(file: File, table: Table, request: Request, row_ids: Sequence[str] = ()) -> Corpus[Document] | Triples:
    """What the table holds. With `row_ids` no row is dropped, so that the result lines up with the caller's data."""
    if request.tags and request.tags.fits(table.cells) and _is_of_tags(table, request.tags, request.documents):
        return to_triples(file, table, request.tags)
    if not request.documents or not request.documents.fits(table.cells):
        raise request.tables[0].missing(list(table.cells))
    if len(table.places) > limits.MAX_ITEMS:
        raise InputError(f"more than {limits.MAX_ITEMS:,} documents, which is the limit; split it")
    if not table.places and not row_ids:
        return Corpus([])
    return _documents(file, table, choose(table, request.documents), row_ids)


def _is_of_tags(table: Table, tags: Columns, documents: Columns | None) -> bool:
    """Articles may list their tags too. A table is of triples if it has no text, nor titles that nobody tagged."""
    if documents is None:
        return True
    document_roles = documents.present(table.cells)
    tag_roles = tags.present(table.cells)
    if "text" in document_roles or ("title" in document_roles and "user" not in tag_roles):
        return False
    if "tag" in tag_roles:  # a row for each assignment
        return True
    taken = {heading for headings in tag_roles.values() for heading in headings}
    return not any(profile(cells).is_prose for heading, cells in table.cells.items() if heading not in taken)


def _documents(file: File, table: Table, reading: Reading, row_ids: Sequence[str]) -> Corpus[Document]:
    """A document for each row, with its class, its query and the columns that were not read."""
    roles = reading.columns
    ids = table.column(roles.get("id", []))
    titles = table.column(roles.get("title", []))
    urls = table.column(roles.get("url", []))
    text_columns = [table.cells[heading] for heading in roles.get("text", [])]
    placeholders = set(reading.placeholders)
    is_in_memory = bool(row_ids)

    documents = {}  # by row
    for row, place in enumerate(table.places):
        id = ids[row] or (row_ids[row] if is_in_memory else str(row + 1))
        texts = [cell_text(column[row]) for column in text_columns]
        try:
            if not (titles[row] or any(texts) or is_in_memory):
                raise InputError("no title or text")
            page = _joined([text for text in texts if text and text not in placeholders])
            title = one_line(plain_text(titles[row])) or page.title
            documents[row] = Document(id, title, page.text, urls[row], page.emphasis, page.headings)
        except InputError as error:
            file.skip(f"{table.unit}{place}", str(error))
            if is_in_memory:
                documents[row] = Document(id, url=urls[row])

    read = {heading for role in ("id", "title", "text", "url") for heading in roles.get(role, [])}
    others = {}
    for heading, cells in table.cells.items():
        is_tags = plain_name(heading) == "tags"  # they may stand in for a text, and are still worth grouping by
        if (is_tags or heading not in read) and not _PANDAS_INDEX.fullmatch(heading):
            others[heading] = values([cells[row] for row in documents], table.delimiter, keeps_text=is_in_memory)
    labels = table.column(roles.get("class", []))
    queries = table.column(roles.get("query", []))
    return Corpus(
        list(documents.values()),
        labels=[labels[row] or None for row in documents],
        groups=[queries[row] or None for row in documents],
        columns=others,
        positional=[not ids[row] for row in documents],
        reading=reading,
    )


def _joined(cells: list[str]) -> Document:
    """One text from a row's cells, less any that repeats those before it, as an excerpt or a copy in HTML does."""
    joined = Document("")
    for cell in cells:
        if cell.startswith("&lt;") and cell.endswith("&gt;"):  # HTML that was escaped as a whole, as Reddit's is
            cell = unescape(cell)
        page = parse_page(cell, "") if _WHOLE_PAGE.match(cell) else Document("", text=plain_text(cell))
        if not joined.text:
            joined = page
        elif not _repeats(page.text, joined.text):
            joined = replace(joined, text=f"{joined.text}\n{page.text}")
    return joined


def _repeats(text: str, earlier: str) -> bool:
    """Whether an earlier text has nearly all the words of this one."""
    own = set(_WORD.findall(text.lower()))
    return len(own.intersection(_WORD.findall(earlier.lower()))) >= COPY_SHARE * len(own)
