"""Read a grid file into the runs it stands for."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from webclust.errors import InputError, unknown_name
from webclust.outputs import own_name
from webclust.runner.library import find_notebook, find_preset
from webclust.runner.parameters import read_yaml
from webclust.runner.privacy import hide_folders, own_names, paths_in
from webclust.runner.runs import Job, plan

MAX_RUNS = 10_000
_KEYS = ("notebook", "base", "grid")


@dataclass(frozen=True)
class Grid:
    notebook: Path
    swept: list[str]
    jobs: dict[str, Job]  # by the name of the run's folder
    settings: dict[str, dict[str, str]]  # each run's swept values, as tables show them


def read_grid(path: Path) -> Grid:
    """Plan a run for each setting, which checks the whole grid: its keys, every value's type and every corpus."""
    notebook, base, settings = read_settings(path)
    swept = list(dict.fromkeys(str(name) for setting in settings for name in setting))
    planned = plan(notebook, [base | setting for setting in settings])
    names = own_names(job.parameters[name] for job in planned for name in swept if _is_path(job.parameters[name]))
    grid, seen = Grid(notebook, swept, {}, {}), set()
    for setting, job in zip(settings, planned, strict=True):
        values = {name: job.parameters[name] for name in sorted(setting)}
        if (identity := repr(job.parameters)) in seen:
            raise InputError(f"The grid holds the run {values} twice. Remove the repeated value.")
        seen.add(identity)
        shown = {name: _as_text(job.parameters[name], names) for name in swept}
        # The words are for people. The checksum keeps apart values that they, or a file system, would confuse.
        words = "-".join(f"{name}-{_as_text(value, {})[-24:]}" for name, value in values.items())
        words = re.sub(r"[^A-Za-z0-9_.]+", "-", words)[:60].strip("-.")
        run = f"{words}-{sha256(json.dumps(values, default=repr).encode()).hexdigest()[:10]}".lstrip("-")
        grid.jobs[run], grid.settings[run] = job, shown
    return grid


def read_settings(path: Path) -> tuple[Path, dict[str, Any], list[dict[str, Any]]]:
    """A grid file's notebook, its base values, and the swept values of each run."""
    content = read_yaml(path)
    for key in content:
        if key not in _KEYS:
            raise unknown_name("key in a grid file", key, _KEYS)
    if not isinstance(content.get("notebook"), str):
        raise InputError(f"{path} must name its notebook, as in 'notebook: 01_term_weighting'.")
    # A grid in some params/sweeps/ goes with the notebooks/ beside that params/.
    notebook = find_notebook(content["notebook"], [path.parent, path.resolve().parent.parent.parent / "notebooks"])
    base = content.get("base") or {}
    if isinstance(base, str):
        base = read_yaml(find_preset(base, notebook, [path.parent]))
    if not isinstance(base, dict):
        raise InputError(f"In {path}, 'base' must be a preset's name, a file, or lines of the form 'name: value'.")
    blocks: list[Any] = content["grid"] if isinstance(content.get("grid"), list) else [content.get("grid")]
    if not blocks or not all(block and isinstance(block, dict) for block in blocks):
        raise InputError(f"{path} must have a grid, as in 'grid: {{seed: [0, 1, 2]}}'.")
    for name, values in (axis for block in blocks for axis in block.items()):
        if not values or not isinstance(values, list):
            raise InputError(f"In {path}, {name!r} needs a list of one or more values to try, in square brackets.")
    if (count := sum(prod(map(len, block.values())) for block in blocks)) > MAX_RUNS:
        raise InputError(f"{path} makes {count:,} runs, and the limit is {MAX_RUNS:,}. Split it or try fewer values.")
    settings = [dict(zip(block, values, strict=True)) for block in blocks for values in product(*block.values())]
    return notebook, base, settings


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and bool(paths_in(value))


def _as_text(value: Any, names: Mapping[str, str]) -> str:
    """A parameter's value as it is written in a table, where a path has only its own name."""
    if isinstance(value, str):
        return names.get(value, own_name(value)) if _is_path(value) else value
    return json.dumps(hide_folders(value, paths_in(value)), ensure_ascii=False, default=repr)
