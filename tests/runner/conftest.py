import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from webclust.cli import main

PARAMETERS = """\
corpus: str = "pages"
classes: list[str] | None = None
seed: int = 0
rate: float = 0.5
"""
# It notes each start in starts/, waits while hold-<seed> exists, and fails if fail-<seed> does. It imports nothing
# heavy, since the tests start many kernels.
BODY = """\
import os, sys, time, pathlib
pathlib.Path("starts").mkdir(exist_ok=True)
limits = [os.environ.get(name, "") for name in ("LOKY_MAX_CPU_COUNT", "OPENBLAS_NUM_THREADS")]
pathlib.Path(f"starts/{seed}-{os.getpid()}").write_text(" ".join(limits))
while os.path.exists(f"hold-{seed}"):
    time.sleep(0.05)
if os.path.exists(f"fail-{seed}"):
    exec(open(f"fail-{seed}").read())
size = sum(len(page.read_text()) for page in pathlib.Path(corpus).iterdir())
rows = [[method, "F", size * rate + seed + n, 10 * seed + n] for method in ("plain", "=1+1") for n in range(2)]
results = {"columns": ["method", "metric", "value", "seed"], "data": rows}
claims = {"columns": ["claim", "verdict", "effect", "low", "high"], "data": [["It works", "held", rate, None, None]]}
display({"application/vnd.webclust.tables+json": {"results": results, "claims": claims}, "text/plain": "ok"}, raw=True)
dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
display({"image/png": dot}, metadata={"webclust_figure": f"../seed {seed}"}, raw=True)
"""


class Project:
    """A working folder with a toy notebook, a corpus of one page, and a quick stand-in for the sweep's summary."""

    body = BODY

    def __init__(self, folder, capsys):
        self.folder, self.capsys, self.processes = folder, capsys, []
        self.notebook("toy.ipynb")
        self.notebook("05_sweep_summary.ipynb", "sweep: str = ''", "print(sweep)")
        (folder / "pages").mkdir()
        (folder / "pages" / "a.txt").write_text("four")

    def notebook(self, name, parameters=PARAMETERS, body=BODY):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        tagged = new_code_cell(parameters, metadata={"tags": ["parameters"]})
        nbformat.write(new_notebook(cells=[new_markdown_cell("# Toy"), tagged, new_code_cell(body)]), path)
        return path

    def webclust(self, *arguments):
        """The exit status, and all that was printed."""
        status = main(arguments)
        return status, "".join(self.capsys.readouterr())

    def spawn(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
        signal.signal(signal.SIGINT, signal.default_int_handler)  # or in a background job it would ignore Ctrl-C
        self.processes.append(subprocess.Popen([sys.executable, "-m", *arguments], **options))
        return self.processes[-1]

    def starts(self):
        """The seed and process id of every kernel that reached the toy's last cell."""
        return sorted(tuple(map(int, path.name.split("-"))) for path in self.folder.glob("starts/*"))

    def kernel_of(self, seed):
        return psutil.Process(self.until(lambda: dict(self.starts()).get(seed)))

    def until(self, condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    def until_gone(self, process):
        def gone():
            try:
                return process.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        self.until(gone)

    def snapshot(self, name):
        return {path: path.read_bytes() for path in Path(name).rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "my {work} é"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("WEBCLUST_CACHE", os.fspath(tmp_path / "cache"))
    yield (made := Project(folder, capsys))
    for process in made.processes:
        with process:
            process.kill()
