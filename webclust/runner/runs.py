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
from webclust.runner.spelling import as_json_value

_TAGS_OF_AN_EARLIER_RUN = {"injected-parameters", "papermill-error-cell-tag"}
_LONGEST_FILE_STEM = 60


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
        facts = [cells, as_json_value(self.parameters), self.data, code.versions(), code.source_checksum()]
        return sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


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
        notebook.metadata.pop("papermill", None)
        notebook.cells = [
            cell for cell in notebook.cells if _TAGS_OF_AN_EARLIER_RUN.isdisjoint(cell.metadata.get("tags", []))
        ]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        return notebook
    except (ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{path} is not a Jupyter notebook. Give an .ipynb file or a notebook's name.") from None


def plan(path: Path, settings: Iterable[Mapping[str, object]]) -> list[Job]:
    """A job for each setting. Values are checked, and so is the data they name, without starting a kernel."""
    notebook = read_notebook(path)
    kinds = _kinds_needed(notebook)
    fingerprint = cache(_fingerprint)  # a grid names the same data many times
    check_kind = cache(corpora.check_kind)
    jobs = []
    try:
        parameters = declared(notebook)
        defaults = {name: parameter.default for name, parameter in parameters.items()}
        checked_settings = [check(setting, parameters) for setting in settings]
        for overrides in checked_settings:
            values = defaults | overrides
            data = {name: fingerprint(value) for name, value in values.items() if _names_data(name, value)}
            for name in kinds.keys() & data.keys():
                check_kind(values[name], kinds[name])
            jobs.append(Job(path.stem, notebook, overrides, values, data))
    except InputError as error:
        raise InputError(f"{path.stem}: {error}") from None
    return jobs


def perform(job: Job, folder: Path, **options: Any) -> Outcome:
    """Execute the job with `folder` as its working directory. The options are those of `kernel.execute`."""
    began = time.time()
    executed, failure, code_files = execute(job.notebook, job.overrides, folder=folder, **options)
    facts: dict[str, Any] = {"packages": code.versions(), "code": code.own_code(code_files, folder, began)}
    files = {}
    if failure is None:
        defaults = [parameter.default for parameter in declared(job.notebook).values()]
        private_paths = paths_in([*defaults, *job.overrides.values()], folder)
        public = nbformat.from_dict(hide_folders(executed, private_paths, folder))
        facts["headline"] = _published(public).get("headline", {})
        files = {f"{name}.csv": csv_bytes(table) for name, table in tables(public).items()}
        files |= output_files(public)
        files["report.html"] = render(public, job.name).encode(errors="replace")
    for output in _displays(executed, FILES_MEDIA_TYPE):
        del output.data[FILES_MEDIA_TYPE]  # they are files of their own now
    files[f"{job.name}.ipynb"] = nbformat.v4.writes(executed).encode(errors="replace")
    return Outcome(failure, files, facts)


def perform_if_unchanged(job: Job, folder: Path, **options: Any) -> Outcome:
    """`perform`, for a job planned some time ago or on another machine: its data must still be the same here."""
    for name, planned_checksum in job.data.items():
        source = job.parameters[name]
        try:
            if _fingerprint(source, folder) != planned_checksum:
                return Outcome(f"{source} does not hold the data that it held where and when the sweep began.")
        except InputError as error:
            return Outcome(str(error))
    return perform(job, folder, **options)


def claim(job: Job, folder: Path) -> None:
    """Refuse now a folder that `keep` would refuse."""
    for place in (folder, _folder_for_failure(folder)):
        saving.claim(place, "run", [f"{job.name}.ipynb"])


def keep(job: Job, outcome: Outcome, folder: Path) -> Path:
    """Save a run, and return the file to open. A failure goes beside the folder, so an earlier run stays whole."""
    failed = _folder_for_failure(folder)
    facts = {"notebook": job.name, "parameters": as_json_value(job.parameters), "data": job.data}
    facts |= outcome.facts | {"key": job.key}
    if outcome.failure:
        saving.write(failed, "run", outcome.files, facts | {"failure": outcome.failure})
        return failed / f"{job.name}.ipynb"
    saving.write(folder, "run", outcome.files, facts)
    saving.discard(failed)
    return folder / "report.html"


def tables(notebook: NotebookNode) -> dict[str, pd.DataFrame]:
    """The tables that an executed notebook published last, if any."""
    published = _published(notebook)
    names = [name for name in published if name != "headline"]
    return {name: pd.DataFrame(published[name]["data"], columns=published[name]["columns"]) for name in names}


def output_files(notebook: NotebookNode) -> dict[str, bytes]:
    """Every picture in an executed notebook, and each form of an output, under a name that is safe and its own."""
    files = {}
    taken: set[str] = set()
    for output in _displays(notebook, "image/png", FILES_MEDIA_TYPE):
        forms = dict(output.data.get(FILES_MEDIA_TYPE, {}))
        given_name = str(output.metadata.get(FIGURE_NAME_KEY, ""))
        stem = re.sub(r"[^\w-]+", "_", given_name)[:_LONGEST_FILE_STEM] or "figure"
        if "image/png" in output.data:
            stem = f"figures/{stem}"
            forms["png"] = output.data["image/png"]
        stem = _unused(stem, taken)
        taken.add(stem.lower())
        for suffix, content in forms.items():
            files[f"{stem}.{suffix}"] = base64.b64decode(content)
    return files


def _unused(stem: str, taken: Collection[str]) -> str:
    """The stem, or else stem-2, stem-3 and so on. `taken` is in lower case, since some file systems ignore case."""
    name = stem
    copy = 1
    while name.lower() in taken:
        copy += 1
        name = f"{stem}-{copy}"
    return name


def _folder_for_failure(folder: Path) -> Path:
    return Path(f"{folder}.failed")


def _kinds_needed(notebook: NotebookNode) -> dict[str, str]:
    """The kind of corpus, such as "trees", that the notebook's metadata asks of each parameter."""
    kind = notebook.metadata.get("webclust", {}).get("kind", {})
    return {"corpus": kind} if isinstance(kind, str) else kind


def _fingerprint(name_or_path: str, folder: Path = Path()) -> str:
    """The checksum of a named corpus, or of the data at a path as it is seen from `folder`."""
    if name_or_path in corpora.CORPORA or folder.resolve() == Path.cwd().resolve():
        return corpora.fingerprint(name_or_path)
    return corpora.fingerprint(folder / Path(name_or_path).expanduser())


def _names_data(name: str, value: object) -> bool:
    """Whether a parameter names a corpus or a file. Any but `corpus` itself may be left empty."""
    if not isinstance(value, str):
        return False
    if not value:
        return name == "corpus"
    return names_corpus(name) or os.path.isfile(value)  # noqa: PTH113 (never raises)


def _published(notebook: NotebookNode) -> dict[str, Any]:
    """What the notebook's last call of `publish` displayed."""
    outputs = _displays(notebook, TABLES_MEDIA_TYPE)
    return outputs[-1].data[TABLES_MEDIA_TYPE] if outputs else {}


def _displays(notebook: NotebookNode, *media_types: str) -> list[NotebookNode]:
    """The outputs that hold data of any of these types."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output for output in outputs if output.get("data", {}).keys() & media_types]
