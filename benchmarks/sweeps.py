"""What a sweep gains from a second job, and from having finished before."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Finding, seconds

GRID = "notebook: 01_term_weighting\nbase: smoke\ngrid: {seed: [0, 1, 2, 3, 4, 5, 6, 7]}\n"


def measure_sweep() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grid.yaml").write_text(GRID)

        def timed(*arguments: str) -> float:
            command = [sys.executable, "-m", "webclust", *arguments]
            return seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), repeats=1)

        timed("run", "01_term_weighting", "-f", "smoke")  # neither sweep should pay for downloading and compiling
        one = timed("sweep", "grid.yaml", "--out", "one", "--jobs", "1")
        two = timed("sweep", "grid.yaml", "--out", "two", "--jobs", "2")
        again = timed("sweep", "grid.yaml", "--out", "two", "--jobs", "2")
    yield Finding("Sweep of 8 runs: speed-up from 2 jobs", one / two, f"1 job: {one:.0f} s, with summary", at_least=1.6)
    yield Finding("Repeating the finished sweep: speed-up", two / again, f"the first time: {two:.0f} s")
