"""What notebook 04 needs to train and test fairly on any collection of trees."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold

from webclust.errors import InputError
from webclust.records import Corpus, Document, Skipped, Tree
from webclust.structure.features import NO_WORDS, NothingFrequentError

PILES = 4
Split = tuple[Corpus[Tree], Corpus[Tree]]


def usable(corpus: Corpus[Tree], most: int | None, mask_root: bool, seed: int) -> Corpus[Tree]:
    """A sample of the trees, without classes too small for every pile to have one.

    Its `groups` are the files, or the single trees where some class has too few files to deal.
    """
    data = corpus.select(np.sort(np.random.default_rng(seed).permutation(len(corpus))[:most]))
    labels = data.labels or []
    sizes = Counter(filter(None, labels))
    few = [tree.id for tree, label in zip(data, labels, strict=False) if sizes[label or ""] < PILES]
    data = data.select(i for i, label in enumerate(labels) if sizes[label or ""] >= PILES)
    if len(data.classes) < 2:
        raise InputError(f"Two classes of at least {PILES} trees are needed. Put each in a sub-folder of its own.")
    files = Counter(label for label, _ in set(zip(data.labels or [], data.groups or [], strict=False)))
    return replace(
        data,
        items=[tree.with_root("root") for tree in data] if mask_root else data.items,
        groups=data.groups if min(files.values(), default=0) >= PILES else list(map(str, range(len(data)))),
        skipped=[*data.skipped, *(Skipped(id, "no class, or too small a one") for id in few)],
    )


def deal(data: Corpus[Tree], n_splits: int, seed: int) -> list[Split]:
    """(train, test) pairs. The groups are dealt into piles with a like mix of classes, and each is the test in turn."""
    dealers = (StratifiedGroupKFold(PILES, shuffle=True, random_state=seed + n) for n in range(0, n_splits, PILES))
    sides = [split for dealer in dealers for split in dealer.split(data.items, data.labels, data.groups)]
    return [(data.select(train), data.select(test)) for train, test in sides[:n_splits]]


def tables(features: Mapping[str, Any], train: Corpus[Tree], test: Corpus[Tree], left_out: dict) -> Iterator[tuple]:
    """Each name with the rows of both sides, from a vectorizer fitted to `train` alone or a function of the two.

    If no subtree is frequent the rows are blank. Where none can be made, `left_out` gets the reason.
    """
    for name, maker in features.items():
        try:
            if not callable(maker):
                fitted = clone(maker)
                yield name, fitted.fit_transform(train.items, train.labels), fitted.transform(test.items)
            elif any(tree.text for tree in train) and (sides := maker(train, test))[0].shape[1]:
                yield name, *sides
            else:
                raise InputError(NO_WORDS)
        except NothingFrequentError:
            yield name, np.zeros((len(train), 1)), np.zeros((len(test), 1))
        except InputError as error:
            left_out[name] = str(error)


def draw_feed(news: Corpus[Document], per_item: int, strength: float, seed: int) -> Split:
    """Generated feed items of real headlines: 30 to train on and 10 to test, for each of the first five classes.

    Each class has a habit, a pair of minor elements. An item has its own class's with the chance `strength`, and
    otherwise any class's. The words depend on the seed alone.
    """
    random, items, topics = np.random.default_rng(seed), [], news.classes[:5]
    pools = [[item.title or item.text[:200] for item in news.keep_classes([topic])] for topic in topics]
    if len(pools) < 2 or min(map(len, pools)) < 40 * per_item:
        raise InputError(f"feed_corpus needs two or more classes, with {40 * per_item} documents in each.")
    habits = list(combinations(["image", "link", "copyright", "guid"], 2))[: len(pools)]
    for own_habit, pool in zip(habits, pools, strict=True):
        for title, *rest in random.choice(pool, (40, per_item), replace=False).tolist():
            any_habit = habits[random.integers(len(habits))]
            tags = ("item", "title", "description", *(own_habit if random.random() < strength else any_habit))
            items.append(Tree("", tags, (-1, 0, 0, 0, 0), ("", title, " ".join(rest), "", "")))
    feed, is_test = Corpus(items, np.repeat(topics, 40).tolist()), np.arange(len(items)) % 40 >= 30
    return feed.select(np.flatnonzero(~is_test)), feed.select(np.flatnonzero(is_test))
