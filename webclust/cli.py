"""The `webclust` command. Each command imports what it needs, so that --help answers at once."""

import argparse
import errno
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from webclust import __version__, corpora, folders, terminal
from webclust.commands import add_commands
from webclust.errors import InputError
from webclust.terminal import command, complain, tell, visible, whole


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 for a failed run, 2 for bad input and 130 after Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks a character must not lose a result
    arguments = _parser().parse_args(argv)
    try:
        return arguments.command(arguments)
    except InputError as error:
        complain(str(error))
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = io.StringIO()
        return 1
    except OSError as error:
        advice = " Free some space, then repeat the command." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.{advice}")
        return 1
    except MemoryError:
        complain(terminal.OUT_OF_MEMORY)
        return 1
    except KeyboardInterrupt:
        advice = " The same command, without --force, resumes the sweep." if arguments.command is _sweep else ""
        complain(f"Interrupted.{advice}")
        return 130


def _run(arguments: argparse.Namespace) -> int:
    from webclust.runner import library, runs
    from webclust.runner.parameters import Unquoted, read_yaml

    typed = {name: Unquoted(value) for name, value in arguments.parameters}
    jobs = {}
    for path in map(library.find_notebook, arguments.notebooks or library.PAPERS):
        values: dict[str, object] = {}
        for preset in arguments.files:
            values |= read_yaml(library.find_preset(preset, path))
        if (folder := arguments.out / path.stem) in jobs:
            raise InputError(f"Two notebooks would write to {folder}. Run them one at a time, each with its own --out.")
        jobs[folder] = path, runs.plan(path, [values | typed])[0]
    if not arguments.notebooks:  # it reads the published table, so the papers' parameters are not for it
        path = library.find_notebook(library.REPLICATION)
        jobs[arguments.out / path.stem] = path, runs.plan(path, [{}])[0]
    for folder, (_, job) in jobs.items():
        runs.claim(job, folder)
    siblings, reports = {folder.name for folder in [*jobs, *_run_folders(arguments.out)]}, []
    for number, (folder, (path, job)) in enumerate(jobs.items(), 1):
        tell(f"[{number}/{len(jobs)}] Running {path}")
        outcome = runs.perform(job, Path.cwd(), siblings, report=folder, progress=visible(job.name))
        kept = runs.keep(job, outcome, folder)
        if outcome.failure:
            complain(f"{job.name} failed: {outcome.failure}")
            complain(f"The notebook as far as it ran: {kept}")
        else:
            reports.append(kept)
    for report in reports:
        tell(f"Report: {report}")
    if reports:
        _write_index(arguments.out)
    return int(len(reports) < len(jobs))


def _run_folders(out: Path) -> list[Path]:
    found = []
    for report in sorted(out.glob("*/report.html")):
        with suppress(InputError):
            folders.read_manifest(report.parent, "run")
            found.append(report.parent)
    return found


def _write_index(out: Path) -> None:
    from webclust.runner.page import render_index

    reports = {place.name: (place / "report.html").read_text("utf-8", "replace") for place in _run_folders(out)}
    try:
        folders.write(out, "index", {"index.html": render_index(reports).encode()})
        tell(f"All the reports: {out / 'index.html'}")
    except InputError as error:  # the runs are saved, and matter more
        complain(f"No index page was written: {error}")


def _sweep(arguments: argparse.Namespace) -> int:
    from webclust.runner import grids, library, sweeps

    path = library.find_grid(arguments.grid)
    out = arguments.out or Path("sweeps", path.stem)
    grid = grids.read_grid(path)
    failures = sweeps.sweep(grid, out, jobs=arguments.jobs, scheduler=arguments.scheduler, force=arguments.force)
    tell(f"Tables: {out / 'results.csv'} and {out / 'claims.csv'}")
    if "summary" not in failures:
        tell(f"Report: {out / 'summary' / 'report.html'}")
    for name, cause in sorted(failures.items()):
        complain(f"{name} failed: {cause}")
    return int(bool(failures))


def _init(arguments: argparse.Namespace) -> int:
    from webclust.runner.library import PAPERS, copy_out

    for path in copy_out(arguments.folder, student=arguments.student):
        tell(f"Left as it was: {path}")
    tell(f"The notebooks are in {arguments.folder / 'notebooks'}, their presets in {arguments.folder / 'params'}.")
    tell(f"In {arguments.folder}, open them with 'jupyter lab', or run one with 'webclust run {PAPERS[0]} -f smoke'.")
    return 0


def _corpora(arguments: argparse.Namespace) -> int:
    if arguments.download is None:
        for name, corpus in corpora.CORPORA.items():
            state = "downloaded" if corpora.is_downloaded(name) else "not downloaded"
            tell(f"{name} ({state})\n    {corpus.summary}.\n    {corpus.terms}.")
        tell("\nA corpus is downloaded when first used. To work offline, fetch them all: webclust corpora --download")
        return 0
    fetchable = [name for name, corpus in corpora.CORPORA.items() if corpus.package or corpus.addresses]
    status = 0
    for name in [name for name in arguments.download or fetchable if not corpora.is_downloaded(name)]:
        tell(f"Downloading {name}")
        try:
            corpora.download(name)
        except InputError as error:
            complain(str(error))
            status = 1
    tell(f"Ready to use offline: {', '.join(filter(corpora.is_downloaded, corpora.CORPORA)) or 'none'}.")
    return status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(visible(message))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="webclust", description="Learn, check and use web page clustering.")
    parser.add_argument("--version", action="version", version=f"webclust {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    pairs = {"action": "append", "default": [], "nargs": 2}
    add = command(subparsers, _run, "run notebooks and write their reports")
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a name (01_term_weighting) or a path; default: 01-04, 06")
    add("-f", dest="files", action="append", default=[], metavar="PARAMS", help="smoke, default, paper or a YAML file")
    add("-p", dest="parameters", metavar=("NAME", "VALUE"), help="set one parameter, overriding -f", **pairs)
    add("--out", type=terminal.path, default="runs", metavar="DIR", help="gets a folder a notebook; default: runs")

    add = command(subparsers, _sweep, "run a notebook over a grid of parameters, or resume doing so")
    add("grid", metavar="GRID", help="a YAML file, or the name of one in params/sweeps")
    add("--out", type=terminal.path, metavar="DIR", help="the sweep's folder; default: sweeps/<the grid's name>")
    add("--jobs", type=whole(1), metavar="N", help="runs at a time; default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="send the runs to this Dask scheduler")
    add("--force", action="store_true", help="redo the runs that have finished too")

    add = command(subparsers, _init, "copy the notebooks and parameter files out, to edit")
    add("folder", type=terminal.path, metavar="DIR", help="files that are already there are left alone")
    add("--student", action="store_true", help="leave out the solutions and the outputs")

    add = command(subparsers, _corpora, "list the named corpora, or download them for offline use")
    add("--download", nargs="*", metavar="NAME", help="download these, or all of them")
    add_commands(subparsers)
    return parser
