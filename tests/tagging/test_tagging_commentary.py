"""Notebook 02's own sentences and verdicts, on made-up marks in which KSC wins, loses and ties."""

import nbformat
import pandas as pd
import pytest

from webclust import evaluation, report
from webclust.runner.library import SHIPPED

MEASURES = ["precision", "recall", "F", "purity", "NMI"]
METHODS = {
    "WHOLE": "KSC, whole graph",
    "PAGES": "KSC, pages view",
    "ORACLE": "k-means (oracle)",
    "UNLUCKY": "k-means (unlucky)",
}


def comment_on(lead, extra_clusters):
    """What the notebook says and decides when KSC's pages view is `lead` ahead of every other method."""
    records = [
        {"method": method, "seed": seed, "k": 5 + seed + extra_clusters * (method == METHODS["PAGES"])}
        | dict.fromkeys(MEASURES, 0.5 + seed / 100 + lead * (method == METHODS["PAGES"]))
        for method in [*METHODS.values(), "Leiden"]
        for seed in range(4)
    ]
    ablations = [
        row | {"change": change, "F": row["F"] + gain}
        for row in records
        for change, gain in {"BAF": lead, "codebook": -0.3}.items()
        if row["method"] == METHODS["PAGES"]
    ]
    said = []
    names = METHODS | {"MEASURES": MEASURES, "records": records, "ablations": ablations, "scored": True, "pd": pd}
    names |= {name: getattr(evaluation, name) for name in ("judge", "judge_all", "judge_share", "untestable")}
    names |= {"compare": report.compare, "say": said.append, "show_table": id, "show_verdicts": id}
    cells = nbformat.read(SHIPPED / "notebooks" / "02_social_tagging.ipynb", 4).cells
    for key in ("by_sample = ", "def gap(", "usual = ", "changed = ", "GUESS = "):
        [source] = [cell.source for cell in cells if cell.cell_type == "code" and key in cell.source]
        exec(source, names)
    return [" ".join(text.split()) for text in said], {claim.claim: claim.verdict for claim in names["claims"]}


@pytest.mark.parametrize(
    ("lead", "wins", "relation", "verdict"),
    [(0.1, 4, "is above", "held"), (-0.1, 0, "is below", "not held"), (0, 0, "cannot be told apart", "inconclusive")],
)
def test_the_commentary_follows_the_scores(lead, wins, relation, verdict):
    (whole, pages, _, ablation), verdicts = comment_on(lead, extra_clusters=0)
    assert f"on all five measures in {wins} of 4" in pages
    assert pages.count(f"On F, it {relation}") == 2
    assert "on all five measures in 0 of 4" in whole
    assert "does best is *BAF*" in ablation
    assert f"On F, it {relation}" in ablation
    assert verdicts["KSC, pages view, beats the best k-means on all five measures"] == verdict


@pytest.mark.parametrize(
    ("extra", "same", "larger", "smaller", "verdict"),
    [(0, 4, 0, 0, "held"), (2, 0, 4, 0, "not held"), (-2, 0, 0, 4, "not held")],
)
def test_the_commentary_follows_the_choice_of_k(extra, same, larger, smaller, verdict):
    (_, pages, oracle, _), verdicts = comment_on(0, extra)
    assert f"matched the oracle's k in {same} of 4 samples" in pages
    assert f"larger in {larger} and smaller in {smaller}." in pages
    assert "between 5 and 8. The best fixed guess would have matched it in 1 of 4" in oracle
    assert verdicts["KSC, pages view, finds the k at which k-means does best"] == verdict
