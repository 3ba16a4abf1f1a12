"""What a result's second use costs, beside clustering the same items again. The pages are read beforehand."""

import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import webclust
from benchmarks.harness import Finding, reference, seconds
from webclust.records import Corpus

NEW_SHARE = 0.02  # of the items, which are new at the second use


def collections() -> dict[str, Corpus]:
    titles = pd.read_csv(reference("short-texts/stackoverflow.tsv"), sep="\t", quoting=3)["text"]
    return {"manual pages": webclust.load_corpus("manual"), "question titles": webclust.cluster(titles[::2]).corpus}


def measure_speed_of_second_use() -> Iterator[Finding]:
    for kind, corpus in collections().items():
        whole = corpus.select(np.random.default_rng(0).permutation(len(corpus)).tolist())
        n_new = round(NEW_SHARE * len(whole))
        result = webclust.cluster(whole[n_new:])
        afresh = seconds(partial(webclust.cluster, whole))
        calls = {
            f"`predict` of {n_new} more": partial(result.predict, whole[:n_new]),
            f"`add` of {n_new} more": partial(result.add, whole[:n_new]),
            f"`update` with {n_new} new": partial(result.update, whole),
        }
        for call, work in calls.items():
            what = f"Time of {call} on a result of {len(result.corpus):,} {kind}, as a share of clustering all again"
            yield Finding(what, f"{seconds(work) / afresh:.2f}")


def measure_speed_of_a_wide_table() -> Iterator[Finding]:
    texts = webclust.load_corpus("wikipedia")[:60].to_frame()[["text"]]
    numbers = pd.DataFrame(np.random.default_rng(0).integers(100, size=(60, 3_000))).add_prefix("q")

    def round_trip(table: pd.DataFrame) -> None:
        with tempfile.TemporaryDirectory() as folder:
            webclust.cluster(table).save(folder)
            webclust.load(folder).rename(0, "Mine").save(folder)

    ratio = seconds(partial(round_trip, texts.join(numbers))) / seconds(partial(round_trip, texts))
    what = "Time to cluster, save, load, edit and save 60 texts with 3,000 further columns, against the texts alone"
    yield Finding(what, f"{ratio:.0f} times")
