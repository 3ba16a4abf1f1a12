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
FINDINGS = Path(__file__).with_name("findings.json")
SECTIONS = {
    "pages": "Whole pages",
    "snippets": "Short texts and tags",
    "peers": "Beside BERTopic",
    "words": "Names and languages",
    "results": "Adding and auditing",
    "weighting": "Paper 1: term weighting",
    "tagging": "Paper 2: social tagging",
    "phrases": "Paper 3: suffix trees",
    "structure": "Paper 4: XML",
    "sweeps": "Sweeps",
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


def section(module: str) -> dict:
    findings = []
    for function in vars(import_module(f"benchmarks.{module}")):
        if function.startswith("measure"):
            found = [asdict(finding) for finding in in_new_process(measure, module, function)]
            print(*map(row, found), sep="\n", flush=True)
            findings += found
    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GiB"
    machine = f"{os.cpu_count()} {platform.machine()} cores, {memory}, {platform.system()}"
    return {"machine": f"{machine}, Python {platform.python_version()}", "findings": findings}


def row(finding: dict) -> str:
    value = finding["value"] if isinstance(finding["value"], str) else f"{finding['value']:,.3g}"
    return f"| {finding['what']} | **{value}** | {finding['beside']} |"


def table(findings: list[dict], headline: bool) -> str:
    rows = [row(finding) for finding in findings if finding["headline"] == headline]
    return "\n".join(["| What | webclust | Beside |", "|:--|--:|:--|", *rows, ""]) if rows else ""


def page(sections: dict[str, dict]) -> str:
    measured = {module: sections[module] for module in SECTIONS if module in sections}
    parts = ["# Performance\n", table([f for each in measured.values() for f in each["findings"]], True), METHOD]
    for module, each in measured.items():
        source = f"[benchmarks/{module}.py](../benchmarks/{module}.py), on {each['machine']}."
        further = table(each["findings"], False)
        parts.append(f"<details><summary>{SECTIONS[module]}</summary>\n\n{source}\n\n{further}\n</details>\n")
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; default: all")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(chosen).difference(SECTIONS):
        parser.error(f"unknown section {min(unknown)!r}")
    for module in chosen:
        measured = {module: section(module)}
        sections = (json.loads(FINDINGS.read_text(encoding="utf-8")) if FINDINGS.exists() else {}) | measured
        FINDINGS.write_text(json.dumps(sections, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
        PAGE.write_text(page(sections), encoding="utf-8")
