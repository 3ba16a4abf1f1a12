"""What the summary notebook says of sweeps whose truth is known. Its cells run in this process, which is quicker."""

import base64
import io
import shutil
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook, new_output
from scipy import stats

from webclust import saving
from webclust.errors import InputError
from webclust.handover import FIGURE_NAME_KEY, FILES_MEDIA_TYPE, REPORT_FOLDER_VARIABLE
from webclust.outputs import csv_bytes
from webclust.report.sweeps import is_better_low
from webclust.runner.library import SHIPPED, SUMMARY
from webclust.runner.page import render
from webclust.runner.runs import read_notebook

NOISE = np.array([0.02, -0.03, 0.01, 0.04, -0.02, -0.02])  # the same samples are hard or easy for every setting


class Summary:
    """The notebook's words, figures and files."""

    def __init__(self, monkeypatch, **parameters):
        self.said, self.figures, self.files = [], {}, {}
        monkeypatch.setattr("IPython.display.display", lambda *_, **__: self)
        monkeypatch.setattr("webclust.report.commentary.display", lambda shown: self.said.append(shown.data))
        for module in ("rivals", "swings", "verdicts"):
            monkeypatch.setattr(f"webclust.sweep_summary.{module}.show", self.show)
        monkeypatch.setattr("webclust.report.publishing.display", self.attach)
        names = {}
        for cell in read_notebook(SHIPPED / "notebooks" / f"{SUMMARY}.ipynb").cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
                names |= {"sweep": "sweep"} | parameters if "parameters" in cell.metadata.get("tags", []) else {}
        self.page = as_page(self.said)
        self.rows = [[cell.text for cell in row(["th", "td"])] for row in self.page("tr")]

    def update(self, markdown):
        self.answer = as_page([markdown.data]).text

    def show(self, figure, name, description):
        self.figures[name] = figure

    def attach(self, data, metadata, raw):
        for suffix, text in data[FILES_MEDIA_TYPE].items():
            self.files[f"{metadata[FIGURE_NAME_KEY]}.{suffix}"] = base64.b64decode(text)

    def table(self, name):
        return pd.read_csv(io.BytesIO(self.files[name]))

    def row(self, start, after=""):
        """The first row that starts so, from the table whose first heading is `after`."""
        first = next(number for number, row in enumerate(self.rows) if row[0].startswith(after))
        return next(row[1:] for row in self.rows[first:] if row[0].startswith(start))


def as_page(texts):
    outputs = [new_output("display_data", {"text/markdown": text}) for text in texts]
    return BeautifulSoup(render(new_notebook(cells=[new_code_cell("pass", outputs=outputs)]), ""), "lxml").main


@pytest.fixture
def summarise(project, monkeypatch):
    """Write the sweep in which `measure(**setting)` gives rows of (method, metric, mean, factors), and read it."""
    monkeypatch.setenv(REPORT_FOLDER_VARIABLE, "sweep/summary")

    def run(grid, measure, *, verdict=lambda **_: "held", headline=None, notebook="toy", paired=False, **parameters):
        results, claims, runs = [], [], []
        for number, values in enumerate(product(*grid.values())):
            setting, name = dict(zip(grid, values, strict=True)), f"run-{number}"
            rows, lead = measure(**setting), {"run": name} | {f"swept_{key}": setting[key] for key in grid}
            entry = {"run": name, "values": {key: str(setting[key]) for key in grid}, "failure": None if rows else "no"}
            runs.append(entry | ({"headline": headline} if headline else {}))
            for method, metric, mean, factors in rows:
                for seed, value in enumerate(mean + NOISE):
                    sample = {"seed": 0, "pair": seed // 2, "half": seed % 2} if paired else {"seed": seed}
                    results.append(lead | {"method": method, "metric": metric, "value": value} | sample | factors)
            claim = {"claim": "It wins", "verdict": verdict(**setting), "effect": 0.1, "low": 0, "high": 0.2}
            claims += [lead | claim] * bool(rows)
        lead = list(lead)
        results = pd.DataFrame(results, columns=None if results else [*lead, "method", "metric", "value", "seed"])
        tables = {"results.csv": results, "claims.csv": pd.DataFrame(claims, columns=[*lead, *claim])}
        files = {name: csv_bytes(table) for name, table in tables.items()}
        saving.write("sweep", "sweep", files, {"notebook": notebook, "corpus": "news", "runs": runs})
        return Summary(monkeypatch, **parameters)

    yield run
    plt.close("all")


def test_it_opens_with_the_best_setting_and_those_that_cannot_be_told_from_it(summarise):
    wobble = np.array([0.03, -0.03] * 3)

    def measure(trials, pages):
        mean = {(5, 200): 0.7, (1, 200): 0.695 + wobble, (5, 100): 0.69, (1, 100): 0.4}[trials, pages]
        return [("rival", "F", 0.6, {}), ("ours", "F", mean, {}), ("ours, less", "F", 0.9, {}), ("ours", "k", 9, {})]

    headline = {"method": "ours", "metric": "F", "ablations": ["ours, less"]}
    flip = lambda trials, pages: "held" if pages == 200 else "not held"  # noqa: E731
    summary = summarise({"trials": [1, 5], "pages": [100, 200]}, measure, headline=headline, verdict=flip)

    half = stats.t.ppf(0.975, 5) * stats.sem(NOISE)
    assert f"The best setting is trials=5, pages=200, with 0.700 ± {half:.3f}" in summary.answer
    assert "lead of 0.005 over the next and of 0.300 over the worst" in summary.answer
    assert "1 setting cannot be told from it: trials=1, pages=200." in summary.answer, "0.69 loses on every sample"
    assert "optimistic" in summary.answer
    assert [cell.text[:5] for cell in summary.page("table")[1]("strong")] == ["0.600", "0.695", "0.690", "0.700"]
    assert not [row for row in summary.rows if row[0] == "ours, less"]
    saved = summary.table("scores.csv").query("best")
    assert saved[["trials", "pages", "method"]].to_numpy().tolist()[:2] == [[1, 100, "rival"], [1, 200, "ours"]]
    assert rf"\textbf{{0.700 $\pm$ {half:.3f}}}" in summary.files["scores.tex"].decode()
    assert summary.row("It wins") == ["not held in 2 runs: pages=100held in 2 runs: pages=200"]
    assert set(summary.figures) == {"rivals", "metrics_by_trials", "metrics_by_pages", "heat_map", "effects"}
    assert {link["href"] for link in summary.page("a")} == {f"../runs/run-{n}/report.html" for n in range(4)}


def test_rows_that_a_parameter_does_not_touch_do_not_dilute_its_swing(summarise):
    def measure(support):
        curve = [("rules", "accuracy", 0.5, {"part": "curve", "at": at}) for at in range(20)]
        return [("rules", "accuracy", {0.9: 0.712, 0.3: 0.625}[support], {"part": "main"}), *curve]

    summary = summarise({"support": [0.9, 0.3]}, measure)
    assert summary.row("support") == ["0.087", "0.087", "1 of 21", "rules, part=main, by 0.087"]
    assert "where part = main" in summary.answer


def test_a_first_release_parameter_that_only_selects_rows_shows_its_effect(summarise):
    def measure(column_model):
        rows = [("FCC", "F", mean, {"reduction": "PF", "columns": name}) for name, mean in columns.items()]
        return [("B", "F", 0.3, {"reduction": "Min-Max", "columns": "none"}), *rows, ("LSA", "F", 0.5, {})]

    columns = {"none": 0.464, "idf": 0.551}
    summary = summarise({"column_model": list(columns)}, measure, notebook="01_term_weighting")
    assert [cell[:5] for cell in summary.row("FCC", after="F")] == ["0.464", "0.551"]
    assert [cell[:5] for cell in summary.row("LSA", after="F")] == ["0.500", "0.500"]
    assert summary.row("column_model")[0] == "0.087"
    assert "other values of the factors: B." in summary.page.text


@pytest.mark.parametrize("working", [[], [1]])
def test_failed_runs_mean_that_nothing_was_compared(summarise, working):
    summary = summarise({"size": [1, 2]}, lambda size: [("ours", "F", 0.5, {})] * (size in working))
    assert "nothing was compared" in summary.answer
    assert "0.000" not in summary.page.text
    if working:
        assert summary.row("size (no score at 2)")[0] == "nothing was compared"


def test_each_corpus_has_its_own_answer_under_its_own_name_and_seeds_are_pooled(summarise):
    def measure(corpus, k, seed):
        return [("ours", "entropy", (0.2 if k == (2 if "one" in corpus else 3) else 0.6) + seed / 100, {})]

    summary = summarise({"corpus": ["/srv/one/pages", "/srv/two/pages"], "k": [2, 3], "seed": [0, 2]}, measure)
    assert "Lower is better" in summary.answer
    assert "pages: The best setting is k=2, with 0.210" in summary.answer
    assert "pages (2): The best setting is k=3, with 0.210" in summary.answer
    assert summary.row("seed")[0] == "0.020"
    assert "srv" not in summary.answer + str(summary.page) + str(summary.files)


def test_the_reader_can_choose_the_metric_the_method_and_the_factor(summarise):
    def measure(corpus):
        cases = product({"a": 0.1, "b": 0.2, "c": 0.3}.items(), ["F", "NMI"], [10, 20])
        return [(method, metric, mean + n / 100 + (metric == "F"), {"n": n}) for (method, mean), metric, n in cases]

    chosen = {"metrics": ["NMI", "F"], "methods": ["b", "a"], "where": {"n": "20"}}
    summary = summarise({"corpus": ["manual", "webkb"]}, measure, **chosen)
    assert "webkb: b scores 0.400" in summary.answer
    assert "The best of the others is a, with 0.300" in summary.answer
    assert set(summary.figures) == {"rivals_manual", "rivals_webkb", "metrics_by_corpus", "F_by_corpus"}


def test_users_text_stays_text(summarise):
    name = "<b>|$x$ 50% a_b"
    summary = summarise({"rate": [name, "*"]}, lambda rate: [(name, "F", 0.1 * len(rate), {})])
    assert summary.rows[0][1:] == [f"rate={name} *", "rate=*"]
    assert summary.rows[1][0] == name
    assert r"\$x\$ 50\% a\_b" in summary.files["scores.tex"].decode()


def test_a_stored_sweep_of_the_first_release_opens(project, monkeypatch):
    shutil.copytree(Path(__file__).with_name("format-1") / "sweep", "sweep")
    summary = Summary(monkeypatch)
    assert "Only seed=0 has a score (2.500" in summary.answer
    assert "ZeroDivisionError" in summary.page.text


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("entropy", True), ("fit_time", True), ("RMSE", True), ("F", False), ("sentiment", False), ("mine", True)],
)
def test_metrics_that_are_better_when_low(metric, expected):
    assert is_better_low(metric, ["mine"]) is expected


def test_parameters_that_change_only_together_get_one_curve(summarise):
    summary = summarise({"a": [1, 2], "b": [1, 2]}, lambda a, b: [("ours", "F", a / 10, {})] * (a == b))
    assert "The best setting is a=2, b=2" in summary.answer
    assert [summary.row(name)[0] for name in "ab"] == ["nothing was compared"] * 2
    assert set(summary.figures) == {"metrics_by_setting"}


WOBBLE = np.array([0.01, -0.01, 0.02, 0.0, -0.015, -0.005])


def with_a_new_method(k1):
    """The parameter moves only the reader's own method, which beats one rival and loses to another."""
    rows = [("FCC", "F", 0.5, {"cut": "PF"}), ("TF-IDF", "F", 0.8, {"cut": "PF"}), ("FCC", "F", 0.4, {"cut": "all"})]
    return [*rows, ("BM25F", "F", 0.6 + k1 / 20 + WOBBLE, {"cut": "PF"}), ("LSA", "F", 0.3, {"cut": "all"})]


FCC = {"method": "FCC", "metric": "F", "where": {"cut": "PF"}, "share": 0.5}


def test_any_method_can_be_the_subject_and_is_set_against_every_rival(summarise):
    default = summarise({"k1": [1, 2]}, with_a_new_method, headline=FCC)
    assert "No setting is best" in default.answer
    assert "The parameters do move BM25F. Set subject" in default.answer

    summary = summarise({"k1": [1, 2]}, with_a_new_method, headline=FCC, subject="BM25F")
    assert "on the corpus news" in summary.answer
    assert "The best setting is k1=2" in summary.answer
    assert "the score of BM25F is worse than TF-IDF; better than FCC." in summary.answer
    half = stats.t.ppf(0.975, 5) * WOBBLE.std(ddof=1) * np.sqrt(1 / 6 + 1)  # the halves overlap
    interval = f"+{0.2 - half:.3f} to +{0.2 + half:.3f}"
    assert summary.row("FCC") == ["0.500", "+0.200", interval, "better", "better at 2", "0.500"]
    assert r"{TF-IDF} & 0.800 & $-$0.100" in summary.files["rivals.tex"].decode()
    saved = summary.table("rivals.csv")
    assert saved[["corpus", "k1", "rival", "verdict"]].to_numpy().tolist()[0] == ["news", 1, "TF-IDF", "worse"]
    assert "on news,\nat k1=2" in summary.figures["rivals"].axes[0].get_title("left")


def test_a_subject_is_read_where_it_was_measured(summarise):
    summary = summarise({"k1": [1, 2]}, with_a_new_method, headline=FCC, subject="LSA")
    assert "0.300" in summary.answer
    assert "where cut = all" in summary.answer
    assert summary.row("FCC")[:2] == ["0.400", "−0.100"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"where": {"cut": "MFT"}}, "Unknown value of cut 'MFT'.*Choose from: PF, all"),
        ({"where": {"cuts": "PF"}}, "Did you mean 'cut'"),
        ({"where": {"cut": "all"}, "subject": "BM25F"}, "BM25F has no F where"),
        ({"subject": "BM25"}, "Unknown method 'BM25'.*BM25F"),
        ({"methods": ["FCC", "ACC"]}, "Unknown method 'ACC'"),
        ({"metrics": ["G"]}, "Unknown metric 'G'"),
    ],
)
def test_what_the_sweep_lacks_is_refused_with_what_it_has(summarise, choice, message):
    with pytest.raises(InputError, match=message):
        summarise({"k1": [1]}, with_a_new_method, headline=FCC, **choice)


def test_a_figure_shows_every_rival_that_ever_wins_and_the_whole_of_each_interval(summarise):
    def measure(corpus):
        close = [(f"close {n}", "F", 0.69, {}) for n in range(4)]
        patchy = ("TF-IDF", "F", 0.72 if corpus == "c" else 0.68, {})
        return [("ours", "F", 0.7 + 20 * WOBBLE, {}), *close, patchy]

    [panel] = summarise({"corpus": ["a", "b", "c"]}, measure).figures["metrics_by_corpus"].axes
    assert "TF-IDF" in [text.get_text() for text in panel.texts]
    half = stats.t.ppf(0.975, 5) * stats.sem(20 * WOBBLE + NOISE)
    bottom, top = panel.get_ylim()
    assert bottom < 0.7 - half < 0.7 + half < top


def test_disjoint_halves_get_their_intervals_from_the_gaps_within_pairs(summarise):
    def half_width(values):
        gaps = values[::2] - values[1::2]
        return stats.t.ppf(0.975, len(gaps)) * np.sqrt(np.mean(gaps**2) / 4)

    def measure(k1, seed):
        return with_a_new_method(k1)

    summary = summarise({"k1": [1, 2], "seed": [0, 1]}, measure, headline=FCC, subject="BM25F", paired=True)
    own = summary.table("scores.csv").query("method == 'BM25F' and k1 == 2").iloc[0]
    assert own["high"] - own["mean"] == pytest.approx(half_width(np.tile(WOBBLE + NOISE, 2)))
    lead = summary.table("rivals.csv").query("rival == 'FCC' and k1 == 2").iloc[0]
    assert lead["high"] - lead["difference"] == pytest.approx(half_width(np.tile(WOBBLE, 2)))
    assert "Every other setting is clearly worse" in summary.answer
