"""From HTML to what a reader sees: title, body text and emphasis."""

import re
from collections import defaultdict
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from webclust import limits
from webclust.errors import InputError
from webclust.records import Document

EMPHASIS_TAGS = "b, strong, i, em, u, big, h1, h2, h3, h4, h5, h6, cite, dfn, blockquote"
MAX_NESTING = 10_000
MAX_OPEN_STYLES = 500

_UNSEEN = "script, style, template, title, iframe, noembed, desc, metadata, rt, rp, -comment"
# A word runs on through these tags. Every other tag ends it.
_INLINE = (
    "a, abbr, acronym, b, bdi, bdo, big, blink, cite, code, data, del, dfn, em, font, i, ins, kbd, mark, nobr, rb, "
    "ruby, s, samp, small, span, strike, strong, sub, sup, time, tt, u, var, wbr"
)
_EMPHASIS_NAMES, _UNSEEN_NAMES, _INLINE_NAMES = (set(tags.split(", ")) for tags in (EMPHASIS_TAGS, _UNSEEN, _INLINE))
_EDITED = _EMPHASIS_NAMES | _UNSEEN_NAMES | _INLINE_NAMES | {"noframes"}
# Two control characters, which no page displays, carry emphasis through the flattening of the tree.
_OPEN, _CLOSE = "\x0e", "\x0f"

_RAW = "script|style|title|textarea|template|iframe|noframes|noembed|xmp|plaintext"  # these run on until closed
_EMPTY_ELEMENT = re.compile(rf"<(?:{_RAW}|b|i|em|strong)(?:\s[^<>]*)?/>")
_SHADOW_ROOT = re.compile(r"<template(?=\s[^<>]*shadowroot)")
_ESCAPED_NOSCRIPT = re.compile(r"(<noscript[^<>]*>\s*)(&lt;[^<]*)")
_NOT_A_TAG = re.compile(
    rf"<(?!/?[a-z][\w:-]*+(?:\s[^<>]*+)?/?>|!--)|<(?=((?:{_RAW})(?=[\s/>])|!--|\w++(?=\s\w[^<>=/]*>)))", re.IGNORECASE
)
_BLOCK = re.compile(r"<(?:p|div|br|li|tr|h[1-6])\b", re.IGNORECASE)
_ESCAPED_HIGHLIGHT = re.compile(r"&lt;/?(?:b|br|em|strong)&gt;", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,30};)")


def parse_page(html: str, id: str, url: str = "") -> Document:
    """A page as a browser would parse it. Each block of the body is one line of the text."""
    tree = parse_html(html)
    title = tree.css_first("title:not(svg title)")
    heading = one_line(title.text()) if title else ""
    text, emphasis = _spans(_flatten(tree))
    return Document(id, heading, text, url, emphasis)


def plain_text(snippet: str) -> str:
    """The lines of a text that may hold some markup, or entities that were escaped more than once."""
    if "<" in snippet or "&" in snippet:
        html = escape_strays(snippet)
        html = html if _BLOCK.search(html) else re.sub(r"(<[^<>]*>)|[\r\n]", lambda match: match[1] or "<br>", html)
        snippet = _spans(_flatten(parse_html(html)))[0]
        snippet = _ENTITY.sub(lambda match: unescape(f"&{match[1]}"), _ESCAPED_HIGHLIGHT.sub(" ", snippet))
    return "\n".join(filter(None, map(one_line, snippet.splitlines())))


def one_line(text: str) -> str:
    """With single spaces, and without soft hyphens, which end no word."""
    return " ".join(text.replace("\xad", "").split())


def escape_strays(html: str) -> str:
    """Keep as text what only looks like markup: "a<b and c>d", "<ann@e.org>", or a "<script>" that is never closed."""
    closed = {"br", "hr", "td", *re.findall(r"</(\w+)", html.lower()), *["!--"] * ("-->" in html)}
    return _NOT_A_TAG.sub(lambda match: "<" if (match[1] or "").lower() in closed else "&lt;", html)


def parse_html(html: str) -> LexborHTMLParser:
    """The tree, after respelling what a browser shows in another way than HTML's rules alone would."""
    if "xhtml" in html[:1000] or html.startswith("<?xml"):
        html = _EMPTY_ELEMENT.sub("", html)
    html = _SHADOW_ROOT.sub("<shadow-root", html)
    html = _ESCAPED_NOSCRIPT.sub(lambda match: match[1] + escape_strays(unescape(match[2])), html)
    if (n_tags := html.count("<")) > limits.MAX_PAGE_TAGS:
        raise InputError(f"more than {limits.MAX_PAGE_TAGS:,} tags, which is the limit for a page")
    # The check is slower than the parser, so it is only for pages with enough tags to pass a limit.
    if n_tags > 3_000 and (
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
            node.replace_with(f" {parse_page(re.sub('(?i)<noframes', '<div', node.text()), '').text} ")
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
