"""result.zip: a result's parts as JSON and NumPy arrays. It never holds a pickle, nor the name of the input's folder.

items.jsonl has a line for each item. result.json has all else, but for arrays of numbers, each of which is a .npy file.
"""

import glob
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta
from functools import partial
from io import BytesIO
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.nodes import from_ids
from webclust.records import EXCLUDED, Corpus, Document, Reading, Skipped, matcher
from webclust.topics.changes import Changes
from webclust.topics.source import Source
from webclust.vectors import restore

Parts = Mapping[str, Any]  # the fields of a result, by name

_PLAIN_FIELDS = ("level", "method", "random_state", "embeddings", "meaning", "next_id", "edition", "n_added")
_CORPUS_LISTS = ("labels", "groups", "columns", "files", "positional")
_ITEMS_AT_A_TIME = 1_000
# How each kind of value that JSON lacks is read back from its text. A user's column has a list, never text.
_READERS: dict[str, Any] = {
    "$time": pd.Timestamp,
    "$date": date.fromisoformat,
    "$duration": pd.Timedelta,
    "$period": lambda text: pd.Period(ordinal=int(text.split()[0]), freq=text.split()[1]),
}


def pack(parts: Parts, file: IO[bytes]) -> None:
    """Write the archive."""
    corpus = parts["corpus"]
    vectors = parts["vectors"]
    triples = parts["triples"]
    facts = {name: getattr(corpus, name) for name in _CORPUS_LISTS} | {
        "skipped": corpus.skipped,
        "index": _index_facts(corpus.index),
        "ids": parts["root"].levels(),
        "names": [(node.id, node.name) for node in parts["root"].walk()],
        "given": sorted(parts["given"]),
        "moved": sorted(parts["moved"]),
        "history": parts["history"],
        "changes": parts["changes"] and _change_facts(parts["changes"], parts["source"]),
        "source": asdict(replace(parts["source"], origins=())),
        "vectors": {"parts": (vectors.data, vectors.indices, vectors.indptr), "shape": vectors.shape},
        "vectorizer": parts["vectorizer"].state(),
        "triples": None if triples is None else triples.astype(object).where(triples.notna(), None).to_dict("list"),
        "fields": {name: parts[name] for name in _PLAIN_FIELDS},
    }
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("result.json", json.dumps(facts, default=partial(_to_json, archive)))
        with archive.open("items.jsonl", "w", force_zip64=True) as lines:
            for start in range(0, len(corpus), _ITEMS_AT_A_TIME):
                batch = corpus.items[start : start + _ITEMS_AT_A_TIME]
                rows = ([item.id, item.title, item.text, item.url, item.emphasis, item.headings] for item in batch)
                lines.write("".join(f"{json.dumps(row)}\n" for row in rows).encode())


def unpack(archive: ZipFile, version: int) -> dict[str, Any]:
    """The parts in an archive of this format. The source's `origins` and the history of format 1 are kept outside."""
    facts = json.loads(archive.read("result.json"), object_hook=partial(_from_json, archive))
    items = [_document(*json.loads(line)) for line in BytesIO(archive.read("items.jsonl"))]
    if version == 1:
        facts = _upgraded(facts, items)
    skipped = [Skipped(*entry) for entry in facts["skipped"]]
    lists = {name: facts[name] for name in _CORPUS_LISTS}
    return facts["fields"] | {
        "corpus": Corpus(items, skipped=skipped, index=_index(facts["index"]), **lists),
        "root": from_ids(facts["ids"]).named(dict(facts["names"])),
        "vectors": sparse.csr_array(tuple(facts["vectors"]["parts"]), tuple(facts["vectors"]["shape"])),
        "vectorizer": restore(facts["vectorizer"]),
        "triples": facts["triples"] and pd.DataFrame(facts["triples"]),
        "given": frozenset(facts["given"]),
        "moved": frozenset(facts["moved"]),
        "history": tuple(facts["history"]),
        "changes": facts["changes"] and Changes(**{name: _tupled(ids) for name, ids in facts["changes"].items()}),
        "source": _source(**facts["source"]),
    }


def _upgraded(facts: dict[str, Any], items: list[Document]) -> dict[str, Any]:
    """The facts of format 1 as those of format 2.

    Format 1 kept no patterns to exclude, but it listed what they had excluded. Its ids also left out a sub-folder that
    held all the files, which later readings keep.
    """
    first_file = (facts["files"] or [None])[0] or ""
    wrapper = first_file.removesuffix(items[0].id) if first_file.endswith(items[0].id) else ""
    excluded = _widest([id for id, reason in facts["skipped"] if reason == EXCLUDED], [item.id for item in items])
    patterns = [glob.escape(prefix + path) for path in excluded for prefix in dict.fromkeys(["", wrapper])]
    index = facts["index"]
    if index:
        keys = zip(*index["values"], strict=True) if len(index["names"]) > 1 else [index["values"]]
        index = [{"name": name, "dtype": None, "values": own} for name, own in zip(index["names"], keys, strict=True)]
    return facts | {
        "fields": {name: value for name, value in facts["fields"].items() if name != "edited"},
        "source": {"name": "", "reading": None, "exclude": patterns, "options": {}, "notes": []},
        "index": index,
        "positional": None,
        "moved": [],
        "history": [],
        "changes": None,
    }


def _widest(excluded: list[str], kept: list[str]) -> list[str]:
    """Each excluded id, or the widest folder around it of which nothing was kept, so that later files stay out."""

    def folders(id: str) -> list[str]:
        return [id[: end + 1] for end, character in enumerate(id) if character == "/"]

    in_use = {folder for id in kept for folder in folders(id)}
    return list(dict.fromkeys(next((own for own in folders(id) if own not in in_use), id) for id in excluded))


def _document(id: str, title: str, text: str, url: str, *spans: list[list[int]]) -> Document:
    return Document(id, title, text, url, *map(_tupled, spans))


def _source(name: str, reading: Any, exclude: list[str], options: dict[str, str], notes: list[str], **_: Any) -> Source:
    return Source(name, reading and Reading(*reading), tuple(exclude), options, tuple(notes))


def _change_facts(changes: Changes, source: Source) -> dict[str, Any]:
    """The changes, without the ids of items that are gone because they were excluded."""
    is_excluded = matcher(source.exclude)
    return asdict(changes) | {"gone": ["" if is_excluded(id) else id for id in changes.gone]}


def _index_facts(index: pd.Index | None) -> list[dict[str, Any]] | None:
    """The name, type and values of each level of a pandas index."""
    if index is None:
        return None
    levels = map(index.get_level_values, range(index.nlevels))
    return [{"name": level.name, "dtype": str(level.dtype), "values": level.tolist()} for level in levels]


def _index(facts: list[dict[str, Any]] | None) -> pd.Index | None:
    if not facts:
        return None
    levels = []
    for level in facts:
        values = list(map(_tupled, level["values"]))
        try:
            levels.append(pd.Index(values, level["dtype"], name=_tupled(level["name"]), tupleize_cols=False))
        except (TypeError, ValueError):  # a type that this pandas does not know by that name
            levels.append(pd.Index(values, name=_tupled(level["name"]), tupleize_cols=False))
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)


def _to_json(archive: ZipFile, value: Any) -> Any:
    """What stands in JSON for a value that it has no form for. An array of numbers gets a file of its own."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        name = f"{len(archive.filelist)}.npy"
        with archive.open(name, "w", force_zip64=True) as file:
            np.save(file, value, allow_pickle=False)
        return {"$array": name}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if value is pd.NaT or value is pd.NA:
        return None
    if isinstance(value, datetime):
        return {"$time": value.isoformat()}
    if isinstance(value, date):
        return {"$date": value.isoformat()}
    if isinstance(value, timedelta):
        return {"$duration": str(pd.Timedelta(value))}
    if isinstance(value, pd.Period):
        return {"$period": f"{value.ordinal} {value.freqstr}"}
    return str(value)


def _from_json(archive: ZipFile, found: dict[str, Any]) -> Any:
    """The value that a JSON object stands for, which is most often the object itself."""
    if len(found) != 1:
        return found
    ((tag, text),) = found.items()
    if not isinstance(text, str):
        return found
    if tag == "$array":
        return np.load(BytesIO(archive.read(text)), allow_pickle=False)
    return _READERS[tag](text) if tag in _READERS else found


def _tupled(value: Any) -> Any:
    """JSON gives a list for what was a tuple."""
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
