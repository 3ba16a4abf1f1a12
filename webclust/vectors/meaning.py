"""Sentence embeddings, which bring together texts that say the same in other words or in another language."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.cache import cache_folder
from webclust.errors import InputError
from webclust.progress import progress
from webclust.records import Document
from webclust.vectors.blending import ONE_LANGUAGE

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# How much of a text is read. Its opening says what it is about.
MOST_TOKENS = 128
MOST_CHARACTERS = 1_000
BATCH = 256  # texts that are embedded, and then cached, at a time


def model_for(meaning: Any, languages: Sequence[str]) -> str | None:
    """The name or the whole path of the model that `meaning` stands for, or None if it is a function or an array."""
    if meaning is True:
        is_english = list(languages).count("en") >= ONE_LANGUAGE * len(languages)
        return ENGLISH_MODEL if is_english else MULTILINGUAL_MODEL
    if not isinstance(meaning, str | os.PathLike):
        return None
    folder = Path(meaning).expanduser()
    return str(folder.resolve()) if folder.is_dir() else os.fspath(meaning)


def embed(documents: Sequence[Document], meaning: Any) -> np.ndarray:
    """A float32 row for each document, from a model's name or folder, a function of texts, or an array."""
    texts = [f"{document.title}\n{document.text[:MOST_CHARACTERS]}".strip() for document in documents]
    if isinstance(meaning, str | os.PathLike):
        return _by_model(texts, os.fspath(meaning))
    encode = getattr(meaning, "encode", meaning)
    given = encode(texts) if callable(encode) else meaning
    given = given.tolist() if isinstance(given, pd.Series) else given
    try:
        rows = np.asarray(given.toarray() if sparse.issparse(given) else given, dtype=np.float32)
    except (TypeError, ValueError):
        raise InputError("meaning must be True, a model's name, a function of texts or an array of numbers.") from None
    if rows.ndim != 2 or len(rows) != len(texts) or not rows.size:
        raise InputError(f"meaning must give a row for each of the {len(texts):,} items, not the shape {rows.shape}.")
    if not np.isfinite(rows).all():
        raise InputError("meaning gave missing or infinite numbers. Mend those rows, or drop their items.")
    return rows


def _by_model(texts: list[str], name: str) -> np.ndarray:
    """A model's embeddings. Each batch is cached as it is done, under checksums, so no text is kept."""
    # A model in a folder may be trained again, which makes a new edition of it.
    edition = max((path.stat().st_mtime_ns for path in Path(name).glob("*")), default=0)
    keys = {text: sha256(f"{name}\0{edition or ''}{text}".encode(errors="replace")).digest() for text in texts}
    with closing(sqlite3.connect(cache_folder("meaning") / "embeddings.sqlite", timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, row BLOB)")
        rows = {}
        for text, key in keys.items():
            for (row,) in cache.execute("SELECT row FROM embeddings WHERE key=?", [key]):
                rows[text] = row
        # Texts of a like length need little padding, and a fixed order gives the same rounding every time.
        missing = sorted(keys.keys() - rows.keys(), key=lambda text: (len(text), text))
        for start in progress(range(0, len(missing), BATCH), "Reading for meaning"):
            batch = missing[start : start + BATCH]
            for text, row in zip(batch, _load(name, edition)(batch), strict=True):
                rows[text] = np.asarray(row, np.float32).tobytes()
            with cache:
                entries = [(keys[text], rows[text]) for text in batch]
                cache.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", entries)
    return np.array([np.frombuffer(rows[text], np.float32) for text in texts])


@lru_cache(maxsize=1)
def _load(name: str, edition: int) -> Callable[[list[str]], Iterable[Any]]:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError('Meaning needs sentence-transformers. Run: pip install "webclust[meaning]"') from None
    try:
        model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise InputError(f"The model {name!r} could not be loaded. Check its name, and the network.") from error
    model.max_seq_length = min(model.max_seq_length or MOST_TOKENS, MOST_TOKENS)
    return model.float().encode  # half precision is many times slower on most processors
