"""Parse a stream of files on every core, in order, holding only a few batches of raw bytes at a time."""

import os
import threading
from collections.abc import Callable, Iterator
from multiprocessing import parent_process
from typing import TypeVar

from webclust import limits
from webclust.readers.files import File

Parsed = TypeVar("Parsed")

_BATCH_BYTES = 1_000_000
_WORTH_WORKERS = 15_000_000  # less than this is parsed in the time that workers take to start
_MOST_WORKERS = 8


def parse_files(read: Callable[[File], Parsed], files: Iterator[File]) -> Iterator[Parsed]:
    """What `read` makes of each file."""
    size = 0
    for count, file in enumerate(files):
        yield read(file)
        if (size := size + len(file.data)) > _WORTH_WORKERS and count > 2:  # a few huge ones cost too much to send
            from joblib import Parallel, cpu_count, delayed
            from joblib.externals.loky import get_reusable_executor

            start = {"initializer": _exit_with, "initargs": (os.getpid(),)}
            workers = Parallel(min(cpu_count(), _MOST_WORKERS), return_as="generator", batch_size=1, **start)
            for batch in workers(delayed(_parse)(read, batch, limits.in_force()) for batch in _batches(files)):
                yield from batch
            if parent_process():  # a child process waits for its own children, which would idle for five minutes
                get_reusable_executor(reuse=True).shutdown()


def _exit_with(parent: int) -> None:
    """A worker whose parent is killed would otherwise wait for ever to hand over its batch."""
    import psutil

    watched = psutil.Process(parent)
    threading.Thread(target=lambda: (watched.wait(), os._exit(1)), daemon=True).start()


def _parse(read: Callable[[File], Parsed], batch: list[File], own_limits: dict[str, int]) -> list[Parsed]:
    vars(limits).update(own_limits)
    return [read(file) for file in batch]


def _batches(files: Iterator[File]) -> Iterator[list[File]]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        if (size := size + len(file.data)) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch
