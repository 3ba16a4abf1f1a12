"""The published study: each paper's claims on every corpus, their headlines, and the finding that was written on them.

The folder `published` has two files for each paper: the table that `make replication` writes, and the finding, a Jinja
template whose words are fixed and whose numbers come from that table.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isnan
from pathlib import Path

import pandas as pd
from jinja2 import Environment, StrictUndefined

from webclust.errors import InputError, counted, unknown_name
from webclust.evaluation import Headline, Verdict, headline
from webclust.evaluation.claims import COLUMNS, MARGIN, OVERALL
from webclust.outputs import plain, unguarded
from webclust.report.commentary import listing, span

PUBLISHED = Path(__file__).with_name("published")
NUMBER_FORMATS = {
    "points": lambda value, digits=1: f"{abs(100 * value):.{digits}f}",
    "signed_points": lambda value, digits=1: f"{100 * value:+.{digits}f}".replace("-", "−"),
    "percent": lambda value, digits=0: f"{value:.{digits}%}",
}


@dataclass(frozen=True)
class Study:
    """One paper's claims, primary and exploratory, with a row for each corpus and reading."""

    notebook: str
    rows: pd.DataFrame

    @property
    def corpora(self) -> list[str]:
        return list(self.rows["corpus"].unique())

    def headline(self, claim: str, reading: str | None = None, corpora: Iterable[str] | None = None) -> Headline:
        """What a claim comes to, under the main reading and on all the corpora unless others are named."""
        rows = self.rows[self.rows["claim"] == claim]
        if rows.empty:
            raise unknown_name("claim", claim, self.rows["claim"].unique())
        if corpora is not None:
            rows = rows[rows["corpus"].isin(list(corpora))]
        return headline(rows, reading)

    def headlines(self) -> list[Headline]:
        """The headline of each primary claim."""
        return [self.headline(claim) for claim in self.rows.loc[self.rows["primary"], "claim"].unique()]

    def finding(self) -> str:
        """The answer to the notebook's title, in Markdown. A paper with no written finding gets its bare headlines."""
        template = PUBLISHED / f"{self.notebook}.md"
        if not template.is_file():
            return paper_sentence(self.rows[self.rows["primary"]])
        templates = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        templates.filters |= NUMBER_FORMATS
        return templates.from_string(template.read_text(encoding="utf-8")).render(study=self).strip()

    def in_short(self) -> str:
        """The finding's first paragraph, which answers the title."""
        return self.finding().partition("\n\n")[0].replace("**", "")


def study(notebook: str) -> Study:
    """The published study of a paper, by its notebook's name."""
    table = PUBLISHED / f"{notebook}.csv"
    if not table.is_file():
        raise unknown_name("published study", notebook, published_notebooks())
    return Study(notebook, read_claims(table))


def published_notebooks() -> list[str]:
    """The names of the notebooks that have a published study."""
    return sorted(table.stem for table in PUBLISHED.glob("*.csv"))


def replication_table(sweeps: str | Path = "") -> pd.DataFrame:
    """A row for each primary claim, corpus and reading: those published, or those of a folder of finished sweeps."""
    if sweeps:
        files = {file.parent.name: file for file in Path(sweeps).glob("*/claims.csv")}
    else:
        files = {file.stem: file for file in PUBLISHED.glob("*.csv")}
    if not files:
        raise InputError(f"{sweeps} holds no sweeps. `make replication` writes one for each paper to replication/.")
    tables = [read_claims(files[name]).assign(notebook=name) for name in sorted(files)]
    claims = pd.concat(tables, ignore_index=True)
    return claims[claims["primary"]]


def read_claims(file: Path) -> pd.DataFrame:
    """The claims of a sweep over corpora, without the rows that sum up several readings."""
    rows = unguarded(pd.read_csv(file, dtype={"reading": str, "corpus": str}))
    rows = rows.fillna({"reading": "", "basis": ""})
    rows = rows[rows["reading"] != OVERALL]
    if "main" not in rows:
        rows = _from_release_0_2(rows)
    return rows.reindex(columns=["corpus", *COLUMNS]).reset_index(drop=True)


def measure(rows: pd.DataFrame) -> str:
    """What a claim's effect is, without what it was averaged over."""
    bases = rows.dropna(subset="effect")["basis"]
    return "" if bases.empty else bases.iloc[0].partition(", over ")[0]


def sentence(rows: pd.DataFrame) -> str:
    """The headline of one claim, given its rows, in Markdown."""
    found = headline(rows)
    parts = [f"“{plain(found.claim)}”: **{found.direction}**."]
    if found.direction is Verdict.NOT_TESTABLE:
        return parts[0]
    corpora = counted(len(found.by_corpus), "collection")
    parts.append(f"The effect is {found.effect:+.3f} ({span(found.low, found.high)}), over {corpora}.")
    if not isnan(found.paper):
        parts.append(f"The paper's figure, as we read it, is {found.paper:+.3g}: **{found.size}**.")
    if found.depends_on:
        parts.append(f"The verdict differs under {listing(f'“{reading}”' for reading in found.depends_on)}.")
    return " ".join(parts)


def paper_sentence(rows: pd.DataFrame) -> str:
    """The headlines of one paper's claims, given their rows, in Markdown."""
    return " ".join(sentence(own) for _, own in rows.groupby("claim", sort=False))


def _from_release_0_2(rows: pd.DataFrame) -> pd.DataFrame:
    """Fill in what a stored sweep of webclust 0.2 lacks. Its first reading counts as the main one.

    Its intervals were already corrected for the number of claims. The errors are chosen to give them back unchanged.
    """
    normal_quantile = 1.96
    many_samples = 1000
    is_first = ~rows.duplicated(["corpus", "claim"])
    error = (rows["high"] - rows["low"]) / 2 / normal_quantile
    is_two_sided = rows["claim"].isin(
        ["FCC is stable across dimensions", "KSC finds about the right number of clusters"]
    )
    margin = rows["threshold"].where(is_two_sided, MARGIN)
    return rows.assign(main=is_first, error=error, dof=many_samples, family=1, margin=margin, two_sided=is_two_sided)
