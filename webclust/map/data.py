"""What the page shows, as plain JSON."""

from __future__ import annotations

import base64
import json
import zlib
from typing import Any

import numpy as np
import pandas as pd

from webclust.map.contents import Contents
from webclust.map.layout import GOLDEN_ANGLE, lay_out
from webclust.nodes import NO_CLUSTER
from webclust.text import shorten

_MOST_CELLS = 600_000  # of the user's own columns; assignments.csv has them all
_SHRINKAGE = 2  # about the most that text shrinks, once compressed and then written in base 64


def chart(result: Contents) -> tuple[list[dict[str, Any]], dict[str, list[Any]]]:
    """The topics, parents first, and each item's place and topic. A cluster's hue goes to all that is within it."""
    discs, points = lay_out(result.root, result.vectors, result.shares.sum(axis=1))
    hues = {
        number: round(210 + np.degrees(GOLDEN_ANGLE) * n) % 360
        for n, number in enumerate(np.setdiff1d(result.labels, [-1]).tolist())
    }
    topics: list[dict[str, Any]] = []
    homes = np.zeros(len(points), int)
    for position, (disc, parent) in enumerate(discs):
        homes[disc.items] = position
        id, name = (disc.node.id, disc.node.name) if disc.node else (-1, NO_CLUSTER) if parent == 0 else (None, "")
        place = {"x": round(disc.centre.real, 2), "y": round(disc.centre.imag, 2), "r": round(disc.radius, 2)}
        hue = hues.get(id, topics[parent]["hue"]) if position else None  # type: ignore[arg-type]
        topics.append({"id": id, "name": name, "parent": parent, "hue": hue, "cluster": id in hues} | place)
    return topics, {"x": points.real.round(2).tolist(), "y": points.imag.round(2).tolist(), "topic": homes.tolist()}


def items(result: Contents, table: pd.DataFrame) -> dict[str, Any]:
    """The audit, column by column, with each item's file and the three terms that tie it most to its cluster."""
    shares = result.shares
    yours = table.iloc[:, table.columns.get_loc("belongs_in") + 1 :].iloc[:, : max(3, _MOST_CELLS // len(table))]
    terms = result.vectorizer.terms_
    reasons = []
    for values, columns in zip(*(np.split(a, shares.indptr[1:-1]) for a in (shares.data, shares.indices)), strict=True):
        reasons.append(", ".join(terms[columns[n]] for n in np.argsort(-values, kind="stable")[:3] if values[n] > 1e-6))
    shown = ["id", "url", "fit", "runner_up", "duplicate_of", "off_topic", "error_page", "section", "belongs_in"]
    return {name: _listed(table[name]) for name in shown} | {
        "title": [shorten(title, 160) for title in table["title"]],
        "file": result.corpus.files,
        "why": reasons,
        "columns": [
            (name, [shorten(v, 200) if isinstance(v, str) else v for v in _listed(yours[name])]) for name in yours
        ],
    }


def texts(result: Contents, room: int) -> tuple[str, int | None]:
    """The text to search, packed into `room` bytes, and how many characters of each item that kept, if not all.

    An item's own text comes first, and its template's after a form feed, so that menus are the first to be cut.
    """
    lengths, allowed = np.array([len(item.text) + 1 for item in result.corpus]), _SHRINKAGE * room
    ranked, repeated = np.sort(lengths), result.vectorizer.template_.lines
    totals = ranked.cumsum() + ranked * np.arange(len(ranked))[::-1]  # if each length in turn were the limit
    while True:
        limit = int(np.interp(allowed, np.r_[0, totals], np.r_[0, ranked]))
        kept = []
        for item, own in zip(result.corpus, result.own, strict=True):
            menus = filter(repeated.__contains__, item.text.split("\n") if len(own.text) < limit else [])
            kept.append("\f".join([own.text[:limit], "\n".join(menus)])[: limit + 1])
        if len(text := packed(kept)) <= room or not limit:
            return text, limit if limit < lengths.max() else None
        allowed = int(0.95 * min(allowed, totals[-1]) * room / len(text))


def packed(value: object) -> str:
    """JSON, compressed, in base 64."""
    plain = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).encode(errors="replace")
    return base64.b64encode(zlib.compress(plain, 1)).decode()


def _listed(column: pd.Series) -> list[Any]:
    return column.astype(object).where(column.notna() & ~column.isin([np.inf, -np.inf]), None).tolist()
