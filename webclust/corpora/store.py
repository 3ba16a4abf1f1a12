"""Parsed corpora, kept on disk under a key made of their content and of the code that parsed them."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from webclust import limits
from webclust.cache import cache_folder

MAX_CACHE_BYTES = 2_000 * limits.MEGABYTE
_LIBRARIES = ("lxml", "openpyxl", "pandas", "pyarrow", "selectolax", "w3lib", "warcio")

Parsed = TypeVar("Parsed")


def remembered(identify: Callable[[], str], parse: Callable[[], Parsed]) -> Parsed:
    """What `parse` returns, from the cache if it was stored under what `identify` says of the input now."""
    identity, settings = identify(), [(name, value) for name, value in vars(limits).items() if name.isupper()]
    key = hashlib.sha256(ascii((identity, settings, _code())).encode()).hexdigest()
    try:
        path = cache_folder("parsed") / f"{key}.pickle"
        # Runs that want the same corpus wait for the first; sharing 256 locks keeps their number bounded.
        lock = FileLock(path.with_name(f"{key[:2]}.lock")).acquire()
    except OSError:  # a read-only cache costs only time
        return parse()
    with lock:
        with suppress(Exception), path.open("rb") as stored:  # absent or damaged: parse again
            parsed = pickle.load(stored)
            os.utime(path)
            return parsed
        parsed = parse()
        if identify() == identity:  # or the input changed while it was read
            _store(parsed, path)
        return parsed


def _store(parsed: object, path: Path) -> None:
    """Write in one step, then drop the entries that were used longest ago. A full disk is no reason to fail."""
    partial = path.with_suffix(".partial")
    with suppress(OSError):
        try:
            with partial.open("wb") as stream:
                pickle.dump(parsed, stream, pickle.HIGHEST_PROTOCOL)
            if partial.stat().st_size <= MAX_CACHE_BYTES:
                partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        room = MAX_CACHE_BYTES
        for entry in sorted(path.parent.glob("*.p*"), key=lambda entry: -entry.stat().st_mtime_ns):
            if (room := room - entry.stat().st_size) < 0:
                entry.unlink()


@cache
def _code() -> str:
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("readers/*.py"), *package.glob("corpora/*.py"), package / "records.py"])
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return " ".join([digest, sys.version, *map(version, _LIBRARIES)])
