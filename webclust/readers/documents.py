"""read_documents: every document of a file, folder or archive, in one corpus."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from webclust.errors import InputError
from webclust.readers.archives import existing
from webclust.readers.columns import DOCUMENT_COLUMNS
from webclust.readers.pages import PAGE_SUFFIXES, read_file
from webclust.readers.parallel import parse_files
from webclust.readers.results import COLLECTION_FILES, read_collection
from webclust.readers.sources import Layout, SourceFile, nothing_read, stream_files
from webclust.records import Corpus, Document, Skipped

Part = tuple[str, Corpus[Document]]  # a file's path, and what it held

_SAVED_WITH_PAGE = re.compile(r"(.*?)[_.-](?:files|archivos|Dateien|fichiers)/")


def read_documents(
    source: str | os.PathLike[str], *, columns: Mapping[str, str] | None = None, selector: str | None = None
) -> Corpus[Document]:
    """Read pages, text files, search results, feeds, bookmarks or WARC crawls from a file, folder or archive.

    A document's class is its sub-folder, or what its table's class column says. Files are in the order of their
    paths, and whatever was not read is in `.skipped` with the reason.

    `columns` names a table's columns where they are not the usual ones, as in {"text": "Beschreibung"}. Its keys are
    id, title, text, url, class and query. `selector` is the CSS selector of one result on a saved result page.
    """
    path = existing(source)
    read = partial(read_file, columns=DOCUMENT_COLUMNS.named(columns), selector=selector)
    skipped: list[Skipped] = []
    held: list[SourceFile] = []
    parts = list(parse_files(read, _hold_collections(stream_files(path, skipped), held)))
    corpus = _join([*parts, *_read_held(held, read)], skipped)
    if not corpus:
        raise nothing_read("documents", path, corpus.skipped)
    return corpus


def assemble(
    documents: Sequence[Document], labels: list[str | None], groups: list[str | None], skipped: list[Skipped]
) -> Corpus[Document]:
    """A corpus with repeated ids numbered, as in "a", "a (2)", and None for labels or groups if none is known."""
    taken, repeats, unique = {document.id for document in documents}, Counter[str](), []
    for document in documents:
        repeats[id := document.id] += 1
        if repeats[id] > 1:
            while (numbered := f"{id} ({repeats[id]})") in taken:
                repeats[id] += 1
            taken.add(numbered)
            document = replace(document, id=numbered)
        unique.append(document)
    return Corpus(unique, labels if any(labels) else None, groups if any(groups) else None, skipped)


def _hold_collections(files: Iterable[SourceFile], held: list[SourceFile]) -> Iterator[SourceFile]:
    """Set aside the files that may belong to a collection such as AMBIENT, which are read together."""
    for file in files:
        if file.id.rpartition("/")[2].lower() in COLLECTION_FILES and file.data.find(b"\t", 0, 40) > 0:
            held.append(file)
        else:
            yield file


def _read_held(held: list[SourceFile], read: Callable[[SourceFile], Corpus[Document]]) -> Iterator[Part]:
    folders: dict[str, dict[str, SourceFile]] = {}
    for file in held:
        folder, _, name = file.id.rpartition("/")
        folders.setdefault(folder, {})[name.lower()] = file
    for files in folders.values():
        if "topics.txt" in files and (results := files.get("results.txt") or files.get("docs.txt")):
            try:
                yield results.id, read_collection(files)
            except InputError as error:
                yield results.id, Corpus([], skipped=[Skipped(results.id, f"in this collection: {error}")])
        else:
            yield from ((file.id, read(file)) for file in files.values())


def _join(parts: list[Part], skipped: list[Skipped]) -> Corpus[Document]:
    """One corpus from every file's part. Only now are all paths known, and with them the ids and classes."""
    names = {name for name, _ in parts}
    kept = []
    for name, part in sorted(parts, key=lambda part: part[0]):
        # "Save complete page" puts a page's frames and advertisements in a folder named after it.
        if (page := _SAVED_WITH_PAGE.match(name)) and any(page[1] + ending in names for ending in PAGE_SUFFIXES):
            skipped.append(Skipped(name, "part of a saved page, not a page itself"))
            continue
        skipped += part.skipped
        kept += [(name, part)] if part else []
    sources = {name for name, _ in kept}
    layout = Layout(sources)
    documents, labels, groups = [], [], []
    for name, part in kept:
        path, folder = layout.id(name), layout.label(name)
        for document in part:
            if document.id == name or document.id.startswith(f"{name}#"):
                document = replace(document, id=path + document.id[len(name) :])
            elif len(sources) > 1:
                document = replace(document, id=f"{path}#{document.id}")
            documents.append(document)
        labels += part.labels if part.labels and any(part.labels) else [folder] * len(part)
        groups += part.groups or [None] * len(part)
    return assemble(documents, labels, groups, layout.listed(skipped))
