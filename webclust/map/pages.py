"""The report's page, a notebook's view of it, and the sentences that both show."""

from __future__ import annotations

import base64
import re
from hashlib import sha256
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader

from webclust.errors import counted
from webclust.map import data
from webclust.map.contents import Contents
from webclust.text import shorten

MOST_BYTES = 24_000_000
_MOST_BYTES_IN_A_NOTEBOOK = 4_000_000
_MOST_STILL_POINTS, _MOST_STILL_NAMES, _MOST_SKIPPED = 4_000, 60, 200
_TEMPLATES = Environment(loader=PackageLoader(__package__, "static"), autoescape=True, trim_blocks=True)
_TEMPLATES.globals |= {"counted": counted}


def report_html(result: Contents, audit: pd.DataFrame, most_bytes: int = MOST_BYTES) -> str:
    """The whole report. The text that it searches is cut, evenly, if the page would be larger than `most_bytes`."""
    topics, places = data.chart(result)
    items = data.packed(data.items(result, audit) | places)
    text, limit = data.texts(result, max(most_bytes - len(items) - 200 * len(topics) - 200_000, 1))
    sources = [(files(__package__) / "static" / f"{name}.js").read_text("utf-8") for name in ("data", "map", "page")]
    script = re.sub(r"(?m)^import .*\n", "", "".join(sources))
    skipped: dict[str, list[str]] = {}
    for id, reason in result.corpus.skipped:
        skipped.setdefault(reason, []).append(id)
    values = {"topics": topics, "items": items, "text": text, "limit": limit, "skipped": skipped, "script": script}
    digest = base64.b64encode(sha256(script.encode()).digest()).decode()
    html = _render("page.html", result, digest=digest, most_skipped=_MOST_SKIPPED, **values)
    return html.encode(errors="replace").decode()


def cell_html(result: Contents, audit: pd.DataFrame | None) -> str:
    """The live map over a picture of it. With nobody at the notebook, as under papermill, the picture alone."""
    topics, places = data.chart(result)
    step = -(-len(result.labels) // _MOST_STILL_POINTS)
    points = [(x, y, topics[topic]["hue"]) for x, y, topic in zip(*places.values(), strict=True)][::step]
    tops = [topic for topic in topics if topic["parent"] == 0]
    left, top = (min(t[axis] - t["r"] for t in tops) for axis in "xy")
    width, height = max(t["x"] + t["r"] for t in tops) - left, max(t["y"] + t["r"] for t in tops) - top
    font, names = max(width / 900, height / 560) * 13, list[tuple[float, float, str]]()
    for topic in sorted((t for t in topics if t["cluster"] or t in tops[-1:]), key=lambda t: -t["r"])[
        :_MOST_STILL_NAMES
    ]:
        x, y, name = topic["x"], topic["y"], shorten(topic["name"], max(16, int(4 * topic["r"] / font)))
        if all(abs(y - y2) > 1.2 * font or abs(x - x2) > font * len((name + n).encode()) / 3.4 for x2, y2, n in names):
            names.append((x, y, name))
    box = left - 5 * font, top - font, width + 10 * font, height + 2 * font
    svg = _render("still.svg", result, topics=topics[1:], points=points, names=names, box=box, font=font, step=step)
    live = "" if audit is None else report_html(result, audit, _MOST_BYTES_IN_A_NOTEBOOK)
    still = base64.b64encode(svg.encode(errors="replace")).decode()
    return _render("cell.html", result, still=still, live=live).replace("$", "&#36;")


def _render(template: str, result: Contents, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(headline=result.headline, notes=result.notes, **values)
