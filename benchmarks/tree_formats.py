"""The INEX 2005 and CSLOGS formats as trees, or as folders of XML that any notebook can read.

python -m benchmarks.tree_formats reference-data/inex2005/inex05.train.elastic.tree inex-xml --every 8
"""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from webclust.records import Corpus, Tree


def read_inex(path: Path) -> Corpus[Tree]:
    """Lines such as `3:155(230($) 125($))`: the class, then tags in brackets, with `$` under each leaf."""
    rows = [line.split(":") for line in path.read_text().splitlines() if line.strip()]
    trees = [_tree(number, re.findall(r"\d+|\)", brackets)) for number, (_, brackets) in enumerate(rows, 1)]
    return Corpus(trees, [label for label, _ in rows])


def read_cslogs(path: Path) -> Corpus[Tree]:
    """Lines of class, two ids, a length and labels in preorder, with -1 for a step up. Every tree has the root 0."""
    rows = [line.replace("-1", ")").split() for line in path.read_text().splitlines() if line.strip()]
    return Corpus([_tree(number, row[4:]) for number, row in enumerate(rows, 1)], [row[0] for row in rows])


def write_xml(corpus: Corpus[Tree], folder: Path) -> None:
    """One file for each tree, in the sub-folder of its class."""
    for tree, label in zip(corpus, corpus.labels or (), strict=True):
        elements = [etree.Element(tree.labels[0])]
        for tag, parent in zip(tree.labels[1:], tree.parents[1:], strict=True):
            elements.append(etree.SubElement(elements[parent], tag))
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        (folder / str(label) / f"{tree.id}.xml").write_bytes(etree.tostring(elements[0]))


def convert(file: Path, folder: Path, every: int = 1) -> None:
    """Write every so many trees of an INEX (.tree) or CSLOGS (.asc) file as XML."""
    read = read_cslogs if file.suffix == ".asc" else read_inex
    write_xml(read(file)[::every], folder)


def _tree(number: int, tokens: Iterable[str]) -> Tree:
    labels: list[str] = []
    parents: list[int] = []
    current = -1
    for token in tokens:
        if token == ")":
            current = parents[current]
        else:
            labels.append(f"t{token}")  # an XML name cannot begin with a digit
            parents.append(current)
            current = len(labels) - 1
    return Tree(f"{number:05d}", tuple(labels), tuple(parents), ("",) * len(labels))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write an INEX (.tree) or CSLOGS (.asc) file as a folder of XML.")
    parser.add_argument("file", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="keep every Nth tree")
    options = parser.parse_args()
    convert(options.file, options.folder, options.every)
