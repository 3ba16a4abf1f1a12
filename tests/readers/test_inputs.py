"""Every file of tests/inputs reads as expected.json says."""

import json
from pathlib import Path

import pytest

from webclust import read_documents, read_tags, read_trees

INPUTS = Path(__file__).parents[1] / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items(), ids=list(EXPECTED))
def test_reads_as_expected(name, expected):
    texts = []
    if "documents" in expected:
        corpus = read_documents(INPUTS / name)
        assert (len(corpus), len(corpus.skipped)) == (expected["documents"], expected.get("skipped", 0))
        assert "urls" not in expected or [document.url for document in corpus] == expected["urls"]
        assert "classes" not in expected or corpus.labels == expected["classes"]
        assert "ids" not in expected or list(corpus.to_frame()["id"]) == expected["ids"]
        texts += [f"{document.title} {document.text}" for document in corpus]
    if "trees" in expected:
        trees = read_trees(INPUTS / name)
        assert len(trees) == expected["trees"]
        texts += [tree.text for tree in trees]
    if "triples" in expected:
        assert len(read_tags(INPUTS / name)) == expected["triples"]
    text = " ".join(texts)
    assert [words for words in expected.get("contains", []) if words not in text] == []
    assert [words for words in expected.get("lacks", []) if words in text] == []


@pytest.mark.parametrize("name", ["results-excel-semicolon.csv", "results-title-row.csv"])
def test_a_spreadsheets_file_equals_the_clean_one(name):
    assert read_documents(INPUTS / name) == read_documents(INPUTS / "results-clean.csv")


def test_escaped_markup_stays_text():
    titles = [document.title for document in read_documents(INPUTS / "results-hostile-text.jsonl")]
    assert titles[:2] == ["=1+1 spreadsheet formula", "Writing <script>alert(1)</script> safely"]


def test_odd_values_stay_text():
    triples = read_tags(INPUTS / "tags-odd-values.tsv")
    assert list(triples["user"]) == ["007", "7", "7", "7", "007"]
    assert list(triples["tag"]) == ["null", "NA", "c++", '"quoted', "机器学习"]
