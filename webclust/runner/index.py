"""The index page: what the project is, each report's question and answer, and then the reports themselves.

It holds the reports because JupyterLab refuses a link from one HTML file to another. Every link here is to an anchor,
and the style sheet shows only the view that holds the anchor in the address.
"""

from collections.abc import Collection, Mapping
from html import escape
from urllib.parse import quote, unquote

from selectolax.lexbor import LexborHTMLParser

from webclust.runner.page import document, with_contents

TITLE = "webclust: does web page clustering work as its papers say?"
INTRODUCTION = """\
<p>Clustering sorts web pages into groups by topic, with nobody labelling them first. <b>webclust</b> is a place to
learn, check and use it. It rebuilds four published methods, each in a notebook that explains the method, runs it on
real data beside its rivals, and tests what its paper claims.</p>
<p>Below is each question that was run in this folder, with its answer. To sort pages of your own, run
<code>webclust cluster my/pages</code>.</p>"""


def render_index(reports: Mapping[str, str]) -> str:
    """The page, given the HTML of each report by the name of its folder."""
    contents = []
    entries = [f"<h1>{TITLE}</h1>", INTRODUCTION]
    views = []
    for number, (name, html) in enumerate(reports.items()):
        report = LexborHTMLParser(html)
        _point_links_within(report, name, reports.keys())
        title = escape(report.css_first("title", default=report.root).text())  # type: ignore[union-attr]
        contents.append((f"answer-{number}", title))
        entries.append(f'<h2 id="answer-{number}"><a href="#{quote(name)}">{title}</a></h2>')
        entries.append(_answer(report))
        entries.append(f'<p><a href="#{quote(name)}">Read the report</a></p>')
        entries.append(f'<p class="note">Its tables and figures are in the folder {escape(name)}.</p>')
        views.append(_view(report, name))
    home = with_contents("\n".join(entries), contents)
    return document(TITLE, "\n".join([f'<div class="view home">{home}</div>', *views]))


def _point_links_within(report: LexborHTMLParser, name: str, names: Collection[str]) -> None:
    """Make the report's anchors its own, as `name/anchor`, and aim its links to other notebooks at their views."""
    for heading in report.css("h1[id], h2[id], h3[id], h4[id], h5[id], h6[id], a[id]"):
        heading.attrs["id"] = f"{name}/{heading.attrs['id']}"
    for link in report.css("a"):
        address = link.attrs.get("href") or ""
        notebook = unquote(link.attrs.get("data-notebook") or "")
        if notebook in names:
            link.attrs["href"] = _address(notebook, link.attrs.get("data-anchor") or "")
        elif address == "#top":
            link.attrs["href"] = _address(name, "")
        elif address.startswith("#"):
            link.attrs["href"] = _address(name, address.removeprefix("#"))
        elif address.startswith("../"):  # to a file, such as a sweep's run, from the report's folder one level down
            link.attrs["href"] = address.removeprefix("../")


def _address(name: str, anchor: str) -> str:
    return f"#{quote(name)}/{anchor}" if anchor else f"#{quote(name)}"


def _answer(report: LexborHTMLParser) -> str:
    """The output of the cell tagged `answer`. If that has no picture, the report's first one follows it."""
    answer = report.css_first("section.answer")
    parts = [answer] if answer else []
    if not report.css("section.answer img"):
        parts += report.css("img")[:1]
    return "".join(part.html or "" for part in parts)


def _view(report: LexborHTMLParser, name: str) -> str:
    """The whole report, led by a link back to the answers."""
    assert report.body  # the parser adds one to any text
    back = '<a class="back" href="#top">← All the answers</a>'
    return f'<div class="view" id="{escape(name)}">{back}{report.body.inner_html}</div>'
