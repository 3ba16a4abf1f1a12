"""Publish finished sweeps as the package's tables of claims, and write the pages that quote those tables.

Usage: python tools/publish_verdicts.py FOLDER
Given one paper's sweep, it rewrites that paper's table. Given a folder of sweeps, it rewrites all their tables, then
docs/replication.md and the README's findings. A corpus that has no finished run keeps its published rows.
"""

import html
import re
import sys
from math import isnan
from pathlib import Path

import nbformat
import pandas as pd
import yaml

from webclust.errors import InputError
from webclust.evaluation import Headline
from webclust.evaluation.headlines import under_each_reading
from webclust.report.commentary import markdown_table
from webclust.report.headlines import headline_table
from webclust.report.replication import PUBLISHED, Study, measure, published_notebooks, read_claims, study

ROOT = Path(__file__).parents[1]
INTRODUCTION = """# Which claims replicate

`make replication` writes this page. [Notebook 06](../notebooks/06_what_replicates.ipynb) plots it and explains how a
verdict is made. Parts of each method are reconstructions, and the data is not the papers' own.

Each paper's first table has a headline for each of its claims: the mean effect over the corpora under the main reading,
with a 95% interval that is corrected for the number of the paper's claims. It describes these corpora only, and a
corpus that could not test a claim is left out of its mean. The size is *held* if the interval begins within the claim's
margin of the paper's figure, or above it. *Depends on* names the readings that give another verdict and a clearly
different effect, on the corpora that ran both. The tables after the first give each reading's
verdict, the main one first, and its effect on each corpus that could test it, with a plain 95% interval.
"""


def corpora_of(notebook: str) -> list[str]:
    """The corpora that a paper's replication grid names."""
    grid = yaml.safe_load((ROOT / "params" / "replication" / f"{notebook}.yaml").read_bytes())["grid"]
    blocks = grid if isinstance(grid, list) else [grid]
    return [corpus for block in blocks for corpus in block["corpus"]]


def merged(published: pd.DataFrame, fresh: pd.DataFrame, corpora: list[str]) -> pd.DataFrame:
    """The fresh rows, and the published rows of those `corpora` that did not run."""
    missing = [corpus for corpus in corpora if corpus not in set(fresh["corpus"])]
    for corpus in missing:
        print(f"There is no finished run on {corpus}, so its published rows stay.")
    kept = published[published["corpus"].isin(missing)]
    both = pd.concat([fresh, kept]) if len(kept) else fresh
    return both.sort_values("corpus", key=lambda names: names.map(corpora.index), kind="stable")


def publish_table(sweep: Path) -> None:
    fresh = read_claims(sweep / "claims.csv")
    file = PUBLISHED / f"{sweep.name}.csv"
    published = read_claims(file) if file.exists() else fresh
    table = merged(published, fresh, corpora_of(sweep.name))
    table.to_csv(file, index=False, lineterminator="\n", float_format="%.5g")


def link(notebook: str, folder: str) -> str:
    opening = nbformat.read(ROOT / "notebooks" / f"{notebook}.ipynb", 4).cells[0].source
    title = opening.splitlines()[0].removeprefix("# ")
    return f"[{title}]({folder}/{notebook}.ipynb)"


def effect_cell(found: Headline, corpus: str) -> str:
    if corpus not in found.by_corpus.index:
        return ""
    row = found.by_corpus.loc[corpus]
    if isnan(row["low"]):
        return f"{row['effect']:+.3f}"
    return f"{row['effect']:+.3f} ({row['low']:+.3f}, {row['high']:+.3f})"


def readings_table(published: Study, claim: str) -> str:
    rows = published.rows[published.rows["claim"] == claim]
    corpora = list(rows.dropna(subset="effect")["corpus"].unique())
    lines = []
    for found in under_each_reading(rows):
        effects = [effect_cell(found, name) for name in corpora]
        lines.append([found.reading or "the only one", found.direction, *effects])
    about = f"**{claim}.** The effect is: {measure(rows)}. Its threshold is {rows['threshold'].mean():.3g}."
    untested = rows[rows["main"] & rows["effect"].isna()]
    for reason, own in untested.groupby("basis", sort=False):
        about += f" Not testable on {', '.join(own['corpus'])}: {reason}."
    return f"{about}\n\n{markdown_table(['Reading', 'Verdict', *corpora], lines)}"


def replication_page() -> str:
    parts = [INTRODUCTION.rstrip()]
    for published in map(study, published_notebooks()):
        headlines = published.headlines()
        parts.append(f"## {link(published.notebook, '../notebooks')}")
        parts.append(html.unescape(headline_table(headlines)))
        parts += [readings_table(published, found.claim) for found in headlines]
    return "\n\n".join(parts) + "\n"


def readme_findings() -> str:
    sections = [f"### {link(name, 'notebooks')}\n\n{study(name).finding()}" for name in published_notebooks()]
    return "<!-- findings -->\n" + "\n\n".join(sections) + "\n<!-- /findings -->"


def publish_pages() -> None:
    (ROOT / "docs" / "replication.md").write_text(replication_page(), encoding="utf-8")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    readme = re.sub(r"(?s)<!-- findings -->.*<!-- /findings -->", lambda _: readme_findings(), readme)
    (ROOT / "README.md").write_text(readme, encoding="utf-8")


def main(folder: Path) -> None:
    if (folder / "claims.csv").is_file():
        publish_table(folder)
        return
    sweeps = [file.parent for file in sorted(folder.glob("*/claims.csv"))]
    if not sweeps:
        raise InputError(f"{folder} holds no sweeps. `make replication` writes one for each paper to replication/.")
    for sweep in sweeps:
        publish_table(sweep)
    publish_pages()
    print("Published. `make test` checks that the findings still hold, and `make notebooks` quotes the new figures.")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))
