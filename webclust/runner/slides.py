"""An executed notebook as slides: one HTML file that needs no network.

A cell's `slideshow.slide_type` says where it goes, as for Jupyter's other slide tools. `slide` and `subslide` start a
screen, `notes` are for the lecturer, `skip` is left out, and any other cell joins the screen before it.
"""

import base64
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import nbformat
from jinja2 import Template
from nbformat import NotebookNode

from webclust.errors import InputError
from webclust.runner.markup import Renderer
from webclust.runner.runs import read_notebook

_FIRST_LINE = "<!DOCTYPE html><!-- slides by webclust -->"


@dataclass
class Slide:
    """The HTML of what one screen shows, and of the lecturer's notes on it."""

    parts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def render_slides(notebook: NotebookNode, name: str) -> str:
    """The page of slides."""
    renderer = Renderer()
    slides: list[Slide] = []
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type", "-")
        if kind in ("slide", "subslide"):
            slides.append(Slide())
        if kind == "skip" or not slides or cell.cell_type == "raw":
            continue
        if cell.cell_type == "code" and cell.source.strip() and cell.execution_count is None:
            raise InputError(f"{name} has cells that have not been run. Run it and save it, or give a run's notebook.")
        if kind == "notes":
            slides[-1].notes += _cell_parts(cell, renderer)
        elif "answer" in cell.metadata.get("tags", []):
            slides += _answer_slides(cell, renderer)
        else:
            slides[-1].parts += _cell_parts(cell, renderer)
    if not slides:
        raise InputError(f"{name} has no slides. In JupyterLab, set a cell's Slide Type in the property inspector.")
    return _page(name, [slide for slide in slides if slide.parts])


def write_slides(notebook: Path, file: Path) -> None:
    """Save a notebook's slides, over nothing but earlier slides."""
    read_notebook(notebook)  # refuses a file that is no notebook, but drops the outputs
    page = render_slides(nbformat.reads(notebook.read_text(encoding="utf-8-sig"), 4), notebook.stem)
    if file.exists() and not file.read_bytes().startswith(_FIRST_LINE.encode()):
        raise InputError(f"{file} is your own file, so it is left alone. Move it, or give another --out.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(page, encoding="utf-8")


def _cell_parts(cell: NotebookNode, renderer: Renderer) -> list[str]:
    """A cell's prose, or its outputs after its code. Code that the notebook folds away is left out."""
    if cell.cell_type == "markdown":
        return [renderer.prose(cell.source, cell.get("attachments", {}))]
    outputs = [renderer.output(output) for output in cell.outputs]
    if cell.metadata.get("jupyter", {}).get("source_hidden"):
        return outputs
    return [renderer.block_code(cell.source, "python"), *outputs]


def _answer_slides(cell: NotebookNode, renderer: Renderer) -> list[Slide]:
    """The finding in words on one screen, and its figure on the next."""
    slides = [Slide()]
    for output in cell.outputs:
        if "image/png" in output.get("data", {}):
            slides.append(Slide())
        slides[-1].parts.append(renderer.output(output))
    return slides


def _page(title: str, slides: list[Slide]) -> str:
    here = Path(__file__)
    script = here.with_suffix(".js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(sha256(script.encode()).digest()).decode()
    template = Template(here.with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
    return _FIRST_LINE + template.render(title=title, slides=slides, script=script, script_hash=script_hash)
