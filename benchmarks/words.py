"""How well names fit their clusters, what naming costs, and manuals in five languages.

The manuals are Debian's packages. Install them, or unpack them with `dpkg -x` and name that folder in
WEBCLUST_DEBIAN_ROOT. One that is not there is left out.
"""

import os
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import Finding, reference, seconds
from webclust import cluster, load_corpus, read_documents
from webclust.nodes import grow
from webclust.topics.names import name_nodes

JUDGE = "sentence-transformers/all-MiniLM-L12-v2"  # a model that the product does not use
N_CLUSTERED = 800  # items of each corpus
N_JUDGED = 150
TUNED_ON = ("manual", "webkb", "news2013", "chaos2017", "wikipedia")
NOT_TUNED_ON = ("agnews", "search-snippets", "intents")

HELP = Path(os.environ.get("WEBCLUST_DEBIAN_ROOT", "/"), "usr/share/libreoffice/help")  # libreoffice-help-de and so on
TRANSLATIONS = {"German": "de", "French": "fr", "Russian": "ru", "Japanese": "ja"}
N_HELP_PAGES = 700


def sample_of(name):
    if name in NOT_TUNED_ON:
        table = pd.read_csv(reference(f"short-texts/{name}.tsv"), sep="\t", quoting=3)
        return table["text"].sample(N_CLUSTERED, random_state=0).tolist()
    corpus = load_corpus(name)
    return corpus.select(np.random.default_rng(0).permutation(len(corpus))[:N_CLUSTERED])


def top_words(documents, labels):
    """Each cluster's two heaviest words by class-based TF-IDF, which is how BERTopic describes a topic."""
    words = CountVectorizer(stop_words="english", min_df=2)
    counts = words.fit_transform(f"{item.title} {item.text}" for item in documents)
    by_cluster = np.array([np.ravel(counts[labels == label].sum(axis=0)) for label in range(labels.max() + 1)])
    mean_size = by_cluster.sum(axis=1).mean()
    weights = by_cluster * np.log1p(mean_size / np.maximum(by_cluster.sum(axis=0), 1))
    heaviest = np.argsort(-weights)[:, :2]
    return [", ".join(pair) for pair in words.get_feature_names_out()[heaviest]]


def measure_names():
    what = "Names: share of items that a sentence model files under their own cluster's name"
    if not find_spec("sentence_transformers"):
        yield Finding(what, "not measured: it needs sentence-transformers")
        return
    from sentence_transformers import SentenceTransformer

    judge = SentenceTransformer(JUDGE)
    judge.max_seq_length = 96
    embed = partial(judge.encode, normalize_embeddings=True, show_progress_bar=False)
    for name in TUNED_ON + NOT_TUNED_ON:
        result = cluster(sample_of(name))
        judged = np.flatnonzero(result.labels >= 0)[:N_JUDGED]
        items = embed([f"{result.own[n].title}. {result.own[n].text[:800]}" for n in judged])
        our_names = [result.names[number] for number in range(len(result.names))]
        scores = []
        for names in (our_names, top_words(result.own, result.labels)):
            filed_under = (items @ embed(names).T).argmax(axis=1)
            share = np.mean(filed_under == result.labels[judged])
            scores.append(f"{share:.2f}, {np.mean(list(map(len, names))):.0f} letters")
        corpus = f"{name} (not tuned on)" if name in NOT_TUNED_ON else name
        yield Finding(f"{what}, {corpus}", scores[0], f"two words by c-TF-IDF: {scores[1]}")


def measure_naming_speed():
    corpus = load_corpus("news2013")
    result = cluster(corpus)
    naming = seconds(partial(name_nodes, grow(result.levels), result.own))
    clustering = seconds(partial(cluster, corpus), 1)
    yield Finding("Naming every node of news2013's 3,072 pages: share of cluster()'s time", naming / clustering)


def measure_languages():
    what = f"{N_HELP_PAGES} pages of LibreOffice's help"
    english = HELP / "en-US/text"
    if not english.exists():
        yield Finding(what, "not measured: it needs Debian's packages libreoffice-help-*, or WEBCLUST_DEBIAN_ROOT")
        return
    files = sorted(path.relative_to(english) for path in english.rglob("*.html"))
    files = [file for file in files if file.parts[0] != "shared"]  # those pages belong to no one program
    files = [files[n] for n in np.random.default_rng(0).permutation(len(files))[:N_HELP_PAGES]]
    programs = [file.parts[0] for file in files]

    def run(folder):
        pages = replace(read_documents([HELP / folder / "text" / file for file in files]), labels=programs)
        results = [cluster(pages, random_state=seed) for seed in range(2)]
        return np.mean([result.scores["F"] for result in results]), results[0].languages

    in_english, _ = run("en-US")
    for language, code in TRANSLATIONS.items():
        if (HELP / code).exists():
            score, languages = run(code)
            where = f"{what} in {language} ({languages[code] / len(files):.0%} of them are translated)"
            yield Finding(f"{where}: F against the programs, 2 seeds", f"{score:.2f}", f"in English: {in_english:.2f}")
