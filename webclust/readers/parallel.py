"""Parse a stream of files on every core, in order, holding only a few batches of raw bytes at a time."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from multiprocessing import current_process, resource_tracker
from typing import TypeVar

from webclust import limits
from webclust.readers.files import File

Parsed = TypeVar("Parsed")
Chore = Callable[[], object] | None

_BATCH_BYTES = 1_000_000
_WORTH_WORKERS = 5_000_000  # bytes. A source that has given this much is likely to give enough more
_FEWEST_FILES = 4  # a few huge ones cost too much to send
_MOST_CORES = 8
_BATCHES_PER_WORKER = 3  # that are under way at once, so that no worker waits for the next
_HEAD_START = 50_000_000  # bytes: a second's work for a worker


def parse_files(read: Callable[[File], Parsed], files: Iterator[File], meanwhile: Chore = None) -> Iterator[Parsed]:
    """What `read` makes of each file. A small source is parsed in this process alone.

    If workers are started, this process calls `meanwhile` before it joins in, so that they need not wait for that.
    """
    size = 0
    for count, file in enumerate(files, 1):
        yield read(file)
        size += len(file.data)
        if size > _WORTH_WORKERS and count >= _FEWEST_FILES:
            yield from _with_workers(read, files, meanwhile)
            return


def _with_workers(read: Callable[[File], Parsed], files: Iterator[File], meanwhile: Chore) -> Iterator[Parsed]:
    """Each batch goes to a worker if one is ready for it, and is otherwise parsed here. So no core waits."""
    from loky import ProcessPoolExecutor, cpu_count  # Python's own would run the user's script again

    n_workers = min(cpu_count(), _MOST_CORES) - 1
    if n_workers == 0 or current_process().daemon:  # a daemon may start no processes
        yield from map(read, files)
        return
    workers = ProcessPoolExecutor(n_workers, initializer=_prepare, initargs=(os.getpid(), limits.in_force()))
    try:
        with _deaf_to_ctrl_c():
            started = workers.submit(int)
        in_order: deque[Future[list[Parsed]]] = deque()
        if meanwhile:
            for batch in _batches(iter(_take(files, _HEAD_START))):
                in_order.append(workers.submit(_parse, read, batch))
            meanwhile()
        for batch in _batches(files):
            n_under_way = sum(not future.done() for future in in_order)
            if started.done() and n_under_way < _BATCHES_PER_WORKER * n_workers:
                in_order.append(workers.submit(_parse, read, batch))
            else:
                in_order.append(Future())
                in_order[-1].set_result(_parse(read, batch))
            while in_order and in_order[0].done():
                yield from in_order.popleft().result()
        for future in in_order:
            yield from future.result()
    finally:
        workers.shutdown(kill_workers=True)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers that start in here never hear Ctrl-C, at which each would print a traceback. We hear it afterwards."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # now, since it lets Ctrl-C through again when it starts
    held_before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, held_before)


def _prepare(parent: int, parents_limits: dict[str, int]) -> None:
    """Give a worker its parent's limits, and end it with its parent: it would wait for ever to hand over a batch."""
    import psutil

    def exit_with_parent() -> None:
        psutil.Process(parent).wait()
        os._exit(1)

    vars(limits).update(parents_limits)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _parse(read: Callable[[File], Parsed], batch: list[File]) -> list[Parsed]:
    return [read(file) for file in batch]


def _batches(files: Iterator[File]) -> Iterator[list[File]]:
    return iter(lambda: _take(files, _BATCH_BYTES), [])


def _take(files: Iterator[File], n_bytes: int) -> list[File]:
    """The next files, up to and with the one that brings them above this size."""
    taken = []
    size = 0
    for file in files:
        taken.append(file)
        size += len(file.data)
        if size > n_bytes:
            break
    return taken
