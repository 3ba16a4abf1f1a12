"""Data by name or by path."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from webclust import readers
from webclust.corpora import named
from webclust.corpora.catalogue import CORPORA
from webclust.corpora.fetching import download, is_downloaded
from webclust.corpora.store import remembered
from webclust.errors import InputError, unknown_name
from webclust.outputs import plain
from webclust.readers import Kind, Source
from webclust.readers.archives import members
from webclust.records import Corpus, check_classes

__all__ = ["CORPORA", "as_data", "check_kind", "describe", "download", "fingerprint", "is_downloaded", "load_corpus"]


def load_corpus(source: Source, classes: Iterable[str] | None = None, *, kind: Kind | None = None) -> Any:
    """A named corpus, or whatever a path holds: a Corpus of documents or of trees, or a DataFrame of tag triples.

    `classes` are the ones to keep. `kind` is "documents", "trees" or "tags", where more than one fits, as with feeds
    and bookmarks. The result is cached by content, so a second call is quick and an edited file is always read again.
    """
    if kind not in (None, *get_args(Kind)):
        raise unknown_name("kind", kind, get_args(Kind))
    if isinstance(found := _resolve(source, kind), str):
        data = remembered(lambda: f"{found} {CORPORA[found].sha256}", lambda: _read_named(found))
    else:  # a corpus knows its folder and what was skipped, so the key has the place and every file
        data = remembered(lambda: f"{found} {kind} {readers.checksum(found, True)}", lambda: _read(found, kind))
    if isinstance(data, Corpus):
        return data.keep_classes(classes)
    wanted = check_classes(classes, sorted(data["class"].dropna().unique()) if "class" in data else [])
    return data[data["class"].isin(wanted)].reset_index(drop=True) if wanted else data


def as_data(source: Any, *, as_tags: bool = False, exclude: Iterable[str] = (), **options: Any) -> Any:
    """Documents with unique ids, or tag triples, from anything that cluster() takes. Trees become their text.

    `as_tags` prefers triples where the input can be either, as bookmarks can. The options are the readers' own:
    `columns`, `selector`, `element` and `classes`. One that does not apply to the input is refused.
    """
    kind: Kind | None = "tags" if as_tags else None
    exclude = [exclude] if isinstance(exclude, str) else list(exclude or ())
    if not isinstance(source, str | os.PathLike):
        data = readers.from_memory(source, kind, exclude=exclude, **options)
    elif isinstance(found := _resolve(source), str):
        data = readers.from_memory(load_corpus(found), kind, exclude=exclude, **options)
    else:  # not cached: that would cost time, and leave a copy of the user's text behind
        data = _read(found, kind, exclude=exclude, **options)
    return data.as_documents() if isinstance(data, Corpus) else data


def check_kind(source: Source, kind: Kind) -> None:
    """Refuse a source that gives nothing of this kind. What a path gives stays in the cache for load_corpus."""
    if isinstance(_resolve(source, kind), Path):
        load_corpus(source, kind=kind)


def describe(source: Source) -> str:
    """A few plain sentences on what the data is, whose it is and on what terms. They are safe to show as Markdown."""
    if isinstance(found := _resolve(source), str):
        return f"The corpus {found} holds {CORPORA[found].summary}. {CORPORA[found].terms}."
    name = plain("".join(char if char.isprintable() else " " for char in found.name))
    text = f"The data is read from the {'folder' if found.is_dir() else 'file'} “{name}”. Its owner's terms apply."
    if _is_hetrec_lastfm(found):
        text += f" Its classes are derived from ten genre tags, which are then removed. {CORPORA['lastfm'].terms}."
    return text


def fingerprint(source: Source) -> str:
    """The SHA-256 of a named corpus's archive, of a file, or of the files in a folder that a reader would take."""
    return CORPORA[found].sha256 if isinstance(found := _resolve(source), str) else readers.checksum(found)


def _resolve(source: Source, kind: Kind | None = None) -> str | Path:
    """The name of a corpus, or a path that exists. A name wins over a folder of that name: write ./manual for it."""
    if (text := os.fspath(source)) in CORPORA and (isinstance(source, str) or not Path(text).exists()):
        if kind not in (None, held := CORPORA[text].kind):
            raise InputError(f"The corpus {text!r} holds {held}, but {kind} are needed here. Choose another corpus.")
        return text
    try:
        return readers.existing(source)
    except InputError:
        nearest = get_close_matches(text[:200].lower(), CORPORA, n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Give a path, or one of: {', '.join(CORPORA)}."
        raise InputError(f"There is no file, folder or corpus named {text[:200]!r}. {hint}") from None


def _read_named(name: str) -> Any:
    entry = CORPORA[name]
    return getattr(named, entry.reader)(download(name), **entry.options)


def _read(path: Path, kind: Kind | None, **options: Any) -> Any:
    data = readers.read(path, kind, **options)
    if isinstance(data, Corpus) or "class" in data or not _is_hetrec_lastfm(path):
        return data
    return genres if len(genres := named.with_genres(data, **CORPORA["hetrec-lastfm"].options)) else data


def _is_hetrec_lastfm(path: Path) -> bool:
    names = {member.name.rpartition("/")[2] for member in islice(members(path, path.parent, []), 30)}
    return {"user_taggedartists.dat", "tags.dat"} <= names and not any(n.startswith(("label", "class")) for n in names)
