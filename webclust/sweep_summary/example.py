"""A small sweep on generated pages, for notebook 05 to read when it is given none."""

from itertools import product

import numpy as np
import pandas as pd

from webclust.evaluation import claims_frame, judge, score
from webclust.runner.summary import Sweep

N_TOPICS = 4
PAGES_A_TOPIC = 30
WORDS_A_TOPIC = 25
N_COMMON_WORDS = 10
TOPIC_SHARE = 0.3  # of a page's words; the rest are common words
N_SAMPLES = 8


def example_sweep() -> Sweep:
    """A sweep is a loop over a grid, and two tables stacked under the names of the runs."""
    settings = {}
    results = {}
    claims = {}
    for n_clusters, n_words in product([2, 3, 4, 5], [3, 7, 11]):
        run = f"{n_clusters}-{n_words}"
        settings[run] = {"clusters": str(n_clusters), "words": str(n_words)}
        results[run] = _scores(n_clusters, n_words)
        f = results[run].query("metric == 'F'").pivot(index="seed", columns="method", values="value")
        claims[run] = claims_frame([judge("TF-IDF beats TF", f["TF-IDF"] - f["TF"], "F, over fresh pages", family=1)])
    swept = pd.DataFrame.from_dict(settings, orient="index")
    return Sweep(
        notebook="an example",
        settings=swept,
        results=swept.join(pd.concat(results).droplevel(1)),
        claims=swept.join(pd.concat(claims).droplevel(1)),
        failures={},
        corpus="generated pages",
    )


def _scores(n_clusters: int, n_words: int) -> pd.DataFrame:
    """One run: cluster fresh pages of `n_words` words, under three weightings, and score the clusters by topic."""
    from webclust.clustering import DirectClustering  # slow to load, and a real sweep does not need it

    topics = np.repeat(range(N_TOPICS), PAGES_A_TOPIC)
    chances = _word_chances()[topics]
    rows = []
    for seed in range(N_SAMPLES):
        counts = np.random.default_rng(seed).multinomial(n_words, chances)
        weightings = {"TF-IDF": (counts, "idf"), "TF": (counts, "none"), "binary": (np.sign(counts), "none")}
        for method, (vectors, column_model) in weightings.items():
            labels = DirectClustering(n_clusters, column_model=column_model, random_state=seed).fit_predict(vectors)
            scores = score(topics, labels)
            rows += [(method, metric, scores[metric], seed) for metric in ("F", "NMI")]
    return pd.DataFrame(rows, columns=["method", "metric", "value", "seed"])


def _word_chances() -> np.ndarray:
    """For each topic, the chance of each word. Its own words are equally likely; common ones follow Zipf's law."""
    own_words = np.repeat(np.eye(N_TOPICS), WORDS_A_TOPIC, axis=1) / WORDS_A_TOPIC
    zipf = 1 / np.arange(1, N_COMMON_WORDS + 1)
    common_words = np.tile(zipf / zipf.sum(), (N_TOPICS, 1))
    return np.hstack([TOPIC_SHARE * own_words, (1 - TOPIC_SHARE) * common_words])
