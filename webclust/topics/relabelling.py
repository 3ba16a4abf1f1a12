"""From the labels in an edited table to corrections of the tree.

Another topic's name moves an item, a new name makes a topic, and a topic whose rows all have a new name is renamed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from webclust.errors import counted
from webclust.nodes import NO_CLUSTER, Node
from webclust.topics import tree_edits
from webclust.topics.spreadsheet import Sheet, refusal

_MOST_EXAMPLES = 8


@dataclass
class Corrections:
    """What the labels ask for, by cluster number and item position. They are made in this order."""

    renames: dict[int, str] = field(default_factory=dict)
    merges: dict[int, int] = field(default_factory=dict)  # a cluster, and the one that it joins
    new_topics: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    moves: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def moved(self) -> set[int]:
        """The items that the user placed one by one."""
        return {item for items in [*self.new_topics.values(), *self.moves.values()] for item in items}

    def sentences(self, old_names: Mapping[int, str]) -> list[str]:
        """One for each kind of correction that there is."""
        names = {**old_names, **self.renames}
        phrases = {
            "Renamed": [f"{old_names[cluster]!r} to {name!r}" for cluster, name in self.renames.items()],
            "Merged": [f"{names[cluster]!r} into {names[target]!r}" for cluster, target in self.merges.items()],
            "Made": [f"the topic {name!r} of {counted(len(own), 'item')}" for name, own in self.new_topics.items()],
            "Moved": [f"{counted(len(items), 'item')} to {names[target]!r}" for target, items in self.moves.items()],
        }
        return [f"{verb} {_listed(own)}." for verb, own in phrases.items() if own]


def corrections_in(sheet: Sheet, root: Node, level: int) -> Corrections:
    """What the sheet asks of the clusters of this level."""
    names = {node.id: node.name for node in root.walk()} | {-1: NO_CLUSTER}
    levels = root.levels()
    clusters = levels[level].tolist()
    labels: dict[int, Counter[str]] = defaultdict(Counter, {-1: Counter()})  # what each cluster's rows say now
    for item, cluster in enumerate(clusters):
        labels[cluster][sheet.labels.get(item, names[cluster])] += 1  # a deleted row says what it said before
    owners, renames = _owners(labels, names)
    broader = {_key(names[id]) for id in np.unique(levels[:level]).tolist()}
    relabelled_whole = {cluster for cluster, own in labels.items() if len(set(map(_key, own))) == 1}

    corrections = Corrections(renames)
    new_names: dict[str, str] = {}
    for item, label in sheet.labels.items():
        cluster = clusters[item]
        line = sheet.lines[item]
        if _key(label) != _key(names[cluster]):
            _check_label(label, line, names, cluster)
        targets = owners.get(_key(label), [])
        if cluster in targets:
            continue
        if len(targets) > 1:
            raise refusal(line, f"several topics are called {label!r}. Rename one of them first")
        if not targets and _key(label) in broader:
            raise refusal(line, f"{label!r} is a broader topic. Give the name of one of its parts, or a new name")
        if not targets:
            name = new_names.setdefault(_key(label), _tidy(label))
            corrections.new_topics[name].append(item)
        elif cluster in relabelled_whole and cluster >= 0 and targets[0] >= 0:
            corrections.merges[cluster] = targets[0]
        else:
            corrections.moves[targets[0]].append(item)
    return corrections


def corrected(
    root: Node, level: int, corrections: Corrections, vectors: sparse.csr_array, fresh: Iterator[int]
) -> tuple[Node, set[int]]:
    """The tree with these corrections, and the ids of the nodes whose names the user chose."""
    root = root.named(corrections.renames)
    named = set(corrections.renames)
    for cluster, target in corrections.merges.items():
        name = tree_edits.find(root, target).name  # the user wrote this name, so it stays
        root = tree_edits.merge(root, level, [target, cluster], fresh).named({target: name})
    for name, items in corrections.new_topics.items():
        node = Node(next(fresh), name, tuple(sorted(items)))
        root = tree_edits.insert(root, level, node)
        named.add(node.id)
    for target, items in corrections.moves.items():
        root = tree_edits.move(root, level, items, target, vectors)
    return root, named


def _owners(
    labels: Mapping[int, Counter[str]], names: Mapping[int, str]
) -> tuple[dict[str, list[int]], dict[int, str]]:
    """The clusters that go by each name from now on, and the new names, given the labels on each cluster's rows.

    A cluster keeps its name while any of its rows does. Otherwise it takes the label that most of its rows have,
    unless another cluster has that, or a larger one has taken it.
    """
    owners: dict[str, list[int]] = defaultdict(list)
    renames = {}
    nameless = []
    for cluster, own in labels.items():
        key = _key(names[cluster])
        spellings = {_tidy(label) for label in own if _key(label) == key}
        if cluster >= 0 and not spellings:
            nameless.append(cluster)
            continue
        owners[key].append(cluster)
        if cluster >= 0 and len(spellings) == 1 and _tidy(names[cluster]) not in spellings:
            renames[cluster] = spellings.pop()  # only its capitals were changed
    for cluster in sorted(nameless, key=lambda cluster: (-labels[cluster].total(), cluster)):
        ((label, _),) = labels[cluster].most_common(1)
        n_rows = sum(n for other, n in labels[cluster].items() if _key(other) == _key(label))
        if _key(label) not in owners and n_rows > labels[cluster].total() / 2:
            owners[_key(label)].append(cluster)
            renames[cluster] = _tidy(label)
    return owners, renames


def _check_label(label: str, line: object, names: Mapping[int, str], cluster: int) -> None:
    """Refuse a changed label that was hardly meant as a name."""
    if not label:
        raise refusal(line, f"the label is empty. Write a topic's name, or {NO_CLUSTER}")
    if re.fullmatch(r"-?[0-9]{1,9}", label) and int(label) in names and label not in names.values():
        raise refusal(line, f"the label {label} could be a cluster's number. Write its name, {names[int(label)]!r}")
    if label in ("#NAME?", "#N/A", "#REF!", "#VALUE!"):
        raise refusal(line, f"the label is {label}, from a formula that failed. Write a topic's name")
    if not names[cluster].isascii() and _ascii_part(label) == _ascii_part(names[cluster]) and "?" in label:
        raise refusal(line, f"{names[cluster]!r} has become {label!r}. Save the table as “CSV UTF-8”")


def _ascii_part(text: str) -> str:
    """What is left of a text in any encoding, without the question marks that stand for the rest."""
    return text.encode("ascii", "ignore").decode().replace("?", "").strip()


def _key(label: str) -> str:
    """Labels that differ only in capitals and spaces are one."""
    return _tidy(label).casefold()


def _tidy(label: str) -> str:
    return " ".join(label.split())


def _listed(phrases: list[str]) -> str:
    n_more = len(phrases) - _MOST_EXAMPLES
    return "; ".join(phrases[:_MOST_EXAMPLES]) + (f"; and {n_more:,} more" if n_more > 0 else "")
