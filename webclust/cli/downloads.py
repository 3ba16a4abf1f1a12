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
