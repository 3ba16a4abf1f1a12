from pathlib import Path

import pandas as pd
import pytest

from webclust import InputError, corpora

TOPICS = {"cats": "cat kitten purr whisker", "ships": "ship harbour sail anchor"}


def test_running_out_of_memory_is_one_line(project, monkeypatch):
    monkeypatch.setattr("webclust.runner.library.copy_out", lambda *_, **__: bytearray(2**62))
    status, said = project.webclust("init", "mine")
    assert (status, len(said.splitlines())) == (1, 1)
    assert "out of memory" in said


@pytest.mark.parametrize(
    "arguments", [[], ["sweep", "g", "--jobs", "0"], ["cluster", "x", "--k", "two"], ["init", "a", "\x1b[2J"]]
)
def test_bad_usage_exits_with_2(project, capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        project.webclust(*arguments)
    said = capsys.readouterr().err
    assert "error:" in said
    assert "\x1b" not in said


def test_control_characters_are_shown_and_not_sent(project):
    said = project.webclust("init", "a\u202eb\x9b")[1]
    assert r"a\u202eb\x9b" in said
    assert said.replace("\n", "").isprintable()


def test_a_file_in_the_way_is_no_traceback(project):
    status, said = project.webclust("init", "toy.ipynb")
    assert (status, len(said.splitlines())) == (1, 1)


def test_corpora_lists_and_downloads_all_that_it_can(project, monkeypatch):
    fetched = []

    def download(name):
        fetched.append(name)
        if name == "manual":
            raise InputError("Cannot download manual.")

    monkeypatch.delenv("WEBCLUST_REFERENCE_DATA", raising=False)
    monkeypatch.setattr(corpora, "download", download)
    said = project.webclust("corpora")[1]
    assert all(f"{name} (not downloaded)" in said and entry.terms in said for name, entry in corpora.CORPORA.items())
    assert "Did you mean 'plos'" in project.webclust("corpora", "--download", "manual", "plus")[1]
    assert not fetched
    status, said = project.webclust("corpora", "--download")
    assert status == 1
    assert "Cannot download manual" in said
    assert fetched == [name for name in corpora.CORPORA if name != "sigmod-record"], "which has no public address"


def test_cluster_reads_the_named_column_and_saves(project):
    rows = [
        {"Nr": f"{topic}{n}", "Inhalt": f"{words} {words.split()[n]}"}
        for topic, words in TOPICS.items()
        for n in range(4)
    ]
    pd.DataFrame(rows).to_csv("pages.csv", index=False)
    columns = ["--column", "text", "Inhalt", "--column", "id", "Nr"]
    status, said = project.webclust("cluster", "pages.csv", "--k", "2", "--language", "en", "--seed", "3", *columns)
    assert status == 0
    assert str(Path("clusters", "report.html")) in said
    found = pd.read_csv("clusters/assignments.csv")
    assert sorted(found.groupby("cluster")["id"].agg(list)) == [[f"{topic}{n}" for n in range(4)] for topic in TOPICS]


def test_cluster_reads_tags_by_their_columns(project):
    tags = [
        (user, f"{topic}{n}", tag)
        for topic in TOPICS
        for n in range(4)
        for user, tag in enumerate(TOPICS[topic].split())
    ]
    pd.DataFrame(tags, columns=["user", "ISBN", "tag"]).to_csv("tags.csv", index=False)
    assert project.webclust("cluster", "tags.csv", "--k", "2", "--column", "resource", "ISBN", "--out", "o")[0] == 0
    found = pd.read_csv("o/assignments.csv")
    assert sorted(found.groupby("cluster")["id"].agg(sorted)) == [[f"{topic}{n}" for n in range(4)] for topic in TOPICS]
