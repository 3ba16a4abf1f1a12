"""Find notebooks, presets and grids by name: the user's own copies first, then the ones that ship."""

import json
from collections.abc import Iterable
from pathlib import Path

from webclust import terminal
from webclust.errors import InputError, unknown_name

PAPERS = ("01_term_weighting", "02_social_tagging", "03_suffix_tree", "04_xml_classification")
SUMMARY, REPLICATION = "05_sweep_summary", "06_what_replicates"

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
    return _find("parameter file", name, ".yaml", [*folders, *near] if not Path(name).suffix else [*near, *folders])


def find_grid(name: str) -> Path:
    """A grid file by path, or by name from params/sweeps/."""
    return _find("grid", name, ".yaml", [Path("params", "sweeps"), SHIPPED / "params" / "sweeps"])


def copy_out(folder: Path, *, student: bool = False) -> list[Path]:
    """Copy the shipped notebooks and parameter files. Returns the files left alone because they were already there."""
    sources = [*SHIPPED.glob("notebooks/*.ipynb"), *SHIPPED.glob("params/*/*.yaml")]
    targets = {folder / source.relative_to(SHIPPED): source for source in sorted(sources)}
    kept = [target for target in targets if target.exists()]
    for target in targets.keys() - kept:
        target.parent.mkdir(parents=True, exist_ok=True)
        content = targets[target].read_bytes()
        target.write_bytes(_for_students(content) if student and target.suffix == ".ipynb" else content)
    return kept


def _for_students(content: bytes) -> bytes:
    notebook = json.loads(content)
    cells = [cell for cell in notebook["cells"] if "solution" not in cell["metadata"].get("tags", [])]
    bare = [cell | {"outputs": [], "execution_count": None} if "outputs" in cell else cell for cell in cells]
    return json.dumps(notebook | {"cells": bare}, indent=1, ensure_ascii=False).encode() + b"\n"


def _find(kind: str, name: str, suffix: str, folders: list[Path]) -> Path:
    given = terminal.path(name)
    named = [folder / f"{name}{suffix}" for folder in folders]
    for path in [given, *named, *(folder / name for folder in folders)]:
        if path.is_file():
            return path
    known = sorted({path.stem for folder in folders for path in folder.glob(f"*{suffix}")})
    if given.suffix or len(given.parts) > 1 or not known:
        raise InputError(f"There is no {kind} at {name!r}. Check the path.")
    raise unknown_name(kind, name, known)
