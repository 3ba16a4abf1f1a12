"""Run the benchmarks, each in a process of its own, keep their findings, and write docs/performance.md from them."""

import argparse
import json
import os
import platform
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import psutil

from benchmarks.harness import Finding, in_new_process

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
FINDINGS = Path(__file__).with_name("findings")  # a file for each section
SECTIONS = {
    "pages": "Whole pages",
    "snippets": "Short texts and tags",
    "methods": "The rules of auto, and other methods",
    "speed": "Speed and memory",
    "following": "Adding and updating",
    "peers": "Beside BERTopic",
    "words": "Names and languages",
    "results": "Placing and auditing",
    "weighting": "Paper 1: term weighting",
    "tagging": "Paper 2: social tagging",
    "phrases": "Paper 3: suffix trees",
    "structure": "Paper 4: XML",
    "sweeps": "Runs and sweeps",
}
METHOD = """## Method

`make benchmarks` writes this page, and `make benchmarks ARGS=pages` measures one section again. It needs the
[corpora](corpora.md) and an idle machine. Settings are the defaults unless a row says otherwise. F and ARI compare
clusters with known classes: 1 is perfect, and an item in no cluster is a cluster of its own. A speed is the ratio
of two times from one run, after numba's one-off compilation. The defaults were chosen on most of these sets, so expect
somewhat less on new data.

Each section below has its further figures, and names the file that holds its exact method.
"""


def measure(module: str, function: str) -> list[Finding]:
    return list(getattr(import_module(f"benchmarks.{module}"), function)())


def machine() -> str:
    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GiB"
    hardware = f"{os.cpu_count()} {platform.machine()} cores, {memory}"
    return f"{hardware}, {platform.system()}, Python {platform.python_version()}"


def stored(module: str) -> dict:
    """A section's last measurements: the machine, and the findings of each benchmark."""
    file = FINDINGS / f"{module}.json"
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {"machine": "", "findings": {}}


def measure_section(module: str, only: str, skip: str | None) -> None:
    """Run a section's benchmarks, and store each one's findings as it ends. Those that are not run keep theirs."""
    functions = [name for name in vars(import_module(f"benchmarks.{module}")) if name.startswith("measure_")]
    for function in functions:
        if only not in function or (skip and skip in function):
            continue
        found = [asdict(finding) for finding in in_new_process(measure, module, function)]
        print(*map(row, found), sep="\n", flush=True)
        known = stored(module)["findings"] | {function: found}
        section = {"machine": machine(), "findings": {name: known[name] for name in functions if name in known}}
        text = json.dumps(section, indent=1, ensure_ascii=False)
        (FINDINGS / f"{module}.json").write_text(text + "\n", encoding="utf-8")


def row(finding: dict) -> str:
    value = finding["value"] if isinstance(finding["value"], str) else f"{finding['value']:,.3g}"
    return f"| {finding['what']} | **{value}** | {finding['beside']} |"


def table(findings: list[dict]) -> str:
    if not findings:
        return ""
    return "\n".join(["| What | webclust | Beside |", "|:--|--:|:--|", *map(row, findings), ""])


def page() -> str:
    headlines = []
    details = []
    for module, title in SECTIONS.items():
        section = stored(module)
        findings = [finding for group in section["findings"].values() for finding in group]
        if not findings:
            continue
        headlines += [finding for finding in findings if finding["headline"]]
        further = table([finding for finding in findings if not finding["headline"]])
        source = f"[benchmarks/{module}.py](../benchmarks/{module}.py), on {section['machine']}."
        details.append(f"<details><summary>{title}</summary>\n\n{source}\n\n{further}\n</details>\n")
    return "\n".join(["# Performance\n", table(headlines), METHOD, *details])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; default: all")
    parser.add_argument("--only", default="", metavar="TEXT", help="run only the benchmarks with this in their name")
    parser.add_argument("--skip", metavar="TEXT", help="leave out the benchmarks with this in their name")
    arguments = parser.parse_args()
    unknown = set(arguments.sections).difference(SECTIONS)
    if unknown:
        parser.error(f"unknown section {min(unknown)!r}")
    for module in arguments.sections or SECTIONS:
        measure_section(module, arguments.only, arguments.skip)
    PAGE.write_text(page(), encoding="utf-8")
