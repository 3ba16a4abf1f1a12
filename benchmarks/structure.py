"""Paper 4: accuracy of the default pipeline on four collections, and its cost beside tags, edges and a linear SVM."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Finding, peak_gigabytes, reference, seconds
from benchmarks.tree_formats import read_cslogs, read_inex
from webclust import load_corpus, read_trees
from webclust.records import Tree
from webclust.structure import RoughSetClassifier, StructureVectorizer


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
    sigmod = read_trees(reference("sigmod-record"))
    trees, folds = [tree.with_root("page") for tree in sigmod], RepeatedStratifiedKFold(n_repeats=4, random_state=0)
    scores = [cross_val_score(model(), trees, sigmod.labels, cv=folds).mean() for model in MODELS]
    yield _accuracy("sigmod-record, root tag masked", scores, 0.98)
    tasks = {
        "CSLOGS": ([read_cslogs(reference(f"cslogs/{name}.asc")) for name in ("us1924", "us2430")], 0.80),
        "INEX 2005": (
            [read_inex(reference(f"inex2005/inex05.{part}.elastic.tree")) for part in ("train", "test")],
            0.93,
        ),
    }
    for name, ((train, test), target) in tasks.items():
        scores = [model().fit(train.items, train.labels).score(test.items, test.labels) for model in MODELS]
        yield _accuracy(name, scores, target)


def measure_plos() -> Iterator[Finding]:
    plos = load_corpus("plos")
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
        beside = f"rough sets {rough:.3f}, decision tree {tree:.3f}"
        yield Finding(f"plos, {use}: rough sets' accuracy less a decision tree's", rough - tree, beside, at_least=0)
    yield Finding("plos, joint: rough sets' accuracy", rough, at_least=0.75)
    yield Finding("plos, joint: a linear SVM's accuracy", svm, at_least=0.88)


def measure_cost() -> Iterator[Finding]:
    train = read_inex(reference("inex2005/inex05.train.elastic.tree"))
    ours = seconds(lambda: by_structure().fit(train.items, train.labels))
    peer = seconds(lambda: plain_peer().fit(train.items, train.labels))
    beside = f"{ours:.2f} s against {peer:.2f} s"
    yield Finding("INEX 2005: mining and training, in times tags + edges + SVM", ours / peer, beside, at_most=20)
    yield Finding("INEX 2005: peak memory, GB", peak_gigabytes(), at_most=2)


def _accuracy(name: str, scores: list[float], target: float) -> Finding:
    ours, paper, peer = scores
    beside = f"the paper's settings {paper:.3f}; tags + edges + linear SVM {peer:.3f}"
    return Finding(f"{name}: accuracy from structure alone", ours, beside, at_least=target)
