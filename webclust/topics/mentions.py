"""The words that could name a cluster: how surely each item is about each, and the phrase that a word is a part of."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial

import numpy as np
from scipy import sparse

from webclust.records import Document
from webclust.text import Language, get_language, shorten
from webclust.text.filler import MARKUP_WORDS, VAGUE_WORDS, WEB_WORDS
from webclust.text.nouns import has_form_of_noun, is_used_as_verb
from webclust.text.sentences import prepare

CHARACTERS_READ = 1_000_000  # of all the items together, within the next two bounds for each
SHORTEST_EXCERPT = 200
LONGEST_EXCERPT = 600
PROSE_LINE = 80  # characters; shorter lines are menus, captions or code
IN_TITLE = 0.85  # how sure one mention in its title makes it that an item is about a word
IN_TEXT = 0.25  # and one in its text
NO_NOUN = 0.3  # what a word is worth as a name if it is vague or no noun
WHOLE = 0.7  # a word grows into a phrase that this share of the members with the word have: "Fargo" to "Wells Fargo"
LONGEST_PHRASE = 4  # terms

_SIGNATURE = re.compile(r"\s[|–—-]\s[^|–—\n-]{2,40}$")  # as in "Comets - Daily Gazette"
_ADDRESS = re.compile(
    r"""(?<![!-~]) [!-~]*? (?:                                     # all that stands between two spaces, if it has
        @\w | [?&]\w+=                                             # a mailbox or a query,
      | \w\.(?:com|org|net|edu|gov|html?|php|aspx?|co\.\w\w)\b     # the end of a host or of a page's file,
      | \w\.[a-z]{2,3}/                                            # or a host and a path
    ) [!-~]*""",
    re.ASCII | re.VERBOSE,
)
_MAY_HOLD_ADDRESS = re.compile(r"[@=]|\.[a-z]")  # a much quicker search
# Parts of proper names that have no term: "US Open", "Will Smith", "Theresa May", "Windows 8", "Malcolm X".
_NAME_BEFORE = re.compile(r"\b(?:[A-Z]{2,3}|Will) $")
_NAME_AFTER = re.compile(r" (?:May|[B-HJ-Z]|\d{1,2})(?![^\s,;:!?])")


def excerpt(text: str, room: int) -> str:
    """The opening of a text, at most `room` characters long, with its prose before its other lines."""
    if len(text) > room:
        lines = text[:8_000].split("\n")
        text = "\n".join(sorted(lines, key=lambda line: len(line) < PROSE_LINE))
    if len(text) > room:
        text = text[:room].rsplit(" ", 1)[0]
    return text


class Mentions:
    """The terms in the titles and opening prose of some documents.

    Attributes
    ----------
    weights : items by terms. An item is about a term with probability 1 - Π (1 - p) over its mentions (a noisy or),
        where p is IN_TITLE or IN_TEXT.
    quality : how good a name each term is in itself, from 0 for the query's words and the web's filler to 1 for a noun.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        language: str | Language | None = None,
        query: str | None = None,
        stop_words: Iterable[str] = (),
    ) -> None:
        titles, openings = _titles_and_openings(documents)
        texts = [f"{title}\n{opening}" for title, opening in zip(titles, openings, strict=True)]
        self.language = get_language(language, texts, extra_stop_words=stop_words)
        self.sentences = prepare(texts, self.language)
        self.terms = self.sentences.terms
        tokens = self.sentences.tokens

        title_ends = self.sentences.text_starts + np.fromiter(map(len, titles), int)
        is_in_title = self.sentences.spans[:, 0] < title_ends[self.sentences.documents]
        log_doubts = np.log1p(-np.where(is_in_title, IN_TITLE, IN_TEXT))
        shape = (len(texts), len(self.terms))
        self.weights = sparse.csr_array((log_doubts, (self.sentences.documents, tokens)), shape=shape)
        self.weights.data = -np.expm1(self.weights.data)

        n_mentions = np.bincount(tokens, minlength=len(self.terms))
        self._positions_by_term = np.argsort(tokens, kind="stable")
        self._term_starts = np.append(0, np.cumsum(n_mentions))

        self._n_holders = np.bincount(self.weights.indices, minlength=len(self.terms))
        self._is_noun = self._find_nouns(n_mentions)
        filler = WEB_WORDS.union(MARKUP_WORDS, self.language.stop_words, self.language.terms(query or ""), [""])
        is_filler = np.array([term in filler for term in self.terms])
        self.quality = np.where(self._is_noun, 1, NO_NOUN) * ~is_filler

    def phrase(self, term: int, members: np.ndarray) -> str:
        """The longest phrase around a term that most members with the term have, in their commonest spelling."""
        positions = self._positions_by_term[self._term_starts[term] : self._term_starts[term + 1]]
        is_member = np.zeros(self.sentences.n_documents, dtype=bool)
        is_member[members] = True
        starts = positions[is_member[self.sentences.documents[positions]]]
        needed = max(WHOLE * len(set(self.sentences.documents[starts].tolist())), 2)
        length = 1
        while length < LONGEST_PHRASE:
            longer = self._with_neighbour(starts, length, needed)
            if longer is None:
                break
            starts = longer
            length += 1
        return self._spell(starts, length)

    def _find_nouns(self, n_mentions: np.ndarray) -> np.ndarray:
        """Which terms are nouns in most of their mentions, and neither vague nor a lone Chinese character."""
        tokens = self.sentences.tokens
        positions = np.flatnonzero((tokens > 0) & (n_mentions[tokens] > 1))  # the others name nothing anyway
        starts, ends = self.sentences.spans[positions].T
        words = (self.sentences.text[start:end] for start, end in zip(starts.data, ends.data, strict=True))
        has_form = np.fromiter(map(cache(partial(has_form_of_noun, language=self.language)), words), bool)
        n_other_forms = np.bincount(tokens[positions[~has_form]], minlength=len(self.terms))
        is_vague = np.array([len(term) < 2 or term in VAGUE_WORDS for term in self.terms])
        return (n_other_forms <= n_mentions / 2) & ~is_used_as_verb(self.sentences, self.language) & ~is_vague

    def _with_neighbour(self, starts: np.ndarray, length: int, needed: float) -> np.ndarray | None:
        """The starts of the phrase that is one term longer, if `needed` items have the same term on one side of it."""
        tokens = self.sentences.tokens
        cannot_join = {0, *tokens[starts[0] : starts[0] + length].tolist()}  # a break, or a word that it has
        for offset in (-1, length):
            neighbours = tokens[starts + offset]
            holdings = set(zip(neighbours.tolist(), self.sentences.documents[starts].tolist(), strict=True))
            n_holders = Counter(neighbour for neighbour, _ in holdings if neighbour not in cannot_join)
            if max(n_holders.values(), default=0) < needed:
                continue
            commonest = max(sorted(n_holders), key=n_holders.__getitem__)
            n_holders_of_phrase = n_holders[commonest]
            n_other_items = self.sentences.n_documents - n_holders_of_phrase
            if self._n_holders[commonest] - n_holders_of_phrase > n_other_items / 2:
                continue  # a word that most other items have too, like "Class" in a manual, adds nothing
            kept = starts[neighbours == commonest]
            n_joined = sum(self._belongs(start + offset, is_before=offset < 0) for start in kept.tolist())
            if n_joined >= needed:
                return kept + min(offset, 0)
        return None

    def _belongs(self, position: int, is_before: bool) -> bool:
        """Whether the word at a position makes one name with the word beside it, and not a clause."""
        spans = self.sentences.spans
        left = position if is_before else position - 1
        gap = self.sentences.text[spans.item(left, 1) : spans.item(left + 1, 0)]
        is_adjacent = len(gap.strip(" -")) == 0
        is_linked = gap.startswith(" ") and len(gap) <= len(" of ")
        if is_before and is_adjacent:
            return True  # any word may describe a noun
        is_proper_name = self.sentences.text[spans.item(position, 0)].isupper()
        return (is_adjacent or is_linked) and (is_proper_name or bool(self._is_noun[self.sentences.tokens[position]]))

    def _spell(self, starts: np.ndarray, length: int) -> str:
        """A phrase's commonest spelling. A proper name also gets the parts of it that have no term."""
        spelling = self.sentences.spell(starts, length)
        if not spelling[:1].isupper():
            return spelling
        text = self.sentences.text
        firsts = self.sentences.spans[starts, 0].tolist()
        lasts = self.sentences.spans[starts + length - 1, 1].tolist()
        before = _usual([_NAME_BEFORE.search(text, max(first - len("Will "), 0), first) for first in firsts])
        after = _usual([_NAME_AFTER.match(text, last) for last in lasts])
        if before.strip().lower() in self.language.extra_stop_words or self.language.terms(before):
            before = ""
        return before + spelling + after


def _usual(matches: list[re.Match[str] | None]) -> str:
    """The text that several of these matches have, and most of them; or nothing."""
    text, count = Counter(match[0] if match else "" for match in matches).most_common(1)[0]
    return text if count >= max(WHOLE * len(matches), 2) else ""


def _titles_and_openings(documents: Sequence[Document]) -> tuple[list[str], list[str]]:
    """What is read of each document, without addresses or a site's signature."""
    room = int(np.clip(CHARACTERS_READ / max(len(documents), 1), SHORTEST_EXCERPT, LONGEST_EXCERPT))
    titles = [shorten(item.title, SHORTEST_EXCERPT) for item in documents]
    openings = [excerpt(item.text, room) for item in documents]
    return _cleaned(titles), _cleaned(openings)


def _cleaned(texts: list[str]) -> list[str]:
    """The texts without addresses, and without an ending that several have, as a site's name is."""
    matches = [_SIGNATURE.search(text[-50:]) for text in texts]
    signatures = [match[0] if match else "" for match in matches]
    n_signed = Counter(signatures)
    cleaned = []
    for text, signature in zip(texts, signatures, strict=True):
        if n_signed[signature] > 1:
            text = text.removesuffix(signature)
        cleaned.append(_ADDRESS.sub("|", text) if _MAY_HOLD_ADDRESS.search(text) else text)
    return cleaned
