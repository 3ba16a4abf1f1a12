"""Which of a folder's files belong together: the kind of record that they give, and those that are left out."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from webclust.readers.files import Kind, Request, suffix
from webclust.readers.formats import FEED, PAGE, PAGE_SUFFIXES, TABLE, TEXT, XML, Part
from webclust.readers.tags import Triples
from webclust.records import Skipped, Tree

HETREC_TRIPLES = re.compile(r"(?:^|/)user_tagged[\w-]+\.dat$")

_SAVED_WITH_PAGE = re.compile(r"(.*?)[_.-](?:files|archivos|Dateien|fichiers)/")
_SIGN_OF_A_SITE = re.compile(
    r"(?:^|/)(?:(?:index|default)\.(?:x?html?|php|aspx?)|robots\.txt|sitemap\.xml|datapackage\.json"
    r"|(?:_static|_sources|wp-json|wp-content|wp-includes)/)",
    re.IGNORECASE,
)


def sift(
    parts: list[Part], skipped: list[Skipped], request: Request, is_excluded: Callable[[str], object]
) -> tuple[Kind, list[Part]]:
    """The kind of record that the source holds, and the parts that give it. The rest are added to `skipped`."""
    names = {part.name for part in parts}
    # What the source mostly is decides its kind. A site's icons are XML, and would outvote its pages.
    n_files = Counter(part.format for part in parts if not is_excluded(part.name) and suffix(part.name) != ".svg")
    is_site = _is_site(parts, n_files, [*names, *(entry.id for entry in skipped)])
    kind = request.kind or ("documents" if is_site else _commonest_kind(parts, n_files))
    only_pages = is_site and kind == "documents" and not request.names_columns
    # HetRec ships its triples twice, the second time with timestamps.
    second_copies = sorted(filter(HETREC_TRIPLES.search, names), key=len)[1:]

    kept = []
    for part in parts:
        if _is_saved_with_page(part.name, names):
            skipped.append(Skipped(part.name, "part of a saved page, not a page itself"))
        elif only_pages and part.format != PAGE and (part.found or part.format in (TABLE, XML)):
            skipped.append(Skipped(part.name, f"{part.format} in a site's folder, of which only the pages are read"))
        elif part.name in second_copies or (part.found and _kind_of(part.found) != kind):
            skipped.append(Skipped(part.name, f"{part.format} that adds nothing to the other files' {kind}"))
        else:
            skipped += part.skipped
            if part.found:
                kept.append(part)
    return kind, kept


def _is_site(parts: list[Part], n_files: Counter[str], names: list[str]) -> bool:
    """Whether the folder is mostly pages, and has a file that only sites have or the pages' sources beside them."""
    page_stems = {part.name.rpartition(".")[0] for part in parts if part.format == PAGE}
    n_sources = sum(part.format == TEXT and part.name.rpartition(".")[0] in page_stems for part in parts)
    is_mostly_pages = n_files[PAGE] >= max(2, n_files[TEXT] - n_sources)
    return is_mostly_pages and (n_sources > n_files[PAGE] / 2 or any(map(_SIGN_OF_A_SITE.search, names)))


def _is_saved_with_page(name: str, names: set[str]) -> bool:
    """A browser's "Save complete page" puts a page's frames and advertisements in a folder named after it."""
    folder = _SAVED_WITH_PAGE.match(name)
    return folder is not None and any(folder[1] + ending in names for ending in PAGE_SUFFIXES)


def _commonest_kind(parts: list[Part], n_files: Counter[str]) -> Kind:
    if n_files[XML] > n_files[PAGE] + n_files[FEED] and n_files[XML] >= max(n_files[TABLE], n_files[TEXT]):
        return "trees"
    if not n_files[PAGE] and any(isinstance(part.found, Triples) for part in parts):
        return "tags"
    return "documents"


def _kind_of(found: Any) -> Kind:
    if isinstance(found, Triples):
        return "tags"
    return "trees" if isinstance(found[0], Tree) else "documents"
