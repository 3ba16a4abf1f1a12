"""Sweep each paper's shipped grid, and write docs/replication.md, its figures and the README's tally.

Usage: python tools/replication.py [--jobs N] [--scheduler ADDRESS]
"""

import argparse
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import matplotlib
import pandas as pd

from benchmarks.tree_formats import convert
from webclust import corpora
from webclust.errors import InputError
from webclust.evaluation import Verdict, judge
from webclust.report import use_style
from webclust.report.sweeps import plot_effects
from webclust.runner.grids import as_text, make_grid, read_settings
from webclust.runner.library import PAPERS, SHIPPED
from webclust.runner.runs import read_notebook
from webclust.runner.summary import read_sweep
from webclust.runner.sweeps import sweep

REFERENCE = "reference-data"
# By notebook, corpora that no grid can list because they must first be written as XML: the file, the N of
# "every Nth tree" (for 600 to 800 trees), and parameters. INEX is slow to mine; CSLOGS has no common subtrees.
SAMPLES = {
    "04_xml_classification": {
        f"{REFERENCE}/inex2005": ("inex05.train.elastic.tree", 8, {"n_splits": 4}),
        f"{REFERENCE}/cslogs": ("us1924.asc", 10, {"supports": [0.9, 0.7, 0.1, 0.01]}),
    }
}
NOTES = {
    "04_xml_classification": "The claims about feeds are tested on items generated from `headlines` whatever the "
    "corpus, so their columns repeat one experiment. INEX 2005 and CSLOGS have no text, and so no keywords."
}
# By the first part of the path, without suffixes. Named corpora describe themselves.
ORIGINS = {
    "webkb": "University pages of 1997, collected and labelled by the CMU WebKB project.",
    "news2013": "Open-web pages on six topics, from github.com/niyasc/Webpage-classification-Minor-Project.",
    "chaos2017": "Pages returned by 36 queries, from Utomo and Leu, github.com/MSVCode/ir-research-data.",
    "hetrec-lastfm": "The same rows as lastfm, from HetRec 2011 (Cantador, Brusilovsky and Kuflik), with tag names.",
    "hetrec-movielens": "MovieLens tagging from HetRec 2011 (GroupLens), with the films' genres as classes.",
    "graphs": "College football (Girvan and Newman) and email-Eu-core (SNAP).",
    "ambient": "AMBIENT: results for 44 ambiguous queries, labelled with subtopics by Carpineto and Romano.",
    "sigmod-record": "ACM SIGMOD Record pages of 1999 in XML, from the Araneus group; the class is the page type.",
    "inex2005": "Tag trees in 11 classes, from the XML mining track of INEX 2005.",
    "cslogs": "Web browsing sessions as trees, from Zaki and Aggarwal, github.com/zakimjz/Xrules.",
}
INTRODUCTION = """\
# Which claims replicate

Every claim of the four papers, tested on every corpus at hand. `python tools/replication.py` generates this page.

A verdict comes from a paired difference (the effect) and its 95% interval. A claim is **held** if the interval lies
wholly on the claimed side, **not held** if it lies wholly on the other, and otherwise inconclusive. An interval is over
seeds, splits or queries within one corpus, so it says nothing of other corpora, and none is corrected for the number of
claims. Parts of each method are reconstructions, and most of the papers' own data could not be had: a verdict is about
this implementation on this data. Section 7 of each notebook lists the departures. In the figures, the grey line is
zero; a claim with a margin or a threshold is judged against that, as the tables of effects say."""
ABLATION = """\
### Why the verdicts differ between corpora

This is the ablation of the notebook's section 5.5: the change in F when a weighting loses a criterion or gains IDF, and
then picks its own terms. A negative number means that the criterion was helping. Bold ones have a 95% interval, over
seeds, that excludes zero."""
RERUN = """\
## Rerunning it

```sh
python tools/replication.py          # all four grids, then this page; it resumes if interrupted
webclust sweep 01_term_weighting     # one grid, with a summary report
```

The grids are in [params/sweeps](../params/sweeps), and each run's full report lands under `sweeps/`. Named corpora
download themselves. Put the others in a folder `reference-data/`, as [corpora.md](corpora.md) describes. The first
command finds that folder through `WEBCLUST_REFERENCE_DATA` too, and leaves out what is missing, saying so. It also
adds two runs to paper 4's grid, on samples of INEX 2005 and CSLOGS that it writes as XML in `sweeps/xml-samples/`."""


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    claims: pd.DataFrame  # indexed by the label of the run
    results: pd.DataFrame  # likewise
    corpora: list[str]  # as the grid writes them
    absent: list[str]


def write_sample(source: Path, every: int, folder: Path) -> Path:
    """The folder, holding the sample as XML and nothing older. It is absent if the source is."""
    if folder.exists():
        shutil.rmtree(folder)
    if source.exists():
        convert(source, folder, every)
    return folder


def replicate(grid_file: Path, out: Path, **options: Any) -> Paper:
    """Sweep a grid over the data that is here."""
    notebook, base, settings = read_settings(grid_file)
    reference = Path(os.environ.get("WEBCLUST_REFERENCE_DATA") or REFERENCE)
    samples = {}
    for name, (file, every, values) in SAMPLES.get(notebook.stem, {}).items():
        short = _short(name)
        samples[name] = write_sample(reference / short / file, every, out.parent / "xml-samples" / short)
        settings.append({"corpus": name} | values)

    def located(values: dict) -> dict:
        return {
            name: str(samples.get(value, reference / value.removeprefix(f"{REFERENCE}/")))
            for name, value in (base | values).items()
            if isinstance(value, str) and value.startswith(f"{REFERENCE}/")
        }

    def missing(values: dict) -> list[str]:
        return [str((base | values)[name]) for name, path in located(values).items() if not Path(path).exists()]

    absent = list(dict.fromkeys(name for setting in settings for name in missing(setting)))
    present = [setting for setting in settings if not missing(setting)]
    if not present:
        raise InputError(f"None of the data of {grid_file.name} is here. Set WEBCLUST_REFERENCE_DATA to its folder.")
    grid = make_grid(notebook, base, [setting | located(setting) for setting in present])
    if failures := sweep(grid, out, **options):
        raise InputError("; ".join(f"{notebook.stem}: {name} failed: {cause}" for name, cause in failures.items()))
    written = [job.parameters | base | setting for job, setting in zip(grid.jobs.values(), present, strict=True)]
    tables, labels = read_sweep(out), dict(zip(grid.jobs, _labels(written), strict=True))
    claims, results = tables.claims.rename(index=labels), tables.results.rename(index=labels)
    for name, place in (samples | {REFERENCE: reference}).items():
        claims["basis"] = claims["basis"].fillna("").str.replace(str(place), name, regex=False)
    used = [value for values in written for name, value in values.items() if re.fullmatch(r"(.*_)?corpus", name)]
    title = read_notebook(notebook).cells[0].source.splitlines()[0].lstrip("# ")
    return Paper(notebook.stem, title, claims, results, list(dict.fromkeys(map(str, filter(None, used)))), absent)


def write(papers: list[Paper], root: Path) -> None:
    """Write the page and its figures under `root`, and fill the README's block."""
    (root / "docs" / "figures").mkdir(parents=True, exist_ok=True)
    use_style()
    for paper in papers:
        target = root / "docs" / "figures" / f"replication_{paper.name}.png"
        plot_effects(paper.claims).savefig(target, dpi=100, bbox_inches="tight", metadata={"Software": None})
    parts = [INTRODUCTION, _headline(papers, ".."), *map(_section, papers), _origins(papers), RERUN]
    (root / "docs" / "replication.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8", newline="\n")
    readme = root / "README.md"
    text, count = re.subn(
        r"(?s)(?<=<!-- replication -->).*?(?=<!-- /replication -->)",
        lambda _: f"\n{_headline(papers, '.')}\n",
        readme.read_text(encoding="utf-8"),
    )
    if not count:
        raise InputError("README.md has no block between <!-- replication --> and <!-- /replication -->. Add one.")
    readme.write_text(text, encoding="utf-8", newline="\n")


def _labels(runs: list[dict]) -> list[str]:
    """Each run's corpus, with whatever tells it apart from other runs on that corpus."""
    labels = []
    for run in runs:
        rivals = [other for other in runs if _short(other["corpus"]) == _short(run["corpus"])]
        differing = [name for name in run if any(other[name] != run[name] for other in rivals)]
        labels.append(", ".join([_short(run["corpus"]), *(f"{name} {as_text(run[name])}" for name in differing)]))
    return labels


def _short(corpus: str) -> str:
    return re.sub(r"(\.tar)?\.\w+$", "", corpus.removeprefix(f"{REFERENCE}/").rstrip("/"))


def _headline(papers: list[Paper], root: str) -> str:
    rows = []
    for paper in papers:
        verdicts = paper.claims.groupby("claim")["verdict"].agg(lambda found: set(found) - {Verdict.NOT_TESTABLE})
        always = sum(found == {Verdict.HELD} for found in verdicts)
        repeated = paper.claims["basis"].str.contains("generated") & paper.claims.duplicated(["claim", "effect"])
        counts = [(paper.claims["verdict"][~repeated] == verdict).sum() for verdict in Verdict]
        link = f"[{_text(paper.title)}]({root}/notebooks/{paper.name}.ipynb)"
        rows.append([link, paper.claims.index.nunique(), f"{always} of {len(verdicts)}", *counts])
    header = ["Paper", "Runs", "Claims held wherever tested", *(verdict.capitalize() for verdict in Verdict)]
    note = "The last four columns count verdicts: one for each claim and corpus, generated data being one corpus."
    note += "\nA few of the claims are this project's variants of a paper's, such as those that begin “With”."
    return f"{_table(header, rows)}\n\n{note}"


def _section(paper: Paper) -> str:
    runs = list(paper.claims.index.unique())
    overview, details = [], []
    for claim, rows in paper.claims.groupby("claim", sort=False):
        marks = {row.Index: _verdict(row.verdict) for row in rows.itertuples()}
        overview.append([_text(claim), *(marks.get(run, "") for run in runs)])
        for row in rows.itertuples():
            effect = "" if pd.isna(row.effect) else f"{row.effect:+.3f}"
            interval = "" if pd.isna(row.low) else f"{row.low:+.3f} to {row.high:+.3f}"
            details.append([_text(claim), _text(row.Index), marks[row.Index], effect, interval, _text(row.basis)])
    absent = ", ".join(f"`{name}`" for name in paper.absent)
    parts = [
        f"## {_text(paper.title)}",
        NOTES.get(paper.name),
        absent and f"Left out, because the data was not at hand: {absent}.",
        _table(["Claim", *map(_text, runs)], overview),
        f"![Each claim's effect and 95% interval on each corpus](figures/replication_{paper.name}.png)",
        "<details><summary>Effects, intervals and what was measured</summary>",
        _table(["Claim", "Corpus", "Verdict", "Effect", "95% interval", "Measured as"], details),
        "</details>",
        _ablation(paper.results),
    ]
    return "\n\n".join(filter(None, parts))


def _ablation(results: pd.DataFrame) -> str:
    """Paper 1's ablation, with the corpora side by side."""
    if "reduction" not in results:
        return ""
    scores = results[(results["reduction"] == "ablation") & (results["metric"] == "F")]
    columns = {}
    for run, rows in scores.groupby(level=0, sort=False):
        f = rows.pivot(index="seed", columns="method", values="value")
        changes = {name: judge(name, f[name] - f[name.split()[0]], "") for name in f if " " in name}
        columns[_text(run)] = {
            name: f"{change.effect:+.3f}" if change.verdict is Verdict.INCONCLUSIVE else f"**{change.effect:+.3f}**"
            for name, change in changes.items()
        }
    table = pd.DataFrame(columns).reset_index(names="Variant")
    return f"{ABLATION}\n\n{_table(list(table), table.to_numpy().tolist())}"


def _origins(papers: list[Paper]) -> str:
    rows = {}
    for name in (name for paper in papers for name in paper.corpora):
        if name in corpora.CORPORA:
            rows[name] = corpora.describe(name)
        else:
            rows[_short(name)] = _text(ORIGINS.get(PurePosixPath(_short(name)).parts[0], "Not recorded here."))
    for name, (file, every, values) in (sample for samples in SAMPLES.values() for sample in samples.items()):
        if _short(name) in rows:
            changed = ", ".join(f"`{parameter}: {as_text(value)}`" for parameter, value in values.items())
            rows[_short(name)] += f" Run on every {every}th tree of `{file}`, with {changed}."
    table = _table(["Corpus", "Origin"], [[_text(name), origin] for name, origin in rows.items()])
    return f"## Where the corpora come from\n\n{table}\n\n[corpora.md](corpora.md) has their addresses and terms."


def _verdict(verdict: str) -> str:
    return f"**{verdict}**" if verdict in (Verdict.HELD, Verdict.NOT_HELD) else verdict


def _text(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|$~&]", r"\\\g<0>", " ".join(str(text).split()))


def _table(header: list[str], rows: list[list]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, help="runs at a time (default: one for each core)")
    parser.add_argument("--scheduler", help="send the runs to this Dask scheduler")
    options = vars(parser.parse_args())
    matplotlib.use("agg")
    papers = []
    for name in PAPERS:
        papers.append(replicate(SHIPPED / "params" / "sweeps" / f"{name}.yaml", SHIPPED / "sweeps" / name, **options))
        for absent in papers[-1].absent:
            print(f"Left out, because it is not here: {absent}")
    write(papers, SHIPPED)
    default_run = SHIPPED / "sweeps" / PAPERS[0] / "runs" / read_sweep(SHIPPED / "sweeps" / PAPERS[0]).settings.index[0]
    shutil.copyfile(default_run / "figures" / "f-pf.png", SHIPPED / "docs" / "figures" / "f-pf.png")  # for the README
    print("Wrote docs/replication.md, its figures and the README's tally.")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command resumes.")
