import os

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
    monkeypatch.setattr(parallel, "_BATCH_BYTES", 100)
    monkeypatch.setattr(parallel, "_WORTH_WORKERS", 1000)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    assert read_documents(tmp_path) == alone
    assert (len(alone), len(alone.skipped)) == (20, 10)
    files = (File(str(n), b"x" * 200) for n in range(9))
    assert list(parallel.parse_files(lambda file: os.getpid(), files))[-1] != os.getpid()
