"""A source as a stream of files, each within the limits on size, and the checksum of those files."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from webclust import limits
from webclust.errors import InputError
from webclust.readers import archives
from webclust.readers.envelopes import unwrap
from webclust.readers.files import File, suffix
from webclust.readers.formats import TABLE_SUFFIXES, XML_SUFFIXES, format_of
from webclust.records import Skipped

_WARC_STARTS = (b"WARC/0.", b"WARC/1.")
_TELLING_BYTES = 16_384  # enough of a file to tell its format


def stream_files(path: Path, root: Path, skipped: list[Skipped]) -> Iterator[File]:
    """Each file, or each page of a crawl, in stored order and one in memory at a time."""
    unpacked_bytes = 0
    for member in archives.members(path, root, skipped):
        try:
            with member.open() as stored:
                stream = archives.decompressed(stored)
                if stream.peek(7).startswith(_WARC_STARTS):  # type: ignore[attr-defined]
                    from webclust.readers.warc import read_warc

                    yield from read_warc(stream, member, skipped)
                    continue
                is_compressed = stream is not stored
                limit = _size_limit(member, is_compressed)
                data = b"" if member.size > limit else stream.read(limit + 1 if is_compressed else member.size)
        except archives.DAMAGE as error:
            skipped.append(Skipped(member.name, f"cannot be read ({archives.cause(error)})"))
            continue
        if not member.saved:  # compressed files inside an archive share its allowance, or the ratios would multiply
            unpacked_bytes += len(data)
            if unpacked_bytes > limits.allowed_expansion(path.stat().st_size):
                raise archives.expands_too_far(path)
        if max(member.size, len(data)) > limit:
            skipped.append(Skipped(member.name, f"larger than the limit of {limit / limits.MEGABYTE:g} MB; split it"))
        elif not data or data.isspace():
            skipped.append(Skipped(member.name, "an empty file"))
        else:
            yield File(member.name, data, None if is_compressed else member.saved)


def single_file(path: Path, what: str) -> File:
    """The one file that a path holds, perhaps compressed."""
    files = list(stream_files(path, path.parent, []))
    if len(files) != 1:
        raise InputError(f"{what} must be a single table, and {path.name} is not.")
    return files[0]


def _size_limit(member: archives.Member, is_compressed: bool) -> int:
    holds_many = suffix(member.name) in TABLE_SUFFIXES + XML_SUFFIXES
    limit = limits.MAX_FILE_BYTES if holds_many else limits.MAX_PAGE_BYTES
    return min(limit, limits.allowed_expansion(member.size)) if is_compressed else limit


def checksum(path: Path, everything: bool = False) -> str:
    """The SHA-256 of a file, or of the names and contents of a folder's files: all, or those that have a reader."""
    digests = {}
    skipped: list[Skipped] = []
    if not path.is_dir():
        with suppress(OSError), path.open("rb") as file:  # the reader will say why not
            return hashlib.file_digest(file, "sha256").hexdigest()
    else:
        for member in archives.members(path, path, skipped):
            with suppress(*archives.DAMAGE, ValueError), member.open() as stream:
                if everything or _has_reader(member.name, stream):
                    stream.seek(0)
                    digests[member.name] = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    listing = (sorted(digests.items()), sorted(skipped) if everything else [])
    return hashlib.sha256(ascii(listing).encode()).hexdigest()


def _has_reader(name: str, stream: IO[bytes]) -> bool:
    start = archives.decompressed(stream).read(_TELLING_BYTES)
    return not start or start.startswith(_WARC_STARTS) or bool(format_of(unwrap(File(name, start))).readers)
