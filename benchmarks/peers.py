"""What webclust is measured against: the script that most people first write, and BERTopic.

BERTopic is no dependency. To measure it, `pip install bertopic` into a copy of the environment.
"""

import time
import warnings
from importlib.util import find_spec
from pathlib import Path

from bs4 import BeautifulSoup


def soup_texts(folder):
    """The text of every file under a folder, the way most people first write it."""
    warnings.filterwarnings("ignore", module="bs4|benchmarks")
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return [BeautifulSoup(path.read_bytes(), "lxml").get_text(" ") for path in files]


def soup_clusters(folder, k):
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    return KMeans(k, n_init=10, random_state=0).fit_predict(TfidfVectorizer().fit_transform(soup_texts(folder)))


def bertopic_labels(texts):
    """BERTopic's defaults with MiniLM, and its outliers placed, which raises its scores."""
    from bertopic import BERTopic

    model = BERTopic()
    topics = model.fit_transform(texts)[0]
    return model.reduce_outliers(texts, topics) if -1 in topics and max(topics) >= 0 else topics


def measure_bertopic():
    """Both get the same documents, BERTopic's without their templates. Its first fit compiles, and is not timed."""
    from benchmarks.harness import Finding
    from benchmarks.snippets import sample
    from webclust import cluster, load_corpus
    from webclust.evaluation import score

    if not find_spec("bertopic"):
        return
    bertopic_labels([item.title for item in sample(load_corpus("wikipedia"), 200)])
    for name, metric in {"manual": "F", "news2013": "F", "chaos2017": "F", "wikipedia": "ARI"}.items():
        corpus = sample(load_corpus(name), 1_000)
        start, result, middle = time.process_time(), cluster(corpus), time.process_time()
        labels = bertopic_labels([f"{item.title}\n{item.text}" for item in result.own])
        speed, theirs = (time.process_time() - middle) / (middle - start), score(corpus.labels, labels)[metric]
        what, beside = f"{metric} on {len(corpus):,} of {name}", f"BERTopic {theirs:.2f}, in {speed:.0f} times the time"
        yield Finding(what, f"{result.scores[metric]:.2f}", beside, headline=name in ("manual", "wikipedia"))
