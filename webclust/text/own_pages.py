"""Documents without their template, without a second copy of all their text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise
from operator import not_
from typing import NamedTuple, overload

import numpy as np

from webclust.records import Document
from webclust.text.templates import Template

MOST_KEPT = 5_000  # own texts that are kept. Any further one is put together from its page when it is needed


class _Page(NamedTuple):
    """A whole document, its own title, whether each of its lines is its own, and perhaps the document they make."""

    whole: Document
    title: str
    is_own: bytes
    kept: Document | None = None

    def own(self) -> Document:
        if self.kept:
            return self.kept
        text = self.whole.text
        if not all(self.is_own):
            text = "\n".join(compress(text.split("\n"), self.is_own))
        return Document(self.whole.id, self.title, text, self.whole.url)


class OwnPages(Sequence[Document]):
    """A sequence of documents with only their own titles and lines, and without emphasis or headings."""

    def __init__(self, pages: list[_Page], template: Template) -> None:
        self._pages = pages
        self._template = template

    @classmethod
    def of(cls, documents: Iterable[Document], template: Template) -> "OwnPages":
        pages: list[_Page] = []
        for whole in documents:
            is_own = template.own_lines(whole.text)
            title = template.title(whole.title)
            is_worth_keeping = len(pages) < MOST_KEPT or all(is_own)  # a page that is all its own shares its text
            kept = _Page(whole, title, is_own).own() if is_worth_keeping else None
            pages.append(_Page(whole, title, is_own, kept))
        return cls(pages, template)

    def __len__(self) -> int:
        return len(self._pages)

    def __iter__(self) -> Iterator[Document]:
        return map(_Page.own, self._pages)

    @overload
    def __getitem__(self, position: int) -> Document: ...
    @overload
    def __getitem__(self, position: slice) -> "OwnPages": ...
    def __getitem__(self, position: int | slice) -> "Document | OwnPages":
        if isinstance(position, slice):
            return OwnPages(self._pages[position], self._template)
        return self._pages[position].own()

    @property
    def titles(self) -> list[str]:
        return [page.title for page in self._pages]

    def with_markup(self) -> list[Document]:
        """The documents with their emphasis and headings, which take time to carry over."""
        return [self._template.strip(page.whole) for page in self._pages]

    def template_lines(self) -> list[list[str]]:
        """The lines that were taken out of each document."""
        return [list(compress(page.whole.text.split("\n"), map(not_, page.is_own))) for page in self._pages]

    def select(self, positions: Iterable[int]) -> "OwnPages":
        """The documents at these positions."""
        return OwnPages([self._pages[position] for position in positions], self._template)

    def in_batches(self, n_characters: int) -> list["OwnPages"]:
        """The documents in order, in one or more batches of about so many characters."""
        batch_numbers = np.cumsum([len(page.whole.text) for page in self._pages]) // n_characters
        starts = np.flatnonzero(np.diff(batch_numbers)) + 1
        return [self[start:end] for start, end in pairwise([0, *starts.tolist(), len(self)])]

    def emptied(self, positions: Iterable[int]) -> "OwnPages":
        """The same documents, where those at these positions have no title and no text."""
        pages = list(self._pages)
        for position in positions:
            pages[position] = _Page(Document(pages[position].whole.id), "", b"")
        return OwnPages(pages, self._template)
