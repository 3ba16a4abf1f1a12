"""The files in a result's folder, and what may replace them. It imports little, so that a refusal comes at once."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from webclust import saving
from webclust.errors import InputError

ARCHIVE = "result.zip"
REPORT = "report.html"
ORIGINALS = "originals.js"  # a script, since a page that is opened from disk may load nothing else


def claim(folder: Path, history: Collection[str] | None = (), absorbed: saving.Checksums | None = None) -> None:
    """Refuse a folder that holds work which a result with this history lacks, or files that were edited.

    `history` has a mark for each edit that led to the result. None allows any saved result to be replaced.
    `absorbed` is as for `saving.write`.
    """
    manifest = saving.claim(folder, "result", [ARCHIVE, ORIGINALS], absorbed=absorbed)
    last_mark = last_edit(manifest)
    if last_mark and history is not None and last_mark not in history:
        raise InputError(
            f"{folder} holds corrections or additions that this result lacks, which would be lost. Choose another "
            "folder, or load that result and go on from there. To replace it, say --force (in Python, overwrite=True)."
        )


def last_edit(manifest: Mapping[str, Any]) -> str | None:
    """The mark of a saved result's last edit. Format 1 only said that there was one, so its checksum stands in."""
    return manifest["files"].get(ARCHIVE) if manifest.get("edited") else manifest.get("last_edit")
