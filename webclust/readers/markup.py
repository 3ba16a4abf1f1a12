"""From HTML to what a reader sees: title, body text and emphasis."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser

from webclust.errors import InputError
from webclust.records import Document

EMPHASIS_TAGS = "b, strong, i, em, u, big, h1, h2, h3, h4, h5, h6, cite, dfn, blockquote"
MAX_NESTING = 10_000
MAX_OPEN_STYLES = 500

_UNSEEN = "script, style, template, title, iframe, noembed, desc, metadata, -comment"
# A word runs on through these tags. Every other tag ends it.
_INLINE = (
    "a, abbr, acronym, b, bdi, bdo, big, blink, cite, code, data, del, dfn, em, font, i, ins, kbd, mark, nobr, s, "
    "samp, small, span, strike, strong, sub, sup, time, tt, u, var, wbr"
)
_EMPHASIS_NAMES, _UNSEEN_NAMES, _INLINE_NAMES = (set(tags.split(", ")) for tags in (EMPHASIS_TAGS, _UNSEEN, _INLINE))
_EDITED = _EMPHASIS_NAMES | _UNSEEN_NAMES | _INLINE_NAMES | {"noframes"}
# Two control characters, which no page displays, carry emphasis through the flattening of the tree.
_OPEN, _CLOSE = "\x0e", "\x0f"


def parse_page(html: str, id: str, url: str = "") -> Document:
    """A page as a browser would parse it. Each block of the body is one line of the text."""
    tree = _parse(html)
    title = tree.css_first("title:not(svg title)")
    heading = " ".join(title.text().split()) if title else ""
    text, emphasis = _spans(_flatten(tree))
    return Document(id, heading, text, url, emphasis)


def strip_markup(snippet: str) -> str:
    """The text of a piece of HTML, on one line."""
    if "<" in snippet or "&" in snippet:
        snippet = _spans(_flatten(_parse(snippet)))[0]
    return " ".join(snippet.split())


def _parse(html: str) -> LexborHTMLParser:
    # The check is slower than the parser, so it is only for pages with enough tags to pass a limit.
    if (n_tags := html.count("<")) > 3_000 and (
        n_tags - html.count("</") > MAX_NESTING or len(set(_STYLED.findall(html))) > MAX_OPEN_STYLES
    ):
        _check_nesting(html)
    return LexborHTMLParser(html)


def _flatten(tree: LexborHTMLParser) -> str:
    """The visible text, a block to a line, with emphasis between marks."""
    if (root := tree.root) is None:
        return ""
    unseen = []
    for node in [node for node in root.traverse() if node.tag in _EDITED]:
        if (tag := node.tag) in _EMPHASIS_NAMES:
            node.insert_before(_OPEN)
            node.insert_after(_CLOSE)
        if tag in _INLINE_NAMES:
            node.unwrap(delete_empty=True)
        elif tag in _UNSEEN_NAMES:
            unseen.append(node)
        elif tag == "noframes":  # a frameset's only text, which the parser leaves as raw markup
            node.replace_with(" " + strip_markup(re.sub("(?i)<noframes", "<div", node.text())) + " ")
    for node in reversed(unseen):  # inner ones first, while they still exist
        node.decompose()
    tree.merge_text_nodes()
    # The parser leaves no NUL in text, so NUL can stand for the edge of a block.
    blocks = " ".join(root.text(separator="\0", skip_empty=True).split())
    return blocks.replace(" \0", "\0").replace("\0 ", "\0").replace("\0", "\n").replace("\xad", "")


def _spans(marked: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    """Take the marks out of a text, and say where the outermost pairs of them stood."""
    pieces: list[str] = []
    spans: list[tuple[int, int]] = []
    length = depth = start = 0
    for piece in marked.replace(_OPEN, f"\0{_OPEN}\0").replace(_CLOSE, f"\0{_CLOSE}\0").split("\0"):
        if piece == _OPEN:
            start, depth = (start if depth else length), depth + 1
        elif piece == _CLOSE:
            if depth == 1 and length > start:
                spans.append((start, length))
            depth = max(depth - 1, 0)
        elif piece := piece if pieces and not pieces[-1][-1].isspace() else piece.lstrip():
            pieces.append(piece)
            length += len(piece)
    text = "".join(pieces).rstrip()
    return text, tuple((start, min(end, len(text))) for start, end in spans if start < len(text))


_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*)([^<>]*)")
_CELLS = re.compile("t[dhr]")
_NEVER_NEST = re.compile(
    "a|area|body|br|col|d[dt]|embed|hr|html|img|input|li|link|meta|option|p|param|source|t[dhr]|wbr"
)
_STYLES = re.compile("b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u")
_STYLED = re.compile(rf"<(?:{_STYLES.pattern})\s[^<>]*", re.IGNORECASE)
_SELF_CLOSING = re.compile(r".+:.+|circle|ellipse|g|line|path|polygon|polyline|rect|stop|use|m[a-z]+")


def _check_nesting(html: str) -> None:
    """Refuse a page that would take the parser minutes: its work grows with the square of the tags left open."""
    opened: dict[str, list[str]] = defaultdict(list)  # the attributes of each unclosed tag, by name
    styles: set[str] = set()  # the parser copies these, if unclosed, into every later paragraph of a cell
    depth = deepest = 0
    for closing, name, attributes in _TAG.findall(html):
        name = name.lower()
        if _NEVER_NEST.fullmatch(name):
            while styles and _CELLS.fullmatch(name):
                depth -= len(opened.pop(styles.pop()))
        elif closing:
            if opened.get(name):
                opened[name].pop()
                depth -= 1
        elif not (attributes.endswith("/") and _SELF_CLOSING.fullmatch(name)):
            opened[name].append(attributes)
            depth += 1
            if _STYLES.fullmatch(name):
                styles.add(name)
        if depth > deepest + 100:
            deepest = depth
            if depth > MAX_NESTING:
                raise InputError(f"its tags nest more than {MAX_NESTING:,} deep")
            if sum(len(set(opened[style])) for style in styles) > MAX_OPEN_STYLES:
                raise InputError(f"it leaves more than {MAX_OPEN_STYLES} different text styles unclosed")
