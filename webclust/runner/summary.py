"""Read a finished sweep."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from webclust.errors import InputError
from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.outputs import unguarded
from webclust.runner.parameters import names_corpus
from webclust.runner.privacy import hide_folders, own_names
from webclust.runner.start import KERNEL_START
from webclust.saving import read_manifest

# The columns that every notebook's tables have.
COLUMNS = {
    "results.csv": ["method", "metric", "value", "seed"],
    "claims.csv": ["claim", "verdict", "effect", "low", "high", "basis", "primary", "reading", "threshold"],
}
_NUMBERS = {"value", "effect", "low", "high", "threshold"}
_TEXTS = ["method", "metric", "claim", "verdict", "basis", "reading"]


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
    corpora = list(filter(names_corpus, settings))  # the first release wrote their whole paths
    paths = list(settings[corpora].to_numpy().flat)
    settings[corpora] = settings[corpora].map(own_names(paths).get)
    failures = hide_folders({name: run["failure"] for name, run in runs.items() if run["failure"]}, paths)
    results, claims = (_read_table(path / file) for file in COLUMNS)
    absent = {"primary": False, "reading": "", "threshold": float("nan")}
    claims = claims.assign(**{name: value for name, value in absent.items() if name not in claims}).fillna(absent)
    finished = {name: run for name, run in runs.items() if name not in failures}
    headlines = {name: run.get("headline", _first_headline(manifest, run)) for name, run in finished.items()}
    way = Path(os.path.relpath(path.resolve(), Path(os.environ.get(REPORT_FOLDER_VARIABLE) or KERNEL_START).resolve()))
    is_discreet = path.resolve().is_relative_to(Path.cwd()) or set(way.parts[:-1]) <= {".."}
    is_discreet &= not any(text.startswith(("/", "~", "..")) for text in paths)  # they are in its runs' names too
    links = {name: quote(f"{way.as_posix()}/runs/{name}/report.html") for name in finished if is_discreet}
    return Sweep(manifest["notebook"], settings, results, claims, failures, headlines, links)


def _first_headline(manifest: dict[str, Any], run: dict[str, Any]) -> dict[str, Any]:
    """What the first release's notebooks would have told `publish`."""
    method, metric, where, share = {
        "01_term_weighting": ("FCC", "F", {"reduction": "PF", "columns": run["values"].get("column_model", "*")}, 0),
        "02_social_tagging": ("KSC, whole graph", "F", {"experiment": "samples"}, 0.5),
        "03_suffix_tree": ("STCC", "precision", {"part": "samples"}, 0),
        "04_xml_classification": ("the paper's rules", "accuracy", {"experiment": "features"}, 0.25),
    }.get(manifest["notebook"], (None, None, {}, 0))
    return {"method": method, "metric": metric, "where": where, "share": share}


def _read_table(path: Path) -> pd.DataFrame:
    options = {"index_col": 0, "keep_default_na": False, "na_values": [""], "low_memory": False}
    table = pd.read_csv(path, encoding="utf-8-sig", dtype=dict.fromkeys(_TEXTS, str), **options)
    table = unguarded(table).rename_axis("run")
    return table.astype(dict.fromkeys(_NUMBERS.intersection(table), float), errors="ignore")
