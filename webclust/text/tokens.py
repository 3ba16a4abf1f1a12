"""Many texts as one run of term numbers. It gives what `Language.terms` gives, and reads each distinct word once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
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
    pieces, piece_numbers, piece_starts = _split_at_spaces(texts)
    reading_numbers, readings = read_once(pieces, piece_numbers, piece_starts, languages, attrgetter("terms"))

    # Row p lists the terms of reading p, so selecting rows replaces each piece by its none, one or several terms.
    term_numbers, terms = pd.factorize(np.array(list(chain.from_iterable(readings)), dtype=object), sort=True)
    row_starts = np.cumsum([0, *map(len, readings)], dtype=np.int32)
    entries = (np.ones(len(term_numbers), dtype=bool), term_numbers.astype(np.int32), row_starts)
    rows = sparse.csr_array(entries, shape=(len(readings), len(terms)))[reading_numbers]
    return Tokens(terms, rows.indices, rows.indptr[piece_starts])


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
    return pair_numbers, [readers[pair // len(pieces)](pieces[pair % len(pieces)]) for pair in pairs.tolist()]


def _split_at_spaces(texts: Iterable[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct pieces between ASCII spaces and marks, each occurrence's number, and where each text starts.

    Arrow does this without making a Python string of every occurrence.
    """
    spaced = [without_addresses(text).encode(errors="replace").translate(_PUNCTUATION_TO_SPACES) for text in texts]
    pieces_by_text = pc.ascii_split_whitespace(pa.array(spaced, pa.large_string()))
    numbered = pieces_by_text.flatten().dictionary_encode()
    return numbered.dictionary.to_pylist(), numbered.indices.to_numpy(), pieces_by_text.offsets.to_numpy()
