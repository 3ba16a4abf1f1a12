"""The named corpora, as catalogue.toml lists them, and how to tell that a file holds one."""

import hashlib
import tomllib
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_CHANGED_BY_COPYING = b"\r" + bytes(range(128, 256))  # line ends, and the encoding of accents


@dataclass(frozen=True)
class NamedCorpus:
    """An entry of catalogue.toml, which explains the fields."""

    name: str
    kind: str
    reader: str
    summary: str
    terms: str
    sha256: str
    package: str = ""
    filename: str = ""
    addresses: Sequence[str] = ()
    local: str = ""
    members: str = ""
    listed: str = ""
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def archive_name(self) -> str:
        """The name of its one file in the cache."""
        return self.filename or f"{self.name}.zip"

    def is_in(self, path: Path) -> bool:
        """Whether a file holds this corpus, whole and unchanged."""
        if not path.is_file():
            return False
        if self.package:
            return hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256
        return content_checksum(path) == self.sha256


_ENTRIES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CORPORA = {name: NamedCorpus(name, **fields) for name, fields in _ENTRIES.items()}


def content_checksum(path: Path) -> str:
    """The SHA-256 of a zip file's content, blind to the files' names but not to their top folders, the classes."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = [(name.split("/")[0], file_checksum(archive.read(name))) for name in archive.namelist()]
    except Exception:  # any of zipfile's and zlib's many errors
        return "damaged"
    return hashlib.sha256(ascii(sorted(files)).encode()).hexdigest()


def file_checksum(data: bytes) -> str:
    """The SHA-256 of a file, less the bytes that differ between faithful copies of it."""
    return hashlib.sha256(data.translate(None, _CHANGED_BY_COPYING).strip()).hexdigest()
