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
from webclust.runner.spelling import as_json_value

MAX_RUNS = 10_000
_KEYS = ("notebook", "base", "grid")
# A run's folder is named by its values and a checksum. These are their lengths.
_VALUE_CHARACTERS = 24
_ALL_VALUES_CHARACTERS = 60
_CHECKSUM_CHARACTERS = 10


@dataclass(frozen=True)
class Grid:
    notebook: Path
    swept: list[str]
    jobs: dict[str, Job]  # by the name of the run's folder
    settings: dict[str, dict[str, str]]  # each run's swept values, as tables show them

    @property
    def fixed_corpus(self) -> str | None:
        """The name of the corpus of every run. None if the corpus is swept, or if the notebook takes none."""
        corpus = next(iter(self.jobs.values())).parameters.get("corpus")
        if "corpus" in self.swept or not isinstance(corpus, str):
            return None
        return own_name(corpus)


def read_grid(path: Path) -> Grid:
    """Plan a run for each setting, which checks the whole grid: its keys, every value's type and every corpus."""
    notebook, base, settings = read_settings(path)
    swept = list(dict.fromkeys(str(name) for setting in settings for name in setting))
    jobs = plan(notebook, [base | setting for setting in settings])
    swept_values = [job.parameters[name] for job in jobs for name in swept]
    path_names = own_names(filter(_is_path, swept_values))
    grid = Grid(notebook, swept, jobs={}, settings={})
    seen = set()
    for setting, job in zip(settings, jobs, strict=True):
        values = {name: job.parameters[name] for name in sorted(setting)}
        identity = json.dumps(as_json_value(job.parameters))
        if identity in seen:
            raise InputError(f"The grid holds the run {values} twice. Remove the repeated value.")
        seen.add(identity)
        run = _folder_name(values)
        grid.jobs[run] = job
        grid.settings[run] = {name: _as_text(job.parameters[name], path_names) for name in swept}
    return grid


def read_settings(path: Path) -> tuple[Path, dict[str, Any], list[dict[str, Any]]]:
    """A grid file's notebook, its base values, and the swept values of each run."""
    content = read_yaml(path)
    for key in content:
        if key not in _KEYS:
            raise unknown_name("key in a grid file", key, _KEYS)
    if not isinstance(content.get("notebook"), str):
        raise InputError(f"{path} must name its notebook, as in 'notebook: 01_term_weighting'.")
    project = path.resolve().parent.parent.parent  # if the grid is in a params/sweeps/
    notebook = find_notebook(content["notebook"], [path.parent, project / "notebooks"])
    base = content.get("base") or {}
    if isinstance(base, str):
        base = read_yaml(find_preset(base, notebook, [path.parent]))
    if not isinstance(base, dict):
        raise InputError(f"In {path}, 'base' must be a preset's name, a file, or lines of the form 'name: value'.")
    return notebook, base, _combinations(content.get("grid"), path)


def _combinations(grid: Any, path: Path) -> list[dict[str, Any]]:
    """Every combination of the values within each block. A grid is one block, or a list of them."""
    blocks = grid if isinstance(grid, list) else [grid]
    if not blocks or not all(block and isinstance(block, dict) for block in blocks):
        raise InputError(f"{path} must have a grid, as in 'grid: {{seed: [0, 1, 2]}}'.")
    for block in blocks:
        for name, values in block.items():
            if not values or not isinstance(values, list):
                raise InputError(f"In {path}, {name!r} needs a list of one or more values to try, in square brackets.")
    n_runs = sum(prod(len(values) for values in block.values()) for block in blocks)
    if n_runs > MAX_RUNS:
        raise InputError(f"{path} makes {n_runs:,} runs, and the limit is {MAX_RUNS:,}. Split it or try fewer values.")
    return [dict(zip(block, values, strict=True)) for block in blocks for values in product(*block.values())]


def _folder_name(values: Mapping[str, Any]) -> str:
    """Words for people, and a checksum that keeps apart values that they, or a file system, would confuse."""
    words = "-".join(f"{name}-{_as_text(value, {})[-_VALUE_CHARACTERS:]}" for name, value in values.items())
    safe_words = re.sub(r"[^A-Za-z0-9_.]+", "-", words)[:_ALL_VALUES_CHARACTERS].strip("-.")
    checksum = sha256(json.dumps(as_json_value(values)).encode()).hexdigest()[:_CHECKSUM_CHARACTERS]
    return f"{safe_words}-{checksum}" if safe_words else checksum


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and bool(paths_in(value))


def _as_text(value: Any, path_names: Mapping[str, str]) -> str:
    """A parameter's value as it is written in a table, where a path has only its own name."""
    if _is_path(value):
        return path_names.get(value, own_name(value))
    if isinstance(value, str):
        return value
    public = hide_folders(as_json_value(value), paths_in(value))
    return json.dumps(public, ensure_ascii=False)
