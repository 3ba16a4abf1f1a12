"""Handing the naming of clusters to a function of the user's, which may ask a language model."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from webclust.clustering.labels import fit_to_own
from webclust.errors import InputError
from webclust.nodes import NO_CLUSTER, Node
from webclust.records import Document
from webclust.text import shorten
from webclust.topics.items import Items, typical_first

N_TYPICAL = 5
OPENING_LENGTH = 200  # characters


@dataclass(frozen=True)
class Topic:
    """What `rename_with` tells its function of a cluster.

    Attributes
    ----------
    cluster, name, size : its number, its present name and how many items it has.
    level : the coarsest level at which it is a cluster.
    keywords : the terms that set it apart, best first.
    typical : the title and opening words of its most typical items.
    parent, siblings, children : the names around it. `parent` is None at the top.
    """

    cluster: int
    name: str
    size: int
    level: int
    keywords: list[str]
    typical: list[str]
    parent: str | None
    siblings: list[str]
    children: list[str]


def names_from(
    function: Callable[[Topic], str | None], root: Node, items: Items, kept: Collection[int]
) -> dict[int, str]:
    """Each node's name once the function has been asked about all but the `kept`, broad topics first.

    If its answer is the name of another node, the old name follows it, so that the two can be told apart.
    """
    names = {node.id: node.name for node in root.walk()}
    keywords = dict(zip(names, items.keywords([node.members for node in root.walk()]), strict=True))
    typical: dict[int, list[int]] = {}
    for labels in root.levels():
        typical |= typical_first(labels, fit_to_own(items.vectors, labels))
    for parent in [root, *root.walk()]:
        for node in parent.children:
            if node.id in kept:
                continue
            topic = Topic(
                cluster=node.id,
                name=node.name,
                size=len(node.members),
                level=node.level,
                keywords=keywords[node.id],
                typical=[_opening(items.own[item]) for item in typical[node.id][:N_TYPICAL]],
                parent=names.get(parent.id),
                siblings=[names[other.id] for other in parent.children if other is not node],
                children=[child.name for child in node.children],
            )
            answer = function(topic)
            if not isinstance(answer, str | None):
                raise InputError(f"The function must give a name or None, but gave {answer!r:.80} for {node.name!r}.")
            name = " ".join((answer or "").split())
            if name and name != node.name:
                taken = {other.casefold() for id, other in names.items() if id != node.id} | {NO_CLUSTER}
                names[node.id] = f"{name}: {node.name}" if name.casefold() in taken else name
    return names


def _opening(item: Document) -> str:
    """An item's title and first words, on one line."""
    parts = filter(None, [item.title, item.text[: 2 * OPENING_LENGTH]])
    return shorten(": ".join(parts), OPENING_LENGTH)
