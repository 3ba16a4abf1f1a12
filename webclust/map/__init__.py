"""Named topics as a map to explore: one offline page, and the same map in a notebook."""

from typing import Any

from webclust.map.contents import Contents
from webclust.map.pages import MOST_BYTES, cell_html, report_html
from webclust.progress import is_unattended

__all__ = ["Contents", "cell_html", "report_html"]


def _contents(result: Any) -> Contents:
    names = ("corpus", "own", "root", "level", "vectors", "vectorizer", "scores")
    return Contents(**{name: getattr(result, name) for name in names})


def headline(result: Any) -> str:
    return _contents(result).headline


def notes(result: Any) -> list[str]:
    return _contents(result).notes


def page(result: Any, most_bytes: int = MOST_BYTES) -> str:
    return report_html(_contents(result), result.audit(), most_bytes)


def notebook_html(result: Any) -> str:
    return cell_html(_contents(result), None if is_unattended() else result.audit())
