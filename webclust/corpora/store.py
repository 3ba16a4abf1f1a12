"""Parsed corpora, kept on disk under a key made of their content and of the code that parsed them.

An entry is its own SHA-256, then a pickle. One that is cut short or changed fails that check and counts as absent,
so reading needs no lock, and a cache that nobody may write still serves what it holds.
"""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from webclust import limits
from webclust.cache import cache_folder, cached_file

MAX_CACHE_BYTES = 2_000 * limits.MEGABYTE

_CHECKSUM_BYTES = 32
_LIBRARIES = ("beautifulsoup4", "chardet", "lxml", "mistune", "pandas", "pyarrow", "python-calamine", "selectolax")


def remembered(identify: Callable[[], str], parse: Callable[[], Any]) -> Any:
    """What `parse` returns, from the cache if it was stored under what `identify` says of the input now."""
    identity = identify()
    key = sha256(ascii((identity, limits.in_force(), _code())).encode()).hexdigest()
    try:
        stored = _stored(cached_file("parsed", f"{key}.pickle"))
        if stored is not None:
            return stored
        path = cache_folder("parsed") / f"{key}.pickle"
        # Runs that want the same corpus wait for the first; sharing 256 locks keeps their number bounded.
        lock = FileLock(path.with_name(f"{key[:2]}.lock")).acquire()
    except OSError:  # a cache that cannot be written costs only time
        return parse()
    with lock:
        stored = _stored(path)
        if stored is not None:
            return stored
        parsed = parse()
        if identify() == identity:  # or the input changed while it was read
            with suppress(OSError):  # a full disk is no reason to fail
                _store(path, pickle.dumps(parsed))
        return parsed


def _stored(path: Path) -> Any:
    """What the entry holds, or None."""
    try:
        with path.open("rb") as entry:
            checksum = entry.read(_CHECKSUM_BYTES)
            content = entry.read()
    except OSError:
        return None
    if sha256(content).digest() != checksum:
        return None
    with suppress(OSError):
        path.touch()  # marks it as recently used
    return pickle.loads(content)


def _store(path: Path, content: bytes) -> None:
    """Write an entry, and delete those that were used longest ago until the cache is within its size."""
    if len(content) > MAX_CACHE_BYTES:
        return
    with path.open("wb") as entry:
        entry.writelines([sha256(content).digest(), content])
    newest_first = sorted(path.parent.glob("*.p*"), key=lambda other: -other.stat().st_mtime_ns)
    total = 0
    for other in newest_first:
        total += other.stat().st_size
        if total > MAX_CACHE_BYTES:
            other.unlink()


@cache
def _code() -> str:
    """What decides how a file is parsed: the readers' source, and the versions of Python and of their libraries."""
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("readers/*.*"), *package.glob("corpora/*.*"), package / "records.py"])
    source = b"".join(file.read_bytes() for file in files)
    versions = [version(library) for library in _LIBRARIES]
    return f"{sha256(source).hexdigest()} {sys.version} {versions}"
