"""Notebook 02's own cells, on small data: the controls of its verdicts, and what a reader's edits do."""

import re

import nbformat
import numpy as np
import pytest

from webclust import report
from webclust.report import commentary
from webclust.runner.library import SHIPPED
from webclust.tagging import generate_folksonomy

CELLS = nbformat.read(SHIPPED / "notebooks" / "02_social_tagging.ipynb", 4).cells
SMALL = {"n_samples": 5, "max_k": 12, "kmeans_starts": 1, "kmeans_seeds": 1}
# To save time: one weighting, and no baseline but the trivial one.
ONE_WEIGHTING = {'"0/1": lambda': '# "0/1": lambda', '"cluster()": lambda': "# ", '"Leiden": lambda': "# "}


@pytest.fixture
def run(monkeypatch):
    """Runs the code cells on these triples, as far as the one that holds `until`. Gives their names and sentences."""

    def run(triples, edits=ONE_WEIGHTING, until="report.conclude", without=("answer",), **parameters):
        names, said, unused = {}, [], set(edits)
        monkeypatch.setattr(commentary, "display", lambda shown: said.append(" ".join(shown.data.split())))
        for cell in CELLS:
            if cell.cell_type != "code" or set(without) & set(cell.metadata.get("tags", [])):
                continue
            source = cell.source.replace("\nshow(look", "\n# ")
            for old, new in edits.items():
                unused -= {old} if old in source else set()
                source = source.replace(old, new)
            exec(source, names)
            names |= SMALL | parameters | {"load_corpus": lambda *_, **__: triples, "slider": lambda *_, **__: None}
            if until in source:
                break
        assert not unused
        return names, "\n".join(said)

    monkeypatch.setattr(report, "use_style", lambda: None)
    return run


def generated(n_pages=400, n_topics=4, **options):
    triples = generate_folksonomy(n_pages, n_topics, **options)
    triples.attrs["skipped"] = []
    return triples


def verdicts(names, reading=None):
    return [str(claim.verdict) for claim in names["claims"] if claim.primary and reading in (None, claim.reading)]


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_classes_give_no_claim_a_side(run, seed):
    triples = generated(240, random_state=seed)
    triples["class"] = np.random.default_rng(seed).integers(4, size=240)[triples["resource"].cat.codes].astype(str)
    assert set(verdicts(run(triples, seed=seed)[0])) == {"not testable here"}


def test_an_oracle_that_is_no_better_than_one_cluster_tests_nothing(run):
    """A third of one topic is a class, and all the other pages are another."""
    triples = generated(400)
    first = triples["class"] == triples["class"].iloc[0]
    triples["class"] = np.where(first & (triples["resource"].cat.codes % 3 == 0), "few", "many")
    assert set(verdicts(run(triples)[0])) == {"not testable here"}


def test_both_claims_hold_where_topics_are_plain_and_fail_under_a_ruined_block_score(run):
    triples, settings = generated(900, 10, mixing=0.05), {"max_k": 20, "kmeans_starts": 2, "n_samples": 6}
    names, said = run(triples, **settings)
    assert verdicts(names, "pages view, TF-IDF") == ["held", "held"]
    assert "✗" not in said

    ruined = {"(entropy + balance)": "(entropy + balance) if other else shares.max()"}
    names, said = run(triples, ONE_WEIGHTING | ruined, **settings)
    assert verdicts(names, "pages view, TF-IDF") == ["not held", "not held"]
    assert verdicts(names, "pages view, TF-IDF, other balance") == ["held", "held"]
    assert "differ on each threshold's score" in said


def test_a_readers_weighting_and_method_reach_the_verdicts_and_both_sides_get_the_same_rows(run):
    edits = {
        '"0/1": lambda df, n: 1.0': '"rare": lambda df, n: 1.0 * (df < 2)',
        '"cluster()": lambda': '"Ten-means": lambda sample, seed: kmeans(sample, "TF-IDF", 10, [seed]),  # ',
    }
    names, said = run(generated(), edits, n_samples=3)
    f = names["marks"]["F"].mean()
    assert f["KSC, pages view, rare"] < f["KSC, pages view, TF-IDF"] - 0.2
    assert f["k-means oracle, rare"] < f["k-means oracle, TF-IDF"] - 0.2
    assert len(verdicts(names, "whole graph, rare")) == 2
    assert (f["Ten-means"] > f["One cluster"], "On F, Ten-means " in said) == (True, True)
    assert not set(names["FRESH"]) & set(names["CHOOSING"])


@pytest.mark.parametrize("n_pages", [1, 3, 60])
def test_without_classes_nothing_is_claimed(run, n_pages):
    triples = generated(n_pages).drop(columns="class")
    names, said = run(triples, {"in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)": "in (0.1,)"}, "publish", n_samples=2, n_graphs=1)
    assert set(verdicts(names)) == {"not testable here"}
    assert not re.search(r"\bnan\b", said, re.IGNORECASE)
    assert set(names["results"]["metric"]) == {"k", "ARI"}


@pytest.mark.parametrize(("dropped", "sign"), [("solution", "✗"), ("stub", "✓")])
def test_the_exercises_need_only_the_method_and_their_checks_tell_stubs_from_solutions(run, dropped, sign):
    names, _ = run(None, {}, until="model = ksc()")
    said = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(commentary, "display", lambda shown: said.append(shown.data))
        for cell in CELLS:
            if set(cell.metadata.get("tags", [])) & ({"stub", "solution", "check"} - {dropped}):
                exec(cell.source, names)
    assert [line[0] for line in said if line[0] in "✓✗"] == [sign] * 5
