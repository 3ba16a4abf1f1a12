"""Sentence embeddings, which bring together texts that say the same in other words or in another language."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from scipy import sparse

from webclust.cache import cache_folder
from webclust.clustering.matrices import unit_rows
from webclust.errors import InputError
from webclust.progress import progress
from webclust.records import Document

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS, _CHARACTERS = 128, 1_000  # of a text's opening, which says what it is about
_BATCH = 256


def model_for(meaning: Any, languages: Sequence[str]) -> str | None:
    """The name or folder of the model that `meaning` stands for, or None if it is a function or an array."""
    if meaning is True:
        return ENGLISH_MODEL if list(languages).count("en") >= 0.95 * len(languages) else MULTILINGUAL_MODEL
    return os.fspath(meaning) if isinstance(meaning, str | os.PathLike) else None


def embed(documents: Sequence[Document], meaning: Any) -> np.ndarray:
    """A float32 row for each document, from a model's name or folder, a function of texts, or an array."""
    texts = [f"{document.title}\n{document.text[:_CHARACTERS]}".strip() for document in documents]
    if isinstance(meaning, str | os.PathLike):
        return _remembered(texts, os.fspath(meaning))
    encode = getattr(meaning, "encode", meaning)
    given = encode(texts) if callable(encode) else meaning
    try:
        rows = np.asarray(given.toarray() if sparse.issparse(given) else given, dtype=np.float32)
    except (TypeError, ValueError):
        raise InputError("meaning must be True, a model's name, a function of texts or an array of numbers.") from None
    if rows.ndim != 2 or len(rows) != len(texts) or not rows.size:
        raise InputError(f"meaning must give a row for each of the {len(texts):,} items, not the shape {rows.shape}.")
    if not np.isfinite(rows).all():
        raise InputError("meaning gave missing or infinite numbers. Mend those rows, or drop their items.")
    return rows


def _remembered(texts: list[str], name: str) -> np.ndarray:
    """A model's embeddings. Each batch is cached as it is done, under checksums, so no text is kept."""
    keys = [hashlib.sha256(f"{name}\0{text}".encode(errors="replace")).digest() for text in texts]
    with closing(sqlite3.connect(cache_folder("meaning") / "embeddings.sqlite", timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, row BLOB)")
        found = {key: row for key in keys for (row,) in cache.execute("SELECT row FROM embeddings WHERE key=?", [key])}
        missing = sorted({(len(text), text, key) for text, key in zip(texts, keys, strict=True) if key not in found})
        encode = _load(name) if missing else list
        for start in progress(range(0, len(missing), _BATCH), "Reading for meaning"):
            _, batch, own = zip(*missing[start : start + _BATCH], strict=True)
            new = {
                key: np.asarray(row, np.float32).tobytes() for key, row in zip(own, encode(list(batch)), strict=True)
            }
            with cache:
                cache.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", new.items())
            found |= new
    return np.array([np.frombuffer(found[key], np.float32) for key in keys])


def _load(name: str) -> Callable[[list[str]], Iterable[Any]]:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError('Meaning needs an extra. In webclust\'s folder, run: pip install ".[meaning]"') from None
    try:
        model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise InputError(f"The model {name!r} could not be loaded: {str(error).splitlines()[0]}") from None
    model.max_seq_length = min(model.max_seq_length or _TOKENS, _TOKENS)
    return model.float().encode  # half precision is many times slower on most processors


def blend(words: sparse.csr_array, embeddings: np.ndarray, languages: Sequence[str] = ()) -> sparse.csr_array:
    """Rows of words with further columns for meaning."""
    rows = embeddings - embeddings.mean(axis=0)
    return unit_rows(sparse.hstack([words, 0.5 * unit_rows(rows.clip(0))], format="csr"))
