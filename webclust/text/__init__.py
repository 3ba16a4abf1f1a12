"""From text to terms: languages, and counts by field and position."""

from webclust.text.languages import Language, detect_language, get_language

__all__ = ["Language", "detect_language", "get_language"]
