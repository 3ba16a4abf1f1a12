"""The map: a disc for each topic, inside its parent's and beside its like, and a point for each item.

Places are complex numbers, in units of about the distance between two points.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from webclust.clustering.labels import centroids
from webclust.nodes import Node

GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
SPIRAL_SCALE = 0.6  # point n of a disc is this times sqrt(n) from its centre
MARGIN = 0.45  # between a disc's last point and its rim
GAP = 0.02  # between discs, as a share of the largest one's radius
MAP_SHAPE = 1.3  # the whole map's width against its height
PULL_OF_KIN = 0.25  # how much it counts to be near the most similar disc, against being near the middle
SMALL_TOPIC = 100  # items. The parts of a smaller topic are all near each other, whatever their order
RECENT_HOSTS = 12  # a disc tries the rims of those that were placed last
_DIRECTIONS = np.exp(2j * np.pi * np.arange(36) / 36)


@dataclass
class Disc:
    """A topic's disc or, with no `node`, the disc of its parent's other members. It holds discs or else `items`."""

    node: Node | None
    radius: float
    inside: list["Disc"] = field(default_factory=list)
    items: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    centre: complex = 0


def lay_out(
    root: Node, is_clustered: np.ndarray, vectors: sparse.csr_array, fits: np.ndarray
) -> tuple[list[tuple[Disc, int]], np.ndarray]:
    """Every disc with its parent's position in the list, parents first, and every item's place.

    The items in no cluster share one disc, even those that a broader topic holds, so that they have one count.
    """
    whole = _disc(root, np.arange(len(fits)), is_clustered, vectors)
    discs = [(whole, -1)]
    points = np.zeros(len(fits), complex)
    for position, (disc, _) in enumerate(discs):  # the list grows as it is read
        typical_first = disc.items[np.argsort(-fits[disc.items], kind="stable")]
        points[typical_first] = disc.centre + _sunflower(len(disc.items))
        for inner in disc.inside:
            inner.centre += disc.centre
            discs.append((inner, position))
    return discs, points


def _sunflower(n: int) -> np.ndarray:
    """Places that fill a disc evenly from its middle: each is a golden angle on from the last (Vogel, 1979)."""
    steps = np.arange(n)
    return SPIRAL_SCALE * np.sqrt(steps + 0.5) * np.exp(1j * GOLDEN_ANGLE * steps)


def _disc(node: Node, members: np.ndarray, is_clustered: np.ndarray, vectors: sparse.csr_array) -> Disc:
    """A node's disc, with the discs inside it placed about its own centre."""
    if not node.children and node.id >= 0:
        return _disc_of_items(node, members)
    inside: list[Disc] = []
    disc_of_item = np.full(len(members), -1)
    for child, its_members in _children(node, is_clustered):
        disc_of_item[np.searchsorted(members, its_members)] = len(inside)
        inside.append(_disc(child, its_members, is_clustered, vectors))
    is_left = disc_of_item < 0
    if is_left.any():
        disc_of_item[is_left] = len(inside)
        inside.append(_disc_of_items(None, members[is_left]))

    similarities = np.ones((len(inside), len(inside)))
    if len(inside) > 3 and (node.id < 0 or len(members) >= SMALL_TOPIC):  # any three can all touch
        centres = centroids(vectors[members], disc_of_item)
        similarities = (centres @ centres.T).toarray()
    radii = np.array([disc.radius for disc in inside])
    places = _pack(radii + GAP * radii.max(), similarities, MAP_SHAPE if node.id < 0 else 1)
    places -= _middle(places, radii)
    for disc, place in zip(inside, places, strict=True):
        disc.centre = place
    return Disc(node, (1 + GAP) * float(np.max(abs(places) + radii)), inside)


def _children(node: Node, is_clustered: np.ndarray) -> Iterator[tuple[Node, np.ndarray]]:
    """Each child that has members in a cluster, and those members in order."""
    for child in node.children:
        members = np.sort(child.members)
        members = members[is_clustered[members]]
        if len(members):
            yield child, members


def _disc_of_items(node: Node | None, items: np.ndarray) -> Disc:
    return Disc(node, SPIRAL_SCALE * len(items) ** 0.5 + MARGIN, items=items)


def _pack(radii: np.ndarray, similarities: np.ndarray, shape: float) -> np.ndarray:
    """Place discs from the largest, each touching an earlier one, near the middle and near the one most like it."""
    order = np.argsort(-radii, kind="stable")
    places = np.zeros(len(radii), complex)
    for n_placed, disc in enumerate(order[1:], 1):
        placed = order[:n_placed]
        kin = placed[similarities[disc, placed].argmax()]
        rightmost = placed[np.argmax(places[placed].real + radii[placed])]  # which always has room beside it
        hosts = np.unique([kin, rightmost, *placed[-RECENT_HOSTS:]])
        touching = radii + radii[disc]  # how far from each disc's centre this one's would be, if they touched
        spots = (places[hosts, None] + touching[hosts, None] * _DIRECTIONS).ravel()
        is_free = (abs(spots[:, None] - places[placed]) > touching[placed] - 1e-6).all(axis=1)
        spots = spots[is_free]

        areas = radii[placed] ** 2
        offsets = spots - places[placed] @ areas / areas.sum()
        from_middle = np.hypot(offsets.real / shape, offsets.imag)
        from_kin = abs(spots - places[kin])
        places[disc] = spots[np.argmin(from_middle + PULL_OF_KIN * from_kin)]
    return places


def _middle(places: np.ndarray, radii: np.ndarray) -> complex:
    """About the centre of the smallest disc around these discs.

    It takes ever shorter steps towards the farthest point of any of them (Badoiu and Clarkson, 2003).
    """
    middle = complex(places.mean())
    for step in range(2, 30):
        farthest = (abs(places - middle) + radii).argmax()
        offset = complex(places[farthest]) - middle
        direction = offset / abs(offset) if offset else 1
        far_rim = offset + direction * float(radii[farthest])
        middle += far_rim / (2 * step)
    return middle
