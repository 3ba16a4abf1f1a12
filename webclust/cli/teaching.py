"""The commands for a lecturer: slides and mark."""

import argparse
from typing import Any

from webclust.errors import InputError
from webclust.terminal import command, path, tell


def add_commands(subparsers: Any) -> None:
    """Declare the commands."""
    add = command(subparsers, _slides, "turn an executed notebook into slides that need no network")
    add("notebook", metavar="NOTEBOOK", help="a name (01_term_weighting) or a path")
    add("--out", type=path, default="slides", metavar="DIR", help="gets NOTEBOOK.html; default: slides")

    add = command(subparsers, _mark, "mark a folder of handed-in notebooks; this runs their code")
    add("folder", type=path, metavar="FOLDER", help="holds the notebooks, in sub-folders or not")
    add("--lesson", action="append", default=[], metavar="NOTEBOOK", help="your own copy, with its own checks")
    add("--out", type=path, default="marks.csv", metavar="FILE", help="a new file for the table; default: marks.csv")


def _slides(arguments: argparse.Namespace) -> int:
    from webclust.runner.library import find_notebook
    from webclust.runner.slides import write_slides

    notebook = find_notebook(arguments.notebook)
    file = arguments.out / f"{notebook.stem}.html"
    write_slides(notebook, file)
    tell(f"Slides: {file}")
    return 0


def _mark(arguments: argparse.Namespace) -> int:
    from webclust.outputs import csv_bytes
    from webclust.runner.library import SHIPPED, find_notebook
    from webclust.runner.marking import mark, read_lesson

    if arguments.out.exists():
        raise InputError(f"{arguments.out} exists and may hold your own marks. Move it, or give another --out.")
    shipped = [read_lesson(file) for file in sorted(SHIPPED.glob("notebooks/*.ipynb"))]
    own = [read_lesson(find_notebook(name)) for name in arguments.lesson]
    for lesson in own:
        if not any("hidden" in exercise for exercise in lesson.exercises):
            raise InputError(f"{lesson.name} has no cell tagged 'hidden'. Give your own copy, not the students'.")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    table = mark(arguments.folder, shipped + own)
    arguments.out.write_bytes(csv_bytes(table))
    tell(table.astype("string").fillna("").to_string(index=False))
    tell(f"Marks: {arguments.out}")
    return int(table["total"].isna().any())
