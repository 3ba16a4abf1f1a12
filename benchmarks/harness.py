"""What every benchmark shares. A benchmark is a function named `measure_*` that yields Findings."""

import multiprocessing
import os
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psutil


@dataclass(frozen=True)
class Finding:
    """One figure, and a peer's or baseline's from the same run. Speed is always a ratio of two times from one run."""

    what: str
    value: str | float
    beside: str = ""
    headline: bool = False  # whether someone choosing a tool would compare it


def reference(name: str) -> Path:
    """A file or folder of the reference data."""
    path = Path(os.environ.get("WEBCLUST_REFERENCE_DATA", "reference-data"), name)
    if not path.exists():
        raise SystemExit(f"{name} not found: set WEBCLUST_REFERENCE_DATA to its folder (see docs/corpora.md).")
    return path


@contextmanager
def unpacked(archive: str) -> Iterator[Path]:
    """A reference archive as a temporary folder."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(reference(archive)) as tar:
        tar.extractall(folder, filter="data")
        yield Path(folder)


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a module-level function in an interpreter that has loaded and cached nothing."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def first_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    """The wall-clock time of the first call in a new process."""
    return in_new_process(seconds, partial(function, *arguments), 1)


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several wall-clock times."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_gigabytes() -> float:
    """The most memory this process has held, plus what its workers hold now. Each benchmark has its own process."""
    import resource

    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if psutil.MACOS else 1024)
    return (own + sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))) / 1e9
