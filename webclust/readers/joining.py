"""From the parts that files gave to one corpus: its kind, the files that belong, and their ids and classes."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from webclust.readers.columns import values
from webclust.readers.files import Kind, Request, suffix
from webclust.readers.formats import PAGE, PAGE_SUFFIXES, TABLE, TEXT, XML, Part
from webclust.readers.tags import Triples
from webclust.records import Corpus, Skipped, matcher

_SAVED_WITH_PAGE = re.compile(r"(.*?)[_.-](?:files|archivos|Dateien|fichiers)/")
_SIGN_OF_A_SITE = re.compile(
    r"(?:^|/)(?:(?:index|default)\.(?:x?html?|php|aspx?)|robots\.txt|sitemap\.xml|datapackage\.json"
    r"|(?:_static|_sources|wp-json|wp-content|wp-includes)/)",
    re.IGNORECASE,
)


class Layout:
    """Ids from paths, seeing through folders that merely wrap everything."""

    def __init__(self, names: Iterable[str]) -> None:
        self.wrapper = os.path.commonprefix([name.split("/")[:-1] for name in names])  # noqa: RUF071

    def id(self, name: str) -> str:
        """The path below the wrapping folders."""
        parts = name.split("/")
        return "/".join(parts[len(os.path.commonprefix([parts[:-1], self.wrapper or []])) :])  # noqa: RUF071

    def listed(self, skipped: Iterable[Skipped]) -> list[Skipped]:
        """What was skipped, by file; the rows of one file stay in their order."""
        return sorted(
            (Skipped(self.id(id), reason) for id, reason in skipped), key=lambda entry: entry.id.split(", ")[0]
        )


def choose_kind(parts: list[Part], request: Request) -> Kind:
    """What was asked for, or else what most files hold. Feeds and bookmark exports count as documents."""
    n = Counter(part.format for part in parts if suffix(part.name) != ".svg")
    if request.kind or _is_site(parts, []):
        return request.kind or "documents"
    if n[XML] > n[PAGE] + n["a feed"] and n[XML] >= max(n[TABLE], n[TEXT]):
        return "trees"
    return "tags" if not n[PAGE] and any(isinstance(part.found, Triples) for part in parts) else "documents"


def _is_site(parts: list[Part], skipped: list[Skipped]) -> bool:
    n = Counter(part.format for part in parts)
    return n[PAGE] >= max(2, n[TEXT]) and any(_SIGN_OF_A_SITE.search(entry[0]) for entry in (*parts, *skipped))


def join(
    parts: list[Part], skipped: list[Skipped], kind: Kind, root: Path, exclude: Iterable[str], whole: bool
) -> Corpus[Any]:
    """Only now are all paths known, and with them the ids and classes. A site gives only its pages, unless `whole`."""
    is_excluded, names, kept = matcher(exclude), {part.name for part in parts}, []
    only_pages = not whole and _is_site([part for part in parts if not is_excluded(part.name)], skipped)
    for part in parts:
        # "Save complete page" puts a page's frames and advertisements in a folder named after it.
        if (page := _SAVED_WITH_PAGE.match(part.name)) and any(page[1] + ending in names for ending in PAGE_SUFFIXES):
            skipped.append(Skipped(part.name, "part of a saved page, not a page itself"))
        elif only_pages and part.format != PAGE and (part.found or part.format in (TABLE, XML)):
            skipped.append(Skipped(part.name, f"{part.format} in a site's folder, of which only the pages are read"))
        elif isinstance(part.found, Triples) or (part.found and hasattr(part.found[0], "url") == (kind == "trees")):
            skipped.append(Skipped(part.name, f"{part.format} that holds no {kind}, as the other files do"))
        else:
            kept += [part] if part.found else []
            skipped += part.skipped
    sources = {part.name for part in kept}
    layout, total = Layout(sources), sum(len(part.found) for part in kept)
    items, labels, groups, files, columns = list[Any](), list[Any](), list[Any](), list[Any](), dict[str, list[Any]]()
    for name, saved, _, found, _ in kept:
        path, size = layout.id(name), len(found)
        if is_excluded(name) or is_excluded(path):
            skipped.append(Skipped(name, "excluded"))
            continue
        for column, cells in found.columns.items():
            if column not in columns:
                columns[column] = [None] * total
            columns[column][len(items) : len(items) + size] = cells
        for item in found:
            files.append(saved if item.id == name else None)
            if item.id == name or item.id.startswith(f"{name}#"):
                items.append(replace(item, id=path + item.id[len(name) :]))
            else:
                items.append(replace(item, id=f"{path}#{item.id}") if len(sources) > 1 else item)
        labels += (
            found.labels if any(found.labels or ()) else [path.rpartition("/")[0].partition("/")[0] or None] * size
        )
        groups += found.groups or [path if kind == "trees" and total > len(kept) else None] * size
    if len(sources) > 1:  # a column is of numbers only if it is so in every file
        columns = {name: values(cells) if len({*map(type, cells)}) > 2 else cells for name, cells in columns.items()}
    columns = {name: cells[: len(items)] for name, cells in columns.items()}
    return Corpus(items, labels, groups, layout.listed(skipped), columns, None, root, files).tidied(exclude)
