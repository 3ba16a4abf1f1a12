"""The `webclust` command. Each command imports what it needs, so that --help answers at once."""

import argparse
import errno
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from webclust import __version__
from webclust.errors import InputError

# Characters that could move the cursor, recolour the terminal or reverse the text.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 for a failed run, 2 for bad input and 130 after Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks a character must not lose a result
    # jsonschema would spend half of our start-up building this optional parser, which no notebook's schema uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    arguments = _parser().parse_args(argv)
    try:
        return arguments.command(arguments)
    except InputError as error:
        _complain(str(error))
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = io.StringIO()
        return 1
    except OSError as error:
        advice = " Free some space, then repeat the command." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        _complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.{advice}")
        return 1
    except KeyboardInterrupt:
        _complain("Interrupted." + (" The same command resumes the sweep." if arguments.command is _sweep else ""))
        return 130


def _run(arguments: argparse.Namespace) -> int:
    from webclust.runner import folders, library, runs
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
    for folder in jobs:
        folders.claim(folder, "run")
    arguments.out.mkdir(parents=True, exist_ok=True)
    reports = []
    for number, (folder, (path, job)) in enumerate(jobs.items(), 1):
        _tell(f"[{number}/{len(jobs)}] Running {path}")
        outcome = runs.perform(job, Path.cwd(), progress=_visible(job.name))
        kept = runs.keep(job, outcome, folder)
        if outcome.failure:
            _complain(f"{job.name} failed: {outcome.failure}")
            _complain(f"The notebook as far as it ran: {kept}")
        else:
            reports.append(kept)
    for report in reports:
        _tell(f"Report: {report}")
    return int(len(reports) < len(jobs))


def _sweep(arguments: argparse.Namespace) -> int:
    from webclust.runner import grids, library, sweeps

    path = library.find_grid(arguments.grid)
    out = arguments.out or Path("sweeps", path.stem)
    failures = sweeps.sweep(grids.read_grid(path), out, jobs=arguments.jobs, scheduler=arguments.scheduler, tell=_tell)
    _tell(f"Tables: {out / 'results.csv'} and {out / 'claims.csv'}")
    if "summary" not in failures:
        _tell(f"Report: {out / 'summary' / 'report.html'}")
    for name, cause in sorted(failures.items()):
        _complain(f"{name} failed: {cause}")
    return int(bool(failures))


def _cluster(arguments: argparse.Namespace) -> int:
    import webclust

    if arguments.out.exists() and not arguments.out.is_dir():
        raise InputError(f"{arguments.out} is a file. Give --out a folder.")
    source, columns = arguments.input, dict(arguments.columns)
    if arguments.element:
        if arguments.selector or arguments.classes or columns:
            raise InputError("--element is for XML, and cannot go with --selector, --classes or --column.")
        source = webclust.read_trees(source, element=arguments.element)
    elif arguments.classes or columns.keys() & {"user", "resource", "tag", "tags"}:
        if arguments.selector:
            raise InputError("--selector is for saved result pages, and --classes or a tag column for tags. Use one.")
        source = webclust.read_tags(source, classes=arguments.classes, columns=columns or None)
    elif columns or arguments.selector:
        source = webclust.read_documents(source, columns=columns or None, selector=arguments.selector)
    options = {"n_clusters": arguments.k, "query": arguments.query, "method": arguments.method}
    if arguments.language:
        options["language"] = arguments.language
    result = webclust.cluster(source, random_state=arguments.seed, **options)
    result.save(arguments.out)
    _tell(f"{result}\n\nAssignments: {arguments.out / 'assignments.csv'}\nReport: {arguments.out / 'report.html'}")
    if len(result.corpus) == 1:
        _tell("That was one item. If it holds many records, try --element NAME for XML or --selector CSS for HTML.")
        _tell("For one item a line, give the file a first line 'text' and a name that ends in .tsv.")
    return 0


def _init(arguments: argparse.Namespace) -> int:
    from webclust.runner.library import PAPERS, copy_out

    for path in copy_out(arguments.folder):
        _tell(f"Left as it was: {path}")
    _tell(f"The notebooks are in {arguments.folder / 'notebooks'}, their presets in {arguments.folder / 'params'}.")
    _tell(f"Edit them in JupyterLab, and from {arguments.folder} run your copy with: webclust run {PAPERS[0]} -f smoke")
    return 0


def _corpora(arguments: argparse.Namespace) -> int:
    from webclust.corpora import CORPORA, download, is_downloaded

    if arguments.download is None:
        for name, corpus in CORPORA.items():
            state = "downloaded" if is_downloaded(name) else "not downloaded"
            _tell(f"{name} ({state})\n    {corpus.summary}.\n    {corpus.terms}.")
        _tell("\nA corpus is downloaded when first used. To work offline, fetch them all: webclust corpora --download")
        return 0
    for name in [name for name in arguments.download or CORPORA if not is_downloaded(name)]:
        _tell(f"Downloading {name}")
        download(name)
    _tell(f"Ready to use offline: {', '.join(filter(is_downloaded, CORPORA))}.")
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(_visible(message))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="webclust", description="Learn, check and use web page clustering.")
    parser.add_argument("--version", action="version", version=f"webclust {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(function: Callable[[argparse.Namespace], int], summary: str) -> Callable[..., object]:
        subparser = commands.add_parser(function.__name__[1:], help=summary, description=f"{summary.capitalize()}.")
        subparser.set_defaults(command=function)
        return subparser.add_argument

    pairs = {"action": "append", "default": [], "nargs": 2}
    add = command(_run, "run notebooks and write their reports")
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a name (01_term_weighting) or a path; default: all papers")
    add("-f", dest="files", action="append", default=[], metavar="PARAMS", help="smoke, default, paper or a YAML file")
    add("-p", dest="parameters", metavar=("NAME", "VALUE"), help="set one parameter, overriding -f", **pairs)
    add("--out", type=_path, default="runs", metavar="DIR", help="gets a folder for each notebook; default: runs")

    add = command(_sweep, "run a notebook over a grid of parameters, or resume doing so")
    add("grid", metavar="GRID", help="a YAML file, or the name of one in params/sweeps")
    add("--out", type=_path, metavar="DIR", help="the sweep's folder; default: sweeps/<the grid's name>")
    add("--jobs", type=_whole(1), metavar="N", help="runs at a time; default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="send the runs to this Dask scheduler")

    add = command(_cluster, "sort your own pages into named clusters")
    add("input", metavar="INPUT", help="a folder, archive, table, feed or bookmark file, or a named corpus")
    add("--k", type=_whole(1), metavar="N", help="the number of clusters; default: chosen from the data")
    add("--method", default="auto", metavar="M", help="auto (default), a weighting (tfidf, fcc, ...), ksc, stc or stcc")
    add("--query", metavar="TEXT", help="the search that these are the results of")
    add("--out", type=_path, default="clusters", metavar="DIR", help="gets the table and report; default: clusters")
    add("--seed", type=_whole(0), default=0, metavar="N", help="the random seed; default: 0")
    add("--language", metavar="CODE", help="en, es or zh; default: detected")
    add("--selector", metavar="CSS", help="what matches one result on a saved result page")
    add("--element", metavar="NAME", help="the XML element that is one record, where a file has many")
    add("--column", dest="columns", metavar=("FIELD", "NAME"), help="read a field (text, tag, ...) from NAME", **pairs)
    add("--classes", metavar="FILE", help="for tags: a table of resource and class")

    add = command(_init, "copy the notebooks and parameter files out, to edit")
    add("folder", type=_path, metavar="DIR", help="files that are already there are left alone")

    add = command(_corpora, "list the named corpora, or download them for offline use")
    add("--download", nargs="*", metavar="NAME", help="download these, or all of them")
    return parser


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib raises on a name such as ~old)


def _whole(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more, below 2**32")
        return int(text)

    return read


def _visible(text: str) -> str:
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _tell(text: str) -> None:
    print(_visible(text), flush=True)


def _complain(text: str) -> None:
    print(f"webclust: {_visible(' '.join(text.splitlines()))}", file=sys.stderr, flush=True)
