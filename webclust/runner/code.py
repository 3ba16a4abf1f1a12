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

import webclust
from webclust.saving import checksum

UNSETTLED = "changed during the run"


@cache
def versions() -> dict[str, str]:
    """The versions of Python, webclust and what it depends on."""
    found = {"python": platform.python_version(), "webclust": webclust.__version__}
    for requirement in metadata.requires("webclust") or []:
        if "extra" not in requirement.partition(";")[2]:
            name = re.split(r"[^\w.-]", requirement)[0]
            with suppress(metadata.PackageNotFoundError):
                found[name] = metadata.version(name)
    return found


@cache
def source_checksum() -> str:
    """Changes when the package's code does, which in a checkout is more often than its version."""
    sources = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in Path(webclust.__file__).parent.rglob("*.py"))
    return sha256(b"\0".join(sources)).hexdigest()


def own_code(files: Iterable[str], folder: Path, began: float) -> dict[str, str | None]:
    """A checksum for each of these source files that is the user's own, by its path from `folder` if it is in there."""
    theirs = tuple(f"{place}{os.sep}" for place in (sysconfig.get_path("stdlib"), Path(webclust.__file__).parent))
    found, folder = {}, folder.resolve()
    for file in sorted(files):
        is_theirs = file.startswith(theirs) or re.search(r"[/\\](site|dist)-packages[/\\]", file)
        if (not is_theirs or file in _installed_from_source()) and (path := folder / file).is_file():
            name = path.relative_to(folder) if path.is_relative_to(folder) else path
            found[name.as_posix()] = UNSETTLED if began <= path.stat().st_mtime <= time.time() else checksum(path)
    return found


@cache
def _installed_from_source() -> set[str]:
    """The files of packages that came from a folder or repository, whose versions say little."""
    direct = [package for package in metadata.distributions() if package.read_text("direct_url.json")]
    own = [one for one in direct if one.name != "webclust" and "conda" not in (one.read_text("INSTALLER") or "")]
    return {str(file.locate()) for package in own for file in package.files or []}
