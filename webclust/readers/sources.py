"""The files of a folder, an archive or a crawl, as bytes, with the class that their place gives them."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from webclust import limits
from webclust.errors import InputError
from webclust.readers.archives import DAMAGE, Member, cause, decompressed, existing, expands_too_far, members
from webclust.readers.archives import decode as decode
from webclust.records import Skipped

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".dat", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".parquet")
XML_SUFFIXES = (".xml", ".nxml", ".rss", ".atom", ".rdf")
HETREC_TRIPLES = re.compile(r"user_tagged[\w-]+\.dat")
_COMPRESSED = re.compile(r"\.(gz|gzip|bz2|xz)$")


class SourceFile(NamedTuple):
    """One file, or one record of a WARC file. `id` is its path inside the source."""

    id: str
    data: bytes
    label: str | None = None
    url: str = ""
    content_type: str = ""  # only a WARC record has one


class _Overgrown(InputError):
    """Found only by decompressing as far as the limit."""


def suffix(name: str) -> str:
    """The ending that tells a file's format: ".csv" for "Results.CSV.gz"."""
    return os.path.splitext(_COMPRESSED.sub("", name.lower()))[1]  # noqa: PTH122 (several times as fast as Path)


def stream_files(path: Path, skipped: list[Skipped]) -> Iterator[SourceFile]:
    """Each file in stored order, one in memory at a time, and as yet without a class."""
    grown = 0
    for member in members(path, skipped):
        try:
            for file in _contents(member, skipped):
                # Compressed files inside an archive share its allowance, or the two ratios would multiply.
                grown += 0 if member.url else len(file.data)
                yield file
        except InputError as error:
            grown += 0 if member.url or not isinstance(error, _Overgrown) else limits.MAX_PAGE_BYTES
            skipped.append(Skipped(member.name, str(error)))
        except DAMAGE as error:
            skipped.append(Skipped(member.name, f"cannot be read ({cause(error)})"))
        if grown > limits.FREE_EXPANSION_BYTES and grown > limits.allowed_expansion(path.stat().st_size):
            raise expands_too_far(path)


def _contents(member: Member, skipped: list[Skipped]) -> Iterator[SourceFile]:
    limit = limits.MAX_FILE_BYTES if suffix(member.name) in TABLE_SUFFIXES + XML_SUFFIXES else limits.MAX_PAGE_BYTES
    with member.open() as stored:
        stream = decompressed(stored)
        if stream.peek(7)[:7] in (b"WARC/0.", b"WARC/1."):  # type: ignore[attr-defined]
            from webclust.readers.warc import read_warc

            for url, content_type, data in read_warc(stream, member, skipped):
                yield SourceFile(member.name, data, None, url, content_type)
            return
        if stream is not stored:
            limit = min(limit, limits.allowed_expansion(member.size))
        data = b"" if member.size > limit else stream.read(member.size if stream is stored else limit + 1)
    if max(member.size, len(data)) > limit:
        raise (_Overgrown if data else InputError)(f"larger than the limit of {limit / limits.MEGABYTE:g} MB; split it")
    if not data or data.isspace():
        raise InputError("an empty file")
    yield SourceFile(member.name, data, None, member.url)


class Layout:
    """Ids and classes from paths, seeing through folders that merely wrap everything."""

    def __init__(self, names: Iterable[str]) -> None:
        folders = [name.split("/")[:-1] for name in names]
        self.wrapper = reduce(_common_start, folders) if folders else []

    def id(self, name: str) -> str:
        """The path below the wrapping folders."""
        parts = name.split("/")
        return "/".join(parts[len(_common_start(parts[:-1], self.wrapper)) :])

    def label(self, name: str) -> str | None:
        """The first folder below the wrapping ones."""
        folder, slash, _ = self.id(name).partition("/")
        return folder if slash else None

    def listed(self, skipped: Iterable[Skipped]) -> list[Skipped]:
        """What was skipped, by id; the rows of one file stay in their order."""
        return sorted((Skipped(self.id(name), reason) for name, reason in skipped), key=lambda entry: entry.id)


def _common_start(first: list[str], second: list[str]) -> list[str]:
    return [part for part, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]


def iter_files(source: str | os.PathLike[str], skipped: list[Skipped]) -> Iterator[SourceFile]:
    """Each file with its class, in the same order for a folder as for its archive. All are read before the first."""
    missed: list[Skipped] = []
    files = sorted(stream_files(existing(source), missed), key=lambda file: file.id)
    layout = Layout([file.id for file in files if suffix(file.id) in XML_SUFFIXES] or [file.id for file in files])
    skipped += layout.listed(missed)
    for file in files:
        yield file._replace(id=layout.id(file.id), label=layout.label(file.id))


def whole_source(path: Path) -> Path:
    """The folder around HetRec's file of triples, which needs the tag names beside it; any other path as it is."""
    beside = HETREC_TRIPLES.fullmatch(path.name) and path.with_name("tags.dat").is_file()
    return path.parent if beside else path


def nothing_read(what: str, path: Path, skipped: list[Skipped]) -> InputError:
    """The error for a source that gave nothing, with the first reason."""
    if not skipped:
        return InputError(f"No {what} in {path.name or path}: it holds none.")
    name, reason = next((entry for entry in skipped if entry.reason != "hidden"), skipped[0])
    where = "" if name == path.name else f"{name}: "
    more = f" ({len(skipped) - 1:,} more skipped)" if len(skipped) > 1 else ""
    return InputError(f"No {what} in {path.name or path}: {where}{reason.rstrip('.')}{more}.")
