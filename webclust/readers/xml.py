"""Parsing XML: wholly or not at all, and without opening any other file or address."""

import re
from html.entities import html5

from lxml import etree

from webclust.errors import InputError
from webclust.readers.decoding import decode
from webclust.readers.files import Unreadable

DEEPEST_XML = 256  # libxml2's own limit, as are the bounds on entity expansion and on one run of text

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_OWN_ENTITY = re.compile(r"<!ENTITY\s+([^\s%]+)")
_INCLUSION = re.compile(r"(?<=[>;])(\s*)%[\w.-]+;")
_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:]]>|\Z)|<!--.*?(?:-->|\Z)"  # inside these it is only a character
    r"|&(?P<name>[^\W\d][\w.:-]*);|&#(?:\d+|x[0-9a-fA-F]+);|&",
    re.DOTALL,
)
_LIMITS = {
    "Excessive depth": f"elements are nested more than {DEEPEST_XML} deep",
    "amplification": "its entities expand to many times the size of the file",
    "entity nesting": "its entities are nested too deeply",
    "XML_PARSE_HUGE": "one run of text is longer than 10 MB",
}


def parse_xml(source: bytes | str) -> etree._Element:
    """The root element. A fault raises InputError with its line; the caller adds the file's name."""
    text = source if isinstance(source, str) else decode(source)
    if not text.lstrip().startswith("<"):
        raise InputError("not XML: it does not begin with a tag" if text.strip() else "the file is empty")
    # The declaration names an encoding that the text is no longer in. Its line breaks stay, to keep line numbers.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), text)
    if "<!ENTITY %" in text:  # a DOCTYPE may include other files of declarations; like the DTD, they go unread
        end = re.search(r"]\s*>|\Z", text).start()  # type: ignore[union-attr]
        text = _INCLUSION.sub(r"\1", text[:end]) + text[end:]
    parser = etree.XMLParser(
        resolve_entities="internal", load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(_with_valid_ampersands(text).encode(), parser)
    except etree.XMLSyntaxError as error:
        raise _explain(error) from None


def local_name(name: str) -> str:
    """A tag or attribute name without its namespace."""
    return name.rpartition("}")[2]


def _with_valid_ampersands(text: str) -> str:
    """Write a lone & as &amp;, and HTML's names for characters, which feeds and DTDs use, as numbers.

    Only a DOCTYPE can define other names. Without one, the & of "R&D;" is a lone one too.
    """
    own = set(_OWN_ENTITY.findall(text))
    has_doctype = "<!DOCTYPE" in text

    def respelt(match: re.Match[str]) -> str:
        if match[0] == "&":
            return "&amp;"
        characters = None if match["name"] in own else html5.get(f"{match['name']};")
        if characters:
            return "".join(f"&#{ord(character)};" for character in characters)
        return f"&amp;{match['name']};" if match["name"] and not has_doctype else match[0]

    return _AMPERSAND.sub(respelt, text) if "&" in text else text


def _explain(error: etree.XMLSyntaxError) -> InputError:
    for sign, limit in _LIMITS.items():
        if sign in error.msg:
            return InputError(f"past a limit for XML: {limit}")
    cause = " ".join(re.sub(r",? line \d+(, column \d+)?", "", error.msg).split())
    if re.match(r"Entity .* not defined", cause):
        cause += ". Other files are never loaded, so give its text in this one"
    return Unreadable(f"line {error.lineno}", f"malformed XML: {cause}")
