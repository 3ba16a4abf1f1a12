"""The command that lists and downloads the named corpora."""

import argparse
from typing import Any

from webclust import corpora
from webclust.errors import InputError
from webclust.terminal import command, complain, tell


def add_commands(subparsers: Any) -> None:
    """Declare the command."""
    add = command(subparsers, _corpora, "list the named corpora, or download them for offline use")
    add("--download", nargs="*", metavar="NAME", help="download these, or all of them")


def _corpora(arguments: argparse.Namespace) -> int:
    if arguments.download is None:
        _list()
        return 0
    fetchable = [name for name, corpus in corpora.CORPORA.items() if corpus.package or corpus.addresses]
    return _download(arguments.download or fetchable)


def _list() -> None:
    for name, corpus in corpora.CORPORA.items():
        state = "downloaded" if corpora.is_downloaded(name) else "not downloaded"
        tell(f"{name} ({state})\n    {corpus.summary}.\n    {corpus.terms}.")
    tell("\nA corpus is downloaded when first used. To work offline, fetch them all: webclust corpora --download")


def _download(names: list[str]) -> int:
    """Fetch each corpus that is not in the cache. One failure stops no other."""
    missing = [name for name in names if not corpora.is_downloaded(name)]
    status = 0
    for name in missing:
        tell(f"Downloading {name}")
        try:
            corpora.download(name)
        except InputError as error:
            complain(str(error))
            status = 1
    ready = [name for name in corpora.CORPORA if corpora.is_downloaded(name)]
    tell(f"Ready to use offline: {', '.join(ready) or 'none'}.")
    return status
