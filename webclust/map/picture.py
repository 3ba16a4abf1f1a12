"""The map as a still picture, for where no script runs: on GitHub, in slides, and in a notebook that is not trusted."""

from collections import defaultdict
from math import ceil
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from webclust.map.data import Chart
from webclust.text import shorten

WIDTH = 900  # pixels at most
HEIGHT = 560
FONT_SIZE = 13
MOST_POINTS = 4_000
MOST_NAMES = 60
SHORTEST_NAME = 16  # characters that even a small disc may show
LETTER_WIDTH = 0.6  # as a share of the font's size
LINE_HEIGHT = 1.2


class Name(NamedTuple):
    """A topic's name about a place, with its width there."""

    text: str
    x: float
    y: float
    width: float


def picture(chart: Chart) -> dict[str, Any]:
    """What the template still.svg draws. All sizes but `pixels` are in the map's units."""
    tops = [topic for topic in chart.topics if topic["parent"] == 0]
    left = min(topic["x"] - topic["r"] for topic in tops)
    right = max(topic["x"] + topic["r"] for topic in tops)
    top = min(topic["y"] - topic["r"] for topic in tops)
    bottom = max(topic["y"] + topic["r"] for topic in tops)
    units_per_pixel = max((right - left) / WIDTH, (bottom - top) / HEIGHT)
    font = FONT_SIZE * units_per_pixel
    side_margin = 5 * font  # for names that are wider than their discs
    width = right - left + 2 * side_margin

    step = ceil(len(chart.points) / MOST_POINTS)
    points_by_hue = defaultdict(list)
    for point, home in zip(chart.points[::step].round(2), chart.homes[::step], strict=True):
        points_by_hue[chart.topics[home]["hue"]].append(point)
    return {
        "box": (left - side_margin, top - font, width, bottom - top + 2 * font),
        "pixels": round(width / units_per_pixel),
        "font": font,
        "discs": [topic for topic in chart.topics[1:] if topic["r"] > font / 3 and not topic.get("isRest")],
        "points_by_hue": points_by_hue,
        "point_size": 0.75 * step**0.5,
        "names": _names(chart.topics, font),
    }


def _names(topics: list[dict[str, Any]], font: float) -> list[Name]:
    """The clusters' names, the largest first, without any that would cover an earlier one."""
    clusters = [topic for topic in topics if topic.get("isCluster") or topic["id"] == "-1"]
    names: list[Name] = []
    for topic in sorted(clusters, key=lambda topic: -topic["r"])[:MOST_NAMES]:
        text = shorten(topic["name"], max(SHORTEST_NAME, int(2 * topic["r"] / (LETTER_WIDTH * font))))
        n_columns = sum(2 if east_asian_width(letter) == "W" else 1 for letter in text)
        name = Name(text, topic["x"], topic["y"], n_columns * LETTER_WIDTH * font)
        if not any(_overlap(name, earlier, font) for earlier in names):
            names.append(name)
    return names


def _overlap(first: Name, second: Name, font: float) -> bool:
    is_level = abs(first.y - second.y) < LINE_HEIGHT * font
    return is_level and abs(first.x - second.x) < (first.width + second.width) / 2
