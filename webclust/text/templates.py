"""What a site repeats on its pages: menus, footers, and its name in their titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, pairwise
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.records import Document, Spans
from webclust.text.site_names import LONGEST_TITLE, find_site_names, prefixes_of, suffixes_of
from webclust.text.tokens import numbered

FEWEST_PAGES = 3  # a line on this many different pages is a site's, not a page's
MOST_PAGES = 5_000  # that are read to find the template
COPIED_SHARE = 1 / 3  # a page is a version of those with its subject if they have this share of its lines' weight
SENTENCE_LENGTH = 30  # characters; a shorter line may be a date or a counter

_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Template:
    """The lines that sites repeat, and what they put before and after a title, each with its separator."""

    lines: frozenset[str] = frozenset()
    prefixes: frozenset[str] = frozenset()
    suffixes: frozenset[str] = frozenset()

    def state(self) -> dict[str, list[str]]:
        """JSON values, from which `restore` makes the template again."""
        return {name: sorted(texts) for name, texts in vars(self).items()}

    @classmethod
    def restore(cls, state: dict[str, list[str]]) -> "Template":
        return cls(**{name: frozenset(texts) for name, texts in state.items()})

    def title(self, title: str) -> str:
        """A title without its site's name, unless that is all of it."""
        suffix = max(self.suffixes.intersection(suffixes_of(title)), key=len, default="")
        title = title.removesuffix(suffix) or title
        prefix = max(self.prefixes.intersection(prefixes_of(title)), key=len, default="")
        return title.removeprefix(prefix) or title

    def own_lines(self, text: str) -> bytes:
        """For each line of a text, 1 if it is the text's own and 0 if it is the template's."""
        return bytes([line not in self.lines for line in text.split("\n")])

    def strip(self, document: Document) -> Document:
        """The document's own title and text, with its emphasis and headings."""
        lines = document.text.split("\n")
        is_kept = list(self.own_lines(document.text))
        own = Document(document.id, self.title(document.title), "\n".join(compress(lines, is_kept)), document.url)
        if not document.emphasis and not document.headings:
            return own
        widths = np.array([len(line) + 1 for line in lines])
        old_line_starts = np.append(0, np.cumsum(widths))
        new_line_starts = np.append(0, np.cumsum(widths * is_kept))

        def moved(spans: Spans) -> Spans:
            """The spans as offsets into the new text. One within a line of the template shrinks to nothing."""
            offsets = np.interp(spans, old_line_starts, new_line_starts).round().astype(int)
            offsets = offsets.clip(max=len(own.text))
            return tuple((start, end) for start, end in offsets.tolist() if start < end)

        return replace(own, emphasis=moved(document.emphasis), headings=moved(document.headings))


def find_template(documents: Sequence[Document]) -> Template:
    """The templates of all the sites among these documents, whatever their order."""
    pages = sorted(documents, key=_as_if_at_random)[:MOST_PAGES]
    lines, has_line = _table_of_lines(pages)
    n_different_pages = _count_without_copies([page.title for page in pages], lines, has_line)
    repeated = np.flatnonzero(n_different_pages >= FEWEST_PAGES)

    marks = {}
    for page, numbers in zip(pages, _columns_by_row(has_line[:, repeated]), strict=True):
        host = page.url.split("/")[2:3]
        marks[page.title] = [*numbers.tolist(), *host]
    return Template(frozenset(lines[number] for number in repeated), *find_site_names(marks))


def _as_if_at_random(page: Document) -> tuple[int, str, str, str]:
    """A key that shuffles pages, into the same order whatever order they came in."""
    return crc32(page.text.encode(errors="replace")), page.title, page.text, page.url


def _table_of_lines(pages: list[Document]) -> tuple[list[str], sparse.csr_array]:
    """The different lines that are not blank, and a table of pages by lines with an entry where a page has one."""
    number_of = defaultdict[str, int](count().__next__)
    numbers: list[int] = []
    row_starts = [0]
    for page in pages:
        lines = filter(None, page.text.split("\n"))
        numbers += set(map(number_of.__getitem__, lines))
        row_starts.append(len(numbers))
    entries = (np.ones(len(numbers), bool), np.array(numbers, int), row_starts)
    return list(number_of), sparse.csr_array(entries, shape=(len(pages), len(number_of)))


def _columns_by_row(table: sparse.csr_array) -> list[np.ndarray]:
    return [table.indices[start:end] for start, end in pairwise(table.indptr.tolist())]


def _count_without_copies(titles: list[str], lines: list[str], has_line: sparse.csr_array) -> np.ndarray:
    """How many pages have each line. Copies and versions of a page count as one, since what they share is its content.

    A page is a version if earlier pages with its subject have much of it. A line weighs its length divided by the
    number of pages that have it, so that a large site's menus weigh next to nothing.
    """
    page, line = has_line.nonzero()
    n_pages = np.bincount(line, minlength=len(lines))
    _, subjects = numbered(_subjects(titles, lines, has_line, n_pages))
    is_copied = pd.DataFrame({"subject": subjects[page], "line": line}).duplicated().to_numpy()

    weights = np.fromiter(map(len, lines), float) / n_pages
    copied_weights = np.bincount(page, weights[line] * is_copied)
    whole_weights = np.bincount(page, weights[line])
    is_version = copied_weights >= COPIED_SHARE * whole_weights
    n_copies = np.bincount(line[is_copied & is_version[page]], minlength=len(lines))
    return n_pages - n_copies


def _subjects(titles: list[str], lines: list[str], has_line: sparse.csr_array, n_pages: np.ndarray) -> list[str]:
    """For each page, a key that its versions share: the word of its title that the fewest titles have.

    The name of a site or an edition is in many titles, and a version's number is no word, so neither is chosen.
    A page without a title is told by a sentence that no other page has, if it has one.
    """
    words_by_title = [set(_LETTERS.findall(title[:LONGEST_TITLE])) for title in titles]
    n_titles = Counter(chain.from_iterable(words_by_title))
    subjects = []
    for words, numbers in zip(words_by_title, _columns_by_row(has_line), strict=True):
        if words:
            subjects.append(min(words, key=lambda word: (n_titles[word], word)))
        else:
            own_lines = [lines[number] for number in numbers[n_pages[numbers] == 1].tolist()]
            own_sentences = [line for line in own_lines if len(line) > SENTENCE_LENGTH]
            subjects.append(max(own_sentences, default=""))
    return subjects
