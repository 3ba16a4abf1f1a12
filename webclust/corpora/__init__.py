"""Data by name or by path."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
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
from webclust.readers import Kind, Location
from webclust.readers.archives import members
from webclust.readers.parallel import Chore
from webclust.readers.source import noting
from webclust.readers.tags import SkippedRows
from webclust.records import EXCLUDED, Corpus, Skipped, check_classes

__all__ = ["CORPORA", "as_data", "check_kind", "describe", "download", "fingerprint", "is_downloaded", "load_corpus"]


def load_corpus(source: Location, classes: Iterable[str] | None = None, *, kind: Kind | None = None) -> Any:
    """A named corpus, or whatever a path holds: a Corpus of documents or of trees, or a DataFrame of tag triples.

    `classes` are the ones to keep. `kind` is "documents", "trees" or "tags", where more than one fits, as with feeds
    and bookmarks. The result is cached by content, so a second call is quick and an edited file is always read again.
    """
    if kind not in (None, *get_args(Kind)):
        raise unknown_name("kind", kind, get_args(Kind))
    found = _resolve(source, kind)
    if isinstance(found, str):
        data = remembered(lambda: f"{found} {CORPORA[found].sha256}", lambda: _read_named(found))
    else:  # a corpus knows its folder and what was skipped, so the key has the place and every file
        data = remembered(lambda: f"{found} {kind} {readers.checksum(found, True)}", lambda: _read(found, kind))
    if isinstance(data, Corpus):
        return data.keep_classes(classes)
    known = sorted(data["class"].dropna().unique()) if "class" in data else []
    wanted = check_classes(classes, known)
    return data[data["class"].isin(wanted)].reset_index(drop=True) if wanted else data


def as_data(
    source: Any,
    *,
    as_tags: bool = False,
    exclude: Iterable[str] = (),
    remembered: Mapping[str, str] | None = None,
    meanwhile: Chore = None,
    **options: Any,
) -> Any:
    """Documents with unique ids, or tag triples, from anything that cluster() takes. Trees become their text.

    `as_tags` prefers triples where the input can be either, as bookmarks can. The options are the readers' own:
    `columns`, `selector`, `element` and `classes`. One that does not apply to the input is refused.

    `like`, `root` and `remembered` are an earlier source's reading, folder, and selector or element. Each is used
    only where it applies. Excluded items are listed in `skipped` without their names, which no result may hold.
    `meanwhile` is as for `readers.read`.
    """
    kind: Kind | None = "tags" if as_tags else None
    options["exclude"] = [exclude] if isinstance(exclude, str) else list(exclude or ())
    is_given_anew = any(options.get(name) for name in ("columns", "selector", "element"))
    is_path = isinstance(source, str | os.PathLike)
    found = _resolve(source) if is_path else None
    if isinstance(found, Path):  # not cached: that would cost time, and leave a copy of the user's text behind
        options["meanwhile"] = meanwhile
        data = _read_as_before(found, kind, options, {} if is_given_anew else remembered or {})
    else:
        data = readers.from_memory(load_corpus(found) if found else source, kind, **options)

    if isinstance(data, Corpus):
        return replace(data, skipped=_without_excluded_names(data.skipped)).as_documents()
    data.attrs["skipped"] = SkippedRows(_without_excluded_names(data.attrs["skipped"]))
    return data


def check_kind(source: Location, kind: Kind) -> None:
    """Refuse a source that gives nothing of this kind. What a path gives stays in the cache for load_corpus."""
    if isinstance(_resolve(source, kind), Path):
        load_corpus(source, kind=kind)


def describe(source: Location) -> str:
    """A few plain sentences on what the data is, whose it is and on what terms. They are safe to show as Markdown."""
    found = _resolve(source)
    if isinstance(found, str):
        return f"The corpus {found} holds {CORPORA[found].summary}. {CORPORA[found].terms}."
    name = plain("".join(char if char.isprintable() else " " for char in found.name))
    text = f"The data is read from the {'folder' if found.is_dir() else 'file'} “{name}”. Its owner's terms apply."
    if _is_hetrec_lastfm(found):
        text += f" Its classes are derived from ten genre tags, which are then removed. {CORPORA['lastfm'].terms}."
    return text


def fingerprint(source: Location) -> str:
    """The SHA-256 of a named corpus's archive, of a file, or of the files in a folder that a reader would take."""
    found = _resolve(source)
    return CORPORA[found].sha256 if isinstance(found, str) else readers.checksum(found)


def _resolve(source: Location, kind: Kind | None = None) -> str | Path:
    """The name of a corpus, or a path that exists. A name wins over a folder of that name: write ./manual for it."""
    text = os.fspath(source)
    if text in CORPORA and (isinstance(source, str) or not Path(text).exists()):
        held = CORPORA[text].kind
        if kind not in (None, held):
            raise InputError(f"The corpus {text!r} holds {held}, but {kind} are needed here. Choose another corpus.")
        return text
    try:
        return readers.existing(source)
    except InputError:
        nearest = get_close_matches(text[:200].lower(), CORPORA, n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Give a path, or one of: {', '.join(CORPORA)}."
        raise InputError(f"There is no file, folder or corpus named {text[:200]!r}. {hint}") from None


def _read_named(name: str) -> Any:
    """A named corpus. How its archive was read is no concern of its users, so it keeps no account of that."""
    entry = CORPORA[name]
    data = getattr(named, entry.reader)(download(name), **entry.options)
    if isinstance(data, Corpus):
        data = replace(data, reading=None)
    else:
        data.attrs["reading"] = None
    return noting(data, name)


def _read(path: Path, kind: Kind | None, **options: Any) -> Any:
    """What a path holds. A user's own copy of HetRec's Last.fm data gets the classes that the named one has."""
    data = readers.read(path, kind, **options)
    if isinstance(data, Corpus) or "class" in data or not _is_hetrec_lastfm(path):
        return data
    labelled = named.with_genres(data, **CORPORA["hetrec-lastfm"].options)
    return labelled if len(labelled) else data


def _read_as_before(path: Path, kind: Kind | None, options: dict[str, Any], earlier: Mapping[str, str]) -> Any:
    """What a path holds, by an earlier source's selector or element unless it has no page or no XML for that."""
    if earlier:
        try:
            return _read(path, kind, **{**options, **earlier})
        except readers.NotApplicable:
            pass
    return _read(path, kind, **options)


def _without_excluded_names(skipped: Iterable[Skipped]) -> list[Skipped]:
    return [Skipped("", EXCLUDED) if entry.reason == EXCLUDED else entry for entry in skipped]


def _is_hetrec_lastfm(path: Path) -> bool:
    names = {member.name.rpartition("/")[2] for member in islice(members(path, path.parent, []), 30)}
    has_own_classes = any(name.startswith(("label", "class")) for name in names)
    return {"user_taggedartists.dat", "tags.dat"} <= names and not has_own_classes
