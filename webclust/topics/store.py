"""Writing a result's folder, and reading it, whole."""

import json
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import count
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from webclust import saving
from webclust.errors import InputError
from webclust.result_folder import ARCHIVE, ORIGINALS, REPORT, claim, last_edit
from webclust.topics.packing import Parts, pack, unpack
from webclust.topics.source import Origins, path_of
from webclust.topics.spreadsheet import TABLE, Intake

_ORIGINALS_START = "var originals = "


def save(folder: Path, parts: Parts, render: Callable[[], Mapping[str, bytes]], overwrite: bool) -> Path | None:
    """Write the folder whole, or leave it as it was. `render` gives the files that people open.

    Returns where the user's edited table was kept, if it held more than was taken in.
    """
    history = parts["history"]
    intake = parts["intake"]
    with saving.lock(folder, "result"), TemporaryFile() as packed:
        claim(folder, None if overwrite else history, absorbed(intake))
        with ThreadPoolExecutor(1) as pool:  # compressing lets other work go on beside it
            packing = pool.submit(pack, parts, packed)
            files: dict[str, saving.Content] = {**render(), ARCHIVE: lambda path: _copy(packed, path)}
            packing.result()
        if parts["source"].origins:
            where = {"folders": parts["source"].origins, "report": (folder.resolve() / REPORT).as_uri()}
            files[ORIGINALS] = (_ORIGINALS_START + json.dumps(where)).encode()
        kept = _keep_table(folder, intake)
        facts = {"last_edit": history[-1] if history else None}
        saving.write(folder, "result", files, facts, absorbed=absorbed(intake))
    return kept


def read(folder: Path) -> tuple[dict[str, Any], bytes | None]:
    """The parts of the result in this folder, and its table if the user has edited that."""
    if (folder / TABLE).is_file() and not any(folder.glob(f"*{saving.MANIFEST}*")):
        raise InputError(
            f"{folder} has no manifest.json, so it seems to be from webclust 0.1, which saved too little to load. "
            "Its table and report still open. To edit or add, cluster the input again into another folder."
        )
    with saving.lock(folder, "result"):
        manifest = saving.read_manifest(folder, "result")
        try:
            if saving.checksum(folder / ARCHIVE) != manifest["files"][ARCHIVE]:
                raise ValueError(f"{ARCHIVE} is not the file that was saved")
            with ZipFile(folder / ARCHIVE) as archive:
                parts = unpack(archive, manifest["format_version"])
        except (BadZipFile, ZlibError, EOFError, KeyError, ValueError) as error:
            raise InputError(
                f"The result in {folder} is damaged ({error}). Use another copy, or cluster again."
            ) from error
        parts["source"] = replace(parts["source"], origins=_origins(folder))
        table = (folder / TABLE).read_bytes() if (folder / TABLE).is_file() else None
    if manifest.get("edited"):
        parts["history"] = (last_edit(manifest),)
    is_edited = table is not None and sha256(table).hexdigest() != manifest["files"].get(TABLE)
    return parts, table if is_edited else None


def absorbed(intake: Intake | None) -> dict[str, str]:
    """The edited files whose edits a result holds, with their checksums."""
    return {TABLE: intake.checksum} if intake else {}


def _keep_table(folder: Path, intake: Intake | None) -> Path | None:
    """Copy the edited table before it is replaced, if not all of its edits were taken in."""
    if not intake or intake.is_whole or saving.checksum(folder / TABLE) != intake.checksum:
        return None
    copies = (folder / f"assignments-as-edited-{number}.csv" for number in count(1))
    copy = next(path for path in copies if not os.path.lexists(path) or saving.checksum(path) == intake.checksum)
    copy.write_bytes((folder / TABLE).read_bytes())
    return copy


def _origins(folder: Path) -> Origins:
    """Where the input's folders are now. One that has moved together with the result is found again."""
    try:
        where = json.loads((folder / ORIGINALS).read_text("utf-8").removeprefix(_ORIGINALS_START))
        saved_in = path_of(where["report"]).parent
        return tuple((start, _followed(address, saved_in, folder)) for start, address in where["folders"])
    except (OSError, ValueError, LookupError, TypeError):
        return ()  # users are told to leave the file out of what they send


def _followed(address: str, saved_in: Path, folder: Path) -> str:
    """The address of the folder that stands to `folder` as this one stood to `saved_in`, if there is such a one."""
    with suppress(ValueError):  # on Windows, two drives have no path between them
        moved = (folder.resolve() / os.path.relpath(path_of(address), saved_in)).resolve()
        if moved.is_dir() and (moved.name == path_of(address).name or not path_of(address).is_dir()):
            return moved.as_uri()
    return address


def _copy(file: IO[bytes], path: Path) -> None:
    file.seek(0)
    with path.open("wb") as copy:
        copyfileobj(file, copy)
