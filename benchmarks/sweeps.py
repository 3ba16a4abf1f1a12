"""What running notebooks costs: side by side against one at a time, a sweep's overhead, and a large sweep's summary."""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from itertools import takewhile
from pathlib import Path
from unittest.mock import patch

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_notebook, new_output

from benchmarks.harness import Finding, seconds
from webclust.cli import main
from webclust.handover import TABLES_MEDIA_TYPE
from webclust.runner import runs
from webclust.runner.library import PAPERS

N_EMPTY_RUNS = 10
N_METHODS = 8
N_SAMPLES = 8
TEN = list(range(10))
LARGE_GRID = f"notebook: toy\ngrid: {{a: {TEN}, b: {TEN}, c: {TEN}}}\n"


def timed(folder: str, *arguments: str, program: str = "webclust") -> float:
    command = [sys.executable, "-m", program, *arguments]
    return seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), repeats=1)


def write_toy(path: Path, parameters: str) -> None:
    """A notebook that does nothing but set its parameters."""
    cell = new_code_cell(parameters, metadata={"tags": ["parameters"]})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=[cell], metadata={"kernelspec": kernel}), path)


def measure_smoke_speed() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=f"{folder}/numba"):
        first = timed(folder, "run", "-f", "smoke")
        later = timed(folder, "run", "-f", "smoke")
    what = "The first `webclust run -f smoke` after installing, which compiles: times as long as a later one"
    yield Finding(what, first / later, f"{first:.0f} s against {later:.0f} s")


def measure_run_speed() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        timed(folder, "run", "-f", "smoke")  # no timed run should pay for downloads or compiling
        together = timed(folder, "run")
        in_turn = timed(folder, "run", "--jobs", "1")
        waits = [until_exercises(Path(folder, "runs", name, f"{name}.ipynb")) for name in PAPERS]
    what = "`webclust run`, five notebooks side by side: times as fast as one at a time"
    yield Finding(what, in_turn / together, f"{together:.0f} s against {in_turn:.0f} s", headline=True)
    what = "Run All in notebooks 01 to 04, up to the first exercise: shares of the time of that run side by side"
    beside = ", ".join(f"{wait:.0f} s" for wait in waits)
    yield Finding(what, ", ".join(f"{wait / together:.2f}" for wait in waits), beside)


def until_exercises(executed: Path) -> float:
    """The seconds that papermill spent on the cells before a notebook's first exercise."""
    cells = nbformat.read(executed, 4).cells
    before = takewhile(lambda cell: "exercise" not in cell.metadata.get("tags", []), cells)
    return sum(cell.metadata.papermill.duration for cell in before)


def measure_overhead_speed() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        write_toy(Path(folder, "toy.ipynb"), "seed: int = 0")
        write_toy(Path(folder, "05_sweep_summary.ipynb"), "sweep: str = ''")
        Path(folder, "grid.yaml").write_text(f"notebook: toy\ngrid: {{seed: {list(range(N_EMPTY_RUNS))}}}\n")
        ours = timed(folder, "sweep", "grid.yaml", "--jobs", "1")
        calls = [["toy.ipynb", "out.ipynb", "-p", "seed", str(seed)] for seed in range(N_EMPTY_RUNS)]
        theirs = sum(timed(folder, *call, program="papermill") for call in calls)
    what = f"A sweep of {N_EMPTY_RUNS} empty notebooks, one at a time: times as fast as a shell loop over papermill"
    yield Finding(what, theirs / ours, f"{ours / N_EMPTY_RUNS:.1f} s a run against {theirs / N_EMPTY_RUNS:.1f} s")


def measure_summary_speed() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        write_large_sweep(folder)
        taken = timed(folder, "sweep", "grid.yaml")
    yield Finding("Checking, gathering and summarising a sweep of 1,000 finished runs (generated)", f"{taken:.0f} s")


def write_large_sweep(folder: str) -> None:
    """The folders of 1,000 runs, made without starting their kernels."""
    with chdir(folder), patch.object(runs, "execute", generated_run), redirect_stdout(io.StringIO()):
        write_toy(Path("toy.ipynb"), "a: int = 0\nb: int = 0\nc: int = 0")
        Path("grid.yaml").write_text(LARGE_GRID)
        main(["sweep", "grid.yaml", "--jobs", "1"])


def generated_run(notebook, values, **_):
    """Scores that peak at a = 6 and b = 3, whatever c is, and a verdict that a decides."""
    a, b, c = (values.get(name, 0) for name in "abc")
    peak = 0.8 - 0.01 * (a - 6) ** 2 - 0.004 * (b - 3) ** 2
    handicaps = 0.03 * np.arange(N_METHODS)[:, np.newaxis]
    noise = np.random.default_rng([a, b, c]).normal(0, 0.01, (N_METHODS, N_SAMPLES))
    scores = peak - handicaps + noise
    results = [[f"method {method}", "F", value, seed] for (method, seed), value in np.ndenumerate(scores)]
    claim = ["It wins", "held" if a > 3 else "not held", a - 3.5, a - 3.9, a - 3.1]
    tables = {
        "results": {"columns": ["method", "metric", "value", "seed"], "data": results},
        "claims": {"columns": ["claim", "verdict", "effect", "low", "high"], "data": [claim]},
    }
    output = new_output("display_data", {TABLES_MEDIA_TYPE: tables})
    return new_notebook(cells=[new_code_cell("publish()", outputs=[output])]), None, []
