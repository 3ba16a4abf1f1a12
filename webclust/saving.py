"""The one safe save. A manifest names the files that are ours, and only those, unedited, are ever replaced."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from hashlib import file_digest, sha256
from pathlib import Path, PureWindowsPath
from typing import Any

from filelock import FileLock

from webclust.cache import cache_folder
from webclust.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# Each kind of folder, and the files that it will get. A result or an index may stand among the user's own files.
_EXPECTED = {
    "run": ("report.html", "results.csv", "claims.csv"),
    "sweep": ("results.csv", "claims.csv"),
    "result": ("assignments.csv", "report.html"),
    "index": ("index.html",),
}
_LITTER = {f".{MANIFEST}.incoming", ".DS_Store", "Thumbs.db", "desktop.ini"}

Content = bytes | Callable[[Path], None]  # a file's bytes, or a function that writes a large one
Folder = str | os.PathLike[str]


def read_manifest(folder: Folder, kind: str | None = None) -> dict[str, Any]:
    """The manifest of a folder of ours, which must be of `kind` if that is given."""
    folder, name = Path(folder).expanduser(), _manifest_name(kind)
    if (_staging(folder, name) / name).exists():
        with lock(folder):
            _settle(folder, name)
    return _parse(folder / name, kind)


def claim(folder: Folder, kind: str, names: Iterable[str] = ()) -> dict[str, Any]:
    """Refuse now what `write` would refuse, if given these names too. Returns the manifest; empty for a new folder."""
    with lock(folder := Path(folder).expanduser()):
        return _claim(folder, kind, [*_EXPECTED[kind], *names])


def write(folder: Folder, kind: str, files: Mapping[str, Content], facts: Mapping[str, object] | None = None) -> None:
    """Replace the folder's earlier files, all or none, and put the `facts` in its manifest.

    Files are staged first. If a kill comes while they move into place, the next read or write completes the move.
    """
    with lock(folder := Path(folder).expanduser()):
        _claim(folder, kind, files)
        staging = _staging(folder, _manifest_name(kind))
        try:
            for name, content in {**files, "pending": b""}.items():
                (path := staging / name).parent.mkdir(parents=True, exist_ok=True)
                content(path) if callable(content) else path.write_bytes(content)
            checksums = {name: checksum(staging / name) for name in files}
            manifest = {"format_version": FORMAT_VERSION, "kind": kind, **(facts or {}), "files": checksums}
            path.write_bytes(json.dumps(manifest, indent=2, default=repr).encode())
            (staging / "pending").replace(staging / _manifest_name(kind))
        finally:
            _settle(folder, _manifest_name(kind))


def discard(folder: Path) -> None:
    """Remove our files from a run's folder, unless one was edited. If others remain, so does a manifest."""
    with suppress(InputError, OSError):
        read_manifest(folder, "run")
        write(folder, "run", {})
        if [path.name for path in folder.iterdir()] == [MANIFEST]:
            shutil.rmtree(folder)


def checksum(path: Path) -> str | None:
    """A file's SHA-256, or None if it is no file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def lock(folder: Path, purpose: str = "write", timeout: float = -1) -> AbstractContextManager[object]:
    """A lock on the folder, kept outside it. The system releases it if its holder dies."""
    name = f"{purpose}-{sha256(os.fsencode(folder.resolve())).hexdigest()[:32]}"
    with suppress(OSError):
        if os.access(locks := cache_folder("locks"), os.W_OK):
            return FileLock(locks / name, timeout=timeout)
    return nullcontext()  # a read-only cache must not stop a save


def _claim(folder: Path, kind: str, names: Iterable[str]) -> dict[str, Any]:
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is {'read-only' if nearest.is_dir() else 'a file'}. Choose another folder.")
    _settle(folder, _manifest_name(kind))
    path = folder / _manifest_name(kind)
    needs_manifest = kind in ("run", "sweep") and any(file.name not in _LITTER for file in folder.glob("*"))
    manifest = _parse(path, kind) if needs_manifest or os.path.lexists(path) else {}
    _check_replaceable(folder, [*manifest.get("files", {}), *names], manifest.get("files", {}))
    return manifest


def _check_replaceable(folder: Path, names: Iterable[str], ours: Mapping[str, str]) -> None:
    for name in names:
        if not _stays_inside(name):
            raise InputError(f"Cannot write {name!r}, which is outside {folder}.")
        if os.path.lexists(path := folder / name) and (name not in ours or checksum(path) != ours[name]):
            cause = "has been edited" if name in ours else "is your own, or is from webclust 0.1 and may be edited"
            raise InputError(f"{path} {cause}, so it is left alone. Move or delete it, or choose another folder.")


def _settle(folder: Path, manifest: str) -> None:
    """Move staged files into place if they are complete, and drop them if they are not. Safe to repeat after a kill."""
    staging = _staging(folder, manifest)
    if (staging / manifest).is_file():
        new = _parse(staging / manifest)["files"]
        old = _parse(folder / manifest)["files"] if (folder / manifest).exists() else {}
        waiting, outdated = [name for name in new if (staging / name).exists()], old.keys() - new.keys()
        _check_replaceable(folder, [*waiting, *outdated], old)  # days may have passed since the kill
        for name in outdated:
            (folder / name).unlink(missing_ok=True)
        for name in [*waiting, manifest]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)
    shutil.rmtree(staging, ignore_errors=True)


def _parse(path: Path, kind: str | None = None) -> dict[str, Any]:
    manifest, version = {}, FORMAT_VERSION
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError, AttributeError):
        manifest = json.loads(path.read_bytes())
        version = manifest["format_version"]
        is_wanted = manifest["kind"] in ([kind] if kind else _EXPECTED)
        if version == FORMAT_VERSION and is_wanted and all(map(_stays_inside, manifest["files"].keys())):
            return manifest
    if version != FORMAT_VERSION:
        cause = f"is in format {version!r}, and this webclust knows format {FORMAT_VERSION}. Upgrade webclust, or use"
    else:
        cause = f"is not the folder of a webclust {kind or 'run, sweep or result'}, and was left alone. Give"
    raise InputError(f"{path.parent} {cause} another folder.")


def _manifest_name(kind: str | None) -> str:
    return ".index.json" if kind == "index" else MANIFEST  # so that an index never stands in a result's way


def _staging(folder: Path, manifest: str) -> Path:
    return folder / f".{manifest}.incoming"


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # it knows both kinds of separator
    return not path.root and ".." not in path.parts and not (os.name == "nt" and path.drive)
