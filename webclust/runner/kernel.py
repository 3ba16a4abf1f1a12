"""Execute a notebook with papermill, in a kernel of this Python that cannot outlive its caller."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.runner import launcher
from webclust.runner.spelling import INJECTED_HEADING, as_json_value, as_python
from webclust.terminal import OUT_OF_MEMORY

# These round differently with the number of threads, so they always get one, and no table depends on the cores.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_SHARED_THREADS = ("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
_START_SECONDS = 300
_POLL_SECONDS = 0.2
_LONGEST_SOCKET_FOLDER = 90  # in bytes: a socket's whole path is limited to about 100
_RECORD = "code-files"
# The guard's input closes when the caller ends, however it ends. A kernel watches its parent too, but not while
# compiled code holds the interpreter, and it would leave its own workers behind.
_GUARD = """
import os, shutil, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
try:
    pid = int(sys.stdin.read())
    os.killpg(pid, signal.SIGKILL) if os.name == "posix" else os.kill(pid, signal.SIGTERM)
finally:
    shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


def execute(
    notebook: NotebookNode,
    parameters: Mapping[str, object],
    *,
    folder: Path,
    report: Path | None = None,
    threads: int | None = None,
    progress: str | None = None,
    stopped: Callable[[], bool] = lambda: False,
) -> tuple[NotebookNode, str | None, list[str]]:
    """The notebook as far as it ran in `folder`, the cause if it did not finish, and the files of the code it used.

    `report` is where its report will be, `threads` is its share of the cores, and `progress` labels a progress bar.
    The kernel is killed as soon as `stopped` returns true.
    """
    execution = _Execution(notebook, parameters, progress)
    with tempfile.TemporaryDirectory(prefix="webclust-", ignore_cleanup_errors=True) as scratch:
        # In a thread of its own, papermill never meets Ctrl-C. The guard ends first, which ends the thread.
        with ThreadPoolExecutor(1) as pool, _guard(scratch) as guard:
            assert guard.stdin
            manager = _manager(scratch, guard.stdin, cwd=str(folder), env=_environment(report, threads))
            outcome = pool.submit(execution.run, manager)
            while not outcome.done() and not stopped():
                wait([outcome], timeout=_POLL_SECONDS)
            if outcome.done():
                guard.kill()  # the kernel has gone, and its process id may soon be another's
        code_files = _recorded(Path(scratch, _RECORD))
    return execution.notebook, execution.cause(outcome.exception()), code_files


class _Execution:
    """One call of papermill, and what it leaves behind even if it fails."""

    def __init__(self, notebook: NotebookNode, parameters: Mapping[str, object], progress: str | None) -> None:
        self.notebook = notebook
        self._parameters = parameters
        self._progress = progress
        self._last_error = ""

    def run(self, manager: type[AsyncKernelManager]) -> None:
        logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it calls a parameter that it cannot parse unknown
        bar = {"desc": self._progress, "leave": False, "disable": None}  # None: only on a terminal
        try:
            papermill.execute_notebook(
                self.notebook,
                None,
                as_json_value(self._parameters),
                kernel_name="python3",
                language="python",
                progress_bar=bar if self._progress else False,
                start_timeout=_START_SECONDS,
                kernel_manager_class=manager,
                on_notebook_start=self._start,
                on_cell_error=self._note_error,
            )
        finally:
            ensure_event_loop().close()

    def cause(self, error: BaseException | None) -> str | None:
        """Why the run did not finish. Papermill's verdict is not enough: it takes sys.exit(0) in a cell for success."""
        for cell in self.notebook.cells:
            if cell.metadata.get("papermill", {}).get("exception"):
                return f"cell [{cell.execution_count}]: {self._last_error:.600}"
        if isinstance(error, RuntimeError):
            return f"the kernel stopped ({error}). It may have run out of memory."
        return None if error is None else f"{type(error).__name__}: {error}"

    def _start(self, notebook: NotebookNode) -> None:
        """Keep papermill's working copy, and spell its values again: papermill turns a tuple or a set into text."""
        self.notebook = notebook
        notebook.metadata.papermill.pop("input_path", None)  # papermill puts the whole input notebook there
        lines = [f"{name} = {as_python(value)}" for name, value in self._parameters.items()]
        for cell in notebook.cells:
            if "injected-parameters" in cell.metadata.get("tags", []):
                cell.source = INJECTED_HEADING + "\n".join(lines)

    def _note_error(self, cell: NotebookNode, cell_index: int, execute_reply: dict[str, Any]) -> None:
        """The kernel's reply names the fault even where the cell shows no traceback, as after a misused magic."""
        reply = execute_reply["content"]
        self._last_error = _one_line(reply.get("ename", "Error"), reply.get("evalue", ""))


def _one_line(name: str, message: str) -> str:
    """An exception as the user is told of it. Our own errors are whole sentences, and need no name."""
    message = " ".join(message.split())
    if name.endswith("MemoryError"):
        return OUT_OF_MEMORY
    if name == "InputError":
        return message
    return f"{name}: {message}" if message else name


def _environment(report: Path | None, threads: int | None) -> dict[str, str]:
    environment = os.environ | dict.fromkeys(_ONE_THREAD, "1")
    if threads:
        environment |= dict.fromkeys(_SHARED_THREADS, str(threads))
    environment[REPORT_FOLDER_VARIABLE] = str(report or "")
    return environment


@contextmanager
def _guard(scratch: str) -> Iterator[subprocess.Popen[bytes]]:
    """A process that reads a kernel's process id and, once its input closes, kills that kernel and clears `scratch`."""
    command = [sys.executable, "-I", "-S", "-c", _GUARD, scratch]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as guard:
        yield guard


def _manager(scratch: str, guard: IO[bytes], **launch: Any) -> type[AsyncKernelManager]:
    """The class with which papermill starts a kernel: our launcher, with its files in `scratch`, under a guard."""

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" can only be the running interpreter.
            super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
            self.connection_file = str(Path(scratch, "kernel.json"))
            if os.name == "posix" and len(os.fsencode(scratch)) < _LONGEST_SOCKET_FOLDER:
                self.transport = "ipc"  # private, and no race for ports
                self.ip = str(Path(scratch, "socket"))

        def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
            record = str(Path(scratch, _RECORD))
            return [sys.executable, launcher.__file__, record, "-f", self.connection_file, *(extra_arguments or [])]

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options, **launch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            try:
                guard.write(b"%d" % self.provisioner.pid)  # type: ignore[union-attr]
                guard.flush()
            except ValueError:  # stopped while the kernel was starting
                await self.shutdown_kernel(now=True)
                raise

    return Manager


def _recorded(record: Path) -> list[str]:
    """The paths in the launcher's record. A kernel that was stopped has left none."""
    if not record.exists():
        return []
    return [os.fsdecode(path) for path in record.read_bytes().split(launcher.SEPARATOR) if path]
