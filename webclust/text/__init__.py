"""From text to terms: languages, templates, sentences, tokens, and counts by field and position."""

from webclust.text.counts import TermCounts, count_terms
from webclust.text.detection import detect_language
from webclust.text.languages import Language, get_language
from webclust.text.own_pages import OwnPages
from webclust.text.strings import shorten
from webclust.text.templates import Template, find_template

__all__ = [
    "Language",
    "OwnPages",
    "Template",
    "TermCounts",
    "count_terms",
    "detect_language",
    "find_template",
    "get_language",
    "shorten",
]
