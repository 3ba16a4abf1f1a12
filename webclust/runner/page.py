"""An executed notebook as one HTML page that needs no script and no network."""

import base64
import re
import secrets
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from html import escape, unescape
from pathlib import Path
from urllib.parse import quote

import mistune
from latex2mathml.converter import convert
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_FOLD, _FOLD_END = '<details class="code"><summary>Code</summary>', "</details><!--code-->"
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Formulas are lifted out before Markdown can take their underscores for emphasis. Code and \$ match only to be skipped.
_FORMULA = re.compile(
    r"(?P<ticks>`+).+?(?P=ticks)|\\[\\$`]|\$\$(?P<block>.+?)\$\$|\$(?P<inline>(?:\\.|[^$\\\n]|\n(?!\n))+)\$", re.DOTALL
)


def render(notebook: NotebookNode, name: str, siblings: Collection[str] = ()) -> str:
    """The page. Its title is the notebook's first heading, or else `name`. An `answer` cell shows only its output.

    Links to other notebooks lead to their reports, for the `siblings` that will have one beside this.
    """
    renderer = _Renderer(siblings)
    parts = []
    for cell in notebook.cells:
        tags, source = cell.metadata.get("tags", []), cell.source
        if cell.cell_type == "markdown":
            html = renderer.prose(source, cell.get("attachments", {}))
        elif cell.cell_type == "code" and source.strip():
            html = "".join(f'<div class="output">{_output(output, renderer)}</div>' for output in cell.outputs)
            if "injected-parameters" in tags:  # papermill spells all but ASCII as escapes
                source = "\n".join(f"{key} = {item!r}" for key, item in notebook.metadata.papermill.parameters.items())
                parts.append('<p class="note">This run replaced the defaults above with these values.</p>')
            code = renderer.block_code(source, "python")
            if "answer" in tags:
                html = f'<section class="answer">{html}</section><!--answer-->'
            elif cell.metadata.get("jupyter", {}).get("source_hidden") and "solution" not in tags:
                html = _FOLD + code + _FOLD_END + html
            else:
                html = code + html
        else:
            continue
        parts.append(
            f'<details class="solution"><summary>Solution</summary>{html}</details>' if "solution" in tags else html
        )
    title = next((text for level, _, text in renderer.headings if level == 1), escape(name))
    contents = [(f"#{anchor}", text) for level, anchor, text in renderer.headings if level == 2]
    return _page(title, [("../index.html", "← All reports")] * bool(siblings) + contents, parts)


def render_index(reports: Mapping[str, str]) -> str:
    """The page that leads to each report, given by its folder's name: its question, its answer and its figure."""
    contents, parts = [], ["<h1>Questions and answers</h1>"]
    for number, (name, report) in enumerate(reports.items()):
        title, address = report.partition("<title>")[2].partition("</title>")[0], f"{quote(name)}/report.html"
        answer = report.partition('<section class="answer">')[2].partition("</section><!--answer-->")[0]
        figure = "".join(re.findall("<img [^>]*>", report)[:1]) if "<img " not in answer else ""
        contents.append((f"#report-{number}", title))
        parts += [f'<h2 id="report-{number}"><a href="{address}">{title}</a></h2>']
        parts += [answer.replace('href="../', 'href="'), figure, f'<p><a href="{address}">Read the report</a></p>']
    return _page("Questions and answers", contents, parts)


def _page(title: str, links: list[tuple[str, str]], parts: list[str]) -> str:
    frame, style = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".html", ".css"))
    contents = "".join(f'<a href="{address}">{text}</a>' for address, text in links)
    return frame.format(
        title=title, style=style, contents=contents, body="\n".join(parts).replace(f"{_FOLD_END}\n{_FOLD}", "")
    )


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, siblings: Collection[str]) -> None:
        super().__init__(escape=False)
        self._siblings = siblings
        self.headings: list[tuple[int, str, str]] = []  # level, anchor, text
        self._markdown = mistune.create_markdown(renderer=self, plugins=["table", "strikethrough"])
        self._marker = f"formula{secrets.token_hex(8)}x"
        self._attachments: dict[str, dict[str, str]] = {}

    def prose(self, source: str, attachments: dict[str, dict[str, str]] | None = None) -> str:
        formulas: list[str] = []

        def lift(match: re.Match[str]) -> str:
            if not (latex := match["block"] or match["inline"]):
                return match[0]
            formulas.append(_mathml(latex, "block" if match["block"] else "inline"))
            return f"{self._marker}{len(formulas) - 1}x"

        self._attachments = attachments or {}
        html = str(self._markdown(_FORMULA.sub(lift, source)))
        return re.sub(rf"{self._marker}(\d+)x", lambda match: formulas[int(match[1])], html)

    def heading(self, text: str, level: int, **attrs: object) -> str:
        words = re.sub(rf"<[^>]*>|{self._marker}\d+x", "", text)
        anchor = re.sub(r"[^\w.-]+", "-", words)
        self.headings.append((level, anchor, words))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if (name := url.removeprefix("./").partition(".ipynb"))[0] in self._siblings:
            return super().link(text, f"../{name[0]}/report.html{name[2]}", title)
        # A link to another file beside the notebook would lead nowhere from the report's folder.
        return super().link(text, url, title) if url.startswith(("http://", "https://", "#")) else text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        for media_type, content in self._attachments.get(url.removeprefix("attachment:"), {}).items():
            return _image(media_type, content, mistune.util.striptags(text))
        return super().image(text, url, title) if url.startswith("data:") else self.link(text, url)

    def block_code(self, code: str, info: str | None = None) -> str:
        shown = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)) if info == "python" else escape(code)
        return f'<pre class="code">{shown.rstrip()}</pre>\n'


def _output(output: NotebookNode, renderer: _Renderer) -> str:
    data = output.get("data", {})
    for media_type in ("image/png", "image/jpeg", "image/svg+xml"):
        if media_type in data:
            content = base64.b64encode(data[media_type].encode()).decode() if "svg" in media_type else data[media_type]
            return _image(media_type, content, output.metadata.get(media_type, {}).get("alt") or "A figure")
    if "text/html" in data:
        return data["text/html"]
    if (markdown := data.get("text/markdown", data.get("text/latex"))) is not None:
        return renderer.prose(markdown)
    text = output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
    return f"<pre>{escape(_COLOUR_CODE.sub('', text))}</pre>"


def _image(media_type: str, content: str, description: str) -> str:
    return f'<img src="data:{escape(media_type)};base64,{escape(content.strip())}" alt="{escape(description)}">'


def _mathml(latex: str, display: str) -> str:
    # latex2mathml lacks two common spellings, and leaves < as it is inside \text.
    source = latex.strip().replace("{aligned}", "{align*}")
    try:
        mathml = convert(re.sub(r"\\arg(?![a-z])", r"\\operatorname{arg}", source), display=display)
    except Exception:  # its errors share no base class, and one odd formula must not cost the report
        return f'<code class="formula">{escape(latex)}</code>'
    mathml = re.sub(r"(<mtext[^>]*>)(.*?)(?=</mtext>)", lambda text: text[1] + text[2].replace("<", "&lt;"), mathml)
    mathml = re.sub(r'mathvariant="(?!normal)([\w-]+)">([^<]+)', _styled, mathml)
    return re.sub(r"<mi>(?=[a-z]{2,}</mi>)", '<mi class="function">', mathml)


def _styled(match: re.Match[str]) -> str:
    """Chromium ignores `mathvariant`, so a bold 1 has to be Unicode's bold 1."""
    letters = list(unescape(match[2]))
    for place, letter in enumerate(letters):
        with suppress(KeyError, ValueError):
            name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter))
            letters[place] = unicodedata.lookup(f"MATHEMATICAL {match[1].replace('bold-', 'bold ')} {name}")
    return f">{escape(''.join(letters))}"
