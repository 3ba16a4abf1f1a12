"""Sentence embeddings, which bring together texts that say the same in other words or in another language."""

import hashlib
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.cache import cache_folder
from webclust.clustering.matrices import distinct_rows, unit_rows
from webclust.errors import InputError
from webclust.progress import progress
from webclust.records import Document

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS, _CHARACTERS = 128, 1_000  # of a text's opening, which says what it is about
_BATCH = 256
_ONE_LANGUAGE = 0.95  # the share of the texts that makes a corpus one of a single language
_LANDMARKS, _CLOSE_SHARE, _FEWEST_CLOSE = 1_000, 0.12, 20
_SHARE_OF_PAGES, _SHARE_OF_TEXTS = 0.06, 0.5  # what meaning adds to the mean cosine, beside the words' 1


def model_for(meaning: Any, languages: Sequence[str]) -> str | None:
    """The name or folder of the model that `meaning` stands for, or None if it is a function or an array."""
    if meaning is True:
        return ENGLISH_MODEL if list(languages).count("en") >= _ONE_LANGUAGE * len(languages) else MULTILINGUAL_MODEL
    return os.fspath(meaning) if isinstance(meaning, str | os.PathLike) else None


def embed(documents: Sequence[Document], meaning: Any) -> np.ndarray:
    """A float32 row for each document, from a model's name or folder, a function of texts, or an array."""
    texts = [f"{document.title}\n{document.text[:_CHARACTERS]}".strip() for document in documents]
    if isinstance(meaning, str | os.PathLike):
        return _remembered(texts, os.fspath(meaning))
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


def _remembered(texts: list[str], name: str) -> np.ndarray:
    """A model's embeddings. Each batch is cached as it is done, under checksums, so no text is kept."""
    # A model in a folder may be trained again.
    edition = max((path.stat().st_mtime_ns for path in Path(name).glob("*")), default=0)
    keys = [hashlib.sha256(f"{name}\0{edition or ''}{text}".encode(errors="replace")).digest() for text in texts]
    with closing(sqlite3.connect(cache_folder("meaning") / "embeddings.sqlite", timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, row BLOB)")
        found = {key: row for key in keys for (row,) in cache.execute("SELECT row FROM embeddings WHERE key=?", [key])}
        missing = sorted({(len(text), text, key) for text, key in zip(texts, keys, strict=True) if key not in found})
        encode = _load(name, edition) if missing else list
        for start in progress(range(0, len(missing), _BATCH), "Reading for meaning"):
            _, batch, own = zip(*missing[start : start + _BATCH], strict=True)
            new = {
                key: np.asarray(row, np.float32).tobytes() for key, row in zip(own, encode(list(batch)), strict=True)
            }
            with cache:
                cache.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", new.items())
            found |= new
    return np.array([np.frombuffer(found[key], np.float32) for key in keys])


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
    model.max_seq_length = min(model.max_seq_length or _TOKENS, _TOKENS)
    return model.float().encode  # half precision is many times slower on most processors


def need_for_meaning(documents: Iterable[Document], languages: Sequence[str] = ()) -> float:
    """From 0 for whole pages in one language, whose words say nearly all, to 1 for short texts or mixed languages."""
    if max(Counter(languages).values(), default=0) < _ONE_LANGUAGE * len(languages):
        return 1.0
    return float(np.clip(2 - 2 * np.median([len(item.text) for item in documents]) / _CHARACTERS, 0, 1))


def blend(words: Any, embeddings: np.ndarray, languages: Sequence[str] = (), need: float = 1.0) -> sparse.csr_array:
    """Rows of words, with further columns that say which of a sample of the items each is close to in meaning."""
    rows = embeddings / np.maximum(np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-9).astype(float)
    landmarks = distinct_rows(sparse.csr_array(rows))[0][:_LANDMARKS]
    # What all texts share says nothing, and neither does what all texts in one language share.
    sizes = Counter(languages)
    kinds = np.array([code * (sizes[code] >= _FEWEST_CLOSE) for code in languages] or [""] * len(rows))
    for kind in np.unique(kinds):
        rows[kinds == kind] -= rows[kinds == kind if kind else slice(None)].mean(axis=0)
    rows = (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)).astype(np.float32)
    n_close, parts = min(max(int(_CLOSE_SHARE * len(landmarks)), _FEWEST_CLOSE), len(landmarks)), []
    for batch in np.array_split(rows, 1 + len(rows) // _LANDMARKS):
        cosines = (batch @ rows[landmarks].T).round(4).clip(0)
        parts.append(unit_rows(cosines**2 * (cosines >= np.sort(cosines)[:, -n_close:][:, :1])))
    close = sparse.vstack(parts, format="csr")
    of_words, of_meaning = (max(np.square(part.sum(axis=0, dtype=float)).sum(), 1) for part in (words, close))
    weight = np.sqrt(max(need * _SHARE_OF_TEXTS, _SHARE_OF_PAGES) * of_words / of_meaning)
    return unit_rows(sparse.hstack([words, close * np.float32(round(weight, 3))], format="csr"))
