"""Where a text's words stand, and where its sentences end. Every character is judged at once, as an array."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from webclust.text.chinese import HAS_HAN
from webclust.text.languages import WITHIN_WORD, WORD
from webclust.text.tokens import split_at_spaces

# The kinds of character.
_LETTER = 0  # or a digit
_HAN = 1
_SPACE = 2
_SIGN = 3  # may stand before a letter or a space: "R&D", "5% off"
_JOINER = 4  # may stand before a letter: "e-mail", "John's"
_STOP = 5  # any other mark, and a line's end

_KIND_OF_MARKS = {" \t\xa0": _SPACE, "&%": _SIGN, "-‑'’_·/": _JOINER}
_TEXTS_AT_A_TIME = 5_000
_PLANE = 0x10000  # Unicode's characters come in planes of so many. Most texts need only the first


class Pieces(NamedTuple):
    """A text's distinct runs of letters and digits, each occurrence's number and offset, and where sentences end."""

    runs: list[str]
    numbers: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


def cut_up(texts: Sequence[str]) -> Pieces:
    """The pieces of some texts, end to end. Each text ends in a stop, such as a line's end, and perhaps a space."""
    spaced = []
    starts = [np.zeros(0, int)]
    stops = [np.zeros(0, int)]
    offset = 0
    for first in range(0, len(texts), _TEXTS_AT_A_TIME):
        passage = "".join(texts[first : first + _TEXTS_AT_A_TIME])
        letters, is_first_letter, is_stop = _judge(passage)
        if letters:
            spaced.append(letters)
        starts.append(offset + np.flatnonzero(is_first_letter))
        stops.append(offset + np.flatnonzero(is_stop))
        offset += len(passage)
    runs, numbers, _ = split_at_spaces(spaced)
    return Pieces(runs, numbers, np.concatenate(starts), np.concatenate(stops))


def _judge(text: str) -> tuple[bytes, np.ndarray, np.ndarray]:
    """A text's runs between spaces, in UTF-8; and for each character, whether it begins a run or is a stop."""
    characters = _code_points(text)
    kinds = _kinds(1 + int(characters.max(initial=0)) // _PLANE)[characters]
    next_kinds = np.roll(kinds, -1)

    is_letter = kinds <= _HAN
    is_first_letter = is_letter & ~np.roll(is_letter, 1)
    letters_alone = np.where(is_letter, characters, np.uint32(ord(" ")))
    spaced = str(letters_alone.data, "utf-32-le").encode().strip()

    is_stop = kinds == _STOP
    is_stop |= (kinds == _JOINER) & (next_kinds > _HAN)
    is_stop |= (kinds == _SIGN) & (next_kinds > _SPACE)
    is_stop |= (kinds == _SPACE) & (np.roll(kinds, 1) == _HAN)  # between Chinese words, a space is punctuation
    return spaced, is_first_letter, is_stop


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", errors="surrogatepass"), np.uint32)


@cache
def _kinds(n_planes: int) -> np.ndarray:
    """The kind of each character in Unicode's first planes."""
    alphabet = "".join(map(chr, range(n_planes * _PLANE)))
    kinds = np.full(len(alphabet), _STOP, np.uint8)
    for word in WORD.finditer(alphabet):
        kinds[word.start() : word.end()] = _LETTER
    kinds[_code_points(WITHIN_WORD)] = _LETTER
    kinds[_code_points("".join(HAS_HAN.findall(alphabet)))] = _HAN
    for marks, kind in _KIND_OF_MARKS.items():
        kinds[_code_points(marks)] = kind
    return kinds
