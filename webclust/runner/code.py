"""The code that a run's results depend on: the installed packages, webclust itself, and the user's own modules."""

import os
import platform
import re
import sysconfig
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from webclust import saving, terminal

UNSETTLED = "changed during the run"  # in place of a checksum, so that the run is never taken for up to date
_PACKAGE = Path(__file__).parents[1]
_INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]")
_REQUIREMENT_NAME = re.compile(r"[\w.-]+")


@cache
def versions() -> dict[str, str]:
    """The versions of Python, webclust and what it depends on, without its extras."""
    from webclust import __version__

    found = {"python": platform.python_version(), "webclust": __version__}
    for requirement in metadata.requires("webclust") or []:
        _, _, condition = requirement.partition(";")
        if "extra" not in condition:
            name = _REQUIREMENT_NAME.findall(requirement)[0]
            with suppress(metadata.PackageNotFoundError):
                found[name] = metadata.version(name)
    return found


@cache
def source_checksum() -> str:
    """Changes when the package's code does, which in a checkout is more often than its version."""
    sources = [path.read_bytes().replace(b"\r\n", b"\n") for path in _PACKAGE.rglob("*.py")]
    return sha256(b"\0".join(sorted(sources))).hexdigest()


def own_code(files: Iterable[str], folder: Path, began: float) -> dict[str, str | None]:
    """A checksum for each of these code files that is the user's own, for a run that `began` then, in `folder`."""
    folder = folder.resolve()
    checksums = {}
    for file in sorted(files):
        path = folder / file
        if _is_own(file) and path.is_file():
            was_edited_since = began <= path.stat().st_mtime <= time.time()
            checksums[_portable_name(path, folder)] = UNSETTLED if was_edited_since else saving.checksum(path)
    return checksums


def checksum_now(name: str, folder: Path = Path()) -> str | None:
    """The present checksum of a file that `own_code` named, or None if it has gone."""
    return saving.checksum(folder / terminal.path(name))


def _is_own(file: str) -> bool:
    """Whether no recorded version speaks for the file: it is not Python's, nor ours, nor from a released package."""
    if _INSTALLED.search(file):
        return file in _installed_from_source()
    return not file.startswith((sysconfig.get_path("stdlib") + os.sep, f"{_PACKAGE}{os.sep}"))


def _portable_name(path: Path, folder: Path) -> str:
    """The way to a file from the working folder or else from ~. An absolute path would name its user and machine."""
    if not path.is_relative_to(folder) and path.is_relative_to(Path.home()):
        return f"~/{path.relative_to(Path.home()).as_posix()}"
    if path.drive != folder.drive:  # on Windows there is no way from one to the other
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


@cache
def _installed_from_source() -> set[str]:
    """The files of packages that came from a folder or repository, whose versions say little."""
    files = set()
    for package in metadata.distributions():
        if package.read_text("direct_url.json") and package.name != "webclust":
            is_from_conda = "conda" in (package.read_text("INSTALLER") or "")  # conda builds everything from a folder
            if not is_from_conda:
                files |= {str(file.locate()) for file in package.files or []}
    return files
