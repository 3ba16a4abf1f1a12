"""The one safe save, and the one place where a manifest is read.

A folder's manifest names the files that are ours, each with its checksum. Only those files are ever replaced, and
only while they are unedited. New files are written to a hidden staging folder first, and then moved into place.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from hashlib import file_digest, sha256
from pathlib import Path, PureWindowsPath
from typing import Any

from webclust.cache import cache_folder
from webclust.errors import InputError

MANIFEST = "manifest.json"
INDEX_MANIFEST = ".index.json"  # an index has a name of its own, so that it never stands in a result's way

# The format that each kind of folder is written in. Every earlier format is still read.
FORMATS = {"run": 1, "sweep": 1, "result": 2, "index": 1}
_EXPECTED_FILES = {
    "run": ("report.html", "results.csv", "claims.csv"),
    "sweep": ("results.csv", "claims.csv"),
    "result": ("assignments.csv", "report.html"),
    "index": ("index.html",),
}
_WHOLE_FOLDER_KINDS = ("run", "sweep")  # a result or an index may stand among the user's own files
_LITTER = {f".{MANIFEST}.incoming", ".DS_Store", "Thumbs.db", "desktop.ini"}

Content = bytes | Callable[[Path], None]  # a file's bytes, or a function that writes a large one
Checksums = Mapping[str, str | None]  # by file name
Folder = str | os.PathLike[str]


def read_manifest(folder: Folder, kind: str | None = None) -> dict[str, Any]:
    """The manifest of a folder of ours, which must be of `kind` if that is given."""
    folder = Path(folder).expanduser()
    name = _manifest_name(kind)
    if (_staging(folder, name) / name).exists():
        with lock(folder):
            _settle(folder, name)
    return _parse(folder / name, kind)


def our_files(folder: Path) -> list[str]:
    """The names in this folder that webclust wrote, so that a reader does not take its output for input."""
    names: list[str] = []
    for path in (folder / MANIFEST, folder / INDEX_MANIFEST):
        with suppress(InputError, OSError):
            manifest = _parse(path)
            if manifest["kind"] in _WHOLE_FOLDER_KINDS:
                return [entry.name for entry in folder.iterdir()]
            names += [*manifest["files"], path.name]
    return names


def claim(folder: Folder, kind: str, names: Iterable[str] = (), *, absorbed: Checksums | None = None) -> dict[str, Any]:
    """Refuse now what `write` would refuse, if given these names too. Returns the manifest; empty for a new folder."""
    folder = Path(folder).expanduser()
    with lock(folder):
        return _claim(folder, kind, [*_EXPECTED_FILES[kind], *names], absorbed or {})


def write(
    folder: Folder,
    kind: str,
    files: Mapping[str, Content],
    facts: Mapping[str, object] | None = None,
    *,
    absorbed: Checksums | None = None,
) -> None:
    """Replace the folder's earlier files, all or none, and put the `facts` in its manifest.

    `absorbed` has the checksums of edited files whose edits the new files hold, and which may therefore be replaced.
    If a kill comes while the files move into place, the next read or write completes the move.
    """
    folder = Path(folder).expanduser()
    manifest_name = _manifest_name(kind)
    staging = _staging(folder, manifest_name)
    with lock(folder):
        _claim(folder, kind, files, absorbed or {})
        try:
            manifest = {"format_version": FORMATS[kind], "kind": kind, **(facts or {}), "files": _stage(staging, files)}
            if absorbed:
                manifest["absorbed"] = absorbed
            (staging / "pending").write_bytes(json.dumps(manifest, indent=2, default=repr).encode())
            # Staging can take a while, and meanwhile someone may have opened or edited a file.
            _check_replaceable(folder, files, _parse_if_there(folder / manifest_name), absorbed or {})
            (staging / "pending").replace(staging / manifest_name)  # from here on, the save counts as made
        finally:
            _settle(folder, manifest_name)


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
    from filelock import FileLock  # slow to import, and the readers' workers need only `our_files`

    digest = sha256(os.fsencode(folder.resolve())).hexdigest()[:32]
    with suppress(OSError):
        locks = cache_folder("locks")
        if os.access(locks, os.W_OK):
            return FileLock(locks / f"{purpose}-{digest}", timeout=timeout)
    return nullcontext()  # a read-only cache must not stop a save


def _claim(folder: Path, kind: str, names: Iterable[str], absorbed: Checksums) -> dict[str, Any]:
    """Check that the folder can take these files, and give its present manifest. The caller holds the lock."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file. Choose another folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is read-only. Choose another folder.")
    _settle(folder, _manifest_name(kind))
    path = folder / _manifest_name(kind)
    needs_manifest = kind in _WHOLE_FOLDER_KINDS and any(file.name not in _LITTER for file in folder.glob("*"))
    manifest = _parse(path, kind) if needs_manifest else _parse_if_there(path, kind)
    _check_replaceable(folder, [*manifest.get("files", {}), *names], manifest, absorbed)
    return manifest


def _stage(staging: Path, files: Mapping[str, Content]) -> Checksums:
    """Write the files into the staging folder, and give their checksums."""
    staging.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = staging / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if callable(content):
            content(path)
        else:
            path.write_bytes(content)
    return {name: checksum(staging / name) for name in files}


def _check_replaceable(folder: Path, names: Iterable[str], manifest: Mapping[str, Any], absorbed: Checksums) -> None:
    """Refuse to replace a file that is the user's own, that holds their edits, or that is open in another program."""
    ours = manifest.get("files", {})
    advice = "so it is left alone. Move or delete it, or choose another folder."
    for name in dict.fromkeys(names):
        path = folder / name
        if not _stays_inside(name):
            raise InputError(f"Cannot write {name!r}, which is outside {folder}.")
        if not os.path.lexists(path):
            continue
        if name not in ours:
            raise InputError(f"{path} is your own, or is from webclust 0.1 and may be edited, {advice}")
        if checksum(path) not in (ours[name], absorbed.get(name, ours[name])):
            way_out = f" To take the edits in, run: webclust update {folder}" if name == "assignments.csv" else ""
            raise InputError(f"{path} has been edited, {advice}{way_out}")
        try:
            path.replace(path)  # changes nothing, but Windows refuses it while a program such as Excel has the file
        except PermissionError:
            raise InputError(f"{path} is open in another program. Close it there, and try again.") from None


def _settle(folder: Path, manifest_name: str) -> None:
    """Move staged files into place if they are complete, and drop them if they are not. Safe to repeat after a kill."""
    staging = _staging(folder, manifest_name)
    if (staging / manifest_name).is_file():
        new = _parse(staging / manifest_name)
        old = _parse_if_there(folder / manifest_name)
        waiting = [name for name in new["files"] if (staging / name).exists()]
        outdated = old.get("files", {}).keys() - new["files"].keys()
        _check_replaceable(folder, [*waiting, *outdated], old, new.get("absorbed", {}))  # days may have passed
        for name in outdated:
            (folder / name).unlink(missing_ok=True)
        for name in [*waiting, manifest_name]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)
    shutil.rmtree(staging, ignore_errors=True)


def _parse(path: Path, kind: str | None = None) -> dict[str, Any]:
    """The manifest in this file, which must be of `kind` if that is given, and in a format that we know."""
    try:
        manifest = json.loads(path.read_bytes()) if path.is_file() else None
    except (ValueError, RecursionError):
        manifest = None
    if isinstance(manifest, dict) and "format_version" in manifest:
        version = manifest["format_version"]
        found_kind = str(manifest.get("kind"))
        newest = FORMATS.get(found_kind, 1)
        if version not in range(1, newest + 1):
            raise InputError(
                f"{path.parent} is in format {version!r}, and this webclust knows format {newest}. "
                "Upgrade webclust, or use another folder."
            )
        files = manifest.get("files")
        is_wanted = found_kind == kind if kind else found_kind in FORMATS
        if is_wanted and isinstance(files, dict) and all(map(_stays_inside, files)):
            return manifest
    what = kind or "run, sweep or result"
    raise InputError(f"{path.parent} is not the folder of a webclust {what}, and was left alone. Give another folder.")


def _parse_if_there(path: Path, kind: str | None = None) -> dict[str, Any]:
    return _parse(path, kind) if os.path.lexists(path) else {}


def _manifest_name(kind: str | None) -> str:
    return INDEX_MANIFEST if kind == "index" else MANIFEST


def _staging(folder: Path, manifest_name: str) -> Path:
    return folder / f".{manifest_name}.incoming"


def _stays_inside(name: str) -> bool:
    """Whether a manifest's file name cannot lead out of its folder."""
    path = PureWindowsPath(name)  # it knows both kinds of separator
    has_drive = os.name == "nt" and path.drive
    return not path.root and not has_drive and ".." not in path.parts
