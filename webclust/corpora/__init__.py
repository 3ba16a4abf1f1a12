"""Data by name or by path. The readers are imported only when something is read, so this module is light."""

from __future__ import annotations

import hashlib
import os
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from webclust.corpora.catalogue import CORPORA, download, is_downloaded
from webclust.errors import InputError, unknown_name
from webclust.records import Corpus, Document, check_classes

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    import pandas as pd

__all__ = ["CORPORA", "as_data", "describe", "download", "fingerprint", "is_downloaded", "load_corpus"]

Source = str | os.PathLike[str]
_KINDS = ("documents", "trees", "tags")


def load_corpus(
    source: Source, classes: Iterable[str] | None = None, *, kind: Literal["documents", "trees", "tags"] | None = None
) -> Any:
    """A named corpus, or whatever a path holds: a Corpus of documents or of trees, or a DataFrame of tag triples.

    `classes` are the ones to keep. `kind` chooses the reader where more than one fits, as with feeds and bookmarks.
    The parsed result is cached by content, so a second call is quick and an edited file is always read again.
    """
    from webclust.corpora.store import remembered

    if kind is not None and kind not in _KINDS:
        raise unknown_name("kind", kind, _KINDS)
    found = _resolve(source)
    if isinstance(found, str) and kind not in (None, held := CORPORA[found].kind):
        raise InputError(f"The corpus {found!r} holds {held}, but {kind} are needed here. Choose another corpus.")
    # Documents link to their files, so the same content in another place is another corpus.
    place = found if isinstance(found, str) else (found.resolve(), found.name, kind)
    data = remembered(lambda: f"{place} {fingerprint(found)}", lambda: _read(found, kind))
    if isinstance(data, Corpus):
        return data.keep_classes(classes)
    wanted = check_classes(classes, sorted(data["class"].dropna().unique()) if "class" in data else [])
    return data[data["class"].isin(wanted)].reset_index(drop=True) if wanted else data


def as_data(
    source: object,
    *,
    as_tags: bool = False,
    columns: Mapping[str, str] | None = None,
    exclude: Iterable[str] = (),
    selector: str | None = None,
    element: str | None = None,
    classes: Source | Mapping[str, str] | None = None,
) -> Corpus[Document] | pd.DataFrame:
    """Documents with unique ids, or tag triples, from anything that cluster() takes. Trees become their text.

    `as_tags` reads a path as triples, for the files that can be either, such as bookmarks. The other options are
    those of read_documents, read_trees and read_tags.
    """
    from webclust import readers
    from webclust.corpora.inputs import from_memory

    if not isinstance(source, str | os.PathLike):
        return from_memory(source)
    if element:
        return from_memory(readers.read_trees(source, element=element))
    if classes or {"user", "resource", "tag", "tags"} & set(columns or ()):
        return readers.read_tags(source, classes=classes, columns=columns)
    if columns or selector:
        return readers.read_documents(source, columns=columns, selector=selector)
    # A path is read once and not cached: that would cost time, and leave a copy of the user's text behind.
    found = _resolve(source)
    data = load_corpus(found) if isinstance(found, str) else _read(found, "tags" if as_tags else None)
    return from_memory(data) if isinstance(data, Corpus) else data


def check_kind(source: Source, kind: Literal["documents", "trees", "tags"]) -> None:
    """Refuse a source that cannot be read as this kind, without reading all of it."""
    if isinstance(found := _resolve(source), str) and (held := kind_of(found)) != kind:
        raise InputError(f"The corpus {found!r} holds {held}, but {kind} are needed here. Choose another corpus.")


def kind_of(source: Source) -> str:
    """Whether a source holds "documents", "trees" or "tags"."""
    from webclust.corpora import inputs

    found = _resolve(source)
    return CORPORA[found].kind if isinstance(found, str) else inputs.kind_of(found)


def describe(source: Source) -> str:
    """A few plain sentences on what the data is, whose it is and on what terms. They are safe to show as Markdown."""
    found = _resolve(source)
    if isinstance(found, str):
        return f"The corpus {found} holds {CORPORA[found].summary}. {CORPORA[found].terms}."
    from webclust.corpora.inputs import is_hetrec_lastfm

    name = "".join(char if char.isalnum() or char in " .-" else " " for char in found.resolve().name).strip()
    text = f"The data is read from the {'folder' if found.is_dir() else 'file'} “{name}”. Its owner's terms apply."
    if is_hetrec_lastfm(found):
        text += f" Its classes are derived from ten genre tags, which are then removed. {CORPORA['lastfm'].terms}."
    return text


def fingerprint(source: Source) -> str:
    """The SHA-256 of a named corpus's archive, of a file, or of the names and contents of a folder's files."""
    found = _resolve(source)
    if isinstance(found, str):
        return CORPORA[found].sha256
    from webclust.readers.archives import members

    if found.is_file():
        return _digest(lambda: found.open("rb"))
    skipped: list[Any] = []
    files = sorted((member.name, _digest(member.open)) for member in members(found, skipped))
    return hashlib.sha256(ascii((files, sorted(skipped))).encode()).hexdigest()


def _digest(open_file: Any) -> str:
    try:
        with open_file() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:  # the reader will say why
        return "unreadable"


def _resolve(source: Source) -> str | Path:
    """The name of a corpus, or a path that exists. A name wins over a folder of that name: write ./manual for it."""
    text = os.fspath(source)
    if text in CORPORA and (isinstance(source, str) or not Path(text).exists()):
        return text
    from webclust.readers.archives import existing
    from webclust.readers.sources import whole_source

    try:
        return whole_source(existing(source))
    except InputError:
        nearest = get_close_matches(text[:200].lower(), CORPORA, n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Give a path, or one of: {', '.join(CORPORA)}."
        raise InputError(f"There is no file, folder or corpus named {text[:200]!r}. {hint}") from None


def _read(found: str | Path, kind: str | None) -> Any:
    from webclust.corpora import inputs

    return CORPORA[found].load() if isinstance(found, str) else inputs.read_path(found, kind)
