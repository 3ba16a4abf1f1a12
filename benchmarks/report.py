"""Run the benchmarks, each in a process of its own, and rewrite their sections of docs/performance.md."""

import argparse
import os
import platform
import re
from importlib import import_module
from pathlib import Path

import psutil

from benchmarks.harness import Finding, in_new_process, peak_gigabytes

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
SECTIONS = {
    "pages": "Your own data: whole pages",
    "snippets": "Your own data: short texts",
    "weighting": "Paper 1: term weighting",
    "tagging": "Paper 2: social tagging",
    "phrases": "Paper 3: suffix trees",
    "structure": "Paper 4: XML",
    "sweeps": "Sweeps",
}
INTRODUCTION = """# Performance

`make benchmarks` writes this page, and `make benchmarks ARGS=pages` rewrites one section. It needs the
[reference data](corpora.md) and an idle machine. Each section's method is in the file of `benchmarks/` that it names.

Settings are the defaults unless a row says otherwise. A speed is the ratio of two wall-clock times from one run, after
numba's one-off compilation. Peak GB is the memory of the whole process that measured the row, with its peer and data.
The defaults were chosen on these same sets, so expect somewhat less on new data.
"""


def measure(module: str, function: str) -> tuple[list[Finding], float]:
    return list(getattr(import_module(f"benchmarks.{module}"), function)()), peak_gigabytes()


def row(finding: Finding, gigabytes: float) -> str:
    bounds = [
        f"{sign} {bound:g}" for sign, bound in (("≥", finding.at_least), ("≤", finding.at_most)) if bound is not None
    ]
    target = bounds and f"{', '.join(bounds)}: {'met' if finding.met else '**missed**'}"
    digits = 0 if finding.value % 1 == 0 else 1 + int(finding.value < 10) + int(finding.value < 1)
    value = f"{finding.value:,.{digits}f}"
    return f"| {finding.what} | **{value}** | {finding.beside} | {target or ''} | {gigabytes:.1f} |"


def section(module: str) -> str:
    machine = f"{os.cpu_count()} {platform.machine()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB"
    lines = [
        f"## {SECTIONS[module]}\n",
        f"`benchmarks/{module}.py`, on {machine}, {platform.system()}, Python {platform.python_version()}.\n",
        "| What | Figure | Beside | Target | Peak GB |",
        "|:--|--:|:--|:--|--:|",
    ]
    for function in vars(import_module(f"benchmarks.{module}")):
        if function.startswith("measure"):
            findings, gigabytes = in_new_process(measure, module, function)
            for finding in findings:
                lines.append(row(finding, gigabytes))
                print(lines[-1], flush=True)
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; default: all")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(chosen).difference(SECTIONS):
        parser.error(f"unknown section {min(unknown)!r}")
    for module in chosen:
        measured = section(module)
        page = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
        parts = {part.partition("\n")[0]: part for part in [*re.split(r"\n(?=## )", page), measured]}
        kept = [parts[f"## {title}"] for title in SECTIONS.values() if f"## {title}" in parts]
        PAGE.write_text("\n".join([INTRODUCTION, *kept]), encoding="utf-8")
