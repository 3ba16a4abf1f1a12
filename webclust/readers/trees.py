"""XML files as labelled trees."""

import re
import sys
from collections.abc import Collection
from dataclasses import replace

from lxml import etree

from webclust.errors import InputError
from webclust.readers.feeds import feed_items, holds_html, is_feed, item_date
from webclust.readers.files import File, Request
from webclust.readers.markup import one_line, plain_text
from webclust.readers.xml import local_name, parse_xml
from webclust.records import TEXT_LABEL, Corpus, Tree

WHOLE_FILE = "/"

_CONTROLS = re.compile("[\x00-\x1f\ufffe\uffff]")  # HTML can spell characters that XML cannot hold
_HTML = re.compile(r"</(?:p|div|li|td|h[1-6]|a|b|i|em|strong|span|code|pre)>|<(?:br|img)\b[^<>]*>", re.IGNORECASE)


def read_xml(file: File, request: Request) -> Corpus[Tree]:
    """The whole file as one tree, or else a tree for each item of a feed or each element that was asked for."""
    root = parse_xml(file.text)
    element = request.element
    items = [with_plain_fields(item) for item in feed_items(root, file)]
    if element == WHOLE_FILE or (element is None and not items and not is_feed(file)):
        return Corpus([_without_html(to_tree(root, file.id))])
    parts = items if element is None else _outermost(root, element.rpartition(":")[2])
    if not parts:
        raise InputError("the feed has no items" if element is None else f"it has no <{element}> element")
    trees = [to_tree(part, f"{file.id}#{number}") for number, part in enumerate(parts, 1)]
    if element is None:
        return Corpus(trees, columns={"date": [item_date(item) for item in items]}, positional=[True] * len(trees))
    return Corpus([_without_html(tree) for tree in trees], positional=[True] * len(trees))


def _without_html(tree: Tree) -> Tree:
    """The tree, with any HTML that was escaped inside a text or an attribute reduced to its words."""
    texts = [one_line(plain_text(text)) if "<" in text and _HTML.search(text) else text for text in tree.texts]
    return replace(tree, texts=tuple(texts))


def with_plain_fields(item: etree._Element) -> etree._Element:
    """A feed's item, after reducing the escaped HTML in its fields to text."""
    for field in item:
        if holds_html(field):
            field.text = _CONTROLS.sub(" ", plain_text(field.text or ""))
    return item


def parse_tree(xml: str, id: str = "") -> Tree:
    """The tree of a string of XML."""
    return to_tree(parse_xml(xml), id)


def to_tree(root: etree._Element, id: str, *, without: Collection[str] = ()) -> Tree:
    """An element and all that is under it, less the attributes named in `without`."""
    nodes: list[tuple[str, int, str]] = []  # each one's label, parent and text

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


def _outermost(root: etree._Element, name: str) -> list[etree._Element]:
    """The elements of this name that are not inside another."""
    if local_name(root.tag) == name:
        return [root]
    return [found for child in root for found in _outermost(child, name)]
