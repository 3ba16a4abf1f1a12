"""Sections of PLOS articles as trees. The class is the section's title; the group is its article."""

from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from webclust.readers.trees import to_tree
from webclust.readers.xml import parse_xml
from webclust.records import Corpus, Tree

_CLASSES = {
    "introduction": "Introduction",
    "methods": "Methods",
    "materials and methods": "Methods",
    "results": "Results",
    "discussion": "Discussion",
}
_TELLTALE_ATTRIBUTES = ("id", "rid", "sec-type")  # "s2a" and "methods" would give a section's place away


def load(archive: Path) -> Corpus[Tree]:
    """Every Introduction, Methods, Results and Discussion in the allofplos wheel, without its own title."""
    found = []
    with ZipFile(archive) as wheel:
        for member in sorted(map(PurePosixPath, wheel.namelist())):
            if not member.match("allofplos/starter_corpus/*.xml"):
                continue
            for number, section in enumerate(parse_xml(wheel.read(str(member))).iterfind("body/sec"), 1):
                title = section.find("title")
                if title is not None and (label := _CLASSES.get("".join(title.itertext()).strip().lower())):
                    section.remove(title)
                    tree = to_tree(section, f"{member.stem}#{number}", without=_TELLTALE_ATTRIBUTES)
                    found.append((tree, label, member.stem))
    trees, labels, articles = map(list, zip(*found, strict=True))
    return Corpus(trees, labels, articles)
