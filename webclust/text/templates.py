"""What a site repeats on its pages: menus, footers, and its name in their titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, filterfalse
from zlib import crc32

import numpy as np

from webclust.records import Document

_FEWEST_PAGES = 3  # what this many different pages have is a site's, not a page's
_MOST_PAGES = 5_000  # that are read to find it
_MOST_OF_SITE = 0.6  # the share of a site's titles that bear its name
_SENTENCE = 30  # characters
_SEPARATOR = re.compile(r"\s[-–—·•»«>/]+\s|\s?(?:[|｜]|::)\s?|:\s|(?<=[^\0-\u2e7f])[-_—]+")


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
        """A title without its site's name."""
        title = title.removesuffix(max(self.suffixes.intersection(_ends(title)[1]), key=len, default="")) or title
        return title.removeprefix(max(self.prefixes.intersection(_ends(title)[0]), key=len, default="")) or title

    def split(self, document: Document) -> tuple[Document, Document]:
        """A document's own title and text, and the template's lines in it. Neither has emphasis."""
        lines, is_repeated = document.text.split("\n"), self.lines.__contains__
        own = Document(
            document.id, self.title(document.title), "\n".join(filterfalse(is_repeated, lines)), document.url
        )
        return own, Document(document.id, text="\n".join(filter(is_repeated, lines)))

    def strip(self, document: Document) -> Document:
        """The document's own title and text, with its emphasis."""
        own = self.split(document)[0]
        if not document.emphasis:
            return own
        lines = document.text.split("\n")
        widths = np.array([[0, 0], *((len(line) + 1, (len(line) + 1) * (line not in self.lines)) for line in lines)])
        spans = np.interp(document.emphasis, *widths.cumsum(axis=0).T).round().clip(max=len(own.text)).astype(int)
        return replace(own, emphasis=tuple((start, end) for start, end in spans.tolist() if start < end))


def find_template(documents: Sequence[Document]) -> Template:
    """The templates of all the sites among these documents, whatever their order."""
    pages = sorted(documents, key=_shuffled)[:_MOST_PAGES]
    held = [set(page.text.split("\n")) - {""} for page in pages]
    holders = Counter(chain.from_iterable(held))
    # Near-copies count as one page, since what they share is their content. They have the same most telling line,
    # and the same start of a title or, without one, no sentence of their own.
    versions = defaultdict[tuple[str, str], set[str]](set)
    names = [
        _SEPARATOR.split(page.title[:300])[0]
        or max((line for line in lines if holders[line] == 1 and len(line) > _SENTENCE), default="")
        for page, lines in zip(pages, held, strict=True)
    ]
    namesakes = Counter(names)
    for name, lines in zip(names, held, strict=True):
        merits = [(len(line) / holders[line], line) for line in lines] if namesakes[name] > 1 else []
        versions[name, max(merits, default=(0, ""))[1]] |= lines
    repeated = {line for line, n in Counter(chain.from_iterable(versions.values())).items() if n >= _FEWEST_PAGES}
    # A site is known by its host or its lines.
    marks = {
        page.title: lines & repeated | set(page.url.split("/")[2:3]) for page, lines in zip(pages, held, strict=True)
    }
    return Template(frozenset(repeated), _site_names(marks, 0), _site_names(marks, 1))


def _shuffled(page: Document) -> tuple[int, str, str, str]:
    """A key that sorts pages as if at random, whatever order they came in."""
    return crc32(page.text.encode(errors="replace")), page.title, page.text, page.url


def _ends(title: str) -> tuple[list[str], list[str]]:
    """What could be a title's prefixes and its suffixes, shortest first."""
    cuts = list(_SEPARATOR.finditer(title[:300]))
    return [title[: cut.end()] for cut in cuts], [title[cut.start() :] for cut in reversed(cuts)]


def _site_names(marks: dict[str, set[str]], side: int) -> frozenset[str]:
    """The ends of titles that go with one site: most of its titles have them, and few others. A topic's do not."""
    titles, outermost = defaultdict[str, list[str]](list), {}
    for title in marks:
        for end in (ends := _ends(title)[side]):
            titles[end].append(title)
            outermost[end] = ends[0]
    sizes = Counter(chain.from_iterable(marks.values()))

    def is_sites(end: str, bearers: list[str]) -> bool:
        n = len(bearers)
        is_section = outermost[end] != end and n < _MOST_OF_SITE * max(len(titles[outermost[end]]), len(marks) / 2)
        if n < _FEWEST_PAGES or is_section:  # "BBC - Religions - " says more than "BBC - "
            return False
        shared = Counter(chain.from_iterable(marks[title] for title in bearers))
        if not shared:  # bare titles have only their number and their punctuation to go by
            return n > _MOST_OF_SITE * len(marks) or (side == 1 and "|" in end)
        return any(both >= _MOST_OF_SITE * max(n, sizes[mark]) for mark, both in shared.items())

    return frozenset(end for end, bearers in titles.items() if is_sites(end, bearers))
