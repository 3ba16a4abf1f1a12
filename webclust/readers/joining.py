"""From the parts that files gave to one corpus: its kind, the files that belong, and their ids and classes."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from webclust.readers.columns import values
from webclust.readers.files import Kind, Request, suffix
from webclust.readers.formats import FEED, PAGE, PAGE_SUFFIXES, TABLE, TEXT, XML, Part
from webclust.readers.tags import Pairs, Triples, to_frame
from webclust.records import Corpus, Skipped, Tree, matcher

HETREC_TRIPLES = re.compile(r"(?:^|/)user_tagged[\w-]+\.dat$")

_SAVED_WITH_PAGE = re.compile(r"(.*?)[_.-](?:files|archivos|Dateien|fichiers)/")
_SIGN_OF_A_SITE = re.compile(
    r"(?:^|/)(?:(?:index|default)\.(?:x?html?|php|aspx?)|robots\.txt|sitemap\.xml|datapackage\.json"
    r"|(?:_static|_sources|wp-json|wp-content|wp-includes)/)",
    re.IGNORECASE,
)


def join(
    parts: list[Part], skipped: list[Skipped], request: Request, root: Path, exclude: Iterable[str], classes: Pairs
) -> Any:
    """A corpus or triples. Only now are all paths known, and with them the ids and classes."""
    is_excluded, names, kept = matcher(exclude), {part.name for part in parts}, []
    n = Counter(part.format for part in parts if not is_excluded(part.name) and suffix(part.name) != ".svg")
    stems = {part.name.rpartition(".")[0] for part in parts if part.format == PAGE}
    n_sources = sum(part.format == TEXT and part.name.rpartition(".")[0] in stems for part in parts)
    has_sign = n_sources > n[PAGE] / 2 or any(map(_SIGN_OF_A_SITE.search, [*names, *dict(skipped)]))
    is_site = has_sign and n[PAGE] >= max(2, n[TEXT] - n_sources)
    kind = request.kind or ("documents" if is_site else _commonest_kind(n, parts))
    only_pages = is_site and kind == "documents" and not request.tables[0].chosen
    # HetRec ships its triples twice, the second time with timestamps.
    twins = sorted(filter(HETREC_TRIPLES.search, names), key=len)[1:]
    for part in parts:
        # "Save complete page" puts a page's frames and advertisements in a folder named after it.
        if (page := _SAVED_WITH_PAGE.match(part.name)) and any(page[1] + ending in names for ending in PAGE_SUFFIXES):
            skipped.append(Skipped(part.name, "part of a saved page, not a page itself"))
        elif only_pages and part.format != PAGE and (part.found or part.format in (TABLE, XML)):
            skipped.append(Skipped(part.name, f"{part.format} in a site's folder, of which only the pages are read"))
        elif part.name in twins or (part.found and _kind_of(part.found) != kind):
            skipped.append(Skipped(part.name, f"{part.format} that adds nothing to the other files' {kind}"))
        else:
            kept += [part] if part.found else []
            skipped += part.skipped
    wrapper: Any = os.path.commonprefix([part.name.split("/")[:-1] for part in kept])  # noqa: RUF071 (lists of folders)

    def id_of(name: str) -> str:
        """The path below the folders that merely wrap everything."""
        steps: Any = name.split("/")
        return "/".join(steps[len(os.path.commonprefix([steps[:-1], wrapper or []])) :])  # noqa: RUF071

    excluded = {part.name for part in kept if is_excluded(part.name) or is_excluded(id_of(part.name))}
    skipped = [Skipped(id_of(id), reason) for id, reason in [*skipped, *((name, "excluded") for name in excluded)]]
    skipped.sort(key=lambda entry: entry.id.partition(", ")[0])  # the rows of one file stay in their order
    several, kept = len({part.name for part in kept}) > 1, [part for part in kept if part.name not in excluded]
    if kind != "tags":
        return replace(_corpus(kept, id_of, several, kind), skipped=skipped, root=root).tidied(exclude)
    for part in (part for part in kept if part.format == "bookmarks"):  # their user is named after the file
        part.found.rows[:] = [(id_of(user), *rest) for user, *rest in part.found.rows]
    return to_frame([part.found for part in kept], skipped, exclude, classes)


def _commonest_kind(n: Counter[str], parts: list[Part]) -> Kind:
    if n[XML] > n[PAGE] + n[FEED] and n[XML] >= max(n[TABLE], n[TEXT]):
        return "trees"
    return "tags" if not n[PAGE] and any(isinstance(part.found, Triples) for part in parts) else "documents"


def _kind_of(found: Any) -> Kind:
    return "tags" if isinstance(found, Triples) else "trees" if isinstance(found[0], Tree) else "documents"


def _corpus(parts: list[Part], id_of: Callable[[str], str], several: bool, kind: Kind) -> Corpus[Any]:
    items, labels, groups, files = (list[Any]() for _ in range(4))
    total = sum(len(part.found) for part in parts)
    for name, saved, _, found, _ in parts:
        path, size = id_of(name), len(found)
        for item in found:
            is_named_after_file = item.id == name or item.id.startswith(f"{name}#")
            id = path + item.id[len(name) :] if is_named_after_file else f"{path}#{item.id}" if several else item.id
            items.append(replace(item, id=id))
            files.append(saved if item.id == name else None)
        folder = path.partition("/")[0] if "/" in path else None
        labels += found.labels if any(found.labels or ()) else [folder] * size
        groups += found.groups or [path if kind == "trees" and total > len(parts) else None] * size
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.found.columns):
        cells = [cell for part in parts for cell in part.found.columns.get(name, [None] * len(part.found))]
        is_mixed = len({isinstance(cell, str) for cell in cells if cell is not None}) > 1  # numbers in only some files
        columns[name] = values(cells) if is_mixed else cells
    return Corpus(items, labels, groups, columns=columns, files=files)
