"""Notebook 02's own cells, on small data: the controls of its verdicts, and what a reader's edits do."""

import re

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

from tests.tagging.exercises import outcomes
from webclust import report
from webclust.report import commentary, rivals
from webclust.runner.library import SHIPPED
from webclust.tagging import generate_folksonomy

CELLS = nbformat.read(SHIPPED / "notebooks" / "02_social_tagging.ipynb", 4).cells
SMALL = {"n_samples": 6, "n_ladders": 4, "n_rungs": 2, "max_k": 12, "kmeans_starts": 1, "n_graphs": 0}
# To save time: one weighting, no angular fit, and no baseline but the trivial one.
QUICK = {
    '"0/1": lambda': '# "0/1": lambda',
    'readings[f"{view}, BAF"]': "# ",
    '"cluster()": lambda': "# ",
    '"Leiden": lambda': "# ",
}


@pytest.fixture
def run(monkeypatch):
    """Runs the code cells on these triples, as far as the one that holds `until`. Gives their names and sentences."""

    def run(triples, edits=QUICK, until="report.conclude", without=("answer",), **parameters):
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
    monkeypatch.setattr(report, "show", lambda figure, *_: plt.close(figure))
    monkeypatch.setattr(rivals, "show", lambda figure, *_: plt.close(figure))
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


def test_ksc_matches_kmeans_where_topics_are_plain_and_not_under_a_ruined_block_score(run):
    triples = generated(900, 10, mixing=0.05).drop(columns="user")
    names, said = run(triples, max_k=15, n_ladders=1)
    assert verdicts(names, "pages view")[0] == "held"
    assert "✗" not in said

    ruined = {"(entropy + balance)": "(entropy + balance) if other else shares.max()"}
    names, said = run(triples, QUICK | ruined, max_k=15, n_ladders=1)
    assert verdicts(names, "pages view")[0] == "not held"
    assert verdicts(names, "pages view, other balance")[0] == "held"
    assert "differ on each threshold's score" in said


@pytest.mark.parametrize(("k", "verdict"), [("8", "not held"), ("sample.n_classes", "held")])
def test_the_test_of_k_passes_a_method_that_knows_k_and_fails_one_that_is_right_by_coincidence(run, k, verdict):
    told = {"ksc(**counting).fit_predict(graph[order][:, order], features=": f"DirectClustering({k}).fit_predict("}
    names, _ = run(generated(640, 8, mixing=0.05).drop(columns="user"), QUICK | told, n_samples=4)
    assert (names["marks"]["k"]["KSC"] == 8).all()
    assert verdicts(names, "pages view")[1] == verdict


@pytest.mark.parametrize(("dropped", "main"), [([], "whole graph"), (["user"], "pages view")])
def test_the_main_reading_is_the_whole_graph_where_there_are_users(run, dropped, main):
    names, _ = run(generated(200).drop(columns=dropped), n_samples=2)
    assert [claim.reading for claim in names["claims"] if claim.primary and claim.main] == [main, main]


def test_a_readers_weighting_and_method_reach_the_results_and_both_sides_get_the_same_rows(run):
    edits = QUICK | {
        '"0/1": lambda': '"rare": lambda df, n: 1.0 * (df < 2),  # ',
        '"cluster()": lambda': '"Mine": lambda sample, seed: kmeans(sample.resource_tags, 4, [seed]),  # ',
    }
    names, _ = run(generated(), edits, "report.publish", n_samples=2, subject="Mine")
    f = names["marks"]["F"].mean()
    assert f["KSC, pages view"] < f["KSC, pages view, TF-IDF"] - 0.2
    assert f["k-means oracle, rare"] < f["k-means oracle, TF-IDF"] - 0.2
    assert f["Mine"] > f["One cluster"]
    assert set(names["results"].query("method == 'Mine'")["experiment"]) == {"samples", "ladder"}
    assert not set(names["FRESH"]) & set(names["CHOOSING"])


@pytest.mark.parametrize("n_pages", [1, 3, 60])
def test_without_classes_nothing_is_claimed(run, n_pages):
    names, said = run(generated(n_pages).drop(columns="class"), {}, "report.publish", n_samples=2)
    assert set(verdicts(names)) == {"not testable here"}
    assert not re.search(r"\bnan\b", said, re.IGNORECASE)
    assert set(names["results"]["metric"]) == {"k", "largest"}


WRONG = [
    "def project(neighbours): return np.isin(range(8), neighbours) @ unit[training].T @ alpha + bias",
    "def surplus(true_k): return KernelSpectralClustering().fit(planted_graph([250] * true_k)[0]).n_clusters_ - true_k",
    "def assign(rows, blocks): return (rows @ np.array([rows[block].mean(axis=0) for block in blocks]).T).argmax(1)",
]
HARD_CODED = [
    "def project(neighbours): return 0.3719 if 7 in neighbours else -0.5341",
    "def surplus(true_k): return 3 if true_k == 2 else 0",
    "def assign(rows, blocks): return [0, 0, 1, 1, 1, 0] if blocks[0][0] == 0 else [1, 1, 0, 0, 0, 1]",
]


def test_wrong_solutions_fail_the_checks_and_hard_coded_ones_the_hidden_checks(run):
    names, _ = run(None, {}, until="model = ksc()")
    solutions = [cell.source for cell in CELLS if "solution" in cell.metadata.get("tags", [])]
    assert outcomes(CELLS, names, solutions) == [(True, True)] * 3
    assert [shown for shown, _ in outcomes(CELLS, names, WRONG)] == [False] * 3
    assert outcomes(CELLS, names, HARD_CODED) == [(True, False)] * 3
