"""Downloads, by real pip from a folder of packages made here."""

import hashlib
import io
import subprocess
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from webclust import InputError
from webclust.corpora import CORPORA, download, is_downloaded
from webclust.corpora.catalogue import NamedCorpus


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    path = tmp_path / "index" / "toy_corpus-1.0-py3-none-any.whl"
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("toy_corpus-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy-corpus\nVersion: 1.0\n")
        archive.writestr("toy_corpus-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    monkeypatch.setitem(CORPORA, "toy", NamedCorpus("toy", "", "", "toy-corpus==1.0", path.name, digest))
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", path.parent.as_uri())
    return path


def test_two_runs_share_one_download_which_then_serves_offline_until_it_is_damaged(wheel, monkeypatch):
    calls, run, content = [], subprocess.run, wheel.read_bytes()
    monkeypatch.setattr(subprocess, "run", lambda *args, **options: calls.append(args) or run(*args, **options))
    assert not is_downloaded("toy")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(download, ["toy", "toy"])
    wheel.unlink()
    assert (first, first.read_bytes(), download("toy"), len(calls)) == (second, content, first, 1)

    first.write_bytes(content[:-1])
    assert not is_downloaded("toy")
    with pytest.raises(InputError, match=f"Check your connection.*fetch {wheel.name} on another machine"):
        download("toy")
    first.write_bytes(content)  # as the message advises
    assert is_downloaded("toy")


def test_a_package_with_the_wrong_checksum_is_neither_run_nor_kept(wheel, tmp_path):
    wheel.unlink()
    with tarfile.open(wheel.with_name("toy_corpus-1.0.tar.gz"), "w:gz") as archive:
        code, info = f"open({str(tmp_path / 'ran')!r}, 'w')".encode(), tarfile.TarInfo("toy_corpus-1.0/setup.py")
        info.size = len(code)
        archive.addfile(info, io.BytesIO(code))
    with pytest.raises(InputError, match="wrong checksum"):
        download("toy")
    assert not (tmp_path / "ran").exists()
    assert [path for path in (tmp_path / "cache/downloads").iterdir() if path.suffix != ".lock"] == []
