"""Notebook 01 on generated pages whose markup is known to help, to mislead, or not to matter."""

import random
import re
from itertools import takewhile
from types import SimpleNamespace
from unittest.mock import Mock

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy import sparse
from sklearn.preprocessing import normalize

from webclust import InputError, evaluation, report
from webclust.clustering.trials import prepare_trials
from webclust.figures import weighting as look
from webclust.report import commentary, publishing
from webclust.report.rivals import in_pairs
from webclust.runner.library import SHIPPED
from webclust.runner.marking import read_lesson

NOTEBOOK = SHIPPED / "notebooks" / "01_term_weighting.ipynb"
TOPICS = ["comet orbit planet", "yeast dough flour", "goal striker referee"]
SITES = ["login basket voucher", "forum thread reply", "menu sitemap cookie"]
SMALL = {"repeats": 4, "dimensions": [9, 18], "top_n": [2], "trials": 3, "language": "en"}
TABLES_ONLY = Mock(markup_table=look.markup_table, most_readable=look.most_readable)
LEAD = "Rules on markup (FCC) cluster pages better than word counts (TF-IDF)"
OVER_ACC = "Rules on markup (FCC) cluster pages better than a sum of it (ACC)"
STABLE = "Rules on markup (FCC) depend less than word counts (TF-IDF) on the number of words kept"
MARKUP = "Real markup beats scrambled markup"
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

    def run(edits=(), part_3_only=False, drawn=False, **parameters):
        names, said, tables, figures = {}, [], [], {}

        def show(figure, name, description):
            figures[name] = [text.get_text() for text in figure.findobj(Text)]
            plt.close(figure)

        monkeypatch.setattr(
            commentary, "display", lambda shown: (said if "<table" not in shown.data else tables).append(shown.data)
        )
        monkeypatch.setattr(report, "show", show if drawn else Mock())
        monkeypatch.setattr(report, "slider", lambda draw, *about, **_: report.show(draw(), *about))
        monkeypatch.setattr(publishing, "display", Mock())
        monkeypatch.setattr("webclust.report.verdicts.update_display", Mock())
        cells = nbformat.read(NOTEBOOK, 4).cells[2:]
        for old, new in dict(edits).items():
            [cell] = [cell for cell in cells if cell.cell_type == "code" and old in cell.source]
            cell.source = cell.source.replace(old, new)
        last = "## 4" if part_3_only else "## 7"
        with plt.rc_context():
            for cell in takewhile(lambda cell: not cell.source.startswith(last), cells):
                if cell.cell_type == "code":
                    exec(cell.source, names)
                if "parameters" in cell.metadata.get("tags", []):
                    names |= {"corpus": str(tmp_path / "pages")} | SMALL | parameters
                if "look" in names and not drawn:
                    names |= {"look": TABLES_ONLY, "plot_rivals": Mock()}
        return SimpleNamespace(names=names, said=said, tables=tables, figures=figures, claims=names.get("claims"))

    return run


def verdicts(shown, text):
    return {str(claim.verdict) for claim in shown.claims if claim.claim == text}


def test_a_planted_effect_is_found_and_a_readers_method_appears_everywhere(tmp_path, run):
    write_pages(tmp_path / "pages")
    prose = "".join(cell.source for cell in nbformat.read(NOTEBOOK, 4).cells)
    [example] = re.findall("```python\n(.*?)```", prose, re.DOTALL)
    added = {
        '# "BM25F"': '"BM25F"',
        'methods = {\n    "B"': f'{example}\nmethods = {{\n    "B"',
        '    "one cluster": l': '    "in turn": lambda pages, k, s: np.arange(len(pages)) % k,\n    "one cluster": l',
    }
    shown = run(added, drawn=True, dimensions=NEARLY_ALL, subject="BM25F")

    assert verdicts(shown, LEAD) == verdicts(shown, MARKUP) == {"held"}
    assert [claim.claim for claim in shown.claims if claim.primary and claim.main] == [LEAD, OVER_ACC, STABLE]
    assert not [text for text in shown.said if "differ on" in text]
    assert all("BM25F" in shown.figures[name] for name in ("shaded-page", "f-pf", "f-min-max"))
    assert all("in turn" in shown.figures[name] for name in ("f-pf", "f-min-max", "against-rivals"))
    assert {"BM25F against each rival", "FCC", "TF-IDF"} <= set(shown.figures["against-rivals"])
    seeds = shown.names["results"].groupby("method")["seed"].agg(set)
    assert seeds["BM25F"] == seeds["in turn"] == seeds["FCC"] == {0, 1, 2, 3}

    runs = shown.names["runs"]
    given_idf = runs[runs["columns"] == "idf"].groupby("reading")["method"].agg(set)
    assert "weights as they are" not in given_idf
    assert given_idf["IDF once for each"] == {"B", "TF", "ACC", "FCC", "scrambled FCC"}
    assert (runs[runs["reduction"] == "PF"].query("size == 17")["dimension"] == 17).all()

    counts = shown.names["count"](["<title>java</title><h1>code</h1>java roast", "roast roast"])
    tf = np.array([3, 4, 1])  # of code, java and roast in the first page, whose length is 8 where the mean is 5
    by_hand = tf / (tf + 1.2 * (0.25 + 0.75 * 8 / 5)) * np.log([2, 2, 1])
    assert shown.names["bm25f"](counts).toarray()[0] == pytest.approx(by_hand)


def test_misleading_markup_loses(tmp_path, run):
    write_pages(tmp_path / "pages", stressed="site")
    shown = run(dimensions=NEARLY_ALL)
    assert verdicts(shown, LEAD) == verdicts(shown, MARKUP) == {"not held"}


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
    assert "held" not in verdicts(shown, LEAD) | verdicts(shown, MARKUP)
    assert verdicts(shown, OVER_ACC) == {"not held"}
    assert not [text for text in shown.said if "differ on" in text]


def test_stop_words_reach_every_method(tmp_path, run):
    """Without the sites' words, nothing is left to mislead anyone."""
    write_pages(tmp_path / "pages")
    shown = run(extra_stop_words=" ".join(SITES).split(), dimensions=[9], trials=10)
    scores = shown.names["results"].query("metric == 'F' and method in ('TF-IDF', 'FCC', 'cluster()') and size != 2")
    assert scores["value"].min() == 1
    assert verdicts(shown, LEAD) == verdicts(shown, STABLE) == {"not testable here"}


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_classes_give_no_claim_a_side(seed, tmp_path, run):
    write_pages(tmp_path / "pages", shuffle=seed)
    assert {str(claim.verdict) for claim in run(trials=1).claims} == {"not testable here"}


def test_one_repeat_is_too_few_samples_however_good_the_clusters(tmp_path, run):
    write_pages(tmp_path / "pages")
    shown = run(repeats=1)
    assert shown.names["runs"]["F"].max() == 1
    assert {claim.basis.partition(":")[0] for claim in shown.claims if claim.claim != STABLE} == {"too few samples"}


def test_a_few_bare_chinese_pages_decide_nothing(tmp_path, run):
    generator = random.Random(0)
    for n in range(5):
        words = ["足球 比赛 球队 教练 记者", "股票 基金 银行 市场 记者"][n % 2].split()
        page = tmp_path / "pages" / f"类{n % 2}" / f"{n}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text("<meta charset=utf-8><p>" + "，".join(generator.choices(words, k=12)), encoding="utf-8")
    shown = run(dimensions=[5000], repeats=1, drawn=True, language=None)
    assert {str(claim.verdict) for claim in shown.names["claims"]} == {"not testable here"}


def test_pages_without_classes_are_refused(tmp_path, run):
    (tmp_path / "pages").mkdir()
    for n, topic in enumerate(TOPICS):
        (tmp_path / "pages" / f"{n}.html").write_text(f"<p>{topic}")
    with pytest.raises(InputError, match="needs two classes"):
        run()


def test_an_unknown_subject_is_refused_before_the_experiment(tmp_path, run):
    write_pages(tmp_path / "pages")
    with pytest.raises(InputError, match="Unknown subject 'TFIDF'"):
        run(subject="TFIDF")


WRONG = [
    ("damped", 'weigh(counts, "BinIDF")', "np.log(3)"),
    ("damped", "1 + np.log(tf.data)", "np.log(1 + tf.data)"),
    ("damped", 'weigh(counts, "TF")', "counts.body.astype(float)"),
    ("trusting", 'edited.rules["title"] == "High"', ":"),
    ("trusting", 'edited.rules["title"] == "High"', "edited.rules.eval(\"title == 'High' and frequency == 'Low'\")"),
    ("trusting", "fcc(counts, edited)", "fcc(counts)"),
    ("best_i2", "*[k] * len(rows)", "*[2] * len(rows)"),
    ("best_i2", "norm(rows[labels == cluster].sum(axis=0))", "norm(rows[labels == cluster])"),
]
HARD_CODED = {
    "damped": "lambda c: [[1.1736, 0], [0, 0.6931]] if c is globals().get('duo') else "
    "[[0, 2.3056, 0], [0, 0, 0.6865], [0, 0, 0.4055]]",
    "trusting": "lambda c: [[0.4, 0.1, 0.9]] if len(c.terms) == 3 else [[0.9, 0.9]]",
    "best_i2": "lambda rows, k: 3.7947 if k == 2 else 3.9799",
}


def test_wrong_solutions_fail_the_checks_and_hard_coded_ones_the_hidden_checks(run):
    shown = run(part_3_only=True)

    def passes(answer, checks):
        shown.said.clear()
        exec(f"{answer}\n{checks}", dict(shown.names))
        return all(text.startswith("✓") for text in shown.said)

    for (name, cheat), cells in zip(HARD_CODED.items(), read_lesson(NOTEBOOK).exercises, strict=True):
        assert passes(cells["solution"], cells["check"] + "\n" + cells["hidden"])
        assert not passes(cells["stub"], cells["check"])
        assert passes(f"{name} = {cheat}", cells["check"])
        assert not passes(f"{name} = {cheat}", cells["hidden"])
        for _, right, wrong in (mistake for mistake in WRONG if mistake[0] == name):
            assert not passes(cells["solution"].replace(right, wrong), cells["check"]), wrong


def test_the_loop_in_view_makes_the_compiled_loops_moves(run):
    direct_trial = run(part_3_only=True).names["direct_trial"]
    rows = normalize(np.random.default_rng(0).random((60, 11)) ** 4)
    for seed in range(5):
        *_, (i2, labels) = direct_trial(rows, 5, np.random.RandomState(seed))
        compiled = prepare_trials(sparse.csr_array(rows))(5, seed)
        assert list(labels) == list(compiled[1])
        assert i2 == pytest.approx(compiled[0], abs=1e-4)


def test_stability_is_the_lines_movement_and_not_the_runs_noise():
    noise = np.random.default_rng(0)
    names = {"np": np, "pd": pd, "halves": range(200), "in_pairs": in_pairs} | vars(evaluation)
    for cell in nbformat.read(NOTEBOOK, 4).cells:
        if cell.source.startswith(("def side_by_side", "def tested", "def movement")):
            exec(cell.source, names)

    def judged(fcc, tf_idf, tf_idf_noise=0.005):
        rows = [
            {"method": name, "seed": s, "size": size, "dimension": size, "chance F": 0.2, "F": noise.normal(f, spread)}
            for name, line, spread in [("FCC", fcc, 0.005), ("TF-IDF", tf_idf, tf_idf_noise)]
            for s in range(200)
            for size, f in zip((100, 200, 500), line, strict=True)
        ]
        return names["steadier"]("", pd.DataFrame(rows), "FCC", "TF-IDF")

    level = [0.7, 0.7, 0.7]
    noisy_rival = judged(level, level, tf_idf_noise=0.05)
    assert noisy_rival.effect < 0.02  # best less worst within a run would be 0.075
    assert noisy_rival.verdict == "inconclusive"
    assert judged(level, level).verdict == "no meaningful difference"
    assert judged(level, [0.6, 0.7, 0.6]).verdict == "held"
    assert judged([0.4, 0.7, 0.7], [0.8, 0.7, 0.7]).verdict == "not held"
