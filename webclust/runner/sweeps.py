"""Run a grid side by side, keep what finishes, and gather the tables."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import Timeout

from webclust import saving
from webclust.errors import InputError
from webclust.outputs import csv_bytes, unguarded
from webclust.runner import code, remote, runs
from webclust.runner.grids import Grid
from webclust.runner.library import SUMMARY, find_notebook
from webclust.runner.parallel import Task, share_cores, side_by_side
from webclust.runner.privacy import hide_folders, paths_in
from webclust.runner.runs import Job, Outcome
from webclust.runner.summary import COLUMNS
from webclust.terminal import tell

_MOST_IN_FLIGHT = 256  # on a Dask cluster, unless --jobs says otherwise
_MOST_SECONDS_SHOWN = 90  # a longer wait is given in minutes

# The present checksum of one of the user's code files, by its name in a manifest.
Checksum = Callable[[str], str | None]


def sweep(
    grid: Grid, out: Path, *, jobs: int | None = None, scheduler: str | None = None, force: bool = False
) -> dict[str, str]:
    """Do the runs that `out` lacks, or all, then write the tables and the summary. Returns each failure's cause."""
    with ExitStack() as stack:
        try:
            stack.enter_context(saving.lock(out, "sweep", timeout=0))
        except Timeout:
            raise InputError(f"Another sweep is writing to {out}. Wait for it, or choose another folder.") from None
        is_new = not saving.claim(out, "sweep")
        [summary] = runs.plan(find_notebook(SUMMARY, [grid.notebook.parent]), [{"sweep": str(out)}])
        runs.claim(summary, out / "summary")
        client = stack.enter_context(remote.connect(scheduler)) if scheduler else None
        checksum: Checksum = cache(partial(remote.checksum_now, client) if client else code.checksum_now)

        to_do = {}
        for name, job in grid.jobs.items():
            folder = out / "runs" / name
            if not _is_done(job, folder, checksum) or force:
                runs.claim(job, folder)
                to_do[folder] = job
        if is_new:
            saving.write(out, "sweep", {}, {"notebook": grid.notebook.stem})
        tell(f"{grid.notebook}: {len(to_do)} to run, {len(grid.jobs) - len(to_do)} already done.")

        tasks, at_once = _tasks(to_do, out, client, jobs)
        with side_by_side(tasks, at_once) as outcomes:
            failures = _keep_all(to_do, outcomes, checksum)
        _gather(grid, out, failures)
        outcome = runs.perform(summary, Path.cwd(), report=out / "summary", progress="summary")
        runs.keep(summary, outcome, out / "summary")
    if outcome.failure:
        failures["summary"] = outcome.failure
    return failures


def _is_done(job: Job, folder: Path, checksum: Checksum) -> bool:
    """Whether the folder holds this job's results. A report or notebook that the user has edited still counts."""
    try:
        manifest = saving.read_manifest(folder, "run")
    except InputError:  # without its manifest there is no telling whose the files are, so all are set aside
        if any(folder.glob("[!.]*")):
            folder.rename(f"{folder}.damaged-{time.time_ns()}")
        return False
    written = manifest["files"]
    has_all_files = all((folder / name).exists() for name in written)
    tables = [name for name in written if name.endswith(".csv")]
    has_same_tables = all(saving.checksum(folder / name) == written[name] for name in tables)
    has_same_code = all(checksum(name) == then for name, then in manifest.get("code", {}).items())
    return manifest.get("key") == job.key and has_all_files and has_same_tables and has_same_code


def _tasks(jobs: Mapping[Path, Job], out: Path, client: Any, most_at_once: int | None) -> tuple[dict[Path, Task], int]:
    """A task for each job, on the Dask cluster if there is a client, and how many to have going at a time."""
    if client:
        perform = partial(remote.perform, client)
        at_once = most_at_once or _MOST_IN_FLIGHT
    else:
        at_once, threads = share_cores(len(jobs), most_at_once)
        perform = partial(runs.perform_if_unchanged, folder=Path.cwd(), threads=threads, report=out)
    return {folder: partial(perform, job) for folder, job in jobs.items()}, at_once


def _keep_all(jobs: Mapping[Path, Job], outcomes: Iterable[tuple[Path, Outcome]], checksum: Checksum) -> dict[str, str]:
    """Keep each run as it ends, and return the failures. A full disk stops the sweep, since nothing could be kept."""
    began = time.monotonic()
    failures = {}
    for n_ended, (folder, outcome) in enumerate(outcomes, 1):
        for name, used in outcome.facts.get("code", {}).items():
            if used not in (checksum(name), code.UNSETTLED):
                outcome = Outcome(f"it imported a {name} other than the one here when the sweep began.")
        runs.keep(jobs[folder], outcome, folder)
        if outcome.failure:
            failures[folder.name] = outcome.failure
        line = f"[{n_ended}/{len(jobs)}] {folder.name} {'FAILED' if outcome.failure else 'done'}"
        if n_ended < len(jobs):
            seconds_a_run = (time.monotonic() - began) / n_ended
            line += f", about {_duration(seconds_a_run * (len(jobs) - n_ended))} left"
        tell(line)
    return failures


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < _MOST_SECONDS_SHOWN else f"{seconds / 60:.0f} min"


def _gather(grid: Grid, out: Path, failures: Mapping[str, str]) -> None:
    """Write the sweep's own files: each table of the runs that finished, stacked, and a manifest that lists all."""
    folders = {name: out / "runs" / name for name in grid.jobs if name not in failures}
    manifests = {name: saving.read_manifest(folder, "run") for name, folder in folders.items()}
    listed = []
    for name, job in grid.jobs.items():
        failure = hide_folders(failures[name], paths_in(job.parameters)) if name in failures else None
        headline = manifests.get(name, {}).get("headline", {})
        listed.append({"run": name, "values": grid.settings[name], "failure": failure, "headline": headline})
    files = {}
    for file, columns in COLUMNS.items():
        having_it = [name for name, manifest in manifests.items() if file in manifest["files"]]
        parts = {name: pd.read_csv(folders[name] / file, dtype=str, keep_default_na=False) for name in having_it}
        files[file] = csv_bytes(_stack(parts, grid, columns))
    facts = {"notebook": grid.notebook.stem, "corpus": grid.fixed_corpus, "swept": grid.swept, "runs": listed}
    saving.write(out, "sweep", files, facts)


def _stack(parts: Mapping[str, pd.DataFrame], grid: Grid, columns_if_empty: list[str]) -> pd.DataFrame:
    """One table, led by the run and its swept values. Where the notebook has used a name, its column keeps it."""
    tables = list(parts.values()) or [pd.DataFrame(columns=columns_if_empty)]
    table = unguarded(pd.concat(tables, ignore_index=True))
    run_of_row = [run for run, rows in parts.items() for _ in range(len(rows))]
    leading = [("run", run_of_row)]
    leading += [(name, [grid.settings[run][name] for run in run_of_row]) for name in grid.swept]
    for position, (name, values) in enumerate(leading):
        while name in table:
            name = f"swept_{name}"
        table.insert(position, name, values)
    return table
