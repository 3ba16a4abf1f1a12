"""cluster() on whole pages: its quality, on unseen sites too.

The sites are Debian's documentation packages. Install them, or unpack them with `dpkg -x` and name that folder in
WEBCLUST_DEBIAN_ROOT. A site that is not there is left out.
"""

import os
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.harness import Finding
from benchmarks.snippets import HAS_MEANING, best_f, node_f, sample
from webclust import cluster, load_corpus, read_documents
from webclust.clustering import DirectClustering
from webclust.evaluation import ari, f_measure
from webclust.text import count_terms
from webclust.weighting import weigh

CORPORA = ("manual", "webkb", "news2013", "chaos2017")
SHARE = Path(os.environ.get("WEBCLUST_DEBIAN_ROOT", "/"), "usr/share")
# Each site's folder, and the depth in its table of contents at which sections are classes: 0 takes its top folders.
SITES = {
    "postgresql-doc-15": ("doc/postgresql-doc-15/html", 2),
    "python3.11-doc": ("doc/python3.11/html", 2),
    "debian-handbook": ("doc/debian-handbook/html/en-US", 1),
    "gimp-help-en (not tuned on)": ("gimp/2.0/help/en", 2),
    "python-django-doc (not tuned on)": ("doc/python-django-doc/html", 0),
}
UP = re.compile(r'<(?:link rel="up"|a accesskey="u") href="([^"#]+)|<a href="([^"#]+)" accesskey="U"')


def each(scores):
    return ", ".join(f"{name} {value:.2f}" for name, value in zip(CORPORA, scores, strict=True))


def cluto_f(pages):
    """CLUTO's method with k given: TF-IDF of the whole pages, then Direct."""
    rows = weigh(count_terms(pages, min_count=2), "tfidf")
    return f_measure(pages.labels, DirectClustering(len(pages.classes), random_state=0).fit_predict(rows))


def measure_quality():
    table = []
    for pages in map(load_corpus, CORPORA):
        free = [cluster(pages, random_state=seed) for seed in range(3)]
        given = [cluster(pages, len(pages.classes), random_state=seed).scores["F"] for seed in range(3)]
        scores = [[result.scores["F"] for result in free], [best_f(result, pages.labels) for result in free], given]
        agreement = min(ari(one.labels, other.labels) for one, other in combinations(free, 2))
        table.append([*np.mean(scores, axis=1), agreement, cluto_f(pages)])
    suggested, best, given, agreement, cluto = np.transpose(table)
    beside = f"TF-IDF + Direct, CLUTO's method, with k given {cluto.mean():.2f}"
    yield Finding("Pages: mean F on four corpora, 3 seeds", f"{suggested.mean():.3f}", beside, headline=True)
    yield Finding("Pages: F of the suggested level", each(suggested), f"CLUTO's method with k given: {each(cluto)}")
    yield Finding("Pages: mean F of the best level, picked with the classes", f"{best.mean():.3f}", each(best))
    yield Finding("Pages: mean F with k given", f"{given.mean():.3f}", each(given))
    yield Finding("Pages: the lowest ARI between two of three seeds", each(agreement))


def measure_meaning():
    if HAS_MEANING:
        table = [
            [(free := cluster(pages, meaning=meaning)).scores["F"], best_f(free, pages.labels), given.scores["F"]]
            for pages in (sample(load_corpus(name), 500) for name in CORPORA)
            for meaning in (True, None)
            for given in [cluster(pages, len(pages.classes), meaning=meaning)]
        ]
        ours, words = ("; ".join(f"{f:.3f}" for f in np.mean(table[n::2], axis=0)) for n in (0, 1))
        yield Finding(
            "With meaning, 500 pages of each of four corpora: F suggested; best; k given", ours, f"words alone {words}"
        )


def site(folder, depth):
    """A manual's pages with their sections as classes, less the sections of under six pages."""
    pages = read_documents(folder)
    links = {page.id: UP.search((folder / page.id).read_text(errors="replace")) for page in pages}
    parents = {id: os.path.normpath(Path(id).parent / (link[1] or link[2])) for id, link in links.items() if link}

    def trail(id):
        return [id] if parents.get(id, "index.html") == "index.html" else [*trail(parents[id]), id]

    sections = [trail(page.id)[:depth][-1] if depth else page.id.split("/")[0] for page in pages]
    sizes = Counter(section for section in sections if not section.startswith("_"))
    return replace(pages, labels=sections).select(n for n, section in enumerate(sections) if sizes[section] >= 6)


def measure_sites():
    for name, (folder, depth) in SITES.items():
        if (SHARE / folder).exists():
            result = cluster(pages := site(SHARE / folder, depth))
            scores = result.scores["F"], best_f(result, pages.labels), cluster(pages, len(pages.classes)).scores["F"]
            what = f"{name}, {len(pages):,} pages in {len(pages.classes)} sections: F suggested; best; k given"
            beside = f"CLUTO's method with k given {cluto_f(pages):.2f}"
            yield Finding(what, "; ".join(f"{value:.2f}" for value in scores), beside)


def measure_two_languages():
    books = [SHARE / "doc/debian-handbook/html" / language for language in ("en-US", "de-DE")]
    if HAS_MEANING and books[0].exists():
        english, german = (site(folder, 1) for folder in books)
        languages, scores = [0] * len(english) + [1] * len(german), []
        for meaning in (True, None):
            labels = cluster([*english, *german], meaning=meaning).labels
            scores.append(f"{ari(english.labels + german.labels, labels):.2f}; {ari(languages, labels):.2f}")
        what = "debian-handbook in English and German, with meaning: ARI with the chapters; with the languages"
        yield Finding(what, scores[0], f"words alone {scores[1]}")


def measure_hard_cases():
    news, chaos = load_corpus("news2013"), load_corpus("chaos2017")
    reefs = [page for page, query in zip(chaos, chaos.labels, strict=True) if "reef" in query.lower()]
    result = cluster([*news, *reefs])
    yield Finding(f"{len(reefs)} pages on reefs among news2013: F of their cluster; node", node_f(result, len(reefs)))

    articles = sorted({page.text for page in result.own if 6_000 < len(page.text) < 30_000})
    articles.sort(key=len)
    articles = articles[:: len(articles) // 70][:70]
    parts = cluster([text[n * len(text) // 5 : (n + 1) * len(text) // 5] for text in articles for n in range(5)])
    yield Finding("70 articles of news2013, each cut into 5: F of the best level", best_f(parts, np.arange(350) // 5))

    pages, scores = sample(replace(news, items=result.own[: len(news)]), 600), []
    for share in (0, 42, 49, 70):
        items = [replace(page, text=page.text[:200]) if n % 100 < share else page for n, page in enumerate(pages)]
        scores.append(f"{f_measure(pages.labels, cluster(items).labels):.2f}")
    yield Finding("600 pages of news2013, with 0%, 42%, 49% and 70% cut to 200 characters: F", ", ".join(scores))
