"""What `webclust run` does: run some notebooks side by side, and write the page that leads to their reports."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from webclust import saving
from webclust.errors import InputError
from webclust.runner import runs
from webclust.runner.index import render_index
from webclust.runner.library import LONGEST_FIRST
from webclust.runner.parallel import Task, share_cores, side_by_side
from webclust.runner.runs import Job
from webclust.terminal import complain, tell, visible

RUNS_PER_CORE = 1.5  # with one each, five like runs would leave one of two cores idle for a third of the time


def run_all(jobs: Mapping[Path, Job], out: Path, most_at_once: int | None = None) -> bool:
    """Perform each job and keep it in its folder under `out`. Returns whether all of them finished."""
    for folder, job in jobs.items():
        runs.claim(job, folder)
    at_once, threads = share_cores(len(jobs), most_at_once or int(RUNS_PER_CORE * cpu_count()))
    tasks: dict[Path, Task] = {}
    for folder in sorted(jobs, key=lambda folder: _place_in_queue(jobs[folder])):
        job = jobs[folder]
        options = {"report": folder, "threads": threads, "progress": visible(job.name)}
        tasks[folder] = partial(runs.perform, job, Path.cwd(), **options)

    tell(f"Running {', '.join(job.name for job in jobs.values())}.")
    n_finished = 0
    with side_by_side(tasks, at_once) as outcomes:
        for number, (folder, outcome) in enumerate(outcomes, 1):
            kept = runs.keep(jobs[folder], outcome, folder)
            with tqdm.external_write_mode():  # above the bars of those that are still running
                if outcome.failure:
                    complain(f"{jobs[folder].name} failed: {outcome.failure}")
                    complain(f"The notebook as far as it ran: {kept}")
                else:
                    tell(f"[{number}/{len(jobs)}] Report: {kept}")
                    n_finished += 1
    if n_finished:
        _write_index(out)
    return n_finished == len(jobs)


def _place_in_queue(job: Job) -> int:
    """Long runs start first, so that no core idles at the end. A notebook that we do not know may be long."""
    return LONGEST_FIRST.index(job.name) if job.name in LONGEST_FIRST else -1


def _write_index(out: Path) -> None:
    """Write index.html, for every finished run in `out`, from this command or an earlier one."""
    reports = {}
    for report in sorted(out.glob("*/report.html")):
        with suppress(InputError):  # a folder of someone else's
            saving.read_manifest(report.parent, "run")
            reports[report.parent.name] = report.read_text(encoding="utf-8", errors="replace")
    try:
        saving.write(out, "index", {"index.html": render_index(reports).encode()})
        tell(f"All the reports: {out / 'index.html'}")
    except InputError as error:  # the runs are saved, and matter more
        complain(f"No index page was written: {error}")
