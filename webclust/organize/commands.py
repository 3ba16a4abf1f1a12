"""The commands that cluster a user's own data."""

import argparse
from typing import Any

import webclust
from webclust import terminal
from webclust.errors import InputError
from webclust.terminal import command, tell, whole


def add_commands(subparsers: Any) -> None:
    """Declare the commands. A handler returns the exit status, and raises InputError for bad input."""
    pairs = {"action": "append", "default": [], "nargs": 2}
    add = command(subparsers, _cluster, "sort your own pages into named clusters")
    add("input", metavar="INPUT", help="a folder, archive, table, feed or bookmark file, or a named corpus")
    add("--k", type=whole(1), metavar="N", help="the number of clusters; default: chosen from the data")
    add("--method", default="auto", metavar="M", help="auto (default), a weighting (tfidf, fcc, ...), ksc, stc or stcc")
    add("--query", metavar="TEXT", help="the search that these are the results of")
    add(
        "--out",
        type=terminal.path,
        default="clusters",
        metavar="DIR",
        help="gets the result; default: clusters",
    )
    add("--seed", type=whole(0), default=0, metavar="N", help="the random seed; default: 0")
    add("--language", metavar="CODE", help="en, es or zh; default: detected")
    add("--selector", metavar="CSS", help="what matches one result on a saved result page")
    add("--element", metavar="NAME", help="the XML element that is one record, where a file has many")
    add("--column", dest="columns", metavar=("FIELD", "NAME"), help="read a field (text, tag, ...) from NAME", **pairs)
    add("--classes", metavar="FILE", help="for tags: a table of resource and class")


def _cluster(arguments: argparse.Namespace) -> int:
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
    tell(f"{result}\n\nAssignments: {arguments.out / 'assignments.csv'}\nReport: {arguments.out / 'report.html'}")
    if len(result.corpus) == 1:
        tell("That was one item. If it holds many records, try --element NAME for XML or --selector CSS for HTML.")
        tell("For one item a line, give the file a first line 'text' and a name that ends in .tsv.")
    return 0
