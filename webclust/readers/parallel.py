"""Parse a stream of files on every core, in order, holding only a few batches of raw bytes at a time."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain
from multiprocessing import current_process
from typing import TypeVar

from webclust import limits
from webclust.readers.sources import SourceFile

Parsed = TypeVar("Parsed")

_BATCH_BYTES = 1_000_000
_WORTH_WORKERS = 20_000_000  # less than this is parsed in the time that workers take to start
_MOST_WORKERS = 8


def parse_files(read: Callable[[SourceFile], Parsed], files: Iterable[SourceFile]) -> Iterator[tuple[str, Parsed]]:
    """Each file's id, and what `read` makes of it."""
    batches, opening, size = _batches(files), [], 0
    while size < _WORTH_WORKERS and (batch := next(batches, None)):
        opening.append(batch)
        size += sum(len(file.data) for file in batch)
    many_files = size >= _WORTH_WORKERS and len(opening) > 2  # huge ones would cost more to send than to parse here
    stream = chain(opening, batches)
    del opening
    if many_files and not current_process().daemon:  # a daemon may have no children
        yield from _in_workers(read, stream)
    else:
        for batch in stream:
            yield from _parse(read, batch)


def _in_workers(
    read: Callable[[SourceFile], Parsed], batches: Iterable[list[SourceFile]]
) -> Iterator[tuple[str, Parsed]]:
    # Most of the work holds the GIL. Unlike the standard library's workers, loky's never rerun the user's script.
    from joblib.externals.loky import ProcessPoolExecutor, cpu_count

    if (workers := min(cpu_count(), _MOST_WORKERS)) == 1:
        yield from chain.from_iterable(_parse(read, batch) for batch in batches)
        return
    own_limits = {name: value for name, value in vars(limits).items() if name.isupper()}
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(own_limits, os.getpid())) as pool:
        pending: deque[Future[list[tuple[str, Parsed]]]] = deque()
        for batch in batches:
            pending.append(pool.submit(_parse, read, batch))
            if len(pending) > 3 * workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _start_worker(values: dict[str, int], parent: int) -> None:
    vars(limits).update(values)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A worker whose parent is killed would otherwise wait for ever to hand over its batch."""
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)


def _parse(read: Callable[[SourceFile], Parsed], batch: list[SourceFile]) -> list[tuple[str, Parsed]]:
    return [(file.id, read(file)) for file in batch]


def _batches(files: Iterable[SourceFile]) -> Iterator[list[SourceFile]]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        if (size := size + len(file.data)) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
