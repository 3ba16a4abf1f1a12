"""Which words are nouns, as far as their forms and the articles around them show. It is a guess, without a tagger."""

import re

import numpy as np

from webclust.text.languages import Language
from webclust.text.lemmas import look_up
from webclust.text.sentences import Sentences

# Articles and possessives, which come before a noun and after a verb: "corrects the spelling".
_DETERMINERS = {
    "en": "the a an my your its their his her our this",
    "es": "el la los las un una su sus",
    "fr": "le la les un une son sa ses votre",
    "it": "il lo la i gli le un una",
    "nl": "de het een",
    "pt": "o a os as um uma",
}
# How the lemmas of other words end.
_ADVERB = r"(?:al|e|n|t|s)ly|mente"
_RUSSIAN_VERB = r"[аяиы]ть|ться"
_RUSSIAN_ADJECTIVE = r"ый|[кщш]ий|ной"
_JAPANESE_INFLECTION = r"[ぁ-ゖ]"
_ENDS_LIKE_NO_NOUN = re.compile(f"(?:{_ADVERB}|{_RUSSIAN_VERB}|{_RUSSIAN_ADJECTIVE}|{_JAPANESE_INFLECTION})$")


def has_form_of_noun(word: str, language: Language) -> bool:
    """False for a word whose ending or dictionary entry shows a verb, an adjective or an adverb."""
    term = language.term(word)
    if _ENDS_LIKE_NO_NOUN.search(term):
        return False
    german_lemma = look_up(word, "de") if "de" in language.codes else None
    if german_lemma:
        return word[0].isupper() and german_lemma[0].isupper()  # German gives capitals to nouns alone
    plain = word.lower()
    is_inflected = term != plain
    is_irregular_verb = not plain.endswith(("s", "ing", "men")) and look_up(term + "ing", "en")  # "blew", "blowing"
    is_past_tense = is_inflected and (plain.endswith("ed") or is_irregular_verb)
    is_adjective = look_up(plain + "ly", "en") and not look_up(plain + "s", "en")  # "awesomely", and no "awesomes"
    return not is_past_tense and not is_adjective


def is_used_as_verb(sentences: Sentences, language: Language) -> np.ndarray:
    """For each term, whether a determiner more often follows it than comes before it."""
    determiners = " ".join(_DETERMINERS.get(code, "") for code in (*language.codes, "en")).split()
    pattern = re.compile(f" (?:{'|'.join(determiners)}) ", re.IGNORECASE)
    spans = np.fromiter((found.span() for found in pattern.finditer(sentences.text)), np.dtype((int, 2)))
    precedes_one = np.isin(sentences.spans[:, 1], spans[:, 0], kind="table")
    follows_one = np.isin(sentences.spans[:, 0], spans[:, 1], kind="table")
    n_preceding = np.bincount(sentences.tokens[precedes_one], minlength=len(sentences.terms))
    n_following = np.bincount(sentences.tokens[follows_one], minlength=len(sentences.terms))
    return n_preceding > n_following
