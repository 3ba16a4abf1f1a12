"""From text to terms: languages, and counts by field and position."""

from webclust.text.counts import TermCounts, count_terms
from webclust.text.languages import Language, detect_language, get_language

__all__ = ["Language", "TermCounts", "count_terms", "detect_language", "get_language"]
