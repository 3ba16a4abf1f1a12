"""One run of a notebook: plan it, perform it, and turn the executed notebook into files."""

import base64
import json
import os
import re
import time
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbformat import NotebookNode

from webclust import corpora, saving
from webclust.errors import InputError
from webclust.handover import FIGURE_NAME_KEY, FILES_MEDIA_TYPE, TABLES_MEDIA_TYPE
from webclust.outputs import csv_bytes
from webclust.runner import code
from webclust.runner.kernel import execute
from webclust.runner.page import render
from webclust.runner.parameters import check, declared, names_corpus
from webclust.runner.privacy import hide_folders, paths_in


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
        """Equal for two jobs that must give the same results, as long as the modules they import are the same."""
        cells = [(cell.cell_type, cell.source, cell.metadata.get("tags", [])) for cell in self.notebook.cells]
        facts = [cells, self.parameters, self.data, code.versions(), code.source_checksum()]
        return sha256(json.dumps(facts, sort_keys=True, default=repr).encode()).hexdigest()


@dataclass(frozen=True)
class Outcome:
    """What a run made, in memory, and facts for its manifest. A failed run has only its partial notebook."""

    failure: str | None
    files: dict[str, bytes] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)


def read_notebook(path: Path) -> NotebookNode:
    """A notebook's sources, without what an earlier run injected or left behind."""
    try:
        with warnings.catch_warnings(action="ignore"):  # nbformat warns of the missing cell ids that it then adds
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4, capture_validation_error={})
            notebook = nbformat.v4.upgrade(notebook)
        stale = {"injected-parameters", "papermill-error-cell-tag"}
        cells = [cell for cell in notebook.cells if not stale & set(cell.metadata.get("tags", []))]
        bare = [cell | {"outputs": [], "execution_count": None} if cell.cell_type == "code" else cell for cell in cells]
        notebook.metadata.pop("papermill", None)
        return nbformat.from_dict(notebook | {"cells": bare})
    except (ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{path} is not a Jupyter notebook. Give an .ipynb file or a notebook's name.") from None


def plan(path: Path, settings: Iterable[Mapping[str, object]]) -> list[Job]:
    """A job for each setting. Values are checked, and so is the data they name, without starting a kernel."""
    notebook, checksum, check_kind, jobs = read_notebook(path), cache(_fingerprint), cache(corpora.check_kind), []
    kind = notebook.metadata.get("webclust", {}).get("kind", {})
    try:
        parameters = declared(notebook)
        for overrides in [check(values, parameters) for values in settings]:
            effective = {name: parameter.default for name, parameter in parameters.items()} | overrides
            data = {name: checksum(value) for name, value in effective.items() if _names_data(name, value)}
            for name, needed in ({"corpus": kind} if isinstance(kind, str) else kind).items():
                if name in data:
                    check_kind(effective[name], needed)
            jobs.append(Job(path.stem, notebook, overrides, effective, data))
    except InputError as error:
        raise InputError(f"{path.stem}: {error}") from None
    return jobs


def perform(job: Job, folder: Path, siblings: Collection[str] = (), **options: Any) -> Outcome:
    """Execute the job with `folder` as its working directory. The options are those of `kernel.execute`.

    `siblings` are the notebooks whose reports will stand beside this one's.
    """
    began = time.time()
    executed, failure, modules = execute(job.notebook, job.overrides, folder=folder, **options)
    facts: dict[str, Any] = {"packages": code.versions(), "code": code.own_code(modules, folder, began)}
    files = {}
    if failure is None:
        defaults = [parameter.default for parameter in declared(job.notebook).values()]
        private = paths_in([*defaults, *job.overrides.values()], folder)
        public = nbformat.from_dict(hide_folders(executed, private, folder))
        facts["headline"] = _published(public).get("headline", {})
        files = {f"{name}.csv": csv_bytes(table) for name, table in tables(public).items()} | output_files(public)
        files["report.html"] = render(public, job.name, siblings).encode(errors="replace")
    for output in _displays(executed, FILES_MEDIA_TYPE):
        del output.data[FILES_MEDIA_TYPE]
    files[f"{job.name}.ipynb"] = nbformat.v4.writes(executed).encode(errors="replace")
    return Outcome(failure, files, facts)


def perform_if_unchanged(job: Job, folder: Path, **options: Any) -> Outcome:
    """`perform`, for a job planned some time ago or on another machine: its data must still be the same here."""
    for name, checksum in job.data.items():
        try:
            if _fingerprint(value := job.parameters[name], folder) != checksum:
                return Outcome(f"{value} does not hold the data that it held where and when the sweep began.")
        except InputError as error:
            return Outcome(str(error))
    return perform(job, folder, **options)


def claim(job: Job, folder: Path) -> None:
    """Refuse now a folder that `keep` would refuse."""
    for place in (folder, Path(f"{folder}.failed")):
        saving.claim(place, "run", [f"{job.name}.ipynb"])


def keep(job: Job, outcome: Outcome, folder: Path) -> Path:
    """Save a run, and return the file to open. A failure goes beside the folder, so an earlier run stays whole."""
    failed = Path(f"{folder}.failed")
    facts = {"notebook": job.name, "parameters": job.parameters, "data": job.data, **outcome.facts, "key": job.key}
    if outcome.failure:
        saving.write(failed, "run", outcome.files, facts | {"failure": outcome.failure})
        return failed / f"{job.name}.ipynb"
    saving.write(folder, "run", outcome.files, facts)
    saving.discard(failed)
    return folder / "report.html"


def tables(notebook: NotebookNode) -> dict[str, pd.DataFrame]:
    """The tables that an executed notebook published last, if any."""
    found = {name: table for name, table in _published(notebook).items() if name != "headline"}
    return {name: pd.DataFrame(table["data"], columns=table["columns"]) for name, table in found.items()}


def output_files(notebook: NotebookNode) -> dict[str, bytes]:
    """Every picture in an executed notebook, and each form of an output, under a name that is safe and its own."""
    files: dict[str, bytes] = {}
    taken = set()
    for output in _displays(notebook, "image/png", FILES_MEDIA_TYPE):
        forms = dict(output.data.get(FILES_MEDIA_TYPE, {}))
        stem = re.sub(r"[^\w-]+", "_", str(output.metadata.get(FIGURE_NAME_KEY, "")))[:60] or "figure"
        if "image/png" in output.data:
            stem, forms["png"] = f"figures/{stem}", output.data["image/png"]
        name, copy = stem, 1
        while name.lower() in taken:
            name = f"{stem}-{(copy := copy + 1)}"
        taken.add(name.lower())
        files |= {f"{name}.{suffix}": base64.b64decode(content) for suffix, content in forms.items()}
    return files


def _fingerprint(name_or_path: str, folder: Path = Path()) -> str:
    is_plain = name_or_path in corpora.CORPORA or folder.resolve() == Path.cwd().resolve()
    return corpora.fingerprint(name_or_path if is_plain else folder / Path(name_or_path).expanduser())


def _names_data(name: str, value: object) -> bool:
    if not isinstance(value, str) or (not value and name != "corpus"):
        return False
    return names_corpus(name) or os.path.isfile(value)  # noqa: PTH113 (never raises)


def _published(notebook: NotebookNode) -> dict[str, Any]:
    outputs = _displays(notebook, TABLES_MEDIA_TYPE)
    return outputs[-1].data[TABLES_MEDIA_TYPE] if outputs else {}


def _displays(notebook: NotebookNode, *media_types: str) -> list[NotebookNode]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output for output in outputs if output.get("data", {}).keys() & media_types]
