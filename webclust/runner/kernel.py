"""Execute a notebook with papermill, in a kernel of this Python that cannot outlive its caller."""

import logging
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import IO, Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.terminal import OUT_OF_MEMORY

# These round differently with the number of threads, so they get one, and tables never depend on how a sweep is split.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_SHARED_THREADS = ("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
_RUN_MAGIC = re.compile(r"""^%run +(?:-\w +)*["']?(.+?\.i?py(?:nb)?)\b""", re.MULTILINE)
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
# The last cell of every run. It reads each module's file in a way that wakes no lazily loaded one.
_LIST_MODULES = """
import builtins, sys, IPython.display
modules = [module for module in sys.modules.copy().values() if builtins.isinstance(module, sys.__class__)]
IPython.display.JSON([f"{builtins.object.__getattribute__(module, '__dict__').get('__file__')}" for module in modules])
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
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it calls parameters with a union type unknown
    limits = dict.fromkeys(_ONE_THREAD, "1") | dict.fromkeys(_SHARED_THREADS, str(threads)) if threads else {}
    environment = os.environ | limits | {REPORT_FOLDER_VARIABLE: str(report or "")}
    last = nbformat.v4.new_code_cell(_LIST_MODULES)
    started = [notebook := nbformat.from_dict(notebook | {"cells": [*notebook.cells, last]})]

    def work(manager: type[AsyncKernelManager]) -> None:
        try:
            papermill.execute_notebook(
                notebook,
                None,
                dict(parameters),
                kernel_name="python3",
                language="python",
                progress_bar={"desc": progress, "leave": False, "disable": None} if progress else False,
                start_timeout=300,
                kernel_manager_class=manager,
                on_notebook_start=lambda notebook: started.append(notebook),
            )
        finally:
            ensure_event_loop().close()

    with tempfile.TemporaryDirectory(prefix="webclust-", ignore_cleanup_errors=True) as scratch:
        command = [sys.executable, "-I", "-S", "-c", _GUARD, scratch]
        with (
            ThreadPoolExecutor(1) as pool,  # in a thread of its own, papermill never meets Ctrl-C
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
            ) as guard,
        ):
            assert guard.stdin
            outcome = pool.submit(work, _manager(scratch, guard.stdin, cwd=str(folder), env=environment))
            while not wait([outcome], timeout=0.2).done and not stopped():
                pass
            if outcome.done():
                guard.kill()
    executed = started[-1]
    executed.metadata.get("papermill", {}).pop("input_path", None)  # papermill puts the whole input notebook there
    listed = [output.data["application/json"] for output in executed.cells.pop().outputs if "data" in output]
    scripts = [script for cell in executed.cells for script in _RUN_MAGIC.findall(cell.source)]
    return executed, _cause(executed, outcome.exception()), (listed or [[]])[0] + scripts


def _manager(scratch: str, guard: IO[bytes], **launch: Any) -> type[AsyncKernelManager]:
    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, "python3" can only be the running interpreter.
            super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
            self.connection_file = str(Path(scratch, "kernel.json"))
            if os.name == "posix" and len(os.fsencode(scratch)) < 90:  # a socket's path is limited to about 100 bytes
                self.transport, self.ip = "ipc", str(Path(scratch, "socket"))  # private, and no race for ports

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options, **launch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            try:
                guard.write(b"%d" % self.provisioner.pid)  # type: ignore[union-attr]
                guard.flush()
            except ValueError:  # stopped while the kernel was starting
                await self.shutdown_kernel(now=True)
                raise

    return Manager


def _cause(notebook: NotebookNode, error: BaseException | None) -> str | None:
    """Papermill's own verdict is not enough: it takes sys.exit(0) in a cell for success."""
    for cell in notebook.cells:
        if cell.metadata.get("papermill", {}).get("exception"):
            failure = next((output for output in cell.outputs if output.output_type == "error"), None)
            name, value = (failure.ename, " ".join(failure.evalue.split())) if failure else ("Error", "")
            cause = value if name == "InputError" else f"{name}: {value}".removesuffix(": ")
            cause = OUT_OF_MEMORY if name.endswith("MemoryError") else cause
            return f"cell [{cell.execution_count}]: {cause:.600}"
    if isinstance(error, RuntimeError):
        return f"the kernel stopped ({error}). It may have run out of memory."
    return None if error is None else f"{type(error).__name__}: {error}"
