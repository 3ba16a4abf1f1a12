"""Notebook 03's own cells, run in this process on generated lists."""

from unittest.mock import Mock

import nbformat
import numpy as np
import pandas as pd
import pytest

from webclust import report
from webclust.figures.phrases import draw_curves
from webclust.report import commentary, publishing, widgets
from webclust.runner.library import SHIPPED
from webclust.runner.marking import read_lesson

PRECISE = "Merging by Chameleon (STCC) makes purer folders than the classic rule (STC)"
CHAINS = "Merging by Chameleon (STCC) avoids chaining: no folder swallows half of the results"
SIDES = {"held", "not held"}


def generated(n_lists=6, seed=0):
    """Six topics a list, each with words of its own. Half of the results also hold a word from anywhere."""
    rng, rows = np.random.default_rng(seed), []
    for query, topic, _ in np.ndindex(n_lists, 6, 14):
        words = [f"t{topic}w{word}" for word in rng.choice(14, 3, replace=False)]
        words += [f"t{rng.integers(6)}w{rng.integers(14)}"] * rng.integers(2)
        rows.append({"query": f"q{query}", "title": ", ".join(words), "class": f"topic {topic}"})
    return pd.DataFrame(rows)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the notebook on a table, after replacing parts of its source. Gives its names, and what it said."""

    def run(table, edits=None, *, drawn=False, without=(), **parameters):
        table.to_csv(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.csv", index=False)
        said, names, pending = [], {}, dict(edits or {})
        monkeypatch.setattr(commentary, "display", lambda shown, **_: said.append(shown.data))
        monkeypatch.setattr(widgets, "display", Mock())
        monkeypatch.setattr(publishing, "publish", published := Mock())
        monkeypatch.setattr("webclust.report.verdicts.update_display", Mock())
        monkeypatch.setattr(report, "use_style", Mock())
        values = {"corpus": str(path), "english_corpus": str(path), "n_samples": 1, "n_shown": 6}
        for cell in nbformat.read(SHIPPED / "notebooks" / "03_suffix_tree.ipynb", 4).cells:
            tags, source = set(cell.metadata.get("tags", [])), cell.source
            if cell.cell_type == "code" and not tags & {"answer", *without}:
                for old in [old for old in pending if old in source]:
                    source = source.replace(old, pending.pop(old))
                exec(source, names)
                if "parameters" in tags:
                    names |= values | {"part_sizes": [5], "min_results": [3]} | parameters
                if "look" in names and not drawn:
                    names |= {"look": Mock(), "show": Mock(), "slider": Mock(), "plot_rivals": Mock()}
        assert not pending
        verdicts = {claim.claim: claim for claim in names["claims"] if claim.main or not claim.reading}
        return Mock(names=names, said="\n".join(said), claims=verdicts, results=published.call_args.args[0])

    return run


def test_a_planted_effect_is_found_and_the_merge_score_made_it(run):
    done = run(generated(8))
    assert [done.claims[claim].verdict for claim in (PRECISE, CHAINS)] == ["held", "held"]
    assert done.names["scored"].min() > 0.8
    assert "✗" not in done.said
    assert done.said.count("**Right:**") == 11


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_classes_give_no_claim_a_side(run, seed):
    table = generated(seed=seed)
    table["class"] = np.random.default_rng(seed).permutation(table["class"])
    assert not {claim.verdict for claim in run(table).names["claims"]} & SIDES


def test_a_placebo_in_place_of_chameleon_does_not_pass(run):
    placebo = "[by_phrase(case, case.lots[::-1] % k) for k in stops(case.tree.n_parts)]"
    done = run(generated(), {"replay(case, case.tree)": placebo})
    assert "held" not in {done.claims[claim].verdict for claim in (PRECISE, CHAINS)}


def test_a_method_that_does_chain_fails_the_test_of_chaining(run):
    # Half of the base clusters in one group, and the others alone.
    snowball = "[by_phrase(case, np.maximum(case.lots, len(case.lots) // 2))]"
    edits = {"replay(case, case.tree)": snowball, "if chaining and not is_real": "if False and not is_real"}
    assert run(generated(), edits).claims[CHAINS].verdict == "not held"


def test_chaining_is_not_testable_where_stc_does_not_chain(run):
    # Every two phrases of a topic share a result, and no phrase is in two topics.
    rows = [
        {"query": f"q{query}", "title": f"t{topic}w{one}, t{topic}w{other}", "class": f"topic {topic}"}
        for query, topic, one, other in np.ndindex(3, 4, 6, 6)
        if one < other
    ]
    done = run(pd.DataFrame(rows), {"round(0.9 * len(whole))": "len(whole)"}, n_shown=4)
    assert (done.claims[CHAINS].verdict, done.claims[CHAINS].basis) == (
        "not testable here",
        "STC does not chain on these lists, whatever its threshold",
    )


def test_edits_reach_the_verdicts(run):
    table = generated(2)
    before = run(table).claims[PRECISE].effect
    edits = {
        "stop_words = []": "stop_words = ['t0w0', 't1w1', 't2w2']",
        "return 0.5 if m == 1 else min(m, 6)": "return 5 if m == 1 else 0",
        "interconnectivity * closeness**2": "-interconnectivity",
        "bases.sizes) - bases.shared)": "bases.sizes) ** 3)",
        "bases.shared / np.maximum.outer": "bases.shared / np.minimum.outer",
    }
    with_phrases = table.assign(title=table["title"].str.replace(", ", " ", n=1))
    for old, new in edits.items():
        if "m == 1" in old:
            scores = run(with_phrases, {old: new}).names["case"].bases
            assert set(scores.scores / scores.sizes) == {5}
        else:
            assert abs(run(table, {old: new}).claims[PRECISE].effect - before) > 1e-6, new


def test_an_added_method_is_everywhere_and_the_stubs_fail(run):
    line = '"mine": lambda case: [by_phrase(case, stc(case.bases, t)) for t in (0.5, 0.1)],'
    done = run(generated(2), {"methods = {": "methods = {" + line}, without=["solution"], subject="mine")
    for metric in ("strangers", "ARI"):
        assert any(line.startswith(f"- On {metric}, mine") and " STCC " in line for line in done.said.splitlines())
    assert set(done.names["table"].index) == set(done.names["methods"]) - {"mine"}
    figure = draw_curves(done.names["runs"], "precision", done.names["methods"])
    assert [len(axes.lines) for axes in figure.axes if axes.get_title() == "mine"] == [3]
    assert "<th>mine</th>" in done.said
    assert {"ARI", "precision over STC"} <= set(done.results.query("method == 'mine'")["metric"])
    assert done.said.count("has no answer") == 11


def test_without_classes_only_chaining_is_judged(run):
    done = run(generated().drop(columns="class"))
    assert [done.claims[claim].verdict for claim in (PRECISE, CHAINS)] == ["not testable here", "held"]
    assert "On precision" not in done.said


@pytest.mark.parametrize("titles", [["red fox", "blue whale"], ["red fox runs", "red fox sleeps", "whale"]])
def test_a_tiny_corpus_runs_to_the_end(run, titles):
    done = run(pd.DataFrame({"title": titles, "class": list("aab"[-len(titles) :])}), drawn=True, min_results=[2])
    assert {claim.verdict for claim in done.claims.values()} == {"not testable here"}
    assert "nan" not in done.said


WRONG = {
    "new_phrases": [("len(B) > 1 and ", ""), (" and phrase not in by_hand", ""), ('" ".join(phrase)', "phrase[0]")],
    "ladder": [("step - 2", "step - 1"), ("len(words) + 2", "len(words)"), ("max(step - 2, 0) : step + 1", ":")],
    "honest_gain": [("sorted(curve)", "curve"), ("sorted(curve)", "[min(curve), max(curve)]")],
}
HARD_CODED = {
    "new_phrases": 'lambda documents: ["cat"] if len(documents) == 4 else ["mouse ate cheese"]',
    "ladder": "lambda words: [', '.join(words[:6][max(n - 2, 0) : n + 1]) for n in range(8)]",
    "honest_gain": "lambda point, curve: -0.0125 if len(curve) == 2 else 0.1",
}


def test_wrong_solutions_fail_the_checks_and_hard_coded_ones_the_hidden_checks(monkeypatch):
    lesson, names, said = read_lesson(SHIPPED / "notebooks" / "03_suffix_tree.ipynb"), {}, []
    monkeypatch.setattr(commentary, "display", lambda shown, **_: said.append(shown.data))
    monkeypatch.setattr(report, "show", Mock())
    monkeypatch.setattr(report, "use_style", Mock())
    for source in lesson.setup:
        exec(source, names)
        names["look"] = Mock()

    def passes(answer, checks):
        said.clear()
        exec(f"{answer}\n{checks}", names)
        return all(text.startswith("✓") for text in said)

    for (name, cheat), cells in zip(HARD_CODED.items(), lesson.exercises, strict=True):
        assert passes(cells["solution"], cells["check"] + "\n" + cells["hidden"])
        assert passes(f"{name} = {cheat}", cells["check"])
        assert not passes(f"{name} = {cheat}", cells["hidden"])
        for right, wrong in WRONG[name]:
            assert not passes(cells["solution"].replace(right, wrong), cells["check"]), wrong
