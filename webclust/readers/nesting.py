"""A guard for the HTML parser, whose work grows with the square of the number of tags that are open at once."""

import re
from collections import defaultdict

from webclust import limits
from webclust.errors import InputError

MAX_NESTING = 10_000
MAX_OPEN_STYLES = 500  # the parser copies each unclosed <font> or <b> into every later paragraph

_FEW_TAGS = 3_000  # so few are parsed quickly however they nest
_MANY_TAGS = 100_000  # so many are always followed one by one, since stray closing tags can fool a count
_STRETCH = 20_000  # characters in which tags are counted at a time
_CHECK_EVERY = 100  # levels

_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*)([^<>]*)")
_CELLS = {"td", "th", "tr"}
_NEVER_NEST = _CELLS | {"a", "area", "body", "br", "col", "dd", "dt", "embed", "hr", "html", "img", "input", "li"}
_NEVER_NEST |= {"link", "meta", "option", "p", "param", "source", "wbr"}
_STYLES = {"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
_STYLE_WITH_ATTRIBUTES = re.compile(rf"<(?:{'|'.join(_STYLES)})\s[^<>]*", re.IGNORECASE)
_SELF_CLOSING = re.compile(r".+:.+|circle|ellipse|g|line|path|polygon|polyline|rect|stop|use|m[a-z]+")  # SVG, MathML


def check_tags(html: str) -> None:
    """Refuse a page that would take the parser minutes. Following its tags is slow, so they are counted first."""
    n_tags = html.count("<")
    if n_tags > limits.MAX_PAGE_TAGS:
        raise InputError(f"more than {limits.MAX_PAGE_TAGS:,} tags, which is the limit for a page")
    if n_tags <= _FEW_TAGS:
        return
    most_open = _most_open(html)
    may_be_too_deep = n_tags > _MANY_TAGS or most_open > MAX_NESTING
    may_leave_styles = most_open > MAX_OPEN_STYLES and len(set(_STYLE_WITH_ATTRIBUTES.findall(html))) > MAX_OPEN_STYLES
    if may_be_too_deep or may_leave_styles:
        _follow_tags(html)


def _most_open(html: str) -> int:
    """The largest lead of opening tags over closing ones: a quick estimate of the depth, which errs high."""
    n_open = 0
    most_open = 0
    for start in range(0, len(html), _STRETCH):
        n_closing = html.count("</", start, start + _STRETCH)
        n_opening = html.count("<", start, start + _STRETCH) - n_closing
        n_open = max(0, n_open + n_opening - n_closing)
        most_open = max(most_open, n_open)
    return most_open


def _follow_tags(html: str) -> None:
    """Open and close the tags roughly as the parser will, and raise where too many are open."""
    unclosed: dict[str, list[str]] = defaultdict(list)  # the attributes of each open tag, by its name
    open_styles: set[str] = set()
    depth = 0
    checked_depth = 0
    for is_closing, name, attributes in _TAG.findall(html):
        name = name.lower()
        if name in _NEVER_NEST:
            while open_styles and name in _CELLS:  # a table's cell ends every style in it
                depth -= len(unclosed.pop(open_styles.pop()))
        elif is_closing:
            if unclosed.get(name):
                unclosed[name].pop()
                depth -= 1
        elif not (attributes.endswith("/") and _SELF_CLOSING.fullmatch(name)):
            unclosed[name].append(attributes)
            depth += 1
            if name in _STYLES:
                open_styles.add(name)
        if depth > checked_depth + _CHECK_EVERY:
            checked_depth = depth
            if depth > MAX_NESTING:
                raise InputError(f"its tags nest more than {MAX_NESTING:,} deep")
            if sum(len(set(unclosed[style])) for style in open_styles) > MAX_OPEN_STYLES:
                raise InputError(f"it leaves more than {MAX_OPEN_STYLES} different text styles unclosed")
