"""What a column holds, measured on a sample of its cells: how many words, and whether they are running text."""

import re
from collections.abc import Sequence
from html import unescape
from typing import Any, NamedTuple

from webclust.readers.columns import cell_text

SAMPLE_CELLS = 200
SAMPLE_CHARACTERS = 4_000  # of each cell; a longer one is taken to go on in the same way
SENTENCE_WORDS = 4  # cells with fewer words are names, codes or categories
PARAGRAPH_WORDS = 12  # cells with fewer are names too, such as a journal's, if most words have a capital
CAPITALS_IN_NAMES = 0.8  # that share of the words. German prose has about 0.5
LIST_BREAKS = 0.3  # commas and numbers for each word. Prose has about 0.1, and references or addresses 0.4 to 1

_NOT_WORDS = re.compile(
    r"<(script|style)\b.*?(?:</\1>|\Z)|</?[a-z!][^<>]*>"  # markup
    r"|\b[a-z]+://\S+|\bwww\.\S+"  # addresses
    r"|\b(?:text|image|application|font|video|audio)/[\w.+-]+(?:; ?\w+=\S+)*",  # a crawler's content types
    re.DOTALL,
)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, whose words are about two characters long
_THAI_TO_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # no spaces either, and words of about five
_LETTER = rf"(?:[^\W\d_{_UNSPACED}{_THAI_TO_KHMER}]|[\u0900-\u0dff])"  # to `re`, Indian vowel signs are no letters
_WORD = re.compile(
    rf"[{_UNSPACED}]{{1,2}}|[{_THAI_TO_KHMER}]{{1,5}}"
    rf"|(?<![0-9A-Za-z_/@.-]){_LETTER}{{1,40}}+(?![0-9_/@])"  # not a piece of a code, a path or an e-mail address
)
_BREAK = re.compile(r"[,;|、；]|\d[!-+\--:<-{]*")  # a comma, or a number with the rest of its code, date or formula


class Profile(NamedTuple):
    """The measures of one column.

    filled      the share of rows that have a cell.
    distinct    the share of those cells that differ from one another.
    cell_words  the words in an average cell.
    row_words   the words that the column adds to an average row: cell_words * filled * distinct.
    is_list     whether commas and numbers break it up, as in references, addresses or keywords.
    is_prose    whether it is running text: neither a list, nor names.
    """

    filled: float = 0
    distinct: float = 0
    cell_words: float = 0
    row_words: float = 0
    is_list: bool = False
    is_prose: bool = False

    @property
    def is_category(self) -> bool:
        """Whether most cells repeat another."""
        return self.distinct < 0.5


def opening(text: str) -> str:
    """The start of a text, less its markup, addresses and content types."""
    return _NOT_WORDS.sub(" ", unescape(text[:SAMPLE_CHARACTERS]))


def words(text: str) -> list[str]:
    """Roughly the words of a text's opening, in any script."""
    return _WORD.findall(opening(text))


def count_words(text: str) -> float:
    """The number of words in a whole text, estimated from its opening."""
    return len(words(text)) * max(1, len(text) / SAMPLE_CHARACTERS)


def sample(cells: Sequence[Any], most: int = SAMPLE_CELLS) -> Sequence[Any]:
    """Cells at even steps from the first to the last."""
    return cells[:: len(cells) // most + 1]


def profile(cells: Sequence[Any]) -> Profile:
    """The measures of a column."""
    filled = [cell for cell in cells if isinstance(cell, str | list | dict | bytes) and cell]
    texts = [text for text in map(cell_text, sample(filled)) if text]
    distinct = set(texts)
    n_words = 0.0  # in the whole of the distinct cells. The other counts are of their openings
    n_seen = 0
    are_capitalised = []  # of the words that are too long to be "of" or "the"
    n_breaks = 0
    for text in distinct:
        start = opening(text)
        seen = _WORD.findall(start)
        n_words += len(seen) * max(1, len(text) / SAMPLE_CHARACTERS)
        n_seen += len(seen)
        are_capitalised += [word[0].isupper() for word in seen if len(word) > 3]
        n_breaks += len(_BREAK.findall(start))
    if n_seen == 0:
        return Profile()

    filled_share = len(filled) / len(cells)
    distinct_share = len(distinct) / len(texts)
    cell_words = n_words / len(distinct)
    is_list = n_breaks > LIST_BREAKS * n_seen
    is_title_case = sum(are_capitalised) > CAPITALS_IN_NAMES * len(are_capitalised)
    is_names = cell_words < SENTENCE_WORDS or (cell_words < PARAGRAPH_WORDS and is_title_case)
    row_words = cell_words * filled_share * distinct_share
    return Profile(filled_share, distinct_share, cell_words, row_words, is_list, not is_list and not is_names)


def share_within(text: str, other: str) -> float:
    """The share of a text's distinct words that another text also has."""
    own = {word.lower() for word in words(text)}
    shared = own.intersection(word.lower() for word in words(other))
    return len(shared) / len(own) if own else 0.0
