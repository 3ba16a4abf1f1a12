"""Parsed corpora, kept on disk under a key made of their content and of the code that parsed them."""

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
from webclust.cache import cache_folder

MAX_CACHE_BYTES = 2_000 * limits.MEGABYTE
_LIBRARIES = ("beautifulsoup4", "chardet", "lxml", "mistune", "pandas", "pyarrow", "python-calamine", "selectolax")


def remembered(identify: Callable[[], str], parse: Callable[[], Any]) -> Any:
    """What `parse` returns, from the cache if it was stored under what `identify` says of the input now."""
    key = sha256(ascii((identity := identify(), limits.in_force(), _code())).encode()).hexdigest()
    try:
        path = cache_folder("parsed") / f"{key}.pickle"
        # Runs that want the same corpus wait for the first; sharing 256 locks keeps their number bounded.
        lock = FileLock(path.with_name(f"{key[:2]}.lock")).acquire()
    except OSError:  # a read-only cache costs only time
        return parse()
    with lock:
        with suppress(OSError), path.open("rb") as stored:
            if stored.read(32) == sha256(content := stored.read()).digest():  # or it is cut short, or changed
                path.touch()
                return pickle.loads(content)
        parsed = parse()
        if identify() == identity and len(content := pickle.dumps(parsed)) <= (room := MAX_CACHE_BYTES):
            with suppress(OSError), path.open("wb") as stored:  # a full disk is no reason to fail
                stored.writelines([sha256(content).digest(), content])
                stored.flush()
                for entry in sorted(path.parent.glob("*.p*"), key=lambda entry: -entry.stat().st_mtime_ns):
                    if (room := room - entry.stat().st_size) < 0:  # those that were used longest ago go
                        entry.unlink()
        return parsed


@cache
def _code() -> str:
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("readers/*.*"), *package.glob("corpora/*.*"), package / "records.py"])
    return f"{sha256(b''.join(map(Path.read_bytes, files))).hexdigest()} {sys.version} {[*map(version, _LIBRARIES)]}"
