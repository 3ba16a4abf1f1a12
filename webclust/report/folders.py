"""Clusters as folders that open and close, in HTML that needs no script."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from webclust.outputs import no_maths
from webclust.nodes import Node
from webclust.phrases.preparation import shorten
from webclust.records import Document

_LINK = re.compile(r"https?://", re.IGNORECASE)
_STYLE = """<style>
.folders details {margin: .15em 0}
.folders details details, .folders ul {margin: .15em 0 .15em 1.3em}
.folders summary {cursor: pointer; display: list-item}
.folders ul {padding-left: 1em; font-size: .92em}
.folders small {opacity: .65}
</style>"""


def folder_view(clusters: Sequence[Node], documents: Sequence[Document], most: int | None = 5) -> str:
    """Nested folders, then one for the documents that are in none. Each lists `most` documents and counts the rest."""

    def entries(positions: Sequence[int]) -> str:
        shown = [_entry(documents[position]) for position in positions[:most]]
        if hidden := len(positions) - len(shown):
            shown.append(f"<small>and {hidden:,} more</small>")
        return f"<ul>{''.join(f'<li>{entry}</li>' for entry in shown)}</ul>"

    def folders(siblings: Iterable[Node]) -> str:
        return "".join(
            _folder(_text(one.label), len(one.documents), folders(one.children) or entries(one.documents))
            for one in siblings
        )

    others = sorted(set(range(len(documents))).difference(*(cluster.documents for cluster in clusters)))
    rest = _folder("<em>In no cluster</em>", len(others), entries(others)) if others else ""
    return f'{_STYLE}<div class="folders">{folders(clusters)}{rest}</div>'


def _folder(name: str, size: int, content: str) -> str:
    return f"<details><summary>{name} <small>({size:,})</small></summary>{content}</details>"


def _entry(document: Document) -> str:
    heading = _text(shorten(document.title or document.text or document.id, 100))
    if _LINK.match(document.url):
        address = escape(document.url).replace("$", "&#36;")
        heading = f'<a href="{address}" rel="noopener noreferrer">{heading}</a>'
    snippet = document.title and shorten(document.text, 90)
    return f"{heading} <small>{_text(snippet)}{'…' * (len(document.text) > 90)}</small>" if snippet else heading


def _text(text: str) -> str:
    return no_maths(escape(text))
