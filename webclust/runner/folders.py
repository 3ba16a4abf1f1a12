"""Output folders. A manifest names the files that are ours; nothing else is ever replaced or removed."""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from typing import Any

from filelock import BaseFileLock, FileLock

from webclust.cache import cache_folder
from webclust.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_STAGING = ".webclust-incoming"
_LITTER = {_STAGING, ".DS_Store", "Thumbs.db", "desktop.ini"}


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    """The manifest of a "run" or a "sweep" folder."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
        if version != FORMAT_VERSION:
            raise InputError(
                f"{folder} is in format {version!r}, and this webclust knows format {FORMAT_VERSION}. "
                "Upgrade webclust, or use another folder."
            )
        if manifest["kind"] == kind and all(map(_stays_inside, manifest["files"].keys())):
            return manifest
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{folder} is not the folder of a webclust {kind}, so it is left alone. Choose another folder.")


def claim(folder: Path, kind: str) -> dict[str, Any]:
    """The manifest of a folder that may be written to; empty for a new folder. Anyone else's folder is refused."""
    with lock(folder):
        return _claim(folder, kind)


def is_whole(folder: Path, manifest: Mapping[str, Any]) -> bool:
    """Whether every file is as it was written."""
    return all(
        (folder / name).is_file() and sha256((folder / name).read_bytes()).hexdigest() == checksum
        for name, checksum in manifest["files"].items()
    )


def save(folder: Path, kind: str, facts: Mapping[str, object], files: Mapping[str, bytes]) -> None:
    """Replace the folder's earlier files, all or none: a full disk or a kill never leaves a mixture for good."""
    checksums = {name: sha256(content).hexdigest() for name, content in files.items()}
    manifest = {"format_version": FORMAT_VERSION, "kind": kind, **facts, "files": checksums}
    with lock(folder):
        ours = _claim(folder, kind).get("files", {})
        for name in files:
            if not _stays_inside(name) or (name not in ours and os.path.lexists(folder / name)):
                raise InputError(f"{folder / name} was not written by webclust. Move it, or choose another folder.")
        staging = folder / _STAGING
        try:
            for name, content in {**files, "pending": json.dumps(manifest, indent=2, default=repr).encode()}.items():
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).write_bytes(content)
            (staging / "pending").replace(staging / MANIFEST)
        finally:
            _settle(folder, kind)


def discard(folder: Path) -> None:
    """Remove our files from a run's folder. If others remain, such as Jupyter's checkpoints, so does a manifest."""
    with suppress(InputError, OSError):
        read_manifest(folder, "run")
        save(folder, "run", {}, {})
        if [path.name for path in folder.iterdir()] == [MANIFEST]:
            (folder / MANIFEST).unlink()
            folder.rmdir()


def lock(folder: Path, purpose: str = "write") -> BaseFileLock:
    """A lock on the folder, kept outside it. The system releases it if its holder dies."""
    return FileLock(cache_folder("locks") / f"{purpose}-{sha256(os.fsencode(folder.resolve())).hexdigest()[:32]}")


def _claim(folder: Path, kind: str) -> dict[str, Any]:
    _settle(folder, kind)
    if not folder.exists() or (folder.is_dir() and all(path.name in _LITTER for path in folder.iterdir())):
        return {}
    return read_manifest(folder, kind)


def _settle(folder: Path, kind: str) -> None:
    """Move a staged result into place if it is complete, and drop it if it is not. Safe to repeat after a kill."""
    staging = folder / _STAGING
    if (staging / MANIFEST).is_file():
        new = read_manifest(staging, kind)["files"]
        old = read_manifest(folder, kind)["files"] if (folder / MANIFEST).exists() else {}
        for name in old.keys() - new.keys():
            (folder / name).unlink(missing_ok=True)
        for name in [*new, MANIFEST]:
            if (staging / name).exists():
                (folder / name).parent.mkdir(exist_ok=True)
                (staging / name).replace(folder / name)
    shutil.rmtree(staging, ignore_errors=True)


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # it knows both kinds of separator
    return not path.root and ".." not in path.parts and not (os.name == "nt" and path.drive)
