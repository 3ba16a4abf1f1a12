"""Many texts as one run of term numbers. It gives what `Language.terms` gives, and reads each distinct word once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from webclust.text.languages import Language
from webclust.text.strings import without_addresses

# ASCII punctuation ends a word in every language, so it can become spaces before any language is asked.
_PUNCTUATION_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256))


class Tokens(NamedTuple):
    """Text t is the terms at `numbers[starts[t] : starts[t + 1]]`, in order. `terms` is sorted."""

    terms: np.ndarray
    numbers: np.ndarray
    starts: np.ndarray


def tokenize(texts: Iterable[str], languages: Sequence[Language]) -> Tokens:
    """The terms of each text in its language, without stop words and web addresses."""
    spaced = [without_addresses(text).encode(errors="replace").translate(_PUNCTUATION_TO_SPACES) for text in texts]
    pieces, piece_numbers, piece_starts = split_at_spaces(spaced)
    reading_numbers, readings = read_once(pieces, piece_numbers, piece_starts, languages, attrgetter("terms"))

    # Row p lists the terms of reading p, so selecting rows replaces each piece by its none, one or several terms.
    terms, term_numbers = numbered(list(chain.from_iterable(readings)))
    row_starts = np.cumsum([0, *map(len, readings)], dtype=np.int32)
    entries = (np.ones(len(term_numbers), dtype=bool), term_numbers, row_starts)
    rows = sparse.csr_array(entries, shape=(len(readings), len(terms)))[reading_numbers]
    return Tokens(np.array(terms, dtype=object), rows.indices, rows.indptr[piece_starts])


def read_once(
    pieces: list[str],
    numbers: np.ndarray,
    starts: np.ndarray,
    languages: Sequence[Language],
    reader_for: Callable[[Language], Callable[[str], Any]],
) -> tuple[np.ndarray, list[Any]]:
    """The number of each occurrence's reading, and the distinct readings.

    Text t is the pieces at `numbers[starts[t] : starts[t + 1]]`. The same piece can stand for other terms in another
    language, so each pair of the two is read.
    """
    distinct_languages = list(dict.fromkeys(languages))
    readers = list(map(reader_for, distinct_languages))
    if len(readers) == 1:
        return numbers, list(map(readers[0], pieces))
    language_of_text = np.array([distinct_languages.index(language) for language in languages], dtype=np.int64)
    language_of_piece = np.repeat(language_of_text, np.diff(starts))
    pair_numbers, pairs = pd.factorize(language_of_piece * len(pieces) + numbers)
    readings = []
    for pair in pairs.tolist():
        language, piece = divmod(pair, len(pieces))
        read = readers[language]
        readings.append(read(pieces[piece]))
    return pair_numbers, readings


def split_at_spaces(texts: list[bytes]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct pieces between the spaces of texts in UTF-8, each occurrence's number, and where each text starts.

    Arrow does this without making a Python string of every occurrence.
    """
    pool = pa.system_memory_pool()  # Arrow's own would keep from NumPy what is freed here
    pieces_by_text = pc.ascii_split_whitespace(pa.array(texts, pa.large_string(), memory_pool=pool), memory_pool=pool)
    pieces = pc.dictionary_encode(pieces_by_text.flatten(), memory_pool=pool)
    return pieces.dictionary.to_pylist(), pieces.indices.to_numpy(), pieces_by_text.offsets.to_numpy()


def numbered(words: list[str]) -> tuple[list[str], np.ndarray]:
    """The different words in alphabetical order, and each word's place among them."""
    distinct = sorted(dict.fromkeys(words))
    place_of = dict(zip(distinct, count()))
    return distinct, np.fromiter(map(place_of.__getitem__, words), np.int32, len(words))
