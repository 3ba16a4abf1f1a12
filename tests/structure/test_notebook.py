"""Notebook 04's own cells, run on generated pages: controls for its verdicts, and what a reader's edits do."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

from tests.tagging.exercises import outcomes
from webclust import report
from webclust.evaluation import Verdict
from webclust.report import rivals

CELLS = nbformat.read(Path(__file__).parents[2] / "notebooks/04_xml_classification.ipynb", 4).cells
JOINT = "Weighting keywords by a page's structure beats counting them alone"
RISES = "Accuracy from structure rises as rarer subtrees are let in"
LEVEL = "Structure alone can reach 98% accuracy on bibliographic pages"
SMALL = {"max_size": 1, "supports": [0.9, 0.3], "n_splits": 4, "bibliographic": True, "words_kept": [1]}


def planted(number, kind):
    """Every page has both words, and its class says which is in a frequent tag. Each class has two rare marks,
    on three fifths and two fifths of its pages."""
    kept, lost = ("alpha", "beta") if kind == "a" else ("beta", "alpha")
    return f"<page><main>{kept}</main><own{number}>{lost}</own{number}><{kind}{number // 2 % 5 // 3}/></page>"


def obvious(number, kind):
    return f"<page><{kind}>{kind}word</{kind}></page>"


@pytest.fixture
def run(tmp_path, monkeypatch):
    figures = {}

    def keep_text(figure, name, description):
        figures[name] = {text.get_text() for text in figure.findobj(plt.Text)}
        plt.close(figure)

    monkeypatch.setattr(report, "show", keep_text)
    monkeypatch.setattr(rivals, "show", keep_text)
    monkeypatch.setattr(report, "slider", lambda *args, **ranges: None)

    def run(page, *, shuffle=None, edits=(), until="report.conclude(", **parameters):
        kinds = list("ab" * 30)
        labels = kinds if shuffle is None else np.random.default_rng(shuffle).permutation(kinds)
        for number, (kind, label) in enumerate(zip(kinds, labels, strict=True)):
            (tmp_path / label).mkdir(exist_ok=True)
            (tmp_path / label / f"{number}.xml").write_text(page(number, kind))
        names, pending = (
            {"figures": figures},
            dict(edits) | {'rules": RoughSetClassifier(': 'rules": RoughSetClassifier(n_reducts=20, '},
        )
        for cell in CELLS[2:]:
            source = cell.source
            for old in [old for old in pending if old in source and cell.cell_type == "code"]:
                source = source.replace(old, pending.pop(old))
            if cell.cell_type == "code":
                exec(source, names)
            if "parameters" in cell.metadata.get("tags", []):
                names |= SMALL | parameters | {"corpus": str(tmp_path)}
            if until in source:
                assert not set(pending) & set(edits)
                return names

    return run


def verdicts(names, claim):
    return {each.reading: each.verdict for each in names["claims"] if each.claim == claim}


@pytest.mark.parametrize("shuffle", range(3))
def test_shuffled_classes_give_no_claim_a_side(run, shuffle):
    assert {claim.verdict for claim in run(planted, shuffle=shuffle)["claims"]} == {Verdict.NOT_TESTABLE}


def test_planted_effects_are_found_and_an_added_method_appears_everywhere(run):
    edits = {"methods = {": 'methods = {"mine": LinearSVC(),'}
    names = run(planted, edits=edits, supports=[0.9, 0.5, 0.25], n_splits=8, subject="mine")
    assert list(verdicts(names, JOINT).values()) == [Verdict.HELD] * 8
    assert verdicts(names, RISES)["Boolean cuts, support within each class"] == Verdict.HELD
    assert next(claim.basis for claim in names["claims"] if claim.claim == RISES).endswith("0.5 to 0.25")
    assert all("mine" in names["figures"][name] for name in ("accuracy", "joint-gain", "minimum-support"))
    assert "mine" in names["means"]
    assert "mine against each rival" in names["figures"]["against-rivals"]


def test_a_rise_from_guessing_gives_no_verdict_and_a_wide_interval_is_inconclusive(run):
    names = run(planted)
    assert set(verdicts(names, RISES).values()) == {Verdict.NOT_TESTABLE}
    perfect, near, far = (names["guess"] * 0 + each for each in (1, [1, 1, 1, 0.95], [1, 1, 1, 0.85]))
    assert names["contest"]("", perfect, near, "").basis.startswith("a ceiling")
    assert names["contest"]("", perfect, far, "").verdict == Verdict.INCONCLUSIVE


def test_shape_adds_nothing_until_the_words_that_say_the_same_are_thinned_out(run):
    def redundant(number, kind):
        return f"<page><{kind}/><p>{kind * 3} {'filler ' * 9}</p></page>"

    names = run(redundant, until="by_formula = ")
    added = (names["with_shape"] - names["words_alone"]).mean()
    assert added["all"] == 0
    assert added[1] > 0.3


@pytest.mark.parametrize("keep_codes", [False, True])
def test_ids_are_keywords_only_if_asked_for(run, keep_codes):
    def numbered(number, kind):
        return f'<page><fig id="{kind * 3}">{kind}g002</fig><p>same words</p></page>'

    names = run(numbered, keep_codes=keep_codes, until="scores = trials(features")
    accuracy = names["score"]("keyword counts")["the paper's rules"].mean()
    assert accuracy == 1 if keep_codes else accuracy < 0.6


@pytest.mark.parametrize(
    "edit",
    [{"weights[parent] / n_children[parent]": "0"}, {"stop_words = []": 'stop_words = ["alpha", "beta"]'}],
    ids=["weights", "stop words"],
)
def test_a_readers_edit_reaches_the_verdicts(run, edit):
    names = run(planted, edits=edit)
    assert Verdict.HELD not in verdicts(names, JOINT).values()


def test_a_ceiling_gives_no_verdict_and_sixty_right_answers_do_not_prove_98_percent(run):
    names = run(obvious)
    assert set(verdicts(names, JOINT).values()) == {Verdict.NOT_TESTABLE}
    assert verdicts(names, RISES)["Boolean cuts, support within each class"] == Verdict.NOT_TESTABLE
    level = next(claim for claim in names["claims"] if claim.claim == LEVEL)
    assert (level.verdict, level.effect, level.low) == (
        Verdict.INCONCLUSIVE,
        1,
        pytest.approx(60 / (60 + 1.96**2), 1e-3),
    )
    names["bibliographic"] = None
    assert names["reaches"](LEVEL, names["guess"]).verdict == Verdict.NOT_TESTABLE


WRONG = [
    "def induced(tree, path): return [new for new in extensions(tree, path) if tree.parents[new[-1]] == path[-1]]",
    "def prune(reduct, lists): return [x for x in reduct if any(set(one) & set(reduct) == {x} for one in lists)]",
    "def by_depth(tree): return [1] + [0.5 if parent == 0 else 0.25 for parent in tree.parents[1:]]",
]
HARD_CODED = [
    "def induced(tree, path): return [(0, 2), (0, 3)] if path == (0, 1) else [(0, 3, 4), (0, 3, 5), (0, 3, 6)]",
    "def prune(reduct, lists): return {6: ['b', 'c', 'd'], 2: ['a', 'b']}.get(len(lists), ['b'])",
    "def by_depth(tree): return [1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.25] if tree is journal else [1, 0.5, 0.25, 0.125]",
]


def test_wrong_solutions_fail_the_checks_and_hard_coded_ones_the_hidden_checks(run):
    names = run(obvious, until="toy_rules.explain")
    solutions = [cell.source for cell in CELLS if "solution" in cell.metadata.get("tags", [])]
    assert outcomes(CELLS, names, solutions) == [(True, True)] * 3
    assert [shown for shown, _ in outcomes(CELLS, names, WRONG)] == [False] * 3
    assert outcomes(CELLS, names, HARD_CODED) == [(True, False)] * 3
