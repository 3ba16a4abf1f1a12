"""A notebook's Markdown, formulas, code and outputs as HTML that needs no script and no network."""

import base64
import re
import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from html import escape, unescape

import mistune
from latex2mathml.converter import convert
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FORMULA = re.compile(
    r"""
      (?P<ticks>`+) .+? (?P=ticks)                         # code, matched only to be passed over
    | \\[\\$`]                                             # and so is an escaped dollar sign
    | \$\$ (?P<block>.+?) \$\$
    | \$ (?P<inline>(?: \\. | [^$\\\n] | \n(?!\n) )+) \$   # within one paragraph
    """,
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: str  # as HTML, without tags


class Renderer(mistune.HTMLRenderer):
    """Turns the cells of one notebook into HTML, and lists their `headings` as it goes."""

    def __init__(self) -> None:
        super().__init__(escape=False)
        self.headings: list[Heading] = []
        self._markdown = mistune.create_markdown(renderer=self, plugins=["table", "strikethrough"])
        self._marker = f"formula{secrets.token_hex(8)}x"  # a word that no text holds
        self._attachments: dict[str, dict[str, str]] = {}

    def prose(self, source: str, attachments: dict[str, dict[str, str]] | None = None) -> str:
        """Markdown as HTML. Formulas are lifted out first, or Markdown would take their underscores for emphasis."""
        formulas: list[str] = []

        def lift(match: re.Match[str]) -> str:
            if match["block"]:
                formulas.append(_mathml(match["block"], "block"))
            elif match["inline"]:
                formulas.append(_mathml(match["inline"], "inline"))
            else:
                return match[0]
            return f"{self._marker}{len(formulas) - 1}x"

        self._attachments = attachments or {}
        html = str(self._markdown(_FORMULA.sub(lift, source)))
        return re.sub(rf"{self._marker}(\d+)x", lambda marker: formulas[int(marker[1])], html)

    def output(self, output: NotebookNode) -> str:
        """A cell's output, in the richest of its forms that needs no script."""
        data = output.get("data", {})
        for media_type in ("image/png", "image/jpeg", "image/svg+xml"):
            if media_type in data:
                content = data[media_type]
                if media_type == "image/svg+xml":  # the others are in Base64 already
                    content = base64.b64encode(content.encode()).decode()
                description = output.metadata.get(media_type, {}).get("alt") or "A figure"
                return _image(media_type, content, description)
        if "text/html" in data:
            return data["text/html"]
        for media_type in ("text/markdown", "text/latex"):
            if media_type in data:
                return self.prose(data[media_type])
        text = output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
        return f"<pre>{escape(_TERMINAL_COLOUR.sub('', text))}</pre>"

    def block_code(self, code: str, info: str | None = None) -> str:
        """A block of code, in colour if `info` says that it is Python."""
        shown = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)) if info == "python" else escape(code)
        return f'<pre class="code">{shown.rstrip()}</pre>\n'

    def heading(self, text: str, level: int, **attrs: object) -> str:
        """A heading with an anchor made of its words, as in Jupyter."""
        words = re.sub(rf"<[^>]*>|{self._marker}\d+x", "", text)
        anchor = re.sub(r"[^\w.-]+", "-", words)
        self.headings.append(Heading(level, anchor, words))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to the web or within the page. One to a file beside the notebook would lead nowhere, so is text.

        The name of a linked notebook is kept, for the index page, which holds that notebook's report too.
        """
        if url.startswith(("http://", "https://", "#")):
            return super().link(text, url, title)
        name, suffix, anchor = url.removeprefix("./").partition(".ipynb")
        if suffix:
            return f'<a data-notebook="{escape(name)}" data-anchor="{escape(anchor.removeprefix("#"))}">{text}</a>'
        return text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        """A picture that the notebook itself holds. Any other becomes a link, so that the page requests nothing."""
        for media_type, content in self._attachments.get(url.removeprefix("attachment:"), {}).items():
            return _image(media_type, content, mistune.util.striptags(text))
        if url.startswith("data:"):
            return super().image(text, url, title)
        return self.link(text, url)


def _image(media_type: str, content: str, description: str) -> str:
    return f'<img src="data:{escape(media_type)};base64,{escape(content.strip())}" alt="{escape(description)}">'


def _mathml(latex: str, display: str) -> str:
    """A LaTeX formula as MathML, which browsers draw themselves. One that cannot be converted is shown as code."""
    # latex2mathml lacks two common spellings.
    source = latex.strip().replace("{aligned}", "{align*}")
    source = re.sub(r"\\arg(?![a-z])", r"\\operatorname{arg}", source)
    try:
        mathml = convert(source, display=display)
    except Exception:  # its errors share no base class, and one odd formula must not cost the report
        return f'<code class="formula">{escape(latex)}</code>'
    # It leaves < as it is inside \text.
    mathml = re.sub(r"(<mtext[^>]*>)(.*?)(?=</mtext>)", lambda text: text[1] + text[2].replace("<", "&lt;"), mathml)
    mathml = re.sub(r'mathvariant="(?!normal)(?P<style>[\w-]+)">(?P<text>[^<]+)', _in_unicode_style, mathml)
    # A name of several letters, such as log, gets a little space around it.
    return re.sub(r"<mi>(?=[a-z]{2,}</mi>)", '<mi class="function">', mathml)


def _in_unicode_style(match: re.Match[str]) -> str:
    """The text in Unicode's own bold, script or other letters. Chromium ignores the attribute `mathvariant`."""
    style = match["style"].replace("bold-", "bold ")
    letters = list(unescape(match["text"]))
    for position, letter in enumerate(letters):
        with suppress(KeyError, ValueError):  # Unicode has no such letter
            name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter))
            letters[position] = unicodedata.lookup(f"MATHEMATICAL {style} {name}")
    return f">{escape(''.join(letters))}"
