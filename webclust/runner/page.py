"""An executed notebook as one HTML page that needs no script and no network."""

import base64
import re
import secrets
from html import escape
from pathlib import Path

import mistune
from latex2mathml.converter import convert
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'"
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Formulas are lifted out before Markdown can take their underscores for emphasis. Code and \$ match only to be skipped.
_FORMULA = re.compile(
    r"(?P<ticks>`+).+?(?P=ticks)|\\[\\$`]|\$\$(?P<block>.+?)\$\$|\$(?P<inline>(?:\\.|[^$\\\n]|\n(?!\n))+)\$", re.DOTALL
)


def render(notebook: NotebookNode, name: str) -> str:
    """The page. Its title is the notebook's first heading, or else `name`."""
    renderer = _Renderer()
    parts = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            parts.append(renderer.prose(cell.source, cell.get("attachments", {})))
        elif cell.cell_type == "code" and cell.source.strip():
            source = cell.source
            if "injected-parameters" in cell.metadata.get("tags", []):  # papermill spells all but ASCII as escapes
                source = "\n".join(
                    f"{key} = {value!r}" for key, value in notebook.metadata.papermill.parameters.items()
                )
                parts.append('<p class="note">This run replaced the defaults above with these values.</p>')
            parts.append(renderer.block_code(source, "python"))
            parts += [f'<div class="output">{_output(output, renderer)}</div>' for output in cell.outputs]
    title = next((text for level, _, text in renderer.headings if level == 1), escape(name))
    contents = "".join(f'<a href="#{anchor}">{text}</a>' for level, anchor, text in renderer.headings if level == 2)
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    body = "\n".join(parts)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>\n{style}</style></head>\n"
        f'<body><nav aria-label="Contents">{contents}</nav>\n<main>\n{body}\n</main></body></html>\n'
    )


class _Renderer(mistune.HTMLRenderer):
    def __init__(self) -> None:
        super().__init__(escape=False)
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
        # A link to a file beside the notebook would lead nowhere from the report's folder.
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
    if markdown := data.get("text/markdown") or data.get("text/latex"):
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
    return re.sub(r"<mi>(?=[a-z]{2,}</mi>)", '<mi class="function">', mathml)
