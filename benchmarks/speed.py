"""The time and memory of `webclust cluster`, from files to a report, and of what a user then does with the result."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import Finding, seconds, unpacked
from webclust import cluster, load, load_corpus

NEW_SHARE = 0.1  # of a corpus: the items that are added to a result of the others


def run_python(*arguments, **environment):
    """Run Python as a process. Gives its seconds, and the most gigabytes that it and its workers held at one time."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, *arguments], env=os.environ | environment, **quiet)
    peak = 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.NoSuchProcess:
            pass  # a worker ended as it was counted
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - start, peak / 1e9


def run_cluster(folder, out, **environment):
    return run_python("-m", "webclust", "cluster", folder, "--out", out, **environment)


def measure_command_speed():
    with unpacked("news2013.tar.xz") as folder, tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "result")
        empty_caches = {"NUMBA_CACHE_DIR": f"{scratch}/numba", "WEBCLUST_CACHE": f"{scratch}/cache"}
        first, _ = run_cluster(folder, out, **empty_caches)
        later = min(run_cluster(folder, out, **empty_caches)[0] for _ in range(2))
        usual, _ = run_python("-c", f"from benchmarks.peers import soup_clusters; soup_clusters({str(folder)!r}, 6)")
    what = "`webclust cluster`, 3,072 HTML files to a report, as a whole process: times as fast"
    peer = "BeautifulSoup + TfidfVectorizer + KMeans, 10 starts, k given"
    yield Finding(what, usual / later, peer, headline=True)
    what = "The first `webclust cluster` after installing, which compiles, on 3,072 HTML files: times as fast"
    yield Finding(what, usual / first, peer)


def measure_small_command_speed():
    with unpacked("news2013.tar.xz") as source, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "pages")
        folder.mkdir()
        recombine(source, folder, 100)
        script = f"from benchmarks.peers import soup_clusters; soup_clusters({str(folder)!r}, 6)"
        ours = min(run_cluster(folder, Path(scratch, "result"))[0] for _ in range(3))
        usual = min(run_python("-c", script)[0] for _ in range(3))
    what = "`webclust cluster`, 100 generated pages to a report, where loading libraries takes most: times as fast"
    yield Finding(what, usual / ours, "BeautifulSoup + TfidfVectorizer + KMeans, 10 starts, k given")


def step_times(items):
    """Seconds for clustering nine tenths of the items, and for each later step."""
    n_new = int(NEW_SHARE * len(items))
    old = items[n_new:]
    new = items[:n_new]
    clustering = seconds(partial(cluster, old), 2)
    result = cluster(old)
    with tempfile.TemporaryDirectory() as folder:
        steps = {
            "audit": seconds(result.audit, 1),  # a result remembers its audit
            "predict": seconds(partial(result.predict, new), 2),
            "add": seconds(partial(result.add, new), 2),
            "update": seconds(partial(result.update, items), 2),
            "a first merge": seconds(partial(result.merge, 0, 1), 1),  # and the words that name its clusters
            "a later one": seconds(partial(result.merge, 0, 1), 2),
            "save": seconds(partial(result.save, folder), 1),
            "load": seconds(partial(load, folder), 2),
        }
    return clustering, steps


def measure_step_speed():
    for name, kind, sizes in [("news2013", "pages", (300, 3_000)), ("wikipedia", "short texts", (300, 10_000))]:
        corpus = load_corpus(name)
        order = np.random.default_rng(0).permutation(len(corpus))
        for size in sizes:
            clustering, steps = step_times(corpus.select(order[:size]))
            what = f"{size:,} {kind}, a tenth of them new: the time of {'; '.join(steps)}, as a share of cluster()'s"
            yield Finding(what, "; ".join(f"{step / clustering:.2f}" for step in steps.values()))


def recombine(source, target, n_pages):
    """Generated pages: the first half of one real page, then the second half of another from the same folder."""
    random = np.random.default_rng(0)
    files = sorted(path for path in source.rglob("*") if path.is_file())
    files_in = defaultdict(list)
    for file in files:
        files_in[file.parent].append(file)
    for number in range(n_pages):
        first = files[random.integers(len(files))]
        siblings = files_in[first.parent]
        second = siblings[random.integers(len(siblings))]
        head, _ = halves(first.read_bytes())
        _, tail = halves(second.read_bytes())
        folder = target / first.parent.name
        folder.mkdir(exist_ok=True)
        (folder / f"{number}.html").write_bytes(head + tail)


def halves(page):
    cut = page.find(b"<div", len(page) // 2)
    return page[:cut], page[cut:]


def in_browser(report):
    """Seconds until the map is drawn and until the search is ready, and the median milliseconds a frame of zoom."""
    from playwright.sync_api import sync_playwright

    zoom = """async () => {
      const map = document.getElementById("map"), times = [], frame = () => new Promise(requestAnimationFrame);
      for (let n = 0; n < 20; n++) {
        const start = performance.now();
        map.dispatchEvent(new WheelEvent("wheel", { deltaY: -40, clientX: 640, clientY: 400 }));
        await frame();
        times.push(performance.now() - start);
      }
      return times;
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(report.as_uri(), wait_until="commit")
        page.wait_for_selector("#tree button")
        until_drawn = time.perf_counter() - start
        page.wait_for_selector("body[data-ready]")
        until_ready = time.perf_counter() - start
        return until_drawn, until_ready, np.median(page.evaluate(zoom))


def measure_scale():
    costs = {}
    with unpacked("news2013.tar.xz") as source, tempfile.TemporaryDirectory() as out:
        for n_pages in (10_000, 100_000):  # the larger takes 6 GB of disk
            with tempfile.TemporaryDirectory() as folder:
                recombine(source, Path(folder), n_pages)
                costs[n_pages] = run_cluster(folder, out)
        small_time, small_memory = costs[10_000]
        large_time, large_memory = costs[100_000]
        what = "`webclust cluster`, 100,000 generated pages to a report: peak memory, workers included"
        beside = f"10,000 pages: {small_memory:.1f} GB, in 1/{large_time / small_time:.1f} of the time"
        yield Finding(what, f"{large_memory:.1f} GB", beside, headline=True)

        report = Path(out, "report.html")
        yield Finding("The size of the report on 100,000 pages", f"{report.stat().st_size / 1e6:.1f} MB")
        if shutil.which("chromium"):
            what = "The report on 100,000 pages, in Chromium without a graphics card: map drawn; search ready; a frame"
            yield Finding(what, "{:.1f} s; {:.1f} s; {:.0f} ms".format(*in_browser(report)))
