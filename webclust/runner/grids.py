"""Read a grid file into the runs it stands for."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from webclust.errors import InputError, unknown_name
from webclust.runner.library import find_notebook, find_preset
from webclust.runner.parameters import read_yaml
from webclust.runner.runs import Job, plan

MAX_RUNS = 10_000
_KEYS = ("notebook", "base", "grid")


@dataclass(frozen=True)
class Grid:
    notebook: Path
    swept: list[str]
    jobs: dict[str, Job]  # by the name of the run's folder


def read_grid(path: Path) -> Grid:
    """Check the whole grid: its keys, every value's type and every corpus."""
    notebook, base, settings = read_settings(path)
    return make_grid(notebook, base, settings)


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


def make_grid(notebook: Path, base: dict[str, Any], settings: list[dict[str, Any]]) -> Grid:
    """Plan a run for each setting."""
    jobs: dict[str, Job] = {}
    seen = set()
    for setting, job in zip(settings, plan(notebook, [base | setting for setting in settings]), strict=True):
        values = {name: job.parameters[name] for name in sorted(setting)}
        if (identity := repr(job.parameters)) in seen:
            raise InputError(f"The grid holds the run {values} twice. Remove the repeated value.")
        seen.add(identity)
        # The words are for people. The checksum keeps apart values that they, or a file system, would confuse.
        words = "-".join(f"{name}-{as_text(value)[-24:]}" for name, value in values.items())
        words = re.sub(r"[^A-Za-z0-9_.]+", "-", words)[:60].strip("-.")
        jobs[f"{words}-{sha256(json.dumps(values).encode()).hexdigest()[:10]}".lstrip("-")] = job
    return Grid(notebook, list(dict.fromkeys(str(name) for setting in settings for name in setting)), jobs)


def as_text(value: object) -> str:
    """A parameter's value as it is written in a table."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=repr)
