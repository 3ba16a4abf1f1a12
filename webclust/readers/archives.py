"""The members of a folder, a zip file or a tar file. Nothing is ever unpacked, and no link is followed."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from w3lib.encoding import html_to_unicode

from webclust import limits
from webclust.errors import InputError
from webclust.records import Skipped

DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    NotImplementedError,
    UnicodeDecodeError,
    RecursionError,
)
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/]*|__MACOSX)(?=/|$)")
_OFFICE = (".xlsx", ".xlsm", ".docx", ".pptx", ".ods", ".odt")  # zip files that are one document
_TAR_HEADER_BYTES = 65_536
_NOT_A_FILE = "a link or special file, which is not followed"


class Member(NamedTuple):
    """A file inside a source. In an archive it can be opened only until the next member is taken."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    url: str = ""


def decode(data: bytes, content_type: str = "") -> str:
    """Bytes as text, in the encoding that a browser would choose."""
    return html_to_unicode(content_type or None, data)[1]


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    """The stream itself, or its content if it is compressed with gzip, bzip2 or xz."""
    magic = stream.peek(10)[:10]  # type: ignore[attr-defined]
    if magic[:3] not in _DECOMPRESSORS or (magic[:3] == b"BZh" and magic[4:] != b"1AY&SY"):
        return stream
    return _DECOMPRESSORS[magic[:3]](stream)


def existing(source: str | os.PathLike[str]) -> Path:
    """The path, if a file or folder is there."""
    path = Path(source).expanduser()
    if not os.fspath(source) or not (os.path.isdir(path) or os.path.isfile(path)):  # noqa: PTH112, PTH113 (never raise)
        raise InputError(f"There is no file or folder {os.fspath(source)[:200]!r}. Check the path.")
    return path


def members(path: Path, skipped: list[Skipped]) -> Iterator[Member]:
    """Each visible file, in the order in which it is stored."""
    hidden = set()
    try:
        for count, member in enumerate(_list(path, skipped)):
            if count >= limits.MAX_ITEMS:
                raise InputError(f"{path.name} holds more than {limits.MAX_ITEMS:,} files. Split it.")
            if not (match := _HIDDEN.search(member.name)):
                yield member
            elif (name := member.name[: match.end()]) not in hidden:
                hidden.add(name)
                skipped.append(Skipped(name, "hidden"))
    except DAMAGE as error:
        raise InputError(f"{path.name} cannot be opened ({cause(error)}). Check it, or fetch it again.") from error


def cause(error: Exception) -> str:
    """An exception in a few words, without the absolute path that an OSError carries."""
    return " ".join(str(getattr(error, "strerror", None) or error).split()) or type(error).__name__


def _list(path: Path, skipped: list[Skipped]) -> Iterator[Member]:
    if path.is_dir():
        yield from _folder(path, skipped)
        return
    with path.open("rb") as stream:
        if stream.peek(4)[:4] in (b"PK\x03\x04", b"PK\x05\x06") and path.suffix.lower() not in _OFFICE:
            yield from _zip(path, skipped)
        elif (content := decompressed(stream)).read(262)[257:] == b"ustar" or ".tar" in path.suffixes[-2:]:
            content.seek(0)
            yield from _tar(content, path, skipped)
        else:
            name = _tidy(path.name).lstrip(".")
            yield Member(name, path.stat().st_size, lambda: path.open("rb"), path.resolve().as_uri())


def _folder(root: Path, skipped: list[Skipped]) -> Iterator[Member]:
    pending = [(os.fspath(root), "", root.resolve().as_uri())]
    while pending:
        folder, prefix, url = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            skipped.append(Skipped(prefix.rstrip("/") or root.name, cause(error)))
            continue
        for entry in entries:
            name, address = _tidy(prefix + entry.name), f"{url}/{quote(os.fsencode(entry.name))}"
            if _HIDDEN.match(entry.name):
                skipped.append(Skipped(name, "hidden"))
            elif entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, f"{name}/", address))
            elif entry.is_file(follow_symlinks=False):
                yield Member(name, entry.stat().st_size, partial(_open, entry.path), address)
            else:
                skipped.append(Skipped(name, _NOT_A_FILE))


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 (no Path is built for each of many files)


def _zip(path: Path, skipped: list[Skipped]) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:
        files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
        allowed = limits.allowed_expansion(path.stat().st_size)
        bombs = {info for info in files if info.file_size > limits.allowed_expansion(info.compress_size)}
        if sum(info.file_size for info in files if info not in bombs) > allowed:
            raise expands_too_far(path)
        # Names not marked as UTF-8 are in the code page of whoever made the file: together they show which.
        unmarked = [info for info in files if not info.flag_bits & 0x800]
        spelt = decode(b"\0".join(info.orig_filename.encode("cp437") for info in unmarked)).split("\0")
        names = dict(zip(unmarked, spelt, strict=True)) if len(spelt) == len(unmarked) else {}
        for info in files:
            name = _tidy(names.get(info, info.filename))
            if stat.S_ISLNK(info.external_attr >> 16):
                skipped.append(Skipped(name, _NOT_A_FILE))
            elif info.flag_bits & 1:
                skipped.append(Skipped(name, "locked with a password; unpack the archive first"))
            elif info in bombs:
                skipped.append(Skipped(name, f"expands more than {limits.MAX_EXPANSION} times, which is the limit"))
            elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile puts no bound on what the other methods expand to.
                skipped.append(Skipped(name, "compressed by another method than Deflate; unpack the archive first"))
            else:
                yield Member(name, info.file_size, partial(archive.open, info))


class _TarStream(io.RawIOBase):
    """Refuses the huge read that a forged header asks for, and notes whether the closing block was the last read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.finished, self.member_size = stream, False, 0

    def tell(self) -> int:
        return self.stream.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.stream.seek(offset, whence)

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if not 0 <= size <= max(self.member_size, _TAR_HEADER_BYTES):
            raise tarfile.ReadError("a header of impossible size")
        data = self.stream.read(size)
        self.finished = data == bytes(tarfile.BLOCKSIZE)
        return data


def _tar(content: IO[bytes], path: Path, skipped: list[Skipped]) -> Iterator[Member]:
    # Members are taken in stored order, so the stream only moves forward and is decompressed once.
    stream, allowed, name = _TarStream(content), limits.allowed_expansion(path.stat().st_size), ""
    furthest = allowed + 8 * limits.MAX_FILE_BYTES
    with tarfile.TarFile(fileobj=stream, encoding="utf-8") as archive:
        try:
            for info in archive:
                name = _tidy(info.name)
                if info.size < 0:
                    raise tarfile.ReadError("a header of impossible size")
                if info.size > limits.MAX_PAGE_BYTES and info.size > allowed - info.offset_data:
                    # Passing over one huge member is cheap, and saves those behind it.
                    if archive.offset > furthest:
                        raise expands_too_far(path)
                    allowed += archive.offset - info.offset_data
                    skipped.append(Skipped(name, f"expands more than {limits.MAX_EXPANSION} times, which is the limit"))
                elif archive.offset > allowed:
                    raise expands_too_far(path)
                elif info.isfile() and not info.issparse():
                    stream.member_size = info.size
                    yield Member(name, info.size, partial(archive.extractfile, info))  # type: ignore[arg-type]
                    stream.member_size = 0
                elif not info.isdir():
                    skipped.append(Skipped(name, _NOT_A_FILE))
            if not stream.finished:
                raise tarfile.ReadError("no closing block")
            content.read(limits.MEGABYTE)  # the checksum follows the padding
        except DAMAGE as error:
            skipped.append(Skipped(path.name, f"cut short or damaged after {name} ({cause(error)}); the rest is lost"))


def expands_too_far(path: Path) -> InputError:
    return InputError(
        f"{path.name} expands more than {limits.MAX_EXPANSION} times, which is the limit. "
        "If you trust it, unpack it and give the folder."
    )


def _tidy(name: str) -> str:
    """A relative name with forward slashes, spelt alike on every system."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", decode(name.encode(errors="surrogateescape")))
    name = name if name.isprintable() else re.sub(r"[\0-\x1f]", "_", name)
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))
