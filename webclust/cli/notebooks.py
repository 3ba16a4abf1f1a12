"""The commands that run and copy notebooks: run, sweep and init."""

import argparse
from pathlib import Path
from typing import Any

from webclust import terminal
from webclust.errors import InputError
from webclust.terminal import command, complain, tell, whole


def add_commands(subparsers: Any) -> None:
    """Declare the commands."""
    pairs = {"action": "append", "default": [], "nargs": 2}
    add = command(subparsers, _run, "run notebooks and write their reports")
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a name (01_term_weighting) or a path; default: 01-04, 06")
    add("-f", dest="files", action="append", default=[], metavar="PARAMS", help="smoke, default, paper or a YAML file")
    add("-p", dest="parameters", metavar=("NAME", "VALUE"), help="set one parameter, overriding -f", **pairs)
    add("--out", type=terminal.path, default="runs", metavar="DIR", help="gets a folder a notebook; default: runs")
    add("--jobs", type=whole(1), metavar="N", help="notebooks at a time; default: three for every two cores")

    add = command(subparsers, _sweep, "run a notebook over a grid of parameters, or resume doing so")
    add("grid", metavar="GRID", help="a YAML file, or the name of one in params/sweeps")
    add("--out", type=terminal.path, metavar="DIR", help="the sweep's folder; default: sweeps/<the grid's name>")
    add("--jobs", type=whole(1), metavar="N", help="runs at a time; default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="send the runs to this Dask scheduler")
    add("--force", action="store_true", help="redo the runs that have finished too")

    add = command(subparsers, _init, "copy the notebooks and parameter files out, to edit")
    add("folder", type=terminal.path, metavar="DIR", help="files that are already there are left alone")
    add("--student", action="store_true", help="leave out solutions, hidden checks and outputs")


def _run(arguments: argparse.Namespace) -> int:
    from webclust.runner import batches, library, runs
    from webclust.runner.parameters import Unquoted, read_yaml

    typed = {name: Unquoted(value) for name, value in arguments.parameters}
    jobs = {}
    for path in map(library.find_notebook, arguments.notebooks or library.PAPERS):
        values: dict[str, object] = {}
        for preset in arguments.files:
            values |= read_yaml(library.find_preset(preset, path))
        folder = arguments.out / path.stem
        if folder in jobs:
            raise InputError(f"Two notebooks would write to {folder}. Run them one at a time, each with its own --out.")
        [jobs[folder]] = runs.plan(path, [values | typed])
    if not arguments.notebooks:  # this one reads the published table, so the papers' parameters are not for it
        path = library.find_notebook(library.REPLICATION)
        [jobs[arguments.out / path.stem]] = runs.plan(path, [{}])
    all_finished = batches.run_all(jobs, arguments.out, arguments.jobs)
    return 0 if all_finished else 1


def _sweep(arguments: argparse.Namespace) -> int:
    from webclust.runner import grids, library, sweeps

    path = library.find_grid(arguments.grid)
    out = arguments.out or Path("sweeps", path.stem)
    grid = grids.read_grid(path)
    try:
        failures = sweeps.sweep(grid, out, jobs=arguments.jobs, scheduler=arguments.scheduler, force=arguments.force)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("The same command, without --force, resumes the sweep.") from None
    tell(f"Tables: {out / 'results.csv'} and {out / 'claims.csv'}")
    if "summary" not in failures:
        tell(f"Report: {out / 'summary' / 'report.html'}")
    for name, cause in sorted(failures.items()):
        complain(f"{name} failed: {cause}")
    return 1 if failures else 0


def _init(arguments: argparse.Namespace) -> int:
    from webclust.runner.library import PAPERS, copy_out

    for path in copy_out(arguments.folder, student=arguments.student):
        tell(f"Left as it was: {path}")
    tell(f"The notebooks are in {arguments.folder / 'notebooks'}, their presets in {arguments.folder / 'params'}.")
    tell(f"In {arguments.folder}, open them with 'jupyter lab', or run one with 'webclust run {PAPERS[0]} -f smoke'.")
    return 0
