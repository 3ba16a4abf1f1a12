"""The members of a folder, a zip file or a tar file. Nothing is ever unpacked, and no link is followed."""

import bz2
import gzip
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from webclust import limits
from webclust.errors import InputError
from webclust.readers.decoding import decode
from webclust.records import Skipped
from webclust.saving import our_files

# What the standard library raises on damaged bytes.
DAMAGE = (OSError, EOFError, RuntimeError, UnicodeError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.error)
OWN_OUTPUT = "written by webclust"

_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/]*|__MACOSX)(?=/|$)")
_OFFICE = (".xlsx", ".xlsm", ".docx", ".pptx", ".ods", ".odt")  # zip files that are one document
_ZIP_CODE_PAGES = ("utf-8", "cp850", "cp852", "cp866", "gb18030", "big5hkscs", "cp932", "cp949")
_UTF8_NAME = 0x800  # two of a zip member's flags
_ENCRYPTED = 0x1
_TAR_HEADER_BYTES = 65_536
_NOT_A_FILE = "a link or special file, which is not followed"


class Member(NamedTuple):
    """A file inside a source. In an archive it can be opened only until the next member is taken."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    saved: str | None = None  # its path below the source's root, spelt as on disk; None inside an archive


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    """The stream itself, or its content if it is compressed with gzip, bzip2 or xz."""
    start = stream.peek(10)[:10]  # type: ignore[attr-defined]
    is_only_text = start.startswith(b"BZh") and start[4:] != b"1AY&SY"  # a text too can begin with three letters
    if start[:3] not in _DECOMPRESSORS or is_only_text:
        return stream
    return _DECOMPRESSORS[start[:3]](stream)


def members(path: Path, root: Path, skipped: list[Skipped]) -> Iterator[Member]:
    """Each visible file, in the order in which it is stored. Files on disk are named from `root`."""
    listed_as_hidden = set()
    try:
        for count, member in enumerate(_all_members(path, root, skipped)):
            if count >= limits.MAX_ITEMS:
                raise InputError(f"{path.name} holds more than {limits.MAX_ITEMS:,} files. Split it.")
            hidden = _HIDDEN.search(member.name)
            if not hidden:
                yield member
                continue
            name = member.name[: hidden.end()]
            if name not in listed_as_hidden:
                listed_as_hidden.add(name)
                skipped.append(Skipped(name, "hidden"))
    except DAMAGE as error:
        raise InputError(f"{path.name} cannot be opened ({cause(error)}). Check it, or fetch it again.") from error


def is_archive(path: Path) -> bool:
    """Whether a path is a zip or tar file."""
    try:
        return _is_zip(path) or _is_tar(path)
    except DAMAGE:
        return False


def packed_depth(path: Path) -> int | None:
    """How deep the folder lies that was packed into an archive, which lists it first: 2 for srv/site/, and 0 for ./.

    None if this is no archive, or if it begins with a file.
    """
    with suppress(*DAMAGE), path.open("rb") as stream:  # reading the members will say what is wrong
        folder = None
        if _is_zip(path):
            entries = zipfile.ZipFile(stream).infolist()
            folder = entries[0].filename if entries and entries[0].is_dir() else None
        elif _is_tar(path):
            first = tarfile.TarFile(fileobj=_TarStream(decompressed(stream))).next()  # type: ignore[arg-type]
            folder = first.name if first and first.isdir() else None
        if folder is not None:
            return len(PurePosixPath(_tidy(folder)).parts)
    return None


def cause(error: Exception) -> str:
    """An exception in a few words, without the absolute path that an OSError carries."""
    return " ".join(str(getattr(error, "strerror", None) or error).split()) or type(error).__name__


def _is_zip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06") and path.suffix.lower() not in _OFFICE


def _is_tar(path: Path) -> bool:
    with path.open("rb") as stream:
        return decompressed(stream).read(262)[257:] == b"ustar" or ".tar" in path.suffixes[-2:]


def _all_members(path: Path, root: Path, skipped: list[Skipped]) -> Iterator[Member]:
    saved = path.relative_to(root).as_posix()
    if path.is_dir():
        yield from _folder(path, f"{saved}/".removeprefix("./"), skipped)
    elif _is_zip(path):
        yield from _zip(path, skipped)
    elif _is_tar(path):
        with path.open("rb") as stream:
            yield from _tar(decompressed(stream), path, skipped)
    else:  # a file that is asked for by name is read even if it is hidden
        yield Member(_tidy(saved).lstrip("."), path.stat().st_size, lambda: path.open("rb"), saved)


def _folder(top: Path, top_prefix: str, skipped: list[Skipped]) -> Iterator[Member]:
    """The files in a folder and below it, less what webclust wrote there."""
    pending = [(os.fspath(top), top_prefix)]
    while pending:
        folder, prefix = pending.pop()
        outputs = set(our_files(Path(folder)))
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            skipped.append(Skipped(_tidy(prefix) or top.name, cause(error)))
            continue
        for entry in entries:
            saved = prefix + entry.name
            name = _tidy(saved)
            if entry.name in outputs:
                skipped.append(Skipped(name, OWN_OUTPUT))
            elif _HIDDEN.match(entry.name):
                skipped.append(Skipped(name, "hidden"))
            elif entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, f"{saved}/"))
            elif entry.is_file(follow_symlinks=False):
                yield Member(name, entry.stat().st_size, partial(open, entry.path, "rb"), saved)  # type: ignore[arg-type]
            else:
                skipped.append(Skipped(name, _NOT_A_FILE))


def _zip(path: Path, skipped: list[Skipped]) -> Iterator[Member]:
    """A zip file's members, less links and those that expand too far or cannot be opened."""
    with zipfile.ZipFile(path) as archive:
        files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
        if path.suffix.lower() == ".wacz":  # the rest is an index of the same pages
            files = [info for info in files if info.filename.startswith("archive/")]
        too_large = {info for info in files if info.file_size > limits.allowed_expansion(info.compress_size)}
        total_size = sum(info.file_size for info in files if info not in too_large)
        if total_size > limits.allowed_expansion(path.stat().st_size):
            raise expands_too_far(path)
        for info, name in zip(files, map(_tidy, _zip_names(files)), strict=True):
            if stat.S_ISLNK(info.external_attr >> 16):
                skipped.append(Skipped(name, _NOT_A_FILE))
            elif info in too_large:
                skipped.append(Skipped(name, _too_expansive()))
            elif info.flag_bits & _ENCRYPTED or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile puts no bound on what the other methods expand to.
                skipped.append(Skipped(name, "has a password, or another compression than Deflate; unpack it first"))
            else:
                yield Member(name, info.file_size, partial(archive.open, info))


def _zip_names(files: list[zipfile.ZipInfo]) -> Iterator[str]:
    """Names not marked as UTF-8 are in their maker's code page, which together they show, or in a field beside."""
    import chardet

    unmarked = {info: info.orig_filename.encode("cp437") for info in files if not info.flag_bits & _UTF8_NAME}
    listing = b"\n".join(name for name in unmarked.values() if not name.isascii())
    guess = chardet.detect(listing, include_encodings=_ZIP_CODE_PAGES, no_match_encoding="cp850")
    for info in files:
        if info in unmarked:
            yield _unicode_path(info, unmarked[info]) or unmarked[info].decode(guess["encoding"] or "cp850", "replace")
        else:
            yield info.filename


def _unicode_path(info: zipfile.ZipInfo, stored_name: bytes) -> str | None:
    """The extra field "up": its length, version 1, the checksum of the name that it replaces, and a name in UTF-8."""
    version_and_checksum = b"\x01" + zlib.crc32(stored_name).to_bytes(4, "little")
    before, _, after = info.extra.partition(version_and_checksum)
    if before[-4:-2] != b"up":
        return None
    name_length = int.from_bytes(before[-2:], "little") - len(version_and_checksum)
    return after[:name_length].decode(errors="replace")


class _TarStream:
    """Refuses the huge read that a forged header asks for, and notes whether the closing block was the last read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.finished = False
        self.member_size = 0  # of the member that is being read, if one is
        self.tell = stream.tell
        self.seek = stream.seek
        self.seekable = stream.seekable

    def read(self, size: int = -1) -> bytes:
        if not 0 <= size <= max(self.member_size, _TAR_HEADER_BYTES):
            raise tarfile.ReadError("a header of impossible size")
        data = self.stream.read(size)
        self.finished = data == bytes(tarfile.BLOCKSIZE)
        return data


def _tar(content: IO[bytes], path: Path, skipped: list[Skipped]) -> Iterator[Member]:
    """A tar file's members in stored order, so that the stream only moves forward and is decompressed once."""
    stream = _TarStream(content)
    allowed = limits.allowed_expansion(path.stat().st_size)  # how far into the stream its members may reach
    furthest = allowed + 8 * limits.MAX_FILE_BYTES  # and how far those that are passed over may
    name = ""
    with tarfile.TarFile(fileobj=stream, encoding="utf-8") as archive:  # type: ignore[arg-type]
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
                    skipped.append(Skipped(name, _too_expansive()))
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
            place = f"{path.name}, after {name.rpartition('/')[2]}"
            skipped.append(Skipped(place, f"cut short or damaged ({cause(error)}); the rest is lost"))


def _too_expansive() -> str:
    return f"expands more than {limits.MAX_EXPANSION} times, which is the limit"


def expands_too_far(path: Path) -> InputError:
    """The error for an archive that would grow past the limit."""
    return InputError(f"{path.name} {_too_expansive()}. If you trust it, unpack it and give the folder.")


def _tidy(name: str) -> str:
    """A relative name with forward slashes, spelt alike on every system."""
    if not name.isprintable():  # bytes that are not UTF-8, or control characters
        name = re.sub(r"[\0-\x1f]", "_", decode(name.encode(errors="surrogateescape")))
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))
