"""An executed notebook as one HTML page that needs no script, no network and no other file."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from nbformat import NotebookNode

from webclust.runner.markup import Renderer

_FOLD = '<details class="code"><summary>Code</summary>'
_FOLD_END = "</details><!--code-->"
_INJECTED_NOTE = '<p class="note">This run replaced the defaults above with these values.</p>'


def render(notebook: NotebookNode, name: str) -> str:
    """The page. Its title is the notebook's first heading, or else `name`."""
    renderer = Renderer()
    body = "\n".join(filter(None, (_cell(cell, renderer) for cell in notebook.cells)))
    body = body.replace(f"{_FOLD_END}\n{_FOLD}", "")  # folded cells with nothing between them share one fold
    title = next((heading.text for heading in renderer.headings if heading.level == 1), escape(name))
    contents = [(heading.anchor, heading.text) for heading in renderer.headings if heading.level == 2]
    return document(title, with_contents(body, contents))


def with_contents(body: str, contents: Iterable[tuple[str, str]]) -> str:
    """The body, with links to its (anchor, heading) parts: beside it on a wide screen, and above it on a narrow one."""
    links = "".join(f'<a href="#{anchor}">{heading}</a>' for anchor, heading in contents)
    return f"""\
<nav class="beside" aria-label="Contents">{links}</nav>
<details class="above"><summary>Contents</summary><nav aria-label="Contents">{links}</nav></details>
<main>
{body}
</main>
<a class="up" href="#top">↑ Contents</a>"""


def document(title: str, body: str) -> str:
    """A whole HTML file in the reports' style. Both arguments are HTML."""
    frame = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return frame.format(title=title, style=style, body=body)


def _cell(cell: NotebookNode, renderer: Renderer) -> str:
    """One cell. A solution is folded away, and the hidden checks that mark an exercise are left out."""
    tags = cell.metadata.get("tags", [])
    if "hidden" in tags or not cell.source.strip():
        return ""
    if cell.cell_type == "markdown":
        html = renderer.prose(cell.source, cell.get("attachments", {}))
    elif cell.cell_type == "code":
        html = _code_cell(cell, renderer)
    else:
        return ""
    if "solution" in tags:
        return f'<details class="solution"><summary>Solution</summary>{html}</details>'
    return html


def _code_cell(cell: NotebookNode, renderer: Renderer) -> str:
    """The code, folded if it is in the notebook, and then its outputs. An `answer` cell shows only its outputs."""
    tags = cell.metadata.get("tags", [])
    outputs = "".join(f'<div class="output">{renderer.output(output)}</div>' for output in cell.outputs)
    if "answer" in tags:
        return f'<section class="answer">{outputs}</section>'
    code = renderer.block_code(cell.source, "python")
    if "injected-parameters" in tags:
        return _INJECTED_NOTE + code + outputs
    if cell.metadata.get("jupyter", {}).get("source_hidden") and "solution" not in tags:
        return _FOLD + code + _FOLD_END + outputs
    return code + outputs
