"""Send runs to a Dask cluster. The notebook goes out and the files come back as messages, so no disk is shared."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from webclust.errors import InputError
from webclust.runner import code, runs
from webclust.runner.runs import Job, Outcome
from webclust.terminal import tell


def connect(address: str) -> Any:
    """A client of the scheduler at this address."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'distributed>=2025.1'") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # each fault is reported once, with its run
    try:
        get_address_host_port(address)  # a Client that is given a malformed address hangs as it closes
        client = Client(address, timeout=10, set_as_default=False)
    except (ValueError, TypeError):
        raise InputError(f"{address!r} is not a scheduler's address. Write it as tcp://HOST:PORT.") from None
    except OSError:
        raise InputError(f"No Dask scheduler answers at {address!r}. Start one with 'dask scheduler'.") from None
    if not client.nthreads():
        tell(f"Waiting for a worker. Start one with: dask worker {address}")
    return client


def perform(client: Any, job: Job, *, stopped: Callable[[], bool]) -> Outcome:
    """Perform a job on the cluster, and give up waiting as soon as `stopped` returns true."""
    try:
        future = client.submit(_perform_on_worker, job, str(Path.cwd()), code.source_checksum(), pure=False)
        while not stopped() and client.status == "running":
            with suppress(TimeoutError):
                future.exception(timeout=0.5)  # waits, and unlike `result` never raises a TimeoutError of the task's
                return future.result()
        return Outcome("the scheduler was lost")
    except Exception as error:  # whatever went wrong on a worker is raised here, and must not stop other runs
        return Outcome(f"Dask could not finish it: {type(error).__name__}: {error!s:.300}")


def checksum_now(client: Any, name: str) -> str | None:
    """The checksum of one of the user's code files here or, if only the workers have it, on one of them."""
    return code.checksum_now(name) or client.submit(_checksum_on_worker, name, str(Path.cwd()), pure=False).result()


def _perform_on_worker(job: Job, folder: str, source_checksum: str) -> Outcome:
    from distributed import Reschedule, get_worker
    from distributed.worker import thread_state

    if code.source_checksum() != source_checksum:
        return Outcome("the worker has different webclust code. Install the same version and restart it.")
    worker = get_worker()
    task_key = thread_state.key

    def abandoned() -> bool:
        """Dask cannot stop a running task, but marks it when its client has gone."""
        is_closing = worker.status.name in ("closing", "closing_gracefully", "closed")
        task = worker.state.tasks.get(task_key)
        return is_closing or (task is not None and task.state == "cancelled")

    # Each task stands for one of the worker's threads, so it uses one.
    outcome = runs.perform_if_unchanged(job, _working_folder(folder), report=Path(), threads=1, stopped=abandoned)
    if abandoned():
        raise Reschedule
    return outcome


def _checksum_on_worker(name: str, folder: str) -> str | None:
    return code.checksum_now(name, _working_folder(folder))


def _working_folder(sweeps_own: str) -> Path:
    """Where relative paths start on a worker: the sweep's working folder if it has that, or else its own."""
    return Path(sweeps_own) if Path(sweeps_own).is_dir() else Path.cwd()
