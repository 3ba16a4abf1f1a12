"""A result's folder. result.zip holds JSON and NumPy arrays, and never a pickle or a folder's name."""

from __future__ import annotations

import json
import os
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as ZlibError

import numpy as np
import pandas as pd
from scipy import sparse

from webclust import saving
from webclust.errors import InputError
from webclust.map import page
from webclust.nodes import from_ids
from webclust.outputs import csv_bytes
from webclust.records import Corpus, Document, Skipped
from webclust.topics.additions import origins_of
from webclust.vectors import restore

if TYPE_CHECKING:
    from webclust.topics.result import Result

_ORIGINALS = "var originals = "
_FIELDS = ("level", "method", "random_state", "edited", "embeddings", "meaning")
_LISTS = ("labels", "groups", "columns", "files")


def claim(folder: Path, is_edited: bool = False) -> None:
    """Refuse a folder whose files were edited, or whose corrections a fresh result would wipe out."""
    if saving.claim(folder, "result", ["result.zip", "originals.js"]).get("edited") and not is_edited:
        raise InputError(f"{folder} holds corrections or additions, which would be lost. Choose another folder.")


def save(result: Result, folder: str | os.PathLike[str]) -> None:
    """Write the folder whole, or leave it as it was."""
    place = Path(folder).expanduser()
    claim(place, result.edited)
    files: dict[str, saving.Content] = {
        "assignments.csv": csv_bytes(result.audit()),
        "report.html": page(result).encode(),
        "result.zip": partial(_pack, result),
    }
    if origins := result.origins or origins_of(result.corpus):
        where = {"folders": origins, "report": (place.absolute() / "report.html").as_uri()}
        files["originals.js"] = (_ORIGINALS + json.dumps(where)).encode()
    saving.write(place, "result", files, {"edited": result.edited})


def load(folder: str | os.PathLike[str]) -> Result:
    """The result that `save` wrote to this folder. The files that it was made from are not needed."""
    place = Path(folder).expanduser()
    if (place / "assignments.csv").is_file() and not any(place.glob("*manifest.json*")):
        raise InputError(
            f"{place} has no manifest.json, so it seems to be from webclust 0.1, which saved too little to load. "
            "Its table and report still open. To edit or add, cluster the input again into another folder."
        )
    saving.read_manifest(place, "result")
    try:
        sidecar = place / "originals.js"
        where = json.loads(sidecar.read_text().removeprefix(_ORIGINALS))["folders"] if sidecar.is_file() else []
        with ZipFile(place / "result.zip") as archive:
            return _unpack(archive, tuple(map(tuple, where)))
    except (BadZipFile, ZlibError, FileNotFoundError, EOFError, KeyError, ValueError) as error:
        raise InputError(f"The result in {place} is damaged ({error}). Use another copy, or cluster again.") from error


def _pack(result: Result, path: Path) -> None:
    corpus, vectors, triples = result.corpus, result.vectors, result.triples
    facts = {name: getattr(corpus, name) for name in (*_LISTS, "skipped")} | {
        "index": None if corpus.index is None else {"names": list(corpus.index.names), "values": list(corpus.index)},
        "ids": result.root.levels(),
        "names": [(node.id, node.name) for node in result.root.walk()],
        "given": sorted(result.given),
        "vectors": {"parts": (vectors.data, vectors.indices, vectors.indptr), "shape": vectors.shape},
        "vectorizer": result.vectorizer.state(),
        "triples": None if triples is None else triples.astype(object).where(triples.notna(), None).to_dict("list"),
        "fields": {name: getattr(result, name) for name in _FIELDS},
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:

        def plain(value: Any) -> Any:
            if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
                with archive.open(name := f"{len(archive.filelist)}.npy", "w", force_zip64=True) as file:
                    np.save(file, value, allow_pickle=False)
                return {"$array": name}
            if isinstance(value, pd.Timestamp):
                return {"$time": value.isoformat()}
            return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

        archive.writestr("result.json", json.dumps(facts, default=plain))
        with archive.open("items.jsonl", "w", force_zip64=True) as file:
            for start in range(0, len(corpus), 1_000):
                rows = ([d.id, d.title, d.text, d.url, d.emphasis] for d in corpus.items[start : start + 1_000])
                file.write("".join(f"{json.dumps(row)}\n" for row in rows).encode())


def _unpack(archive: ZipFile, origins: Any) -> Result:
    from webclust.topics.result import Result

    def rich(value: dict[str, Any]) -> Any:
        if isinstance(name := value.get("$array"), str):
            return np.load(BytesIO(archive.read(name)), allow_pickle=False)
        return pd.Timestamp(value["$time"]) if isinstance(value.get("$time"), str) else value

    facts = json.loads(archive.read("result.json"), object_hook=rich)
    rows = map(json.loads, archive.open("items.jsonl"))
    items = [Document(id, title, text, url, tuple(map(tuple, spans))) for id, title, text, url, spans in rows]
    if index := facts["index"]:
        index = pd.Index([tuple(key) if isinstance(key, list) else key for key in index["values"]])
        index = index.set_names(facts["index"]["names"])
    skipped = [Skipped(*entry) for entry in facts["skipped"]]
    return Result(
        Corpus(items, skipped=skipped, index=index, **{name: facts[name] for name in _LISTS}),
        from_ids(facts["ids"]).named(dict(facts["names"])),
        sparse.csr_array(tuple(facts["vectors"]["parts"]), tuple(facts["vectors"]["shape"])),
        restore(facts["vectorizer"]),
        given=frozenset(facts["given"]),
        triples=facts["triples"] and pd.DataFrame(facts["triples"]),
        origins=origins,
        **facts["fields"],
    )
