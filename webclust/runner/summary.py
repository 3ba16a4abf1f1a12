"""Read a finished sweep."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from webclust.errors import InputError
from webclust.folders import read_manifest
from webclust.outputs import unguarded

# The columns that every notebook's tables have.
COLUMNS = {"results": ["method", "metric", "value", "seed"], "claims": ["claim", "verdict", "effect", "low", "high"]}
_NUMBERS = {"value", "effect", "low", "high"}
_TEXTS = ["method", "metric", "claim", "verdict", "basis"]


@dataclass(frozen=True)
class Sweep:
    """A sweep's tables, each indexed by the name of the run."""

    notebook: str
    settings: pd.DataFrame  # a row for each run, and its value of each swept parameter, as text
    results: pd.DataFrame
    claims: pd.DataFrame
    failures: dict[str, str]


def read_sweep(folder: str | PathLike[str]) -> Sweep:
    """The sweep that `webclust sweep` wrote to a folder."""
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise InputError(f"There is no sweep at {str(folder)!r}. Give the folder that 'webclust sweep' wrote.")
    manifest = read_manifest(path, "sweep")
    if "runs" not in manifest:
        raise InputError(f"The sweep in {folder} has not finished. Run its command again to complete it.")
    settings = pd.DataFrame.from_dict({run["run"]: run["values"] for run in manifest["runs"]}, orient="index")
    results, claims = (_read_table(path / f"{table}.csv") for table in COLUMNS)
    failures = {run["run"]: run["failure"] for run in manifest["runs"] if run["failure"]}
    return Sweep(manifest["notebook"], settings.rename_axis("run"), results, claims, failures)


def _read_table(path: Path) -> pd.DataFrame:
    options = {"index_col": 0, "keep_default_na": False, "na_values": [""]}
    table = pd.read_csv(path, encoding="utf-8-sig", dtype=dict.fromkeys(_TEXTS, str), **options)
    table = unguarded(table).rename_axis("run")
    return table.astype(dict.fromkeys(_NUMBERS.intersection(table), float), errors="ignore")
