"""Clustering some of a result's items again: one cluster's members, or those in no cluster."""

from collections.abc import Sequence

import numpy as np

from webclust.checks import Between, check_value
from webclust.clustering.labels import by_size, closest, without_small
from webclust.errors import InputError
from webclust.nodes import Node
from webclust.topics.items import Items

FITTING_SHARE = 0.25  # a name fits a part if this share of its items use a word of the name,
CLEAR_LEAD = 3  # and that is this many times the share in any other part
MOST_OF_IT = 0.8  # a part with this share of the items is still the cluster that was named


def parts_of(items: Items, members: np.ndarray, k: int | None, what: str) -> list[list[int]]:
    """The members in k parts, or in as many as they show but at least two, largest first. None is left out."""
    check_value("The number of parts", k, Between(2, optional=True))
    _check_variety(items, members, k or 2, what)
    labels = items.levels_of(members, k)[0]
    if labels.max() < 1 and not k:
        labels = items.levels_of(members, 2)[0]
    rows = items.vectors[members]
    nearest, _ = closest(rows, rows, labels)
    return _groups(members, by_size(np.where(labels < 0, nearest.clip(0), labels)))


def topics_among(items: Items, unclustered: np.ndarray, k: int | None) -> list[list[int]]:
    """Groups of unclustered items that share a topic, largest first: k of them, or as many as there are."""
    check_value("The number of topics", k, Between(1, optional=True))
    if not len(unclustered):
        raise InputError("Every item is in a cluster, so there are none to look among.")
    members = items.without_error_pages(unclustered)
    if k:
        _check_variety(items, members, k, "the unclustered")
        return _groups(members, by_size(items.levels_of(members, k)[0]))
    if len(members) < 2:
        return []
    return _groups(members, without_small(items.levels_of(members)[0], 2))


def hand_down(name: str, parts: Sequence[Sequence[int]], root: Node, level: int, items: Items) -> tuple[Node, set[int]]:
    """The tree after a split, with the name that the user gave the whole, and the parts that now bear it.

    It goes to the part that it fits. If it fits none alone, it stands before each one's own: "Pets: cat", "Pets: dog".
    """
    labels = root.levels()[level]
    ids = [int(labels[part[0]]) for part in parts]
    heir = _heir(items, name, parts)
    if heir is not None:
        # A broader topic that was made of the whole has the name too, and now needs another.
        namesakes = {node.id: "" for node in root.walk() if node.name == name and parts[0][0] in node.members}
        return root.named(namesakes | {ids[heir]: name}), {ids[heir]}
    root = items.named(root)
    return root.named({node.id: f"{name}: {node.name}" for node in root.walk() if node.id in ids}), set(ids)


def _heir(items: Items, name: str, parts: Sequence[Sequence[int]]) -> int | None:
    """Which part of a split cluster the name that the user gave it still fits, if any does.

    That is the part that uses the name's words far more than the others do or, failing that, one that is nearly all.
    """
    uses = items.use_words_of(name)
    shares = np.array([uses[part].mean() for part in parts])
    runner_up, best = np.sort([0, *shares])[-2:]
    if best >= FITTING_SHARE and best >= CLEAR_LEAD * runner_up:
        return int(shares.argmax())
    return 0 if len(parts[0]) >= MOST_OF_IT * sum(map(len, parts)) else None


def _check_variety(items: Items, members: np.ndarray, n_parts: int, what: str) -> None:
    n_different = items.count_different(members)
    if n_parts > n_different:
        raise InputError(f"Cannot split {what} in {n_parts}: too few of its items differ, only {n_different}.")


def _groups(members: np.ndarray, labels: np.ndarray) -> list[list[int]]:
    return [members[labels == label].tolist() for label in range(labels.max() + 1)]
