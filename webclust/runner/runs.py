"""One run of a notebook: plan it, perform it, and turn the executed notebook into files."""

import base64
import json
import os
import platform
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbformat import NotebookNode

import webclust
from webclust import folders
from webclust.errors import InputError
from webclust.outputs import FIGURE_NAME_KEY, TABLES_MEDIA_TYPE, csv_bytes
from webclust.runner.kernel import execute, strip_outputs
from webclust.runner.page import render
from webclust.runner.parameters import check, declared


@dataclass(frozen=True)
class Job:
    """All that a run depends on. It holds the notebook itself, so that it can be sent to another machine."""

    name: str
    notebook: NotebookNode
    overrides: dict[str, Any]
    parameters: dict[str, Any]  # the defaults too
    data: dict[str, str]  # a checksum for each parameter that names data

    @property
    def key(self) -> str:
        """Equal for two jobs that must give the same results."""
        cells = [(cell.cell_type, cell.source, cell.metadata.get("tags", [])) for cell in self.notebook.cells]
        facts = [cells, self.parameters, self.data, versions(), source_checksum()]
        return sha256(json.dumps(facts, sort_keys=True, default=repr).encode()).hexdigest()


@dataclass(frozen=True)
class Outcome:
    """What a run made, in memory. A failed run has a `failure` and only its partial notebook."""

    files: dict[str, bytes]
    packages: dict[str, str]
    failure: str | None = None


def read_notebook(path: Path) -> NotebookNode:
    """A notebook's sources."""
    try:
        with warnings.catch_warnings(action="ignore"):  # nbformat warns of the missing cell ids that it then adds
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4, capture_validation_error={})
            return strip_outputs(nbformat.v4.upgrade(notebook))
    except (ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{path} is not a Jupyter notebook. Give an .ipynb file or a notebook's name.") from None


def fingerprint(name_or_path: str, folder: Path = Path()) -> str:
    """The checksum of a named corpus, or of a path as it is seen from `folder`."""
    from webclust import corpora

    if name_or_path in corpora.CORPORA or folder.resolve() == Path.cwd().resolve():
        return corpora.fingerprint(name_or_path)
    return corpora.fingerprint(folder / Path(name_or_path).expanduser())


def plan(path: Path, settings: Iterable[Mapping[str, object]]) -> list[Job]:
    """A job for each setting. Values are checked, and the data they name is found, without starting a kernel."""
    notebook, checksum, jobs = read_notebook(path), cache(fingerprint), []
    try:
        parameters = declared(notebook)
        for overrides in [check(values, parameters) for values in settings]:
            effective = {name: parameter.default for name, parameter in parameters.items()} | overrides
            data = {name: checksum(value) for name, value in effective.items() if _names_data(name, value)}
            jobs.append(Job(path.stem, notebook, overrides, effective, data))
    except InputError as error:
        raise InputError(f"{path.stem}: {error}") from None
    return jobs


def perform(job: Job, folder: Path, **options: Any) -> Outcome:
    """Execute the job with `folder` as its working directory. The options are those of `kernel.execute`."""
    executed, failure = execute(job.notebook, job.overrides, folder=folder, **options)
    files = {f"{job.name}.ipynb": nbformat.v4.writes(executed).encode(errors="replace")}
    if failure is None:
        files["report.html"] = render(executed, job.name).encode(errors="replace")
        files |= {f"{name}.csv": csv_bytes(table) for name, table in tables(executed).items()}
        files |= figures(executed)
    return Outcome(files, versions(), failure)


def perform_if_unchanged(job: Job, folder: Path, **options: Any) -> Outcome:
    """`perform`, for a job planned some time ago or on another machine: its data must still be the same here."""
    for name, checksum in job.data.items():
        value = job.parameters[name]
        try:
            if fingerprint(value, folder) != checksum:
                return Outcome({}, {}, f"{value} does not hold the data that it held where and when the sweep began.")
        except InputError as error:
            return Outcome({}, {}, str(error))
    return perform(job, folder, **options)


def keep(job: Job, outcome: Outcome, folder: Path) -> Path:
    """Save a run, and return the file to open. A failure goes beside the folder, so an earlier run stays whole."""
    failed = folder.with_name(f"{folder.name}.failed")
    facts = {
        "notebook": job.name,
        "parameters": job.parameters,
        "data": job.data,
        "packages": outcome.packages,
        "key": job.key,
    }
    if outcome.failure:
        folders.write(failed, "run", outcome.files, facts | {"failure": outcome.failure})
        return failed / f"{job.name}.ipynb"
    folders.write(folder, "run", outcome.files, facts)
    folders.discard(failed)
    return folder / "report.html"


def tables(notebook: NotebookNode) -> dict[str, pd.DataFrame]:
    """The tables that an executed notebook published last, if any."""
    payloads = [output.data[TABLES_MEDIA_TYPE] for output in _displays(notebook, TABLES_MEDIA_TYPE)]
    published = {name: table for name, table in (payloads or [{}])[-1].items() if name != "headline"}
    return {name: pd.DataFrame(table["data"], columns=table["columns"]) for name, table in published.items()}


def figures(notebook: NotebookNode) -> dict[str, bytes]:
    """Every picture in an executed notebook, under a file name that is safe and its own."""
    files: dict[str, bytes] = {}
    for output in _displays(notebook, "image/png"):
        stem = re.sub(r"[^\w-]+", "_", str(output.metadata.get(FIGURE_NAME_KEY, "")))[:60] or "figure"
        name, copy = f"figures/{stem}.png", 1
        while name.lower() in map(str.lower, files):
            name = f"figures/{stem}-{(copy := copy + 1)}.png"
        files[name] = base64.b64decode(output.data["image/png"])
    return files


@cache
def versions() -> dict[str, str]:
    """The versions of Python, webclust and what it depends on."""
    found = {"python": platform.python_version(), "webclust": webclust.__version__}
    for requirement in metadata.requires("webclust") or []:
        if "extra" not in requirement.partition(";")[2]:
            name = re.split(r"[^\w.-]", requirement)[0]
            with suppress(metadata.PackageNotFoundError):
                found[name] = metadata.version(name)
    return found


@cache
def source_checksum() -> str:
    """Changes when the package's code does, which in a checkout is more often than its version."""
    sources = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in Path(webclust.__file__).parent.rglob("*.py"))
    return sha256(b"\0".join(sources)).hexdigest()


def _names_data(name: str, value: object) -> bool:
    if not isinstance(value, str) or (not value and name != "corpus"):
        return False
    return name == "corpus" or name.endswith("_corpus") or os.path.isfile(value)  # noqa: PTH113 (never raises)


def _displays(notebook: NotebookNode, media_type: str) -> list[NotebookNode]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output for output in outputs if media_type in output.get("data", {})]
