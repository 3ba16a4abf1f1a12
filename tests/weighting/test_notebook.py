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
    options = shlex.split("-f smoke -p corpus pages -p top_n 6,7 -p dimensions 18 -p trials 10")
    subprocess.run([sys.executable, "-m", "webclust", "run", "01_term_weighting", *options], cwd=tmp_path, check=True)
    run = tmp_path / "runs" / "01_term_weighting"
    outputs = [
        out for cell in nbformat.read(run / "01_term_weighting.ipynb", 4).cells for out in cell.get("outputs", [])
    ]
    said = [out.data["text/markdown"] for out in outputs if "text/markdown" in out.get("data", {})]
    under_pf = [text for text in said if text.startswith("**With")][:2]
    assert [sentence in text for text in under_pf] == [True, True]
    assert (
        pd.read_csv(run / "claims.csv", index_col="claim").loc["With CLUTO's IDF, FCC beats TF-IDF", "verdict"]
        == verdict
    )
