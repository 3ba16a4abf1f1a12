"""Publish a folder of finished sweeps: the package's table of verdicts, docs/replication.md and the README's summary.

Usage: python tools/publish_verdicts.py FOLDER
A corpus that has no finished run there keeps its published rows.
"""

import html
import re
import sys
from pathlib import Path

import nbformat
import pandas as pd

from webclust.errors import InputError
from webclust.evaluation import Verdict
from webclust.figures.verdicts import plot_overview
from webclust.report.replication import TABLE, measure, paper_sentence, replication_table

ROOT = Path(__file__).parents[1]
INTRODUCTION = """# Which claims replicate

`make replication` writes this page. [Notebook 06](../notebooks/06_what_replicates.ipynb) plots it and explains the
verdicts. Each cell has the verdict, then the effect and its interval over samples of the corpus, corrected for the
number of the paper's claims. Parts of each method are reconstructions, and the data is not the papers' own.
"""


def merged(published: pd.DataFrame, fresh: pd.DataFrame) -> pd.DataFrame:
    runs = ["notebook", "corpus"]
    kept = published[~published.set_index(runs).index.isin(fresh.set_index(runs).index)]
    for notebook, corpus in kept[runs].drop_duplicates().to_numpy():
        print(f"{notebook} has no finished run on {corpus}, so the published verdicts stay.")
    return pd.concat([fresh, kept] if len(kept) else [fresh]).sort_values(runs, kind="stable").round(4)


def link(notebook: str, folder: str) -> str:
    title = nbformat.read(ROOT / "notebooks" / f"{notebook}.ipynb", 4).cells[0].source.partition("\n")[0]
    return f"[{title.lstrip('# ')}]({folder}/{notebook}.ipynb)"


def cell(row: pd.Series) -> str:
    verdict = f"**{row['verdict']}**" if row["verdict"] in (Verdict.HELD, Verdict.NOT_HELD) else row["verdict"]
    return verdict if pd.isna(row["low"]) else f"{verdict} {row['effect']:+.3f} ({row['low']:+.3f}, {row['high']:+.3f})"


def page(table: pd.DataFrame) -> str:
    lines = [INTRODUCTION]
    for notebook, paper in table.groupby("notebook"):
        lines.append(f"## {link(notebook, '../notebooks')}\n")
        for claim, rows in paper.groupby("claim", sort=False):
            tested = rows[rows.groupby("corpus")["effect"].transform("count") > 0]
            cells = tested.assign(cell=tested.apply(cell, axis=1)).pivot(
                index="reading", columns="corpus", values="cell"
            )
            untested = ", ".join(sorted(set(rows["corpus"]) - set(tested["corpus"])))
            about = f"**{claim}.** Effect: {measure(rows)}. Threshold: {rows['threshold'].max():.3g}."
            lines += [about + f" Not testable on {untested}." * bool(untested), ""]
            lines += [f"| Reading | {' | '.join(cells)} |", "|:--" * (1 + cells.shape[1]) + "|"]
            lines += [*(f"| {' | '.join(row)} |" for row in cells.fillna("").itertuples()), ""]
    return "\n".join(lines)


def main(folder: str) -> None:
    merged(replication_table(), replication_table(folder)).to_csv(TABLE, index=False, lineterminator="\n")
    table = replication_table()
    (ROOT / "docs" / "replication.md").write_text(page(table), encoding="utf-8")
    plot_overview(table).savefig(ROOT / "docs" / "verdicts.png", dpi=110, metadata={"Software": None})
    papers = [f"- {link(name, 'notebooks')} {paper_sentence(rows)}\n" for name, rows in table.groupby("notebook")]
    summary = f"<!-- replication -->\n{html.unescape(''.join(papers))}<!-- /replication -->"
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    readme = re.sub(r"(?s)<!-- replication -->.*<!-- /replication -->", lambda _: summary, readme)
    (ROOT / "README.md").write_text(readme, encoding="utf-8")
    print("Published. To quote these verdicts in the notebooks, run: make notebooks")


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except InputError as error:
        sys.exit(str(error))
