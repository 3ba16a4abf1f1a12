"""Run a grid side by side, keep what finishes, and gather the tables."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import pandas as pd
from filelock import Timeout
from joblib import cpu_count

from webclust import saving
from webclust.errors import InputError
from webclust.outputs import csv_bytes, unguarded
from webclust.runner import code, remote, runs
from webclust.runner.grids import Grid
from webclust.runner.library import SUMMARY, find_notebook
from webclust.runner.privacy import hide_folders, paths_in
from webclust.runner.runs import Job, Outcome
from webclust.runner.summary import COLUMNS
from webclust.terminal import tell

Checksum = Callable[[Path], str | None]


def sweep(
    grid: Grid, out: Path, *, jobs: int | None = None, scheduler: str | None = None, force: bool = False
) -> dict[str, str]:
    """Do the runs that `out` lacks, or all, then write the tables and the summary. Returns each failure's cause."""
    with ExitStack() as stack:
        try:
            stack.enter_context(saving.lock(out, "sweep", timeout=0))
        except Timeout:
            raise InputError(f"Another sweep is writing to {out}. Wait for it, or choose another folder.") from None
        earlier = saving.claim(out, "sweep")
        [summary] = runs.plan(find_notebook(SUMMARY, [grid.notebook.parent]), [{"sweep": str(out)}])
        runs.claim(summary, out / "summary")
        client = stack.enter_context(remote.connect(scheduler)) if scheduler else None
        checksum: Checksum = cache(partial(remote.checksum, client) if client else saving.checksum)
        places = {out / "runs" / name: job for name, job in grid.jobs.items()}
        missing = {place: job for place, job in places.items() if not _is_done(job, place, checksum) or force}
        for place, job in missing.items():
            runs.claim(job, place)
        stop = threading.Event()
        jobs = max(1, min(jobs or (256 if client else cpu_count()), len(missing)))
        options = {"folder": Path.cwd(), "threads": max(1, cpu_count() // jobs), "stopped": stop.is_set, "report": out}
        perform = partial(remote.perform, client, stop) if client else partial(runs.perform_if_unchanged, **options)
        if not earlier:
            saving.write(out, "sweep", {}, {"notebook": grid.notebook.stem})
        tell(f"{grid.notebook}: {len(missing)} to run, {len(grid.jobs) - len(missing)} already done.")
        pool = stack.enter_context(ThreadPoolExecutor(jobs))
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(stop.set)
        failures = dict(_finish(missing, {pool.submit(perform, missing[place]): place for place in missing}, checksum))
        _gather(grid, out, failures)
        outcome = runs.perform(summary, Path.cwd(), report=out / "summary", progress="summary")
        runs.keep(summary, outcome, out / "summary")
    return failures | ({"summary": outcome.failure} if outcome.failure else {})


def _is_done(job: Job, folder: Path, checksum: Checksum) -> bool:
    """A report or notebook that the user has edited is no reason to redo a run."""
    try:
        manifest = saving.read_manifest(folder, "run")
    except InputError:  # without its manifest there is no telling whose the files are, so all are set aside
        if any(folder.glob("[!.]*")):
            folder.rename(f"{folder}.damaged-{time.time_ns()}")
        return False
    files = {folder / name: written for name, written in manifest["files"].items()}
    is_whole = all(saving.checksum(path) == files[path] if path.suffix == ".csv" else path.exists() for path in files)
    is_same_code = all(checksum(Path(name)) == then for name, then in manifest.get("code", {}).items())
    return manifest.get("key") == job.key and is_whole and is_same_code


def _finish(
    jobs: Mapping[Path, Job], places: dict[Future[Outcome], Path], checksum: Checksum
) -> Iterator[tuple[str, str]]:
    """Keep each run as it ends, and yield the failures. A full disk stops the sweep, since nothing could be kept."""
    began = time.monotonic()
    while places:
        for future in wait(places, 0.5, FIRST_COMPLETED).done:  # on Windows, Ctrl-C cannot end a wait without a timeout
            place, outcome = places.pop(future), future.result()
            for name, imported in outcome.facts.get("code", {}).items():
                if imported not in (checksum(Path(name)), code.UNSETTLED):
                    outcome = Outcome(f"it imported a {name} other than the one here when the sweep began.")
            runs.keep(jobs[place], outcome, place)
            done = len(jobs) - len(places)
            seconds = (time.monotonic() - began) / done * len(places)
            left = f", about {seconds:.0f} s left" if seconds < 90 else f", about {seconds / 60:.0f} min left"
            tell(f"[{done}/{len(jobs)}] {place.name} {'FAILED' if outcome.failure else 'done'}{left * bool(places)}")
            if outcome.failure:
                yield place.name, outcome.failure


def _gather(grid: Grid, out: Path, failures: Mapping[str, str]) -> None:
    listed, manifests = [], {}
    for name, job in grid.jobs.items():
        if failure := failures.get(name):
            failure = hide_folders(failure, paths_in(job.parameters))
        else:
            manifests[name] = saving.read_manifest(out / "runs" / name, "run")
        headline = manifests.get(name, {}).get("headline", {})
        listed.append({"run": name, "values": grid.settings[name], "failure": failure, "headline": headline})
    files = {}
    for file, columns in COLUMNS.items():
        paths = {name: out / "runs" / name / file for name in manifests if file in manifests[name]["files"]}
        parts = {name: pd.read_csv(path, dtype=str, keep_default_na=False) for name, path in paths.items()}
        files[file] = csv_bytes(_stack(parts, grid, columns))
    saving.write(out, "sweep", files, {"notebook": grid.notebook.stem, "swept": grid.swept, "runs": listed})


def _stack(parts: Mapping[str, pd.DataFrame], grid: Grid, empty: list[str]) -> pd.DataFrame:
    """One table, led by the run and its swept values. Where the notebook has used a name, its column keeps it."""
    table = unguarded(pd.concat(parts.values(), ignore_index=True)) if parts else pd.DataFrame(columns=empty)
    names = [name for name, rows in parts.items() for _ in range(len(rows))]
    swept = [(key, [grid.settings[name][key] for name in names]) for key in grid.swept]
    for position, (key, column) in enumerate([("run", names), *swept]):
        while key in table:
            key = f"swept_{key}"
        table.insert(position, key, column)
    return table
