"""Execute notebooks with their default parameters and save them in place, ready to commit.

Usage: python tools/refresh_notebooks.py [NAME ...]    (all of them, if none is named)
"""

import json
import re
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from webclust.cache import cache_folder
from webclust.errors import InputError
from webclust.handover import FILES_MEDIA_TYPE, TABLES_MEDIA_TYPE
from webclust.runner.kernel import execute
from webclust.runner.library import SHIPPED, find_notebook
from webclust.runner.runs import read_notebook

MAX_BYTES = 1_000_000
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def clean(notebook: NotebookNode) -> NotebookNode:
    """Drop all that differs from one execution to the next, and the published tables, which only the runner reads."""
    ours = {key: value for key, value in notebook.metadata.items() if key == "webclust"}
    notebook.metadata = nbformat.from_dict(METADATA | ours)
    seen: list[str] = []
    for cell in notebook.cells:
        # An id made from the source stays put when other cells come and go.
        cell.id = sha256(f"{seen.count(cell.source)}{cell.source}".encode()).hexdigest()[:8]
        seen.append(cell.source)
        kept = {key: cell.metadata[key] for key in ("tags", "jupyter", "slideshow") if cell.metadata.get(key)}
        cell.metadata = nbformat.from_dict(kept)
        if cell.cell_type == "code":
            cell.outputs = _join_streams(cell.outputs)
            for data in (output.data for output in cell.outputs if "data" in output):
                data.pop(TABLES_MEDIA_TYPE, None)
                data.pop(FILES_MEDIA_TYPE, None)
                if "text/plain" in data:
                    data["text/plain"] = re.sub(r" at 0x[0-9a-fA-F]+>", ">", data["text/plain"])
    return notebook


def faults(notebook: NotebookNode) -> list[str]:
    """Why the notebook is not fit to commit."""
    places = {Path.home(), SHIPPED, Path(sys.prefix), Path(tempfile.gettempdir()), cache_folder("locks").parent}
    spellings = [re.escape(json.dumps(str(place))[1:-1]) for place in places if place != place.parent]
    local = re.compile(rf"(?:(?<![\w./~-])|(?<=\\n)|(?<=file://))(?:{'|'.join(spellings)})(?![\w-])")
    found = []
    for number, cell in enumerate(notebook.cells, 1):
        outputs = cell.get("outputs", [])
        texts = [text for output in outputs for kind, text in output.get("data", {}).items() if kind != "image/png"]
        printed = [output.get("text") for output in outputs]
        path = local.search(json.dumps([cell.source, texts, printed]))
        if path:
            found.append(f"cell {number} holds the local path {path[0]}")
        for output in outputs:
            if output.get("name") == "stderr":
                found.append(f"cell {number} wrote to stderr: {output.text.strip()!r:.300}")
    size = len(nbformat.writes(notebook).encode())
    if size > MAX_BYTES:
        found.append(f"it has {size:,} bytes, and the limit is {MAX_BYTES:,}")
    return found


def refresh(path: Path) -> list[str]:
    """Execute the notebook and save it, unless there are faults to return."""
    before = path.read_bytes()
    executed, failure, _ = execute(read_notebook(path), {}, folder=Path.cwd(), progress=path.stem)
    found = [failure] if failure else faults(clean(executed))
    if path.read_bytes() != before:
        found.append("it was edited while it ran")
    if not found:
        pending = path.with_suffix(".pending")
        pending.write_text(nbformat.writes(executed) + "\n", encoding="utf-8", newline="\n")
        pending.replace(path)
    return found


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Where printed text is split into outputs depends on timing."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def main(names: list[str]) -> int:
    status = 0
    for path in [find_notebook(name) for name in names] or sorted(SHIPPED.glob("notebooks/*.ipynb")):
        found = refresh(path)
        print(f"{path.name}: " + (f"NOT saved, because {'; '.join(found)}" if found else "refreshed"), flush=True)
        status |= bool(found)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except InputError as error:
        sys.exit(str(error))
