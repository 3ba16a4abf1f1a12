"""The map: a disc for each topic, inside its parent's and beside its like, and a point for each item.

Places are complex numbers, in units of the distance between two points.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from webclust.clustering.labels import centroids
from webclust.nodes import Node

GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_DIRECTIONS = np.exp(2j * np.pi * np.arange(36) / 36)
_WIDE = 1.5  # the whole map's width against its height


@dataclass
class Disc:
    """A topic's disc, or with no `node` the disc of those members of its parent that are in none of its children."""

    node: Node | None
    radius: float
    inside: list["Disc"] = field(default_factory=list)
    items: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    centre: complex = 0


def lay_out(root: Node, vectors: sparse.csr_array, fits: np.ndarray) -> tuple[list[tuple[Disc, int]], np.ndarray]:
    """Every disc with its parent's position in the list, and every item's place. Typical items are in the middle."""
    discs, points = [(_disc(root, vectors), -1)], np.zeros(len(fits), complex)
    for position, (disc, _) in enumerate(discs):  # the list grows as it is read
        turns = np.arange(len(disc.items))
        typical_first = disc.items[np.argsort(-fits[disc.items], kind="stable")]
        points[typical_first] = disc.centre + 0.6 * np.sqrt(turns + 0.5) * np.exp(1j * GOLDEN_ANGLE * turns)
        for inner in disc.inside:
            inner.centre += disc.centre
            discs.append((inner, position))
    return discs, points


def _disc(node: Node, vectors: sparse.csr_array) -> Disc:
    members = np.array(node.members)
    if not node.children and node.id >= 0:
        return Disc(node, 0.6 * len(members) ** 0.5 + 0.45, items=members)
    inside, parts = [_disc(child, vectors) for child in node.children], np.full(len(members), len(node.children))
    for number, child in enumerate(node.children):
        parts[np.searchsorted(members, child.members)] = number
    if len(loose := members[parts == len(inside)]):
        inside.append(Disc(None, 0.6 * len(loose) ** 0.5 + 0.45, items=loose))
    likeness = np.ones((len(inside), len(inside)))
    if len(inside) > 3:  # any three can all touch
        centres = centroids(vectors[members], parts)
        likeness = (centres @ centres.T).toarray()
    radii = np.array([disc.radius for disc in inside])
    places = _pack(radii + 0.02 * radii.max(), likeness, _WIDE if node.id < 0 else 1)
    middle = places.mean()
    for step in range(2, 30):  # Badoiu and Clarkson's walk towards the smallest disc around them all
        far = np.argmax(abs(places - middle) + radii)
        middle += (places[far] + radii[far] * np.exp(1j * np.angle(places[far] - middle)) - middle) / step / 2
    for disc, place in zip(inside, places, strict=True):
        disc.centre = place - middle
    return Disc(node, 1.02 * float(np.max(abs(places - middle) + radii)), inside)


def _pack(radii: np.ndarray, likeness: np.ndarray, stretch: float) -> np.ndarray:
    """Place discs from the largest, each touching an earlier one, near the middle and near the one most like it."""
    order, places = np.argsort(-radii, kind="stable"), np.zeros(len(radii), complex)
    for n, disc in enumerate(order[1:], 1):
        placed = order[:n]
        kin = placed[likeness[disc, placed].argmax()]
        hosts = np.r_[kin, placed[-12:], placed[np.argmax(places[placed].real + radii[placed])]]  # the last has room
        spots = (places[hosts, None] + (radii[hosts, None] + radii[disc]) * _DIRECTIONS).ravel()
        spots = spots[(abs(spots[:, None] - places[placed]) > radii[placed] + radii[disc] - 1e-6).all(axis=1)]
        offsets = spots - np.average(places[placed], weights=radii[placed] ** 2)
        places[disc] = spots[np.argmin(np.hypot(offsets.real / stretch, offsets.imag) + abs(spots - places[kin]) / 4)]
    return places
