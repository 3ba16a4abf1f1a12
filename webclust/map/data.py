"""What the page shows, as JSON that fits in a given number of bytes."""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.map.contents import Contents
from webclust.map.layout import GOLDEN_ANGLE, lay_out
from webclust.nodes import NO_CLUSTER
from webclust.records import Document
from webclust.text import chinese, shorten

REST = "(the rest)"
FIRST_HUE = 210  # degrees, which is blue
TITLE_LENGTH = 160  # characters that are shown. The search also has the rest, up to LONGEST_CELL
LONGEST_CELL = 1_000
OPENING_LENGTH = 600  # characters that are shown of an item's own text
TYING_TERMS = 3
_SAMPLED_TEXTS = 50
_FLAG_COLUMNS = ("duplicate_of", "off_topic", "error_page", "certainty", "section", "belongs_in")


@dataclass(frozen=True)
class Chart:
    """The topics as the page has them, parents first; and each item's place and its topic's position among them."""

    topics: list[dict[str, Any]]
    points: np.ndarray
    homes: np.ndarray


def chart(contents: Contents) -> Chart:
    """Lay the topics out and colour them. A cluster's hue goes to all that is within it, and other topics have none."""
    fits = contents.fit_by_term.sum(axis=1)
    discs, points = lay_out(contents.root, contents.labels >= 0, contents.vectors, fits)
    clusters = np.setdiff1d(contents.labels, [-1]).tolist()
    hues = {cluster: round(FIRST_HUE + np.degrees(GOLDEN_ANGLE) * n) % 360 for n, cluster in enumerate(clusters)}
    topics: list[dict[str, Any]] = []
    homes = np.zeros(len(points), int)
    for position, (disc, parent) in enumerate(discs):
        homes[disc.items] = position
        topic: dict[str, Any]
        if position == 0:
            topic = {"id": "", "name": "All items", "hue": None}
        elif disc.node:
            hue = hues.get(disc.node.id, topics[parent]["hue"])
            topic = {"id": str(disc.node.id), "name": disc.node.name, "hue": hue, "isCluster": disc.node.id in hues}
        elif parent == 0:
            topic = {"id": "-1", "name": NO_CLUSTER, "hue": None}
        else:
            topic = {"id": f"{topics[parent]['id']}-rest", "name": REST, "hue": topics[parent]["hue"], "isRest": True}
        place = {"x": round(disc.centre.real, 2), "y": round(disc.centre.imag, 2), "r": round(disc.radius, 2)}
        topics.append(topic | place | {"parent": parent})
    return Chart(topics, points, homes)


def packed_items(contents: Contents, audit: pd.DataFrame, places: Chart) -> str:
    """All that the page cannot do without: a list for each field, with a value for each item."""
    names = ["id", "url", "fit", "runner_up", *_FLAG_COLUMNS]
    if "change" in audit.loc[:, :"belongs_in"]:  # ours, after an update, and not a column of the source
        names.append("change")
    fields = {"change": [], **dict(zip(names, _columns_of(audit[names]), strict=True))}
    titles = []
    for whole, own in zip(contents.corpus, contents.own, strict=True):
        shown = shorten(own.title, TITLE_LENGTH)
        titles.append([shown] if shown == whole.title else [shown, whole.title[:LONGEST_CELL]])
    fields |= {
        "titles": titles,
        "x": places.points.real.round(2).tolist(),
        "y": places.points.imag.round(2).tolist(),
        "topic": places.homes.tolist(),
        "why": _tying_terms(contents.fit_by_term, contents.vectorizer.terms_),
        "file": contents.corpus.files or [],
    }
    return packed(fields)


def packed_columns(audit: pd.DataFrame, room: int) -> tuple[list[str], list[str]]:
    """As many of the source's own columns as fit in `room` bytes, the smallest first; and the names of the others."""
    table = audit.loc[:, "belongs_in":].iloc[:, 1:]
    names = [str(name) for name in table]
    columns = _columns_of(table)
    step = 1 + len(table) // _SAMPLED_TEXTS
    sizes = [len(str(cells[::step])) for cells in columns]
    fitting = {}
    for number in np.argsort(sizes, kind="stable").tolist():
        cells = [cell[:LONGEST_CELL] if isinstance(cell, str) else cell for cell in columns[number]]
        column = packed([names[number], cells])
        room -= len(column)
        if room < 0:
            break
        fitting[number] = column
    left_out = [name for number, name in enumerate(names) if number not in fitting]
    return [fitting[number] for number in sorted(fitting)], left_out


def packed_texts(items: Sequence[Document], own: Sequence[Document], room: int) -> tuple[str, int | None]:
    """The texts, packed into `room` bytes, and how many characters of each were kept, if not all.

    A text that must be cut loses its template first, and then its end.
    """
    lengths = np.sort([len(item.text) for item in items])
    n_longer = np.arange(len(lengths))[::-1]
    totals = lengths.cumsum() + lengths * n_longer  # the characters in all, if each length in turn were the limit
    step = 1 + len(items) // _SAMPLED_TEXTS
    sample = [page.text[:20_000] for page in own[::step]]
    characters_per_byte = sum(map(len, sample)) / len(packed(sample))
    allowed = max(0.9 * characters_per_byte, 0.5) * room
    while True:
        limit = int(np.interp(allowed, [0, *totals], [0, *lengths]))
        text = packed([_texts_of(item, page, limit) for item, page in zip(items, own, strict=True)])
        if len(text) <= room or not limit:
            return text, (limit if limit < lengths[-1] else None)
        allowed = 0.95 * min(allowed, totals[-1]) * room / len(text)


def plain_characters(items: Sequence[Document]) -> tuple[str, str]:
    """Traditional and full-width characters and their plain forms, for the search, if any item has Chinese."""
    texts = (text for item in items for text in (item.title, item.text) if not text.isascii())
    if not any(map(chinese.HAS_HAN.search, texts)):
        return "", ""
    every = "".join(map(chr, [*range(0x3000, 0xA000), *range(0xF900, 0xFF5F)]))
    pairs = [(fancy, plain) for fancy, plain in zip(every, chinese.fold(every), strict=True) if fancy != plain]
    return "".join(fancy for fancy, _ in pairs), "".join(plain for _, plain in pairs)


def packed(value: object) -> str:
    """JSON, compressed at the fastest setting, in base 64."""
    plain = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).encode(errors="replace")
    return base64.b64encode(zlib.compress(plain, 1)).decode()


def _texts_of(whole: Document, own: Document, limit: int) -> list[str]:
    """The text to search and, if that starts with a template, the start of the item's own text, to show."""
    if len(whole.text) > limit:
        return [own.text[:limit]]
    opening = own.text[:OPENING_LENGTH]
    return [whole.text] if len(own.text) == len(whole.text) else [whole.text, opening]


def _tying_terms(fit_by_term: sparse.csr_array, terms: np.ndarray) -> list[str]:
    """For each item, the few terms that tie it most to its cluster."""
    found = []
    for start, end in pairwise(fit_by_term.indptr.tolist()):
        parts = fit_by_term.data[start:end]
        strongest = (-parts).argsort(kind="stable")[:TYING_TERMS]
        columns = fit_by_term.indices[start + strongest[parts[strongest] > 1e-6]]
        found.append(", ".join(terms[columns]))
    return found


def _columns_of(table: pd.DataFrame) -> list[list[Any]]:
    """Each column's values as JSON can hold them: what is missing or infinite is None."""
    cells = table.to_numpy(object, copy=True)
    cells[pd.isna(cells)] = None
    cells[(cells == np.inf) | (cells == -np.inf)] = None
    return cells.T.tolist()
