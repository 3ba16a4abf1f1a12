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
from webclust.topics import edits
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


def corrections_in(sheet: Sheet, labels: np.ndarray, names: Mapping[int, str]) -> Corrections:
    """What the sheet asks of a result with these `labels`. `names` has the nodes of every level, and -1."""
    clusters = labels.tolist()
    # What each cluster's rows say now. A row that was deleted says what it said before.
    said: dict[int, Counter[str]] = defaultdict(Counter, {-1: Counter()})
    for item, cluster in enumerate(clusters):
        said[cluster][_key(sheet.labels.get(item, names[cluster]))] += 1
    spelling = {_key(label): " ".join(label.split()) for label in reversed(sheet.labels.values())}

    corrections = Corrections()
    owners: dict[str, list[int]] = defaultdict(list)  # the clusters that go by each name from now on
    for cluster, counts in said.items():
        if cluster < 0 or counts[_key(names[cluster])]:
            owners[_key(names[cluster])].append(cluster)
    keep_their_names = {cluster for own in owners.values() for cluster in own}
    for cluster in sorted(said.keys() - keep_their_names, key=lambda cluster: (-said[cluster].total(), cluster)):
        ((key, n_rows),) = said[cluster].most_common(1)
        if key not in owners and n_rows > said[cluster].total() / 2:
            owners[key].append(cluster)
            corrections.renames[cluster] = spelling[key]
    for cluster in keep_their_names - {-1}:  # a name may also be changed in nothing but its capitals
        typed = {sheet.labels.get(item, names[cluster]) for item in np.flatnonzero(labels == cluster).tolist()}
        same = [label for label in typed if _key(label) == _key(names[cluster])]
        if len(same) == 1 and same[0].split() != names[cluster].split():
            corrections.renames[cluster] = same[0]

    other_levels = {_key(name) for id, name in names.items() if id not in said}
    for item, label in sheet.labels.items():
        cluster = clusters[item]
        targets = owners.get(_key(label), [])
        if _key(label) != _key(names[cluster]):
            _check_label(label, sheet.lines[item], names, cluster)
        if cluster in targets:
            continue
        if len(targets) > 1:
            raise refusal(sheet.lines[item], f"several topics are called {label!r}. Rename one of them first")
        if not targets and _key(label) in other_levels:
            raise refusal(sheet.lines[item], f"{label!r} is a topic of another level. Give a name from `label`")
        if not targets:
            corrections.new_topics[spelling[_key(label)]].append(item)
        elif len(said[cluster]) == 1 and min(cluster, targets[0]) >= 0:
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
        name = edits.find(root, target).name  # the user wrote this name, so it stays
        root = edits.merge(root, level, [target, cluster], fresh).named({target: name})
    for name, items in corrections.new_topics.items():
        node = Node(next(fresh), name, tuple(sorted(items)))
        root = edits.insert(root, level, node)
        named.add(node.id)
    for target, items in corrections.moves.items():
        root = edits.move(root, level, items, target, vectors)
    return root, named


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
    return " ".join(label.casefold().split())


def _listed(phrases: list[str]) -> str:
    n_more = len(phrases) - _MOST_EXAMPLES
    return "; ".join(phrases[:_MOST_EXAMPLES]) + (f"; and {n_more:,} more" if n_more > 0 else "")
