"""Paper 4: accuracy of the default pipeline on four collections, and its cost beside tags, edges and a linear SVM."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Finding, seconds
from webclust import load_corpus
from webclust.records import Corpus, Tree
from webclust.structure import RoughSetClassifier, StructureVectorizer
from webclust.structure.experiment import without_codes


def by_structure() -> Pipeline:
    return make_pipeline(StructureVectorizer(use="structure"), RoughSetClassifier())


def as_in_paper() -> Pipeline:
    return make_pipeline(StructureVectorizer.paper(use="structure"), RoughSetClassifier.paper())


def tags_and_edges(tree: Tree) -> list[str]:
    edges = (f"{tree.labels[parent]}/{tag}" for tag, parent in zip(tree.labels[1:], tree.parents[1:], strict=True))
    return [*tree.labels, *edges]


def plain_peer() -> Pipeline:
    return make_pipeline(TfidfVectorizer(analyzer=tags_and_edges), LinearSVC())  # unit rows make the SVM quickest


MODELS = by_structure, as_in_paper, plain_peer


def measure_structure_alone() -> Iterator[Finding]:
    sigmod, folds = load_corpus("sigmod-record"), RepeatedStratifiedKFold(n_repeats=4, random_state=0)
    scores = [cross_val_score(model(), sigmod.items, sigmod.labels, cv=folds).mean() for model in MODELS]
    yield _accuracy("sigmod-record, root tag masked", scores)
    for name, (train, test) in {
        "CSLOGS": _published_split("cslogs"),
        "INEX 2005": _published_split("inex2005"),
    }.items():
        scores = [model().fit(train.items, train.labels).score(test.items, test.labels) for model in MODELS]
        yield _accuracy(name, scores, headline=name == "INEX 2005")


def measure_plos() -> Iterator[Finding]:
    plos = without_codes(load_corpus("plos"))
    splitters = (StratifiedGroupKFold(5, shuffle=True, random_state=seed) for seed in range(3))
    splits = [split for splitter in splitters for split in splitter.split(plos.items, plos.labels, plos.groups)]
    classifiers = RoughSetClassifier(), DecisionTreeClassifier(random_state=0), LinearSVC()
    for use in ("structure", "content", "joint"):
        scores = []
        for train, test in (map(plos.select, split) for split in splits):
            vectorizer = StructureVectorizer(use=use)
            rows, new_rows = vectorizer.fit_transform(train, train.labels), vectorizer.transform(test)
            scores.append([clone(model).fit(rows, train.labels).score(new_rows, test.labels) for model in classifiers])
        rough, tree, svm = np.mean(scores, axis=0).tolist()
        beside = f"on the same features, a decision tree {tree:.3f}; a linear SVM {svm:.3f}"
        yield Finding(f"Rough set rules on PLOS article sections: accuracy from {use} features", f"{rough:.3f}", beside)


def measure_training_speed() -> Iterator[Finding]:
    train, _ = _published_split("inex2005")
    ours = seconds(lambda: by_structure().fit(train.items, train.labels))
    peer = seconds(lambda: plain_peer().fit(train.items, train.labels))
    what = "Mining subtrees and learning rules on 4,820 INEX 2005 trees: time over that of tags + edges + linear SVM"
    yield Finding(what, f"{ours / peer:.1f}")


def measure_pipeline_speed() -> Iterator[Finding]:
    """The default pipeline, words and subtrees, beside a random forest on the text, from fresh trees to predictions."""
    plos = load_corpus("plos")

    def ours() -> None:
        trees = [replace(tree, id=f"{tree.id} {next(runs)}") for tree in plos]  # so that no words are remembered
        make_pipeline(StructureVectorizer(), RoughSetClassifier()).fit(trees, plos.labels).predict(trees)

    def peer() -> None:
        texts = [tree.text for tree in plos]
        make_pipeline(TfidfVectorizer(), RandomForestClassifier(random_state=0)).fit(texts, plos.labels).predict(texts)

    runs = count()
    what = "Rules from the words and subtrees of 344 article sections: time over that of TF-IDF + random forest"
    yield Finding(what, f"{seconds(ours) / seconds(peer):.1f}")


def _published_split(name: str) -> list[Corpus[Tree]]:
    corpus = load_corpus(name)
    return [corpus.select(np.flatnonzero(np.array(corpus.columns["part"]) == side)) for side in ("train", "test")]


def _accuracy(name: str, scores: list[float], headline: bool = False) -> Finding:
    ours, paper, peer = scores
    beside = f"the paper's settings {paper:.3f}; tags + edges + linear SVM {peer:.3f}"
    return Finding(
        f"Rough set rules on {name}: accuracy from structure alone", f"{ours:.3f}", beside, headline=headline
    )
