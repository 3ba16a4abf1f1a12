"""Notebook 01 on generated pages whose markup is known to help, to mislead, or not to matter."""

import random
import shlex
import subprocess
import sys

import nbformat
import pandas as pd
import pytest


def write_pages(folder, stressed):
    """Three classes with their own words, crossed with three sites with theirs. One kind is stressed, one repeated."""
    generator = random.Random(0)
    for n in range(45):
        topic = ["comet orbit planet", "yeast dough flour", "goal striker referee"][n % 3]
        site = ["login basket voucher", "forum thread reply", "menu sitemap cookie"][n // 3 % 3]
        bold, repeated = {"topic": (topic, site), "site": (site, topic), "both": (topic, topic)}[stressed]
        words = repeated.split() * 6
        generator.shuffle(words)
        page = folder / f"class {n % 3} $x$" / f"{n}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(f"<title>{bold}</title><h1>{bold}</h1>{' '.join(words)}<b>{bold}</b>")


def start(folder, options):
    command = [
        sys.executable,
        "-m",
        "webclust",
        *shlex.split(f"run 01_term_weighting -f smoke -p corpus pages {options}"),
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def run_notebook(folder, options):
    """The run's folder and its commentary."""
    done = start(folder, options)
    assert done.returncode == 0, done.stderr
    run = folder / "runs" / "01_term_weighting"
    outputs = [
        out for cell in nbformat.read(run / "01_term_weighting.ipynb", 4).cells for out in cell.get("outputs", [])
    ]
    assert not [out.text for out in outputs if out.get("name") == "stderr"]
    return run, [out.data["text/markdown"] for out in outputs if "text/markdown" in out.get("data", {})]


@pytest.mark.parametrize(
    ("stressed", "sentence", "verdict"),
    [
        ("topic", "FCC is above TF-IDF", "held"),
        ("site", "FCC is below TF-IDF", "not held"),
        ("both", "FCC cannot be told apart from TF-IDF", "inconclusive"),
    ],
)
def test_the_commentary_follows_the_results(stressed, sentence, verdict, tmp_path):
    write_pages(tmp_path / "pages", stressed)
    run, said = run_notebook(tmp_path, "-p top_n 6,7 -p dimensions 18 -p trials 10")
    under_pf = [text for text in said if text.startswith("**With")][:2]
    assert [sentence in text for text in under_pf] == [True, True]
    assert (
        pd.read_csv(run / "claims.csv", index_col="claim").loc["With CLUTO's IDF, FCC beats TF-IDF", "verdict"]
        == verdict
    )


def test_bare_chinese_pages_with_one_of_each_setting_decide_no_ordering(tmp_path):
    generator = random.Random(0)
    for n in range(8):
        words = ["足球 比赛 球队 教练 记者", "股票 基金 银行 市场 记者"][n % 2].split()
        page = tmp_path / "pages" / f"类{n % 2}" / f"{n}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text("<meta charset=utf-8><p>" + "，".join(generator.choices(words, k=12)), encoding="utf-8")

    run, said = run_notebook(tmp_path, "-p top_n 2 -p dimensions 5000 -p repeats 1")

    assert any("no titles and no emphasis" in text for text in said)
    assert any("There are only 9 terms" in text for text in said)
    verdicts = pd.read_csv(run / "claims.csv", index_col="claim")["verdict"]
    assert verdicts["PF: FCC is stable across dimensions"] == "not testable here"
    assert set(verdicts.filter(like="beats")) == {"inconclusive"}


@pytest.mark.parametrize(("name", "value"), [("repeats", "0"), ("dimensions", "[]")])
def test_a_senseless_setting_is_named(name, value, tmp_path):
    write_pages(tmp_path / "pages", "both")
    done = start(tmp_path, f"-p {name} {value}")
    assert done.returncode != 0
    assert f"{name} is empty or below 1" in done.stderr
    assert "Traceback" not in done.stderr
