"""Read a finished sweep."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from webclust.errors import InputError
from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.outputs import own_name, unguarded
from webclust.runner.parameters import names_corpus
from webclust.runner.privacy import SWEEPS_FOLDER, hide_folders, own_names
from webclust.runner.start import KERNEL_START
from webclust.saving import read_manifest

# The columns that every notebook's tables have.
COLUMNS = {
    "results.csv": ["method", "metric", "value", "seed"],
    "claims.csv": ["claim", "verdict", "effect", "low", "high", "basis", "primary", "reading", "threshold"],
}
_NUMBERS = {"value", "effect", "low", "high", "threshold"}
_TEXTS = ["method", "metric", "claim", "verdict", "basis", "reading"]
_CLAIM_DEFAULTS = {"primary": False, "reading": "", "threshold": float("nan")}  # for columns that a notebook left out


@dataclass(frozen=True)
class Sweep:
    """A sweep's tables, each indexed by the name of the run. They start with a column for each swept parameter."""

    notebook: str
    settings: pd.DataFrame  # a row for each run, and its value of each swept parameter, as text
    results: pd.DataFrame
    claims: pd.DataFrame
    failures: dict[str, str]
    headlines: dict[str, dict[str, Any]] = field(default_factory=dict)  # what each run told `publish` to lead with
    links: dict[str, str] = field(default_factory=dict)  # to each run's report, from the page that is being written
    corpus: str | None = None  # the name of every run's corpus, unless that was swept


def read_sweep(folder: str | os.PathLike[str]) -> Sweep:
    """The sweep that `webclust sweep` wrote to a folder, in this release or an earlier one."""
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise InputError(f"There is no sweep at {str(folder)!r}. Give the folder that 'webclust sweep' wrote.")
    manifest = read_manifest(path, "sweep")
    if "runs" not in manifest:
        raise InputError(f"The sweep in {folder} has not finished. Run its command again to complete it.")
    runs = {run["run"]: run for run in manifest["runs"]}
    settings = pd.DataFrame([run["values"] for run in runs.values()], index=pd.Index(runs, name="run"))
    corpus_columns = [name for name in settings if names_corpus(name)]
    paths = list(settings[corpus_columns].to_numpy().flat)  # the first release wrote them whole
    settings[corpus_columns] = settings[corpus_columns].map(own_names(paths).get)
    failures = {name: run["failure"] for name, run in runs.items() if run["failure"]}
    finished = {name: run for name, run in runs.items() if name not in failures}
    claims = _read_table(path / "claims.csv")
    for column, default in _CLAIM_DEFAULTS.items():
        claims[column] = claims[column].fillna(default) if column in claims else default
    run_names_hold_folders = any(text.startswith(("/", "~", "..")) for text in paths)
    return Sweep(
        notebook=manifest["notebook"],
        settings=settings,
        results=_read_table(path / "results.csv"),
        claims=claims,
        failures=hide_folders(failures, paths),
        headlines={name: run.get("headline", _first_headline(manifest, run)) for name, run in finished.items()},
        links={} if run_names_hold_folders else _links(path, finished),
        corpus=None if "corpus" in settings else manifest.get("corpus") or _corpus_of_runs(path, finished),
    )


def _links(sweep: Path, runs: Iterable[str]) -> dict[str, str]:
    """The way to each run's report from the page being written, unless it would name a folder above the sweep."""
    page_folder = Path(os.environ.get(REPORT_FOLDER_VARIABLE) or KERNEL_START)
    way = Path(os.path.relpath(sweep.resolve(), page_folder.resolve()))
    if not set(way.parts[:-1]) <= {"..", SWEEPS_FOLDER}:
        return {}
    return {run: quote(f"{way.as_posix()}/runs/{run}/report.html") for run in runs}


def _corpus_of_runs(sweep: Path, runs: Iterable[str]) -> str | None:
    """The corpus in the first run's own manifest, for a sweep whose own manifest does not name it."""
    for run in runs:
        with suppress(InputError):
            corpus = read_manifest(sweep / "runs" / run, "run").get("parameters", {}).get("corpus")
            return own_name(corpus) if isinstance(corpus, str) else None
    return None


def _first_headline(manifest: dict[str, Any], run: dict[str, Any]) -> dict[str, Any]:
    """What the first release's notebooks would have told `publish`."""
    columns = run["values"].get("column_model", "*")
    by_notebook: dict[str, tuple[Any, ...]] = {
        "01_term_weighting": ("FCC", "F", {"reduction": "PF", "columns": columns}, 0),
        "02_social_tagging": ("KSC, whole graph", "F", {"experiment": "samples"}, 0.5),
        "03_suffix_tree": ("STCC", "precision", {"part": "samples"}, 0),
        "04_xml_classification": ("the paper's rules", "accuracy", {"experiment": "features"}, 0.25),
    }
    values = by_notebook.get(manifest["notebook"], ())
    return dict(zip(["method", "metric", "where", "share"], values, strict=False))


def _read_table(path: Path) -> pd.DataFrame:
    """One of the sweep's tables, by run. Only an empty cell is missing: a method may well be called "None"."""
    options = {"index_col": 0, "keep_default_na": False, "na_values": [""], "low_memory": False}
    table = pd.read_csv(path, encoding="utf-8-sig", dtype=dict.fromkeys(_TEXTS, str), **options)
    table = unguarded(table).rename_axis("run")
    return table.astype(dict.fromkeys(_NUMBERS.intersection(table), float), errors="ignore")
