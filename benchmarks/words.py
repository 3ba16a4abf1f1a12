"""How well names fit their clusters, what naming costs, and one manual in five languages."""

import os
import re
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import Finding, seconds
from webclust import cluster, load_corpus, read_documents
from webclust.evaluation import f_measure
from webclust.nodes import grow
from webclust.text import find_template, get_language
from webclust.text.languages import WORD
from webclust.topics.names import name_nodes

JUDGE = "sentence-transformers/all-MiniLM-L12-v2"  # a model that the product does not use
JUDGED = 150  # items of each corpus
HANDBOOK = Path(os.environ.get("WEBCLUST_DEBIAN_ROOT", "/"), "usr/share/doc/debian-handbook/html")
TRANSLATIONS = {"German": "de-DE", "French": "fr-FR", "Russian": "ru-RU", "Japanese": "ja-JP"}


def own_text(corpus):
    return list(map(find_template(corpus.items).strip, corpus))


def top_words(documents, labels):
    """Each cluster's two heaviest words by class-based TF-IDF, which is how BERTopic describes a topic."""
    words = CountVectorizer(stop_words="english", min_df=2)
    counts = words.fit_transform(f"{item.title} {item.text}" for item in documents)
    sums = np.array([np.ravel(counts[labels == label].sum(axis=0)) for label in range(labels.max() + 1)])
    weights = sums * np.log1p(sums.sum(axis=1).mean() / np.maximum(sums.sum(axis=0), 1))
    return [", ".join(pair) for pair in words.get_feature_names_out()[np.argsort(-weights)[:, :2]]]


def measure_names():
    what = "Names: share of items that a sentence model files under their own cluster's name"
    if not find_spec("sentence_transformers"):
        yield Finding(what, "not measured: it needs sentence-transformers")
        return
    from sentence_transformers import SentenceTransformer

    judge = SentenceTransformer(JUDGE)
    judge.max_seq_length = 96
    embed = partial(judge.encode, normalize_embeddings=True, show_progress_bar=False)
    for name in ("manual", "webkb", "news2013", "chaos2017", "wikipedia"):
        corpus = load_corpus(name)
        corpus = corpus.select(np.random.default_rng(0).permutation(len(corpus))[:1200])
        result, documents = cluster(corpus), own_text(corpus)
        sample = np.flatnonzero(result.labels >= 0)[:JUDGED]
        items = embed([f"{documents[n].title}. {documents[n].text[:800]}" for n in sample])
        scores = []
        for names in ([result.names[n] for n in range(len(result.names))], top_words(documents, result.labels)):
            filed = (items @ embed(names).T).argmax(axis=1)
            scores.append(
                f"{np.mean(filed == result.labels[sample]):.2f}, {np.mean(list(map(len, names))):.0f} letters"
            )
        yield Finding(f"{what}, {name}", scores[0], f"two words by c-TF-IDF: {scores[1]}")


def measure_naming_time():
    corpus = load_corpus("news2013")
    levels, documents = cluster(corpus).levels, own_text(corpus)
    naming = seconds(partial(name_nodes, grow(levels), documents))
    yield Finding(
        "Naming every node of news2013: share of cluster()'s time", naming / seconds(lambda: cluster(corpus), 1)
    )


def measure_languages():
    what = "The Debian Administrator's Handbook"
    if not HANDBOOK.exists():
        yield Finding(what, "not measured: it needs Debian's package debian-handbook, or WEBCLUST_DEBIAN_ROOT")
        return
    numbers = {page.id: re.search(r"\b(\d+|[AB])\.", page.title) for page in read_documents(HANDBOOK / "en-US")}
    chapters = {id: number[1] for id, number in numbers.items() if number}
    sizes = Counter(chapters.values())

    def run(folder):
        pages = read_documents(HANDBOOK / folder)
        pages = pages.select(n for n, page in enumerate(pages) if sizes[chapters.get(page.id)] >= 5)
        results = [cluster(pages, random_state=seed) for seed in range(3)]
        return np.mean([f_measure([chapters[page.id] for page in pages], r.labels) for r in results]), results[0]

    english, ends = run("en-US")[0], []
    for language, folder in TRANSLATIONS.items():
        value, result = run(folder)
        share = result.languages[folder[:2]] / len(result.labels)
        where = f"{what} in {language} ({share:.0%} of the pages; the rest are in English)"
        yield Finding(f"{where}: F against its chapters, 3 seeds", value, f"in English: {english:.2f}")
        names = [WORD.findall(node.name.lower()) for node in result.root.walk()]
        ends += [not get_language(folder).stop_words.isdisjoint([words[0], words[-1]]) for words in names]
    yield Finding(f"{what}, translated: names with a stop word at either end", f"{sum(ends)} of {len(ends)}")
