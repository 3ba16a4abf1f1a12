"""cluster() on whole pages: its quality beside CLUTO's method, what each of its steps is worth, its speed and scale."""

import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Finding, first_seconds, in_new_process, peak_gigabytes, reference, unpacked
from benchmarks.peers import soup_texts
from webclust import load_corpus
from webclust.clustering import DirectClustering
from webclust.evaluation import f_measure
from webclust.organize import cluster
from webclust.organize.pages import PageRecipe

SEEDS = range(3)


class WithTemplates(PageRecipe):
    template_weight = 1.0


class WithAllTerms(PageRecipe):
    terms_per_page = 10**6


class OneWeighting(PageRecipe):
    views = PageRecipe.views[:1]


class BestTrial(PageRecipe):
    def _cluster(self, views, random):
        return DirectClustering(self.n_clusters, random_state=self.random_state).fit_predict(views[0])


def corpora():
    return {
        "manual": load_corpus("manual"),
        "webkb": load_corpus(reference("webkb.tar.xz"), ["course", "faculty", "project", "student"]),
        "news2013": load_corpus(reference("news2013.tar.xz")),
        "chaos2017": load_corpus(reference("chaos2017.tar.xz")),
    }


def mean_f(data, label_pages):
    """The mean F over the corpora, and each corpus's own in words."""
    scores = {
        name: np.mean([f_measure(pages.labels, label_pages(pages, len(pages.classes), seed)) for seed in SEEDS])
        for name, pages in data.items()
    }
    return np.mean(list(scores.values())), ", ".join(f"{name} {value:.2f}" for name, value in scores.items())


def measure_quality():
    data = corpora()
    cluto, cluto_each = mean_f(data, lambda pages, k, seed: cluster(pages, k, method="tfidf", random_state=seed).labels)
    given, each = mean_f(data, lambda pages, k, seed: cluster(pages, k, random_state=seed).labels)
    beside = f"TF-IDF + Direct, CLUTO's method, {cluto:.3f}"
    yield Finding(f"Pages, k given: mean F, 3 seeds ({each})", given, f"{beside} ({cluto_each})", at_least=0.77)
    free, each = mean_f(data, lambda pages, k, seed: cluster(pages, random_state=seed).labels)
    yield Finding(f"Pages, k not given: mean F, 3 seeds ({each})", free, f"{beside} with k given", at_least=0.70)


def measure_steps():
    data = corpora()
    variants = {
        "the whole recipe": PageRecipe,
        "templates left in": WithTemplates,
        "all of a page's terms kept": WithAllTerms,
        "one weighting, not four": OneWeighting,
        "the best trial, not the consensus": BestTrial,
    }
    for name, recipe in variants.items():
        value, each = mean_f(data, lambda pages, k, seed, recipe=recipe: recipe(k, seed).fit(pages).labels_)
        yield Finding(f"Pages, k given, 3 seeds, {name}: mean F", value, each)


def our_clusters(folder, k):
    return cluster(folder, k).to_frame()


def plain_clusters(folder, k):
    return KMeans(k, n_init=10, random_state=0).fit_predict(TfidfVectorizer().fit_transform(soup_texts(folder)))


def measure_speed():
    cluster([f"word{n % 2} " * 200 + str(n) for n in range(50)])  # the one-off compilation is part of installing
    with unpacked("news2013.tar.xz") as folder:
        plain, beside = first_seconds(plain_clusters, folder, 6), "BeautifulSoup + TfidfVectorizer + KMeans, 10 starts"
        for k, case in ((6, "k given"), (None, "k not given")):
            ratio = plain / first_seconds(our_clusters, folder, k)
            yield Finding(f"news2013, HTML to named clusters, {case}: times as fast", ratio, beside, at_least=k and 6)


def recombine(source, target, n_pages):
    """Generated pages: the first half of one real page, then the second half of another from the same folder."""
    random = np.random.default_rng(0)
    files = sorted(path for path in source.rglob("*") if path.is_file())
    siblings = {}
    for file in files:
        siblings.setdefault(file.parent, []).append(file)
    for n in range(n_pages):
        first = files[random.integers(len(files))]
        second = siblings[first.parent][random.integers(len(siblings[first.parent]))]
        head, tail = first.read_bytes(), second.read_bytes()
        page = head[: head.find(b"<div", len(head) // 2)] + tail[tail.find(b"<div", len(tail) // 2) :]
        (target / first.parent.name).mkdir(exist_ok=True)
        (target / first.parent.name / f"{n}.html").write_bytes(page)


def time_and_memory(folder):
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as out:
        cluster(folder).save(out)
    return time.perf_counter() - start, peak_gigabytes()


def measure_scale():
    costs = {}
    with unpacked("news2013.tar.xz") as source:
        for n_pages in (10_000, 100_000):  # the larger takes 6 GB of disk
            with tempfile.TemporaryDirectory() as folder:
                recombine(source, Path(folder), n_pages)
                costs[n_pages] = in_new_process(time_and_memory, folder)
    what = "100,000 pages recombined from news2013, HTML to report"
    yield Finding(f"{what}: time", costs[100_000][0] / costs[10_000][0], "10,000 pages = 1", at_most=12)
    yield Finding(f"{what}: peak GB", costs[100_000][1], f"10,000 pages: {costs[10_000][1]:.2f}", at_most=4)
