"""What a sweep gains from a second job and from having finished before, and how long a large one's summary takes."""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_notebook, new_output

from benchmarks.harness import Finding, seconds
from webclust.cli import main
from webclust.handover import TABLES_MEDIA_TYPE
from webclust.runner import runs

GRID = "notebook: 01_term_weighting\nbase: smoke\ngrid: {seed: [0, 1, 2, 3]}\n"
LARGE_GRID = "notebook: toy\ngrid: {a: TEN, b: TEN, c: TEN}\n".replace("TEN", str(list(range(10))))


def timed(folder: str, *arguments: str) -> float:
    command = [sys.executable, "-m", "webclust", *arguments]
    return seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), repeats=1)


def measure_sweep() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grid.yaml").write_text(GRID)
        timed(folder, "run", "01_term_weighting", "-f", "smoke")  # neither sweep should pay for downloads or compiling
        one = timed(folder, "sweep", "grid.yaml", "--out", "one", "--jobs", "1")
        two = timed(folder, "sweep", "grid.yaml", "--out", "two", "--jobs", "2")
        again = timed(folder, "sweep", "grid.yaml", "--out", "two", "--jobs", "2")
    yield Finding("A sweep of 4 short runs and its summary, 2 jobs", f"{two:.0f} s", f"1 job: {one:.0f} s")
    yield Finding("Repeating it once it has finished", f"{again:.0f} s")


def measure_large_summary() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        write_large_sweep(folder)
        taken = timed(folder, "sweep", "grid.yaml")
    yield Finding("Checking, gathering and summarising 1,000 finished runs of generated scores", f"{taken:.0f} s")


def write_large_sweep(folder: str) -> None:
    """The folders of 1,000 runs, made without starting their kernels."""
    cell = new_code_cell("a: int = 0\nb: int = 0\nc: int = 0", metadata={"tags": ["parameters"]})
    with chdir(folder), patch.object(runs, "execute", generated_run), redirect_stdout(io.StringIO()):
        nbformat.write(new_notebook(cells=[cell]), "toy.ipynb")
        Path("grid.yaml").write_text(LARGE_GRID)
        main(["sweep", "grid.yaml", "--jobs", "1"])


def generated_run(notebook, values, **_):
    """Scores of 8 methods on 8 samples that peak at a = 6 and b = 3, whatever c is, and a verdict that a decides."""
    a, b, c = (values.get(name, 0) for name in "abc")
    noise = np.random.default_rng([a, b, c]).normal(0, 0.01, (8, 8))
    scores = 0.8 - 0.01 * (a - 6) ** 2 - 0.004 * (b - 3) ** 2 - 0.03 * np.arange(8)[:, None] + noise
    results = [[f"method {method}", "F", value, seed] for (method, seed), value in np.ndenumerate(scores)]
    claim = ["It wins", "held" if a > 3 else "not held", a - 3.5, a - 3.9, a - 3.1]
    tables = {
        "results": {"columns": ["method", "metric", "value", "seed"], "data": results},
        "claims": {"columns": ["claim", "verdict", "effect", "low", "high"], "data": [claim]},
    }
    output = new_output("display_data", {TABLES_MEDIA_TYPE: tables})
    return new_notebook(cells=[new_code_cell("publish()", outputs=[output])]), None, []
