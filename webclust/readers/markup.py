"""From HTML to what a reader sees: the title, the body's text, and where that is emphasised or a heading."""

import re
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from webclust.readers.nesting import check_tags
from webclust.records import Document, Spans

EMPHASIS_TAGS = "b, strong, i, em, u, big, h1, h2, h3, h4, h5, h6, cite, dfn, blockquote"
HEADING_TAGS = "h1, h2, h3, h4, h5, h6"
# A word runs on through these tags. Every other tag ends it.
INLINE_TAGS = (
    "a, abbr, acronym, b, bdi, bdo, big, blink, cite, code, data, del, dfn, em, font, i, ins, kbd, mark, nobr, rb, "
    "ruby, s, samp, small, span, strike, strong, sub, sup, time, tt, u, var, wbr"
)

_EMPHASIS = set(EMPHASIS_TAGS.split(", "))
_HEADINGS = set(HEADING_TAGS.split(", "))
_INLINE = set(INLINE_TAGS.split(", "))
_UNSEEN = {"script", "style", "template", "title", "iframe", "noembed", "desc", "metadata", "rt", "rp", "-comment"}
_EDITED = _EMPHASIS | _INLINE | _UNSEEN | {"noframes"}

# Control characters, which no page displays, carry the edges of emphasis and headings through the flattening.
_EMPHASIS_START = "\x0e"
_EMPHASIS_END = "\x0f"
_HEADING_START = "\x10"
_HEADING_END = "\x11"
_MARK = re.compile("([\x0e-\x11])")

_RAW_TEXT = "script|style|title|textarea|template|iframe|noframes|noembed|xmp|plaintext"  # these run on until closed
_EMPTY_ELEMENT = re.compile(rf"<(?:{_RAW_TEXT}|b|i|em|strong)(?:/|\s[^<>]*+(?<=/))>")
_SHADOW_ROOT = re.compile(r"<template(?=\s[^<>]*shadowroot)")
_ESCAPED_NOSCRIPT = re.compile(r"(<noscript[^<>]*>\s*)(&lt;[^<]*)")
_PLAIN_SPAN = re.compile(r'<span class="[^"<>]*">([^<]*)</span>')

_OPENING = re.compile(r"<(?:(?P<name>[a-z][\w:-]*+)(?P<rest>(?:\s[^<>]*+)?/?)>|(?P<end>/[a-z][\w:-]*+\s*>)|!--)?", re.I)
_CLOSING = re.compile(r"</([\w:-]+)")
_NEED_NO_CLOSING = {"br", "hr", "p", "li", "td"}
_LAYOUT = _INLINE | _EMPHASIS | _NEED_NO_CLOSING | {"div", "ul", "ol", "table", "tbody", "tr", "pre", "figure"}
_BLOCK = re.compile(r"<(?:p|div|br|li|tr|h[1-6])\b", re.IGNORECASE)
_TAG_OR_LINE_END = re.compile(r"(<[^<>]*>)|[\r\n]")
_ESCAPED_HIGHLIGHT = re.compile(r"&lt;/?(?:b|br|em|strong)&gt;", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,30};)")


def parse_page(html: str, id: str, url: str = "") -> Document:
    """A page as a browser would parse it. Each block of the body is one line of the text."""
    # Highlighted code has a <span> around each token. They change no text, and would be most of the tree.
    tree = parse_html("".join(_PLAIN_SPAN.split(html)))
    title = (tree.head and tree.head.css_first("title")) or tree.css_first("title:not(svg title)")
    title_text = one_line(title.text()) if title else ""
    text, emphasis, headings = _unmarked(_flattened(tree))
    return Document(id, title_text, text, url, emphasis, headings)


def plain_text(snippet: str) -> str:
    """The lines of a text that may hold some markup, or entities that were escaped more than once."""
    if "<" in snippet or "&" in snippet:
        html = escape_strays(snippet)
        if not _BLOCK.search(html):  # no tag makes lines, so the text's own line ends do
            html = _TAG_OR_LINE_END.sub(lambda match: match[1] or "<br>", html)
        snippet = _unmarked(_flattened(parse_html(html)))[0]
        snippet = _ESCAPED_HIGHLIGHT.sub(" ", snippet)
        snippet = _ENTITY.sub(lambda match: unescape(f"&{match[1]}"), snippet)
    lines = map(one_line, snippet.splitlines())
    return "\n".join(filter(None, lines))


def one_line(text: str) -> str:
    """With single spaces, and without soft hyphens, which end no word."""
    return " ".join(text.replace("\xad", "").split())


def escape_strays(html: str) -> str:
    """Keep as text what only looks like markup, such as "List<Customer>", "the <select> menu" or "<ann@e.org>"."""
    closed = set(_CLOSING.findall(html.lower()))
    if "-->" in html:
        closed.add("!--")
    return _OPENING.sub(lambda match: match[0] if _is_markup(match, closed) else f"&lt;{match[0][1:]}", html)


def _is_markup(opening: re.Match[str], closed: set[str]) -> bool:
    """Whether a "<" begins a tag, given the names of the tags that the text closes."""
    if not opening["name"]:
        return bool(opening["end"]) or opening[0][1:] in closed
    name = opening["name"].lower()
    if name in closed or name == "br" or opening["name"] in _NEED_NO_CLOSING:
        return True
    if re.fullmatch(_RAW_TEXT, name):  # left open, it would hide all that follows
        return False
    is_in_cut_html = bool(closed) and name in _LAYOUT  # an excerpt leaves such tags open
    return is_in_cut_html or "=" in opening["rest"] or opening["rest"].endswith("/")


def parse_html(html: str) -> LexborHTMLParser:
    """The tree, after respelling what a browser shows in another way than HTML's rules alone would."""
    if "xhtml" in html[:1000] or html.startswith("<?xml"):
        html = _EMPTY_ELEMENT.sub("", html)  # XHTML's <script/> is closed, but in HTML it would swallow the page
    html = _SHADOW_ROOT.sub("<shadow-root", html)  # such a template is shown
    html = _ESCAPED_NOSCRIPT.sub(lambda match: match[1] + escape_strays(unescape(match[2])), html)
    check_tags(html)
    return LexborHTMLParser(html)


def _flattened(tree: LexborHTMLParser) -> str:
    """The visible text, a block to a line, with marks around emphasis and headings. The tree is used up."""
    root = tree.root
    if root is None:
        return ""
    unseen = []
    for node in [node for node in root.traverse() if node.tag in _EDITED]:
        tag = node.tag
        if tag in _HEADINGS:
            node.insert_before(_EMPHASIS_START + _HEADING_START)
            node.insert_after(_HEADING_END + _EMPHASIS_END)
        elif tag in _EMPHASIS:
            node.insert_before(_EMPHASIS_START)
            node.insert_after(_EMPHASIS_END)
        if tag in _INLINE:
            node.unwrap(delete_empty=True)
        elif tag in _UNSEEN:
            unseen.append(node)
        elif tag == "noframes":  # a frameset's only text, which the parser leaves as raw markup
            fallback = parse_page(re.sub("(?i)<noframes", "<div", node.text()), "")
            node.replace_with(f" {fallback.text} ")
    for node in reversed(unseen):  # inner ones first, while they still exist
        node.decompose()
    # With the inline tags gone, each run of text is a block. The parser leaves no NUL in text, so NUL can part them.
    tree.merge_text_nodes()
    blocks = " ".join(root.text(separator="\0", skip_empty=True).split())
    return blocks.replace(" \0", "\0").replace("\0 ", "\0").replace("\0", "\n").replace("\xad", "")


class _SpanFinder:
    """Collects the outermost pairs of one kind of mark."""

    def __init__(self) -> None:
        self.spans: list[tuple[int, int]] = []
        self.depth = 0
        self.start = 0

    def open(self, position: int) -> None:
        if self.depth == 0:
            self.start = position
        self.depth += 1

    def close(self, position: int) -> None:
        if self.depth == 1 and position > self.start:
            self.spans.append((self.start, position))
        self.depth = max(self.depth - 1, 0)

    def within(self, length: int) -> Spans:
        return tuple((start, min(end, length)) for start, end in self.spans if start < length)


def _unmarked(marked: str) -> tuple[str, Spans, Spans]:
    """A text without its marks, and the spans of emphasis and of headings that they stood around."""
    emphasis = _SpanFinder()
    headings = _SpanFinder()
    actions = {
        _EMPHASIS_START: emphasis.open,
        _EMPHASIS_END: emphasis.close,
        _HEADING_START: headings.open,
        _HEADING_END: headings.close,
    }
    pieces: list[str] = []
    length = 0
    for piece in _MARK.split(marked):
        if piece in actions:
            actions[piece](length)
            continue
        if not pieces or pieces[-1][-1].isspace():  # a mark between two spaces must not leave both
            piece = piece.lstrip()
        if piece:
            pieces.append(piece)
            length += len(piece)
    text = "".join(pieces).rstrip()
    return text, emphasis.within(len(text)), headings.within(len(text))
