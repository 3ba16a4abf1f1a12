"""Notebook 01 on generated pages whose markup is known to help, to mislead, or not to matter."""

import random
from dataclasses import replace
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy import sparse
from sklearn.preprocessing import normalize

from webclust import InputError, evaluation
from webclust.clustering.trials import prepare_trials
from webclust.report import commentary
from webclust.runner.library import SHIPPED

NOTEBOOK = SHIPPED / "notebooks" / "01_term_weighting.ipynb"
TOPICS = ["comet orbit planet", "yeast dough flour", "goal striker referee"]
SITES = ["login basket voucher", "forum thread reply", "menu sitemap cookie"]
SMALL = {"repeats": 4, "dimensions": [9, 18], "top_n": [2], "trials": 3, "language": "en"}
NEARLY_ALL = [17]  # of 18 terms; asked for fewer, Min-Max drops whole topics or sites, as each half happens to fall


def write_pages(folder, stressed="topic", shuffle=None):
    """Three classes with their own words, crossed with three sites with theirs. One kind is stressed, one repeated."""
    generator, classes = random.Random(0), [n % 3 for n in range(180)]
    if shuffle is not None:
        random.Random(shuffle).shuffle(classes)
    for n, label in enumerate(classes):
        topic, site = TOPICS[n % 3], SITES[n // 3 % 3]
        bold, repeated = (topic, site) if stressed == "topic" else (site, topic)
        words = repeated.split() * 6
        generator.shuffle(words)
        page = folder / f"class {label} $x$" / f"{n}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(f"<title>{bold}</title><h1>{bold}</h1>{' '.join(words)} <b>{bold}</b>")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the cells in this process, after `edits` to their source, and gives their names and what they showed."""

    def run(edits=(), drop=("solution",), part_3_only=False, **parameters):
        names, said, tables, figures = {}, [], [], {}

        def show(figure, name, description):
            figures[name] = [text.get_text() for text in figure.findobj(Text)]
            plt.close(figure)

        monkeypatch.setattr(
            commentary, "display", lambda shown: (said if "<table" not in shown.data else tables).append(shown.data)
        )
        monkeypatch.setattr("webclust.report.show", show)
        monkeypatch.setattr("webclust.report.publishing.display", lambda *_, **__: None)
        monkeypatch.setattr("webclust.report.slider", lambda draw, *about, **_: show(draw(), *about))
        cells = nbformat.read(NOTEBOOK, 4).cells
        for old, new in dict(edits).items():
            [cell] = [cell for cell in cells if cell.cell_type == "code" and old in cell.source]
            cell.source = cell.source.replace(old, new)
        with plt.rc_context():
            for cell in cells:
                tags = set(cell.metadata.get("tags", []))
                is_early = "DirectClustering" not in names or cell.metadata.slideshow.slide_type != "skip"
                if cell.cell_type == "code" and not tags & {"answer", *drop} and (is_early or tags or not part_3_only):
                    exec(cell.source, names)
                if "parameters" in tags:
                    names |= {"corpus": str(tmp_path / "pages")} | SMALL | parameters
        primary = {(claim.claim, claim.reading): claim for claim in names.get("claims", []) if claim.primary}
        return SimpleNamespace(names=names, said=said, tables=tables, figures=figures, primary=primary)

    return run


def verdicts(shown, text):
    return {str(claim.verdict) for (wording, _), claim in shown.primary.items() if wording == text}


def test_a_planted_effect_is_found_and_a_readers_lines_appear_everywhere(tmp_path, run):
    write_pages(tmp_path / "pages")
    added = {
        '# "root TF-IDF"': '"root TF-IDF"',
        '    "one cluster": l': '    "in turn": lambda pages, k, s: np.arange(len(pages)) % k,\n    "one cluster": l',
    }
    shown = run(added, dimensions=NEARLY_ALL)

    assert verdicts(shown, "FCC beats TF-IDF") == {"held"}
    assert len(shown.primary) == 10
    assert not [text for text in shown.said if "differ on" in text]
    assert all("root TF-IDF" in shown.figures[name] for name in ("shaded-page", "f-pf", "f-min-max", "leads"))
    assert all("in turn" in shown.figures[name] for name in ("f-pf", "f-min-max", "leads"))
    assert [("root TF-IDF" in table) for table in shown.tables if "WIDF" in table] == [True] * 3
    for name in ("root TF-IDF", "in turn"):
        assert sum(text.startswith("On F") and f" {name} (difference" in text for text in shown.said) == 3
        assert name in set(shown.names["results"]["method"])

    runs = shown.names["runs"]
    fair = runs[
        runs["reading"].isin(reading.split(", ")[1] for _, reading in shown.primary) & (runs["columns"] == "idf")
    ]
    assert set(fair["method"]) == {"B", "TF", "ACC", "FCC"}, "no primary claim gives a rival IDF twice"
    assert (runs[runs["reduction"] == "PF"].query("size == 17")["dimension"] == 17).all()


def test_misleading_markup_loses(tmp_path, run):
    write_pages(tmp_path / "pages", stressed="site")
    assert verdicts(run(dimensions=NEARLY_ALL), "FCC beats TF-IDF") == {"not held"}


def test_edited_rules_and_coefficients_reach_the_verdicts(tmp_path, run):
    """Unedited, FCC wins on these pages. The edits make it blind to markup, and ACC to everything else."""
    write_pages(tmp_path / "pages")
    blind = 'system.rules["relevance"] = np.where(system.rules["frequency"] == "High", "Very", "None")\n'
    edits = {
        'say(f"That makes': f'{blind}say(f"That makes',
        '"frequency": 0.30': '"frequency": 0',
        '"position": 0.30': '"position": 0',
    }
    shown = run(edits, dimensions=NEARLY_ALL)
    assert "held" not in verdicts(shown, "FCC beats TF-IDF")
    assert verdicts(shown, "FCC beats ACC") == {"not held"}
    assert not [text for text in shown.said if "differ on" in text]


def test_stop_words_reach_every_method(tmp_path, run):
    """Without the sites' words, nothing is left to mislead anyone."""
    write_pages(tmp_path / "pages")
    shown = run(extra_stop_words=" ".join(SITES).split(), dimensions=[9], trials=10)
    scores = shown.names["results"].query("metric == 'F' and method in ('TF-IDF', 'FCC', 'cluster()') and size != 2")
    assert scores["value"].min() == 1
    assert verdicts(shown, "FCC beats TF-IDF") == {"not testable here"}
    assert verdicts(shown, "FCC is stable across dimensions") == {"not testable here"}


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_classes_give_no_claim_a_side(seed, tmp_path, run):
    write_pages(tmp_path / "pages", shuffle=seed)
    assert {str(claim.verdict) for claim in run(trials=1).names["claims"]} == {"not testable here"}


def test_a_few_bare_chinese_pages_decide_nothing(tmp_path, run):
    generator = random.Random(0)
    for n in range(5):
        words = ["足球 比赛 球队 教练 记者", "股票 基金 银行 市场 记者"][n % 2].split()
        page = tmp_path / "pages" / f"类{n % 2}" / f"{n}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text("<meta charset=utf-8><p>" + "，".join(generator.choices(words, k=12)), encoding="utf-8")
    shown = run(dimensions=[5000], repeats=1, language=None)
    assert {str(claim.verdict) for claim in shown.names["claims"]} == {"not testable here"}


def test_pages_without_classes_are_refused(tmp_path, run):
    (tmp_path / "pages").mkdir()
    for n, topic in enumerate(TOPICS):
        (tmp_path / "pages" / f"{n}.html").write_text(f"<p>{topic}")
    with pytest.raises(InputError, match="needs two classes"):
        run()


@pytest.mark.parametrize(("drop", "mark"), [(["solution"], "✗ **Not yet"), ([], "✓ **Right")])
def test_checks_fail_on_stubs_and_pass_on_solutions(drop, mark, run):
    shown = run(drop=drop, part_3_only=True)
    assert "runs" not in shown.names
    assert [text.startswith(mark) for text in shown.said[-3:]] == [True] * 3


def test_the_loop_in_view_makes_the_compiled_loops_moves(run):
    direct_trial = run(part_3_only=True).names["direct_trial"]
    rows = normalize(np.random.default_rng(0).random((60, 11)) ** 4)
    for seed in range(5):
        *_, (i2, labels) = direct_trial(rows, 5, np.random.RandomState(seed))
        compiled = prepare_trials(sparse.csr_array(rows))(5, seed)
        assert list(labels) == list(compiled[1])
        assert i2 == pytest.approx(compiled[0], abs=1e-4)


def test_stability_is_the_lines_movement_and_not_the_runs_noise():
    names, noise = vars(evaluation) | {"replace": replace}, np.random.default_rng(0)
    for cell in nbformat.read(NOTEBOOK, 4).cells:
        if cell.source.startswith(("def above_chance", "def stable")):
            exec(cell.source, names)

    def judged(line, spread):
        rows = [
            {"method": "FCC", "seed": s, "size": size, "dimension": size, "chance F": 0.2, "F": noise.normal(f, spread)}
            for s in range(200)
            for size, f in zip((100, 200, 500), line, strict=True)
        ]
        return names["stable"]("", pd.DataFrame(rows))

    noisy = judged([0.7, 0.7, 0.7], 0.05)
    assert noisy.effect < 0.025  # best less worst within a run would be 0.085
    assert noisy.verdict == "not testable here", "not even a level line could pass"
    assert judged([0.4, 0.7, 0.7], 0.05).verdict == "not held"
    assert judged([0.7, 0.71, 0.7], 0.005).verdict == "held"
    assert judged([0.6, 0.7, 0.6], 0.005).verdict == "not held"
