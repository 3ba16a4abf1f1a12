"""A word's dictionary form, from simplemma's lists of inflected words."""

from collections.abc import Mapping
from functools import cache

from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries import DefaultDictionaryFactory, StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

# For each language's code, simplemma's name for its dictionary.
DICTIONARIES = {code: code for code in SUPPORTED_LANGUAGES} | {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
# Searched in its packed form, a large dictionary takes half the time to load, and a tenth of the memory.
_OTHERS = DictionaryLookupStrategy(StreamDictionaryFactory(cache_max_size=len(DICTIONARIES)))


def look_up(word: str, code: str) -> str | None:
    """A word's lemma in one language, as its dictionary spells it, or None if the word is not there."""
    if code == "en":  # every corpus asks it, and it needs none of simplemma's respellings but for a name's capital
        english = _english()
        return english.get(word) or english.get(word.capitalize())
    if code not in DICTIONARIES:
        return None
    return _OTHERS.get_lemma(word, DICTIONARIES[code])


@cache
def _english() -> Mapping[str, str]:
    return DefaultDictionaryFactory().get_dictionary("en")
