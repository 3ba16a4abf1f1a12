"""XML files as labelled trees."""

import os
import re
import sys
from collections.abc import Collection
from pathlib import Path

from lxml import etree

from webclust.errors import InputError
from webclust.readers.feeds import feed_items, holds_html, is_feed
from webclust.readers.markup import strip_markup
from webclust.readers.sources import SourceFile, iter_files, nothing_read, suffix
from webclust.readers.xml import local_name, parse_xml
from webclust.records import TEXT_LABEL, Corpus, Skipped, Tree

WHOLE_FILE = "/"
_NOT_DATA = (".dtd", ".ent", ".xsd", ".xsl", ".xslt")
_CONTROLS = re.compile("[\x00-\x1f\ufffe\uffff]")  # HTML can spell characters that XML cannot hold


def read_trees(path: str | os.PathLike[str], *, element: str | None = None) -> Corpus[Tree]:
    """The XML in a file, folder or archive. A tree's class is its sub-folder.

    `element` chooses the document. By default it is each item of a feed, and the whole of any other file. "/" takes
    every file whole, and a tag such as "article" takes each outermost element of that name. The parts of a file get
    the ids `<file>#1`, `<file>#2`, ... and the file as their group. A file that cannot be read whole is listed in
    `.skipped` with the reason.
    """
    skipped: list[Skipped] = []
    found: list[tuple[Tree, str | None, str]] = []
    for file in iter_files(path, skipped):
        try:
            found += [(tree, file.label, file.id) for tree in _trees_in(file, element)]
        except InputError as error:
            skipped.append(Skipped(file.id, str(error)))
    if not found:
        raise nothing_read("XML documents", Path(path), skipped)
    trees, labels, files = map(list, zip(*found, strict=True))
    return Corpus(trees, labels if any(labels) else None, files if len(set(files)) < len(files) else None, skipped)


def parse_tree(xml: str, id: str = "") -> Tree:
    """The tree of a string of XML."""
    return to_tree(parse_xml(xml), id)


def to_tree(root: etree._Element, id: str, *, without: Collection[str] = ()) -> Tree:
    """An element and all that is under it, less the attributes named in `without`."""
    nodes: list[tuple[str, int, str]] = []

    def add_text(text: str | None, parent: int) -> None:
        if text and not text.isspace():
            nodes.append((TEXT_LABEL, parent, " ".join(text.split())))

    def add(element: etree._Element, parent: int) -> None:  # the parser's limit on nesting bounds the recursion
        here = len(nodes)
        # XML gives attributes no order, so two files that differ only in it must give one tree.
        attributes = sorted((local_name(name), value) for name, value in element.items() if name not in without)
        is_leaf = not attributes and not len(element)
        nodes.append((local_name(element.tag), parent, " ".join((element.text or "").split()) if is_leaf else ""))
        nodes.extend((f"@{name}", here, " ".join(value.split())) for name, value in attributes)
        if not is_leaf:
            add_text(element.text, here)
        for child in element:
            add(child, here)
            add_text(child.tail, here)

    add(root, -1)
    labels, parents, texts = zip(*nodes, strict=True)
    return Tree(id, tuple(map(sys.intern, labels)), parents, texts)


def _trees_in(file: SourceFile, element: str | None) -> list[Tree]:
    if suffix(file.id) in _NOT_DATA:
        raise InputError("a schema or style sheet, not a document")
    root = parse_xml(file.data)
    items = feed_items(root)
    for field in (field for item in items for field in item if holds_html(field)):
        field.text = _CONTROLS.sub(" ", strip_markup(field.text or ""))
    if element == WHOLE_FILE or (element is None and not items and not is_feed(file)):
        return [to_tree(root, file.id)]
    parts = items if element is None else _outermost(root, element.rpartition(":")[2])
    if not parts:
        raise InputError("the feed has no items" if element is None else f"it has no <{element}> element")
    return [to_tree(part, f"{file.id}#{number}") for number, part in enumerate(parts, 1)]


def _outermost(root: etree._Element, name: str) -> list[etree._Element]:
    return [root] if local_name(root.tag) == name else [found for child in root for found in _outermost(child, name)]
