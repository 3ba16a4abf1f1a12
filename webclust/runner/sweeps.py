"""Run a grid side by side, keep what finishes, and gather the tables."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

import nbformat
import pandas as pd
from filelock import Timeout
from joblib import cpu_count

from webclust import folders
from webclust.errors import InputError
from webclust.runner import runs
from webclust.runner.grids import Grid, as_text
from webclust.runner.library import SUMMARY, find_notebook
from webclust.runner.remote import cluster_at
from webclust.runner.runs import Job, Outcome
from webclust.runner.summary import COLUMNS


def sweep(
    grid: Grid, out: Path, *, jobs: int | None = None, scheduler: str | None = None, tell: Callable[[str], None] = print
) -> dict[str, str]:
    """Do the runs that `out` lacks, then write the tables and the summary. Returns the cause of each failure."""
    with ExitStack() as stack:
        try:
            stack.enter_context(folders.lock(out, "sweep", timeout=0))
        except Timeout:
            raise InputError(f"Another sweep is writing to {out}. Wait for it, or choose another folder.") from None
        earlier = folders.claim(out, "sweep")
        missing = {name: job for name, job in grid.jobs.items() if not _is_done(job, out / "runs" / name)}
        stop = threading.Event()
        if scheduler and missing:
            jobs, perform = jobs or 256, stack.enter_context(cluster_at(scheduler, stop, tell))
        else:
            jobs = max(1, min(jobs or cpu_count(), len(missing)))
            threads = max(1, cpu_count() // jobs)

            def perform(job: Job) -> Outcome:
                return runs.perform_if_unchanged(job, Path.cwd(), threads=threads, stopped=stop.is_set)

        if not earlier:
            folders.write(out, "sweep", {}, {"notebook": grid.notebook.stem})
        tell(f"{grid.notebook}: {len(missing)} to run, {len(grid.jobs) - len(missing)} already done.")
        pool = stack.enter_context(ThreadPoolExecutor(jobs))
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(stop.set)
        failures = dict(_finish(missing, out, pool, perform, tell))
        _gather(grid, out, failures)
        if failure := _summarise(grid, out):
            failures["summary"] = failure
    return failures


def _is_done(job: Job, folder: Path) -> bool:
    try:
        manifest = folders.claim(folder, "run")
    except InputError:  # without its manifest there is no telling whose the files are, so all are set aside
        folder.rename(f"{folder}.damaged-{time.time_ns()}")
        return False
    return manifest.get("key") == job.key and all((folder / name).exists() for name in manifest["files"])


def _finish(
    jobs: Mapping[str, Job],
    out: Path,
    pool: ThreadPoolExecutor,
    perform: Callable[[Job], Outcome],
    tell: Callable[[str], None],
) -> Iterator[tuple[str, str]]:
    """Keep each run as it ends, and yield the failures. A full disk stops the sweep, since nothing could be kept."""
    names = {pool.submit(perform, job): name for name, job in jobs.items()}
    while names:
        for future in wait(names, 0.5, FIRST_COMPLETED).done:  # on Windows, Ctrl-C cannot end a wait without a timeout
            name, outcome = names.pop(future), future.result()
            runs.keep(jobs[name], outcome, out / "runs" / name)
            tell(f"[{len(jobs) - len(names)}/{len(jobs)}] {name} {'FAILED' if outcome.failure else 'done'}")
            if outcome.failure:
                yield name, outcome.failure


def _gather(grid: Grid, out: Path, failures: Mapping[str, str]) -> None:
    settings = {name: {key: as_text(job.parameters[key]) for key in grid.swept} for name, job in grid.jobs.items()}
    parts: dict[str, dict[str, pd.DataFrame]] = {table: {} for table in COLUMNS}
    for name, job in grid.jobs.items():
        if name not in failures:
            text = (out / "runs" / name / f"{job.name}.ipynb").read_text(encoding="utf-8")
            for table, rows in runs.tables(nbformat.v4.reads(text)).items():
                if table in parts and len(rows):
                    parts[table][name] = rows
    files = {f"{table}.csv": runs.csv_bytes(_stack(parts[table], settings, COLUMNS[table])) for table in parts}
    listed = [{"run": name, "values": values, "failure": failures.get(name)} for name, values in settings.items()]
    folders.write(out, "sweep", files, {"notebook": grid.notebook.stem, "swept": grid.swept, "runs": listed})


def _stack(parts: Mapping[str, pd.DataFrame], settings: Mapping[str, dict[str, str]], empty: list[str]) -> pd.DataFrame:
    """One table, led by the run and its swept values. Where the notebook has used a name, its column keeps it."""
    table = pd.concat(parts.values(), ignore_index=True) if parts else pd.DataFrame(columns=empty)
    names = [name for name, rows in parts.items() for _ in range(len(rows))]
    swept = [(key, [settings[name][key] for name in names]) for key in next(iter(settings.values()))]
    for position, (key, column) in enumerate([("run", names), *swept]):
        while key in table:
            key = f"swept_{key}"
        table.insert(position, key, column)
    return table


def _summarise(grid: Grid, out: Path) -> str | None:
    [job] = runs.plan(find_notebook(SUMMARY, [grid.notebook.parent]), [{"sweep": str(out)}])
    outcome = runs.perform(job, Path.cwd(), progress="summary")
    runs.keep(job, outcome, out / "summary")
    return outcome.failure
