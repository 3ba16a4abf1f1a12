"""A word's dictionary form, from simplemma's lists of inflected words."""

from functools import cache
from typing import Any

from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

# For each language's code, simplemma's name for its dictionary.
DICTIONARIES = {code: code for code in SUPPORTED_LANGUAGES} | {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def look_up(word: str, code: str) -> str | None:
    """A word's lemma in one language, as its dictionary spells it, or None if the word is not there."""
    if code not in DICTIONARIES:
        return None
    return _dictionary(code).get_lemma(word, DICTIONARIES[code])


@cache
def _dictionary(code: str) -> Any:
    if code == "en":
        return DictionaryLookupStrategy()
    # Searched in its packed form, a large dictionary takes half the time to load, and a tenth of the memory.
    return DictionaryLookupStrategy(StreamDictionaryFactory())
