"""Files that have a meaning only beside others: HetRec's names of tags, a table of classes, and AMBIENT's topics."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from webclust.errors import InputError
from webclust.readers.files import File, Request
from webclust.readers.formats import TABLE, Part, read_file
from webclust.readers.markup import plain_text
from webclust.readers.tags import Triples, class_pairs, lookup
from webclust.records import Corpus

COLLECTION = "a collection of results"  # the format of a results.txt that has its topics beside it

_RESULTS = ("results.txt", "docs.txt")
_BESIDE_RESULTS = ("topics.txt", "subtopics.txt", "strel.txt")
_BESIDE_TRIPLES = r"(tags|artists|movies|bookmarks)\.dat|movies\.csv|(labels?|classes)(?![a-z])(?!.*html?$)[^/]*"
_COMPANION = re.compile(rf"(^|/)({'|'.join(_BESIDE_RESULTS)}|{_BESIDE_TRIPLES})$", re.IGNORECASE)


def hold_back(files: Iterable[File], held: list[File]) -> Iterator[File]:
    """The files, less those that may be companions, which go to `held`."""
    for file in files:
        if _COMPANION.search(file.name):
            held.append(file)
        else:
            yield file


def read_companions(held: list[File], parts: list[Part], request: Request) -> list[Part]:
    """What each of the held files gives. The parts that they describe are changed in place."""
    has_triples = any(isinstance(part.found, Triples) for part in parts)
    results_in = {}  # the position of each folder's list of results
    for position, part in enumerate(parts):
        folder, _, name = part.name.lower().rpartition("/")
        if name in _RESULTS and isinstance(part.found, Corpus) and part.found.groups:
            results_in[folder] = position

    companions = []
    for file in held:
        folder, _, name = file.name.lower().rpartition("/")
        is_companion = folder in results_in if name in _BESIDE_RESULTS else has_triples
        if not is_companion:
            companions.append(read_file(file, request))
            continue
        found = None
        try:
            if name in _BESIDE_RESULTS:
                results = parts[results_in[folder]]
                _describe_results(results.found, name, file)
                parts[results_in[folder]] = results._replace(format=COLLECTION)
            else:
                found = _beside_triples(name, file)
        except InputError as error:
            file.skip(None, str(error))
        companions.append(Part(file.name, None, TABLE, found, file.skipped))
    return companions


def _beside_triples(name: str, file: File) -> Triples:
    """The resources' classes, the tags' names or the resources' titles."""
    if name.startswith(("label", "class")):
        return Triples(classes=class_pairs(file))
    pairs = lookup(file, "id tagid movieid", "title name tagvalue value")
    return Triples(names=pairs) if name == "tags.dat" else Triples(titles=pairs)


def _describe_results(results: Any, name: str, file: File) -> None:
    """AMBIENT, ODP-239 or MORESQUE. Result "3.17" answers topic 3, and its class is its first subtopic."""
    if name == "topics.txt":
        queries = {id: plain_text(query).replace("_", " ") for id, query in lookup(file, "id", "description")}
        topics = [result.id.partition(".")[0] for result in results]
        results.groups[:] = [queries.get(topic, topic) for topic in topics]
    elif name == "strel.txt":
        first_subtopics = dict(reversed(lookup(file, "resultid docid", "subtopicid")))
        results.labels[:] = [first_subtopics.get(result.id) for result in results]
