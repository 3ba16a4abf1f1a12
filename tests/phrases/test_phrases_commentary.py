"""Notebook 03's own sentences and verdicts, on made-up marks in which STCC wins, loses and ties."""

from unittest.mock import Mock

import nbformat
import numpy as np
import pandas as pd
import pytest

from webclust import evaluation, report
from webclust.runner.library import SHIPPED


def comment_on(lead, classes=True):
    """What the notebook says and decides when STCC is `lead` better than the other methods on every list."""
    runs = pd.DataFrame(
        {"method": method, "query": query, "seed": 0, "merged": 0.2, "strangers": 0.3 - lead * (method == "STCC")}
        | dict.fromkeys(["precision", "coverage", "ARI"], 0.4 + n / 100 + lead * (method == "STCC"))
        for method in ("STC", "STCC", "communities")
        for n, query in enumerate("abc")
    )
    if not classes:
        runs[["precision", "ARI"]] = np.nan
    said = []
    names = {"runs": runs, "at": {0.5: runs, 0.25: runs}, "METRICS": ["precision"], "GLOSSED": {}}
    names |= {name: getattr(evaluation, name) for name in ("judge", "judge_within", "untestable")}
    names |= {name: Mock() for name in ("look", "show", "show_verdicts", "publish")}
    names |= {"compare": report.compare, "listing": report.listing, "say": said.append, "pd": pd}
    names["pushed"] = runs.assign(threshold=0.25)
    cells = nbformat.read(SHIPPED / "notebooks" / "03_suffix_tree.ipynb", 4).cells
    for key in ("def gain(", "ahead = ", "draw_by_threshold(", "relative = ", "further, lower = "):
        [source] = [cell.source for cell in cells if cell.cell_type == "code" and key in cell.source]
        exec(source, names)
    return " ".join(" ".join(said).split()), {claim.claim: claim.verdict for claim in names["claims"]}


@pytest.mark.parametrize(
    ("lead", "relation", "count", "leaders", "verdict"),
    [
        (0.1, "is above", "3 of 3 lists and STC on 0, with 0 tied", "STCC", "held"),
        (-0.1, "is below", "0 of 3 lists and STC on 3, with 0 tied", "STC and communities", "not held"),
        (0, "cannot be told", "0 of 3 lists and STC on 0, with 3 tied", "STC, STCC and communities", "inconclusive"),
    ],
)
def test_the_commentary_follows_the_results(lead, relation, count, leaders, verdict):
    said, verdicts = comment_on(lead)
    assert said.count(f"On precision, STCC {relation}") == said.count("On precision") == 3
    assert f"STCC has the higher precision on {count}" in said
    assert f"from {leaders}." in said
    assert {verdicts[claim] for claim in verdicts if "more precise" in claim or "chains less" in claim} == {verdict}
    assert verdicts["The gain is nearly 10 points of precision"] == ("held" if lead > 0 else "not held")


def test_without_classes_nothing_is_said_of_who_is_more_precise():
    said, verdicts = comment_on(0.1, classes=False)
    assert "could not be compared on precision" in said
    assert "STCC has the higher coverage on 3 of 3" in said
    assert "On precision" not in said
    assert verdicts["STCC is more precise than STC"] == "not testable here"
    assert verdicts["STCC chains less than STC"] == "held"
