"""The commands that cluster a user's own data, and keep the result up to date."""

import argparse
import atexit
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import webclust
from webclust import saving
from webclust.corpora import as_data
from webclust.errors import InputError, listed
from webclust.records import Corpus, Document
from webclust.result_folder import claim
from webclust.terminal import command, path, tell, whole

_MANY = {"action": "append", "default": []}
_INPUT = "a folder, archive, table, feed or bookmark file, or a named corpus"
_FOLDER = "what `webclust cluster` or `save` wrote"


def add_commands(subparsers: Any) -> None:
    """Declare the commands. A handler returns the exit status, and raises InputError for bad input."""
    add = command(subparsers, _cluster, "sort your own pages into named clusters")
    add("input", metavar="INPUT", help=_INPUT)
    add("--out", type=path, default="clusters", metavar="DIR", help="gets the result; default: clusters")
    add("--k", type=whole(1), metavar="N", help="the number of clusters; default: chosen from the data")
    add("--method", default="auto", metavar="M", help="auto (default), a weighting (tfidf, fcc, ...), ksc, stc or stcc")
    add("--meaning", nargs="?", const=True, metavar="MODEL", help="add sentence embeddings; needs the extra")
    add("--query", metavar="TEXT", help="the search that these are the results of")
    add("--stop-word", dest="stop_words", metavar="WORD", help="ignore this word; may be repeated", **_MANY)
    add("--language", metavar="CODE", help="such as en, de or zh; default: each item's own")
    add("--seed", type=whole(0), default=0, metavar="N", help="the random seed; default: 0")
    add("--force", action="store_true", help="replace a result that was corrected or added to")
    _add_reading_options(add)

    add = command(subparsers, _add, "place new items in a saved result, without moving the old")
    add("folder", type=path, metavar="FOLDER", help=_FOLDER)
    add("input", metavar="INPUT", help=f"{_INPUT}; it is read as the first input was")
    add("--out", type=path, metavar="DIR", help="gets the grown result; default: FOLDER")
    add("--force", action="store_true", help="replace another result in DIR that was corrected or added to")
    _add_reading_options(add)

    add = command(subparsers, _update, "take in the edits to assignments.csv, and the source as it is now")
    add("folder", type=path, metavar="FOLDER", help=_FOLDER)
    add("input", nargs="?", metavar="INPUT", help="the whole source; items that it no longer has are dropped")
    add("--out", type=path, metavar="DIR", help="gets the updated result; default: FOLDER")
    add("--force", action="store_true", help="go on if most items would be dropped, or DIR holds other corrections")
    _add_reading_options(add)


def _add_reading_options(add: Callable[..., object]) -> None:
    add("--exclude", metavar="GLOB", help="leave out the items whose ids match; may be repeated", **_MANY)
    add("--column", nargs=2, metavar=("FIELD", "NAME"), help="read a field (text, tag, ...) from NAME", **_MANY)
    add("--selector", metavar="CSS", help="what matches one result on a saved result page")
    add("--element", metavar="NAME", help="the XML element that is one record, where a file has many")
    add("--classes", metavar="FILE", help="for tags: a table of resource and class")


def _cluster(arguments: argparse.Namespace) -> int:
    _spare_the_collector()
    claim(arguments.out, None if arguments.force else ())
    as_tags = arguments.method.lower() == "ksc"
    data = as_data(arguments.input, as_tags=as_tags, meanwhile=_warm_up, **_reading_options(arguments))
    options = {name: getattr(arguments, name) for name in ("query", "method", "language", "stop_words", "meaning")}
    result = webclust.cluster(data, arguments.k, random_state=arguments.seed, **options)
    _save(result, arguments.out, arguments.force)
    if len(result.corpus) == 1:
        tell("That was one item. If it holds many records, try --element NAME for XML or --selector CSS for HTML.")
        tell("For one item a line, give the file a first line 'text' and a name that ends in .tsv.")
    return 0


def _warm_up() -> None:
    """Load the libraries, which takes seconds. Workers can read a large input meanwhile."""
    from webclust.topics.pipeline import warm_up

    warm_up()


def _add(arguments: argparse.Namespace) -> int:
    with _editing(arguments) as (old, out):
        result = old.add(arguments.input, **_reading_options(arguments))
        _save(result, out, arguments.force and out != arguments.folder)
    added = result.labels[len(old.labels) :].tolist()
    old_clusters = set(old.names)
    n_placed = sum(label in old_clusters for label in added)
    n_left = added.count(-1)
    n_in_new = len(added) - n_placed - n_left
    tell(f"Added {len(added):,}: {n_placed:,} to old clusters, {n_in_new:,} to new, {n_left:,} to none.")
    return 0


def _update(arguments: argparse.Namespace) -> int:
    options = _reading_options(arguments)
    if arguments.input is None and options:
        raise InputError("Options such as --exclude say how to read INPUT, and none was given.")
    with _editing(arguments) as (old, out):
        result = old if arguments.input is None else _updated(old, arguments.input, arguments.force, options)
        _save(result, out, arguments.force and out != arguments.folder)
    if arguments.input is not None:
        tell(f"Updated: {result.changes} The column `change` marks the new and the changed.")
        if result.changes.gone:
            tell(f"Gone: {listed(_described(old.corpus, set(result.changes.gone)))}.")
    elif not (old.intake and old.intake.sentences):
        tell("Found no edits in assignments.csv. To follow the source, give it as INPUT.")
    if (arguments.folder / "assignments.xlsx").exists():
        tell("assignments.xlsx was not read. To have its edits taken in, save it as assignments.csv (CSV UTF-8).")
    return 0


def _updated(old: Any, source: str, force: bool, options: dict[str, Any]) -> Any:
    """The updated result. Before most items are dropped, a person at the terminal is asked."""
    from webclust.topics.updates import MostlyLost

    try:
        return old.update(source, force=force, **options)
    except MostlyLost as error:
        if not (sys.stdin and sys.stdin.isatty()):
            raise
        tell(f"{error}\nGo on? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("Nothing was changed.") from None
        return old.update(source, force=True, **options)


def _described(corpus: Corpus[Document], ids: set[str]) -> list[str]:
    """The items with these ids, by their first words where the id is a row's number, which may now be another's."""
    rows = zip(corpus, corpus.positional or [False] * len(corpus), strict=True)
    return [(item.title or item.text) if is_position else item.id for item, is_position in rows if item.id in ids]


@contextmanager
def _editing(arguments: argparse.Namespace) -> Iterator[tuple[Any, Path]]:
    """The saved result with the edits in its table, and the folder to save to. Another command on it waits its turn."""
    _spare_the_collector()
    from webclust.topics import store

    is_in_place = not arguments.out or arguments.out.resolve() == arguments.folder.resolve()
    out = arguments.folder if is_in_place else arguments.out
    with saving.lock(out, "edit"):
        old = webclust.load(arguments.folder, strict=True)
        claim(out, None, store.absorbed(old.intake))  # a table that is still open is found before the work, not after
        yield old, out


def _reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The readers' options that were given. A field that was named more than once is read from all its columns."""
    columns: dict[str, list[str]] = {}
    for field, name in arguments.column:
        columns.setdefault(field, []).append(name)
    options = {name: getattr(arguments, name) for name in ("exclude", "selector", "element", "classes")}
    return {name: value for name, value in (options | {"columns": columns}).items() if value}


def _spare_the_collector() -> None:
    """By default a tenth of the time would go on searching for cycles, among objects that hold none."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def _save(result: Any, folder: Path, overwrite: bool) -> None:
    kept = result.save(folder, overwrite=overwrite)
    tell(f"{result}\n\nAssignments: {folder / 'assignments.csv'}\nReport: {folder / 'report.html'}")
    if kept:
        tell(f"Your table as you edited it: {kept}")
