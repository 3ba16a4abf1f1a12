"""The audit and `predict`: how many flags on real sites are right, and how many planted faults are found.

The manuals are Debian 12's, fetched with `apt-get download`. The verdicts on their flags, in flag_labels.tsv, are
model-labelled, from each flagged page's title and opening, or from the words in which it differs from its original.
A duplicate is right if deleting it would lose no more than dates, version numbers and such details. A flag without a
verdict counts as wrong.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import webclust
from benchmarks.harness import Finding
from webclust.records import Corpus, Document
from webclust.topics.flags import find_flags
from webclust.vectors import Vectorizer

# Each manual's package, and the folder of its pages under usr/share/doc.
MANUALS = {
    "Django": ("python-django-doc", "python-django-doc/html"),
    "SQLite": ("sqlite3-doc", "sqlite3"),
    "PostgreSQL": ("postgresql-doc-15", "postgresql-doc-15/html"),
    "Python": ("python3.11-doc", "python3.11/html"),
    "git": ("git-doc", "git-doc"),
    "Apache": ("apache2-doc", "apache2-doc/manual"),
    "scikit-learn": ("python-sklearn-doc", "python-sklearn-doc/html"),
    "SQLAlchemy": ("python-sqlalchemy-doc", "python-sqlalchemy-doc/html"),
    "CMake": ("cmake-doc", "cmake-data/html"),
    "Celery": ("python-celery-doc", "python-celery-doc/html"),
    "Scrapy": ("python-scrapy-doc", "python-scrapy-doc/html"),
    "Octave": ("octave-doc", "octave/octave.html"),
    "Debian handbook": ("debian-handbook", "debian-handbook/html/en-US"),
}
CRAWLS = ("news2013", "chaos2017", "webkb")
UNUSED_IN_DESIGN = ("Celery", "Scrapy", "Octave", "Debian handbook")
KINDS = {
    "duplicate": "near-duplicate",
    "error_page": "error or empty",
    "misfiled": "misfiled",
    "off_topic": "off-topic",
}
LABELS = Path(__file__).with_name("flag_labels.tsv")

# Where faults are planted, and the collection on another subject from which strays come.
FOREIGN = {"Django": "news2013", "Python": "news2013", "manual": "news2013", "webkb": "news2013", "news2013": "manual"}
SAMPLE_SIZE = 1_200
N_PLANTED = 30
N_STRAYS = 10
N_FOREIGN = 300


@cache
def site(name: str) -> Corpus:
    """A named corpus, or the HTML pages of a manual."""
    if name not in MANUALS:
        return webclust.load_corpus(name)
    package, pages = MANUALS[name]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True, capture_output=True)
        subprocess.run(["dpkg", "-x", next(Path(folder).glob("*.deb")), folder], check=True)
        root = Path(folder, "usr/share/doc", pages)
        for file in list(root.rglob("*")):
            if file.is_symlink() or (file.is_file() and file.suffix != ".html"):
                file.unlink()
        return webclust.load_corpus(root)


def sample(name: str) -> Corpus:
    corpus = site(name)
    return corpus.select(np.random.default_rng(0).permutation(len(corpus))[:SAMPLE_SIZE])


def flags_of(corpus: Corpus) -> pd.DataFrame:
    """The audit's flags, with a true or false column for each of KINDS. They do not depend on any clustering."""
    vectorizer = Vectorizer()
    vectors = vectorizer.fit_transform(corpus.items)
    flags = find_flags(corpus, vectorizer.own_, vectors, vectorizer)
    flags["duplicate"] = flags["duplicate_of"].notna()
    flags["off_topic"] &= ~flags["error_page"]
    return flags.set_axis([item.id for item in corpus])


def measure_real_flags() -> Iterator[Finding]:
    labels = pd.read_csv(LABELS, sep="\t")
    right = set(labels[labels["is_right"]][["site", "flag", "id"]].itertuples(index=False, name=None))
    rows = []
    shares = {}
    for name in (*MANUALS, *CRAWLS):
        flags = flags_of(site(name))
        shares[name] = flags[["misfiled", "off_topic", "error_page"]].any(axis=1).mean()
        for kind in KINDS:
            rows += [(name, kind, (name, kind, id) in right) for id in flags.index[flags[kind]]]
    verdicts = pd.DataFrame(rows, columns=["site", "kind", "is_right"])
    for kind, words in KINDS.items():
        raised = verdicts[verdicts["kind"] == kind]
        unused = raised[raised["site"].isin(UNUSED_IN_DESIGN)]
        yield Finding(
            f"The audit's “{words}” flags that are right, on {len(shares)} real manuals and crawls (model-labelled)",
            f"{raised['is_right'].sum()} of {len(raised)}",
            f"{unused['is_right'].sum()} of {len(unused)} on the manuals that were not used to design the flags",
        )
    worst = max(MANUALS, key=shares.__getitem__)
    yield Finding(
        f"Pages called misfiled, off-topic or errors, in the most flagged of {len(MANUALS)} well-kept manuals",
        f"{shares[worst]:.1%}",
        f"that is {worst}'s; {sum(not shares[name] for name in MANUALS)} of them have none",
    )


def near_copy(page: Document, random: np.random.Generator) -> Document:
    """The page under a longer title, with one word in thirty dropped and a line added."""
    lines = [" ".join(word for word in line.split() if random.random() > 1 / 30) for line in page.text.split("\n")]
    return Document(f"copy of {page.id}", f"{page.title} (print)", "\n".join([*lines, "Last updated on Monday"]))


def planted_faults_found(pages: Corpus, foreign: Corpus) -> dict[str, float]:
    """Move the first pages to other sections, copy the next, and add strays of one topic. What share is found?"""
    random = np.random.default_rng(0)
    labels = list(pages.labels or ())
    for position in range(N_PLANTED):
        labels[position] = str(random.choice([name for name in pages.classes if name != labels[position]]))
    copied = range(N_PLANTED, 2 * N_PLANTED)
    copies = [near_copy(pages[position], random) for position in copied]
    first_class = [str(label) for label in foreign.labels or ()][:1]
    strays = list(foreign.keep_classes(first_class)[:N_STRAYS])
    items = [replace(item, id=f"{n}.html") for n, item in enumerate([*pages, *copies, *strays])]
    flags = flags_of(Corpus(items, [*labels, *(labels[position] for position in copied), *[None] * N_STRAYS]))
    return {
        "Planted near-copies that the audit finds": flags["duplicate"].iloc[len(pages) : -N_STRAYS].mean(),
        "Pages planted in a wrong section that the audit finds": flags["misfiled"].iloc[:N_PLANTED].mean(),
        "Planted pages on another subject that the audit finds": flags["off_topic"].iloc[-N_STRAYS:].mean(),
    }


def placed_and_refused(own: Corpus, foreign: Corpus, what: str) -> dict[str, float]:
    """Cluster four fifths of a collection, and ask where the other fifth and some foreign items belong."""
    cut = len(own) * 4 // 5
    result = webclust.cluster(own[:cut])
    return {
        f"New {what} of the same collection that `predict` places": (result.predict(own[cut:]) >= 0).mean(),
        f"New {what} on other subjects that `predict` refuses": (result.predict(foreign[:N_FOREIGN]) < 0).mean(),
    }


def means(shares: dict[str, dict[str, float]]) -> Iterator[Finding]:
    """Each measure's mean over the collections, beside its value in each."""
    for what, by_collection in pd.DataFrame(shares).iterrows():
        each = ", ".join(f"{name} {share:.0%}" for name, share in by_collection.items())
        yield Finding(str(what), f"{by_collection.mean():.0%}", each)


def measure_planted_faults() -> Iterator[Finding]:
    yield from means({name: planted_faults_found(sample(name), sample(other)) for name, other in FOREIGN.items()})


def measure_predict() -> Iterator[Finding]:
    pairs = {"manual": "news2013", "webkb": "news2013", "news2013": "manual"}
    yield from means({name: placed_and_refused(sample(name), sample(other), "pages") for name, other in pairs.items()})
    headlines = site("headlines")
    headlines = headlines.select(np.random.default_rng(0).permutation(len(headlines)))
    shares = {}
    for subject in headlines.classes:
        others = headlines.keep_classes(set(headlines.classes) - {subject})
        shares[subject] = placed_and_refused(headlines.keep_classes([subject]), others, "Chinese headlines")
    yield from means(shares)
