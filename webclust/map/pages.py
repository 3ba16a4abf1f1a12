"""The report's page, and a notebook's view of it."""

import base64
import re
from collections import defaultdict
from hashlib import sha256
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader

from webclust.errors import counted
from webclust.map import data
from webclust.map.contents import Contents
from webclust.map.picture import picture

MOST_BYTES = 24_000_000
MOST_BYTES_IN_A_NOTEBOOK = 3_800_000
MOST_SKIPPED = 200  # that are named, for each reason
_FRAME_BYTES = 120_000  # of script, style and footer
_BYTES_PER_TOPIC = 300
_SCRIPTS = ("data", "search", "colours", "painter", "map", "state", "panels", "page")  # each uses only earlier ones
_TEMPLATES = Environment(loader=PackageLoader(__package__, "static"), autoescape=True, trim_blocks=True)
_TEMPLATES.globals["counted"] = counted


def report_html(contents: Contents, audit: pd.DataFrame, most_bytes: int = MOST_BYTES) -> str:
    """The whole report. To stay under `most_bytes` it leaves out the largest columns and the ends of texts."""
    chart = data.chart(contents)
    return _report(contents, audit, chart, data.packed_items(contents, audit, chart), most_bytes)


def cell_html(contents: Contents, audit: pd.DataFrame | None) -> str:
    """The live map over a picture of it. Without an audit, or with too many items for a cell, the picture alone."""
    chart = data.chart(contents)
    svg = _TEMPLATES.get_template("still.svg").render(picture(chart))
    still = base64.b64encode(svg.encode(errors="replace")).decode()
    live = ""
    if audit is not None:
        items = data.packed_items(contents, audit, chart)
        room = MOST_BYTES_IN_A_NOTEBOOK - len(still)
        if _room_left(room, chart, items) > 0:
            live = _report(contents, audit, chart, items, room)
    html = _render("cell.html", contents, still=still, live=live, is_too_large=audit is not None and not live)
    return html.replace("$", "&#36;")  # or MathJax would take two prices for a formula


def _report(contents: Contents, audit: pd.DataFrame, chart: data.Chart, items: str, most_bytes: int) -> str:
    room = max(_room_left(most_bytes, chart, items), 0)
    room_for_texts = min(room // 2, sum(len(item.text) for item in contents.corpus))
    columns, left_out = data.packed_columns(audit, room - room_for_texts)
    room -= sum(map(len, columns))
    texts, limit = data.packed_texts(contents.corpus.items, contents.own, room)
    script = _script()
    return _render(
        "page.html",
        contents,
        topics=chart.topics,
        items=items,
        columns=columns,
        left_out=left_out,
        texts=texts,
        limit=limit,
        plain_characters=data.plain_characters(contents.corpus.items),
        skipped=_skipped(contents),
        script=script,
        digest=base64.b64encode(sha256(script.encode()).digest()).decode(),
    )


def _room_left(most_bytes: int, chart: data.Chart, items: str) -> int:
    return most_bytes - len(items) - _BYTES_PER_TOPIC * len(chart.topics) - _FRAME_BYTES


def _script() -> str:
    """The page's modules as one, since a page that is opened from a disk may import none."""
    sources = [(files(__package__) / "static" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS]
    return re.sub(r"(?m)^import .*\n", "", "".join(sources))


def _skipped(contents: Contents) -> list[tuple[str, int, list[str]]]:
    """Each reason for skipping, its count, and the first ids. What the user excluded is counted but never named."""
    ids_by_reason = defaultdict(list)
    for id, reason in contents.corpus.skipped:
        ids_by_reason[reason].append(id)
    return [
        (reason, len(ids), [] if reason == "excluded" else ids[:MOST_SKIPPED]) for reason, ids in ids_by_reason.items()
    ]


def _render(template: str, contents: Contents, **values: Any) -> str:
    html = _TEMPLATES.get_template(template).render(
        title=contents.heading, headline=contents.headline, notes=contents.notes, **values
    )
    return html.encode(errors="replace").decode()  # half of a surrogate pair could not be saved
