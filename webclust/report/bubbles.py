"""A map of clusters: a bubble for each, with area for size, and similar ones near each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np

MOST_BUBBLES = 40
_LETTER, _LINE = 7.2, 20  # the room that a label takes, in pixels


@dataclass(frozen=True)
class Chart:
    """`box` is an SVG viewBox. Each bubble is (x, y, radius, label, size), with its label below it."""

    box: tuple[float, float, float, float]
    bubbles: list[tuple[float, float, float, str, int]]


def lay_out(names: Sequence[str], sizes: Sequence[int], likeness: np.ndarray) -> Chart:
    """Start from classical scaling of the cosines, then draw the bubbles together without letting any overlap."""
    n, labels = len(names), [shorten(name, 26) for name in names]
    if not n:
        return Chart((0, 0, 1, 1), [])
    radii = np.maximum(np.sqrt(np.array(sizes) / sum(sizes)) * min(125, 45 * n**0.5), 12)
    halves = np.c_[np.maximum(radii, [columns(label) * _LETTER / 2 for label in labels]) + 6, radii + _LINE / 2 + 4]
    centring = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(centring @ likeness[:n, :n] @ centring)
    plane = np.c_[(vectors * np.sqrt(values.clip(0)))[:, ::-1], np.zeros(n)][:, :2]
    places = plane / (np.abs(plane).max(axis=0) + 1e-9) * (420, 170) + np.random.default_rng(0).normal(size=(n, 2))
    for step in range(600):
        places *= (0.996, 0.994) if step < 150 else 1
        offsets = places[:, None] - places
        overlaps = (halves[:, None] + halves - np.abs(offsets)).clip(0) * (1 - np.eye(n))[:, :, None]
        # Overlapping boxes part along the axis that takes the smaller move.
        sideways = overlaps[:, :, 0] < 1.2 * overlaps[:, :, 1]
        places += 0.4 * (np.sign(offsets) * overlaps * np.stack([sideways, ~sideways], axis=2)).sum(axis=1)
    crowding = ((halves[:, None] + halves) / np.abs(places[:, None] - places).clip(1e-3)).min(axis=2)
    places *= np.triu(crowding, 1).max(initial=1)  # whatever overlap is left
    (left, top), (right, bottom) = (places - halves).min(axis=0), (places + halves).max(axis=0)
    bubbles = zip(*(places - (0, _LINE / 2)).T.round(1).tolist(), radii.round(1).tolist(), labels, sizes, strict=True)
    return Chart((round(left), round(top), round(right - left), round(bottom - top)), list(bubbles))


def colour(number: int) -> str:
    """A light colour for a cluster, far in hue from those of the numbers next to it. Grey is for no cluster."""
    return f"hsl({(205 + 137.5 * number) % 360:.0f},55%,74%)" if number >= 0 else "#cccccc"


def shorten(text: str, width: int) -> str:
    """Printable text on one line, cut to at most `width` characters."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * width]).split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def columns(text: str) -> int:
    """How wide a text is, counting a Chinese character as two letters."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
