"""Adding to a result and auditing it, on real pages in which faults are planted.

Each collection is a seeded sample of at most 1,200 pages. Foreign pages come from a collection on another subject.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import webclust
from benchmarks.harness import Finding
from webclust.records import Corpus, Document

FOREIGN = {"news2013": "manual", "chaos2017": "manual", "webkb": "news2013", "manual": "news2013"}
N_PLANTED, N_STRAYS, N_FOREIGN = 30, 10, 200


def sample(name: str, size: int = 1_200) -> Corpus:
    corpus = webclust.load_corpus(name)
    return corpus.select(np.random.default_rng(0).permutation(len(corpus))[:size])


def near_copy(page: Document, random: np.random.Generator) -> Document:
    """The page under another title, with one word in thirty dropped and a line added."""
    lines = [" ".join(word for word in line.split() if random.random() > 1 / 30) for line in page.text.split("\n")]
    return Document(f"copy of {page.id}", f"{page.title} (print)", "\n".join([*lines, "Last updated on Monday"]))


def placing(pages: Corpus, foreign: Corpus) -> dict[str, float]:
    cut = len(pages) * 4 // 5
    result = webclust.cluster(pages[:cut])
    return {
        "`predict`: held-out pages that are placed": np.mean(result.predict(pages[cut:]) >= 0),
        "`predict`: foreign pages that are refused": np.mean(result.predict(foreign[:N_FOREIGN]) < 0),
    }


def auditing(pages: Corpus, foreign: Corpus) -> dict[str, float]:
    random, n = np.random.default_rng(0), len(pages)
    moved, copied = np.arange(N_PLANTED), np.arange(N_PLANTED, 2 * N_PLANTED)
    labels = list(pages.labels)
    for position in moved:
        labels[position] = random.choice([name for name in pages.classes if name != labels[position]])
    strays = list(foreign.keep_classes([foreign.labels[0]])[:N_STRAYS])  # of one topic, so that they arrive together
    items = [*pages, *(near_copy(pages[position], random) for position in copied), *strays]
    labels += [labels[position] for position in copied] + [None] * N_STRAYS
    table = webclust.cluster(Corpus([replace(item, id=str(i)) for i, item in enumerate(items)], labels)).audit()
    return {
        "`audit`: planted near-copies that are found": table["duplicate_of"][n : n + N_PLANTED].notna().mean(),
        "`audit`: planted misfiled pages that are found": table["misfiled"][:N_PLANTED].mean(),
        "`audit`: other pages called misfiled": table["misfiled"][N_PLANTED:n].mean(),
        "`audit`: ten strays of one topic that are found": table["off_topic"][-N_STRAYS:].mean(),
        "`audit`: other pages called off-topic": table["off_topic"][:n].mean(),
    }


def measure_planted_faults() -> Iterator[Finding]:
    shares = {}
    for name, other in FOREIGN.items():
        pages, foreign = sample(name), sample(other)
        shares[name] = placing(pages, foreign) | auditing(pages, foreign)
    for what in shares["manual"]:
        each = ", ".join(f"{name} {found[what]:.0%}" for name, found in shares.items())
        yield Finding(what, f"{np.mean([found[what] for found in shares.values()]):.0%}", each)
