"""A class on one server: one read-only install, one read-only cache, and a home for each student."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from webclust import corpora
from webclust.runner.library import SHIPPED

STUDENT = """
import os, pathlib, webclust
from webclust.cli import main
assert not os.access(pathlib.Path(webclust.__file__).parent, os.W_OK)
assert not os.access(os.environ["WEBCLUST_CACHE"], os.W_OK)
assert main(["init", "course", "--student"]) == 0
os.chdir("course")
assert main(["run", "03_suffix_tree", "-f", "smoke"]) == 0
"""


def as_an_ordinary_user():
    """What to put before a command so that permissions bind it, as they do not bind root."""
    if os.geteuid() != 0:
        return []
    if not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to give up its right to write anywhere")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


@pytest.mark.skipif(os.name != "posix", reason="a hub runs on Linux")
def test_two_students_run_a_lesson_at_once_offline_on_a_read_only_install_and_cache(tmp_path):
    shared = tmp_path / "shared"
    shutil.copytree(SHIPPED / "webclust", shared / "webclust", ignore=shutil.ignore_patterns("__pycache__"))
    for part in ("notebooks", "params"):  # where a wheel puts them
        shutil.copytree(SHIPPED / part, shared / "webclust" / part)
    (shared / "cache" / "downloads").mkdir(parents=True)
    for name in ("headlines", "wikipedia"):
        shutil.copy(corpora.download(name), shared / "cache" / "downloads")
    subprocess.run(["chmod", "-R", "a-w", shared], check=True)

    def attend(student):
        home = tmp_path / student
        home.mkdir()
        environment = {"HOME": str(home), "PATH": os.environ["PATH"], "PIP_NO_INDEX": "1"}
        environment |= {"PYTHONPATH": str(shared), "WEBCLUST_CACHE": str(shared / "cache")}
        command = [*as_an_ordinary_user(), sys.executable, "-c", STUDENT]
        done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return (home / "course" / "runs" / "03_suffix_tree" / "results.csv").read_bytes()

    try:
        with ThreadPoolExecutor() as pool:
            first, second = pool.map(attend, ["first", "second"])
    finally:
        subprocess.run(["chmod", "-R", "u+w", shared], check=True)
    assert first == second
    assert first.count(b"\n") > 10
