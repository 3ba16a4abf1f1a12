"""Perform several runs at a time. Each has a kernel of its own, so a thread here only waits for it."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

from joblib import cpu_count

from webclust.runner.runs import Outcome

_POLL_SECONDS = 0.5  # on Windows, Ctrl-C cannot end a wait that has no timeout

# Called with `stopped=`, a function that says when to give up.
Task = Callable[..., Outcome]


def share_cores(n_runs: int, most_at_once: int | None = None) -> tuple[int, int]:
    """How many runs to perform at a time, by default one a core, and how many cores each then has."""
    at_once = max(1, min(most_at_once or cpu_count(), n_runs))
    return at_once, max(1, cpu_count() // at_once)


@contextmanager
def side_by_side(tasks: Mapping[Path, Task], at_once: int) -> Iterator[Iterator[tuple[Path, Outcome]]]:
    """Start the tasks in their order, and give each one's folder and outcome as it ends.

    Leaving the block, as Ctrl-C or a full disk does, stops the tasks that are running and drops those that wait.
    """
    stop = threading.Event()
    pool = ThreadPoolExecutor(at_once)
    try:
        yield _as_they_end({pool.submit(task, stopped=stop.is_set): folder for folder, task in tasks.items()})
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # first, or a stopped task's thread would start the next
        stop.set()
        pool.shutdown()


def _as_they_end(folders: dict[Future[Outcome], Path]) -> Iterator[tuple[Path, Outcome]]:
    while folders:
        ended, _ = wait(folders, _POLL_SECONDS, FIRST_COMPLETED)
        for future in ended:
            yield folders.pop(future), future.result()
