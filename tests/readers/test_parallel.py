import os
import signal
import subprocess
import sys

import pytest

from webclust import limits, read_documents
from webclust.readers import parallel
from webclust.readers.files import File


def test_workers_read_what_one_process_reads(tmp_path, monkeypatch):
    for n in range(30):
        (tmp_path / f"{n:02}.html").write_text(
            f"<title>page {n}</title>" + "<p><b>comet</b> 彗星" * n, encoding="utf-8"
        )
    monkeypatch.setattr(limits, "MAX_PAGE_TAGS", 60)
    alone = read_documents(tmp_path)
    assert (len(alone), len(alone.skipped)) == (20, 10)
    monkeypatch.setattr(parallel, "_BATCH_BYTES", 100)
    monkeypatch.setattr(parallel, "_WORTH_WORKERS", 1000)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr("concurrent.futures.Future.done", lambda future: True)  # as if the workers started at once
    assert read_documents(tmp_path) == alone
    files = (File(str(n), b"x" * 200) for n in range(9))
    assert len(set(parallel.parse_files(lambda file: os.getpid(), files))) == 2


def test_a_child_process_that_reads_with_workers_ends_when_it_is_done(tmp_path):
    for n in range(8):
        (tmp_path / f"{n}.html").write_text("<p>kilns")
    script = f"""
import multiprocessing, webclust.readers.parallel
webclust.readers.parallel._WORTH_WORKERS = 0
def read():
    webclust.read_documents({str(tmp_path)!r})
    print(len(multiprocessing.active_children()))
if __name__ == "__main__":
    multiprocessing.get_context("spawn").Process(target=read).start()
"""
    (file := tmp_path / "read.py").write_text(script)
    assert subprocess.run([sys.executable, file], capture_output=True, text=True, timeout=200).stdout == "0\n"


def test_other_work_is_done_once_and_only_beside_workers(monkeypatch):
    calls = []

    def parsed_names():
        files = (File(str(n), b"x" * 200) for n in range(30))
        return list(parallel.parse_files(lambda file: file.name, files, lambda: calls.append(os.getpid())))

    alone = parsed_names()
    assert calls == []
    monkeypatch.setattr(parallel, "_BATCH_BYTES", 100)
    monkeypatch.setattr(parallel, "_WORTH_WORKERS", 1000)
    monkeypatch.setattr(parallel, "_HEAD_START", 1000)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    assert parsed_names() == alone
    assert calls == [os.getpid()]


@pytest.mark.skipif(os.name != "posix", reason="signals are held only there")
def test_workers_leave_ctrl_c_to_their_parent(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_WORKERS", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)

    def is_deaf(_):
        return signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])

    files = (File(str(n), b"x") for n in range(6))
    assert list(parallel.parse_files(is_deaf, files, lambda: None)) == [False] * 4 + [True] * 2
    assert not is_deaf(None)
