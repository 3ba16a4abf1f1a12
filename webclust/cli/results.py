"""The commands that cluster a user's own data."""

import argparse
import atexit
import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import webclust
from webclust.corpora import as_data
from webclust.terminal import command, path, tell, whole

_MANY = {"action": "append", "default": []}


def add_commands(subparsers: Any) -> None:
    """Declare the commands. A handler returns the exit status, and raises InputError for bad input."""
    add = command(subparsers, _cluster, "sort your own pages into named clusters")
    add("--out", type=path, default="clusters", metavar="DIR", help="gets the result; default: clusters")
    add("--k", type=whole(1), metavar="N", help="the number of clusters; default: chosen from the data")
    add("--method", default="auto", metavar="M", help="auto (default), a weighting (tfidf, fcc, ...), ksc, stc or stcc")
    add("--meaning", nargs="?", const=True, metavar="MODEL", help="add sentence embeddings; needs the extra")
    add("--query", metavar="TEXT", help="the search that these are the results of")
    add("--stop-word", dest="stop_words", metavar="WORD", help="ignore this word; may be repeated", **_MANY)
    add("--language", metavar="CODE", help="such as en, de or zh; default: each item's own")
    add("--seed", type=whole(0), default=0, metavar="N", help="the random seed; default: 0")
    _add_input(add)

    add = command(subparsers, _add, "place new items in a saved result, without moving the old")
    add("folder", type=path, metavar="FOLDER", help="what `webclust cluster` or `save` wrote")
    add("--out", type=path, metavar="DIR", help="gets the grown result; default: FOLDER")
    _add_input(add)


def _add_input(add: Callable[..., object]) -> None:
    add("input", metavar="INPUT", help="a folder, archive, table, feed or bookmark file, or a named corpus")
    add("--exclude", metavar="GLOB", help="leave out the items whose ids match; may be repeated", **_MANY)
    add("--column", nargs=2, metavar=("FIELD", "NAME"), help="read a field (text, tag, ...) from NAME", **_MANY)
    add("--selector", metavar="CSS", help="what matches one result on a saved result page")
    add("--element", metavar="NAME", help="the XML element that is one record, where a file has many")
    add("--classes", metavar="FILE", help="for tags: a table of resource and class")


def _cluster(arguments: argparse.Namespace) -> int:
    gc.set_threshold(100_000)  # the default would spend a tenth of the time on objects that hold no cycles
    atexit.register(gc.freeze)
    from webclust.topics.store import claim

    claim(arguments.out)
    options = {name: getattr(arguments, name) for name in ("query", "method", "language", "stop_words", "meaning")}
    data = _read(arguments, as_tags=arguments.method.lower() == "ksc")
    result = webclust.cluster(data, arguments.k, random_state=arguments.seed, **options)
    _save(result, arguments.out)
    if len(result.corpus) == 1:
        tell("That was one item. If it holds many records, try --element NAME for XML or --selector CSS for HTML.")
        tell("For one item a line, give the file a first line 'text' and a name that ends in .tsv.")
    return 0


def _add(arguments: argparse.Namespace) -> int:
    from webclust.topics.store import claim

    old, out = webclust.load(arguments.folder), arguments.out or arguments.folder
    claim(out, out.resolve() == arguments.folder.resolve())
    result = old.add(_read(arguments, as_tags=old.triples is not None))
    labels = result.labels[len(old.labels) :].tolist()
    placed, left = sum(label in old.names for label in labels), labels.count(-1)
    tell(
        f"Added {len(labels):,}: {placed:,} to old clusters, {len(labels) - placed - left:,} to new, {left:,} to none."
    )
    _save(result, out)
    return 0


def _read(arguments: argparse.Namespace, as_tags: bool) -> Any:
    options = {name: getattr(arguments, name) for name in ("exclude", "selector", "element", "classes")}
    return as_data(arguments.input, as_tags=as_tags, columns=dict(arguments.column) or None, **options)


def _save(result: Any, folder: Path) -> None:
    result.save(folder)
    tell(f"{result}\n\nAssignments: {folder / 'assignments.csv'}\nReport: {folder / 'report.html'}")
