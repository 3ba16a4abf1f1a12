"""What notebook 04 needs to train and test fairly on any collection of trees."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations, compress, islice
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold

from webclust.errors import InputError
from webclust.records import Corpus, Document, Skipped, Tree
from webclust.structure.features import NO_WORDS, NothingFrequentError

PILES = 4  # one is tested at a time, so a split is 3 to 1 as in the paper
Split = tuple[Corpus[Tree], Corpus[Tree]]

# The paper's feeds.
FEED_CLASSES = 5
TRAINING_ITEMS = 30  # in each class
TEST_ITEMS = 10
MINOR_ELEMENTS = ("image", "link", "copyright", "guid")

_CODE = re.compile(r"(?<![!-~])[!-~]*?(?:\d|://)[!-~]*")  # a run of visible ASCII with a digit or an address in it
_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\s\u4e00-\u9fff]+")  # a Chinese word has about two characters


def usable(corpus: Corpus[Tree], most: int | None, mask_root: bool, seed: int) -> Corpus[Tree]:
    """A sample of at most `most` trees, without classes too small for every pile to have one.

    Its `groups` are the files, or the single trees where some class has too few files to deal.
    """
    sample = corpus.select(np.sort(np.random.default_rng(seed).permutation(len(corpus))[:most]))
    labels = sample.labels or [None] * len(sample)
    class_sizes = Counter(labels)
    is_usable = np.array([bool(label) and class_sizes[label] >= PILES for label in labels], dtype=bool)
    data = sample.select(np.flatnonzero(is_usable))
    if len(data.classes) < 2:
        raise InputError(f"Two classes of at least {PILES} trees are needed. Put each in a sub-folder of its own.")
    skipped = [Skipped(tree.id, "no class, or too small a one") for tree in compress(sample, ~is_usable)]

    class_and_file = set(zip(data.labels or [], data.groups or [], strict=False))
    files_in_class = Counter(label for label, _ in class_and_file)
    has_enough_files = min(files_in_class.values(), default=0) >= PILES
    return replace(
        data,
        items=[tree.with_root("root") for tree in data] if mask_root else data.items,
        groups=data.groups if has_enough_files else [str(number) for number in range(len(data))],
        skipped=[*data.skipped, *skipped],
    )


def without_codes(data: Corpus[Tree]) -> Corpus[Tree]:
    """The same shapes, with only prose for text: no attribute's value, no address, and no word with a digit in it.

    Otherwise an id such as "g002" would tell a classifier that reads only the words that there is a second figure.
    """
    trees = []
    for tree in data:
        nodes = zip(tree.labels, tree.texts, strict=True)
        texts = ["" if label.startswith("@") else _CODE.sub("", text).strip() for label, text in nodes]
        trees.append(replace(tree, texts=tuple(texts)))
    return replace(data, items=trees)


def thinned(data: Corpus[Tree], n_words: int, seed: int) -> Corpus[Tree]:
    """The same shapes, in each of which at most `n_words` words, drawn at random, stay where they were."""
    random = np.random.default_rng(seed)
    trees = []
    for tree in data:
        words_by_node = [_WORD.findall(text) for text in tree.texts]
        n_all = sum(map(len, words_by_node))
        is_kept = iter((random.permutation(n_all) < n_words).tolist())
        texts = [" ".join(compress(words, islice(is_kept, len(words)))) for words in words_by_node]
        trees.append(tree if n_all <= n_words else replace(tree, texts=tuple(texts)))
    return replace(data, items=trees)


def deal(data: Corpus[Tree], n_splits: int, seed: int) -> list[Split]:
    """(train, test) pairs. The groups are dealt into piles with a like mix of classes, and each is the test in turn."""
    splits: list[Split] = []
    while len(splits) < n_splits:
        dealer = StratifiedGroupKFold(PILES, shuffle=True, random_state=seed + len(splits))
        for train, test in dealer.split(data.items, data.labels, data.groups):
            splits.append((data.select(train), data.select(test)))
    return splits[:n_splits]


def tables(features: Mapping[str, Any], train: Corpus[Tree], test: Corpus[Tree], left_out: dict) -> Iterator[tuple]:
    """For each set of `features`: its name, the training rows and the test rows.

    If no subtree is frequent the rows are blank. Where no rows can be made, `left_out` gets the reason.
    """
    for name, maker in features.items():
        try:
            yield name, *_rows(maker, train, test)
        except NothingFrequentError:
            yield name, np.zeros((len(train), 1)), np.zeros((len(test), 1))
        except InputError as error:
            left_out[name] = str(error)


def _rows(maker: Any, train: Corpus[Tree], test: Corpus[Tree]) -> tuple[Any, Any]:
    """The rows of both sides, from a vectorizer fitted to `train` alone, or from a function of the two sides' text."""
    if not callable(maker):
        fitted = clone(maker)
        return fitted.fit_transform(train.items, train.labels), fitted.transform(test.items)
    if not any(tree.text for tree in train):
        raise InputError(NO_WORDS)
    train_rows, test_rows = maker(train, test)
    if not train_rows.shape[1]:
        raise InputError(NO_WORDS)
    return train_rows, test_rows


def draw_feed(news: Corpus[Document], per_item: int, strength: float, seed: int) -> Split:
    """Generated feed items of real headlines: 30 to train on and 10 to test, for each of the first five classes.

    Each class has a habit, a pair of minor elements. An item has its own class's with the chance `strength`, and
    otherwise any class's. The words depend on the seed alone.
    """
    random = np.random.default_rng(seed)
    topics = news.classes[:FEED_CLASSES]
    n_items = TRAINING_ITEMS + TEST_ITEMS
    headlines_by_topic = [[item.title or item.text[:200] for item in news.keep_classes([topic])] for topic in topics]
    if len(topics) < 2 or min(map(len, headlines_by_topic)) < n_items * per_item:
        raise InputError(f"feed_corpus needs two or more classes, with {n_items * per_item} documents in each.")
    habits = list(combinations(MINOR_ELEMENTS, 2))[: len(topics)]
    items = []
    for own_habit, headlines in zip(habits, headlines_by_topic, strict=True):
        for title, *rest in random.choice(headlines, (n_items, per_item), replace=False).tolist():
            any_habit = habits[random.integers(len(habits))]
            habit = own_habit if random.random() < strength else any_habit
            labels = ("item", "title", "description", *habit)
            items.append(Tree("", labels, parents=(-1, 0, 0, 0, 0), texts=("", title, " ".join(rest), "", "")))
    feed = Corpus(items, np.repeat(topics, n_items).tolist())
    is_test = np.arange(len(items)) % n_items >= TRAINING_ITEMS
    return feed.select(np.flatnonzero(~is_test)), feed.select(np.flatnonzero(is_test))
