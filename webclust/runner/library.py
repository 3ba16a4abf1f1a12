"""Find notebooks, presets and grids by name: the user's own copies first, then the ones that ship."""

import json
from collections.abc import Iterable
from pathlib import Path

from webclust import terminal
from webclust.errors import InputError, unknown_name

PAPERS = ("01_term_weighting", "02_social_tagging", "03_suffix_tree", "04_xml_classification")
SUMMARY = "05_sweep_summary"
REPLICATION = "06_what_replicates"
# By the time of a default run.
LONGEST_FIRST = ("02_social_tagging", "04_xml_classification", "01_term_weighting", "03_suffix_tree", REPLICATION)
_NOT_FOR_STUDENTS = {"solution", "hidden"}  # tags of cells

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds notebooks/ and params/ inside the package; a checkout holds them beside it.
SHIPPED = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent


def find_notebook(name: str, near: Iterable[Path] = ()) -> Path:
    """A notebook by path or name. The folders in `near` are searched before the usual ones."""
    return _find("notebook", name, ".ipynb", [*near, Path("notebooks"), Path(), SHIPPED / "notebooks"])


def find_preset(name: str, notebook: Path, near: Iterable[Path] = ()) -> Path:
    """A parameter file by path, or by name from the params/ that goes with the notebook."""
    roots = [notebook.resolve().parent.parent, notebook.parent, SHIPPED]
    folders = [root / "params" / notebook.stem for root in roots]
    is_file_name = bool(Path(name).suffix)
    search_order = [*near, *folders] if is_file_name else [*folders, *near]
    return _find("parameter file", name, ".yaml", search_order)


def find_grid(name: str) -> Path:
    """A grid file by path, or by name from params/sweeps/."""
    return _find("grid", name, ".yaml", [Path("params", "sweeps"), SHIPPED / "params" / "sweeps"])


def copy_out(folder: Path, *, student: bool = False) -> list[Path]:
    """Copy the shipped notebooks and parameter files. Returns the files left alone because they were already there."""
    sources = [*SHIPPED.glob("notebooks/*.ipynb"), *SHIPPED.glob("params/*/*.yaml")]
    left_alone = []
    for source in sorted(sources):
        target = folder / source.relative_to(SHIPPED)
        if target.exists():
            left_alone.append(target)
            continue
        content = source.read_bytes()
        if student and source.suffix == ".ipynb":
            content = _for_students(content)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return left_alone


def _for_students(content: bytes) -> bytes:
    """The notebook without its solutions, its hidden checks and its outputs."""
    notebook = json.loads(content)
    cells = [cell for cell in notebook["cells"] if _NOT_FOR_STUDENTS.isdisjoint(cell["metadata"].get("tags", []))]
    for cell in cells:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False).encode() + b"\n"


def _find(kind: str, name: str, suffix: str, folders: list[Path]) -> Path:
    """The file at the path `name` or else the first of that name in the folders, with or without its suffix."""
    given = terminal.path(name)
    with_suffix = [folder / f"{name}{suffix}" for folder in folders]
    as_named = [folder / name for folder in folders]
    for path in [given, *with_suffix, *as_named]:
        if path.is_file():
            return path
    known = sorted({path.stem for folder in folders for path in folder.glob(f"*{suffix}")})
    looks_like_path = bool(given.suffix) or len(given.parts) > 1
    if looks_like_path or not known:
        raise InputError(f"There is no {kind} at {name!r}. Check the path.")
    raise unknown_name(kind, name, known)
