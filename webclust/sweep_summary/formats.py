"""Numbers, lists and tables, for the page and for a paper."""

from collections.abc import Iterable, Sequence
from math import isnan, nan

import pandas as pd

from webclust.report import plain, say
from webclust.report.commentary import markdown_table

MISSING = "–"
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "−": "$-$", MISSING: "--"}
)


def number(value: float, half_width: float = nan) -> str:
    """A number for print, with its interval if it has one."""
    if isnan(value):
        return MISSING
    has_usual_size = value == 0 or 0.001 <= abs(value) < 1000
    form = ".3f" if has_usual_size else ".3g"
    if isnan(half_width):
        return f"{value:{form}}"
    return f"{value:{form}} ± {half_width:{form}}"


def signed(value: float) -> str:
    """A difference for print, with a plus or a true minus sign."""
    return MISSING if isnan(value) else f"{value:+.3f}".replace("-", "−")


def some(texts: Iterable[str], most: int = 4) -> str:
    """The first few texts, and a count of the rest."""
    texts = list(texts)
    if len(texts) > most:
        texts = [*texts[:most], f"and {len(texts) - most:,} more"]
    return "; ".join(texts)


def joined(*parts: str) -> str:
    """The parts that are not empty, with commas between them."""
    return ", ".join(part for part in parts if part)


def show_rows(headings: Sequence[str], rows: Iterable[Sequence[str]], folded_under: str = "") -> None:
    """Display a table of cells that are Markdown already. With `folded_under`, it opens at a click on that text."""
    table = markdown_table([plain(heading) for heading in headings], rows)
    table = table.replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}")
    say(f"<details><summary>{folded_under}</summary>\n\n{table}\n\n</details>" if folded_under else table)


def latex(text: str) -> str:
    """Text for use inside LaTeX that cannot become a command."""
    return " ".join(text.split()).translate(_LATEX)


def latex_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """A table for the package `booktabs`, of cells that are LaTeX already."""

    def line(first: str, *others: str) -> str:
        # Without braces, a [ or * at the start of a line would be read as part of the command before it.
        return " & ".join([f"{{{first}}}", *others]) + r" \\"

    lines = [rf"\begin{{tabular}}{{{'l' * len(headings)}}}", r"\toprule", line(*map(latex, headings)), r"\midrule"]
    lines += [line(*row) for row in rows]
    lines += [r"\bottomrule", r"\end{tabular}", ""]
    return "\n".join(lines).encode()


def led_by(swept: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that are indexed by run, after those runs' swept values. A parameter with a column's name gets `swept_`."""
    swept = swept.loc[rows.index].rename(columns={name: f"swept_{name}" for name in rows})
    return pd.concat([swept, rows], axis=1)
