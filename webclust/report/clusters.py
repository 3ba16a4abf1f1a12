"""Named clusters as HTML: a summary for Jupyter, and a report that is one offline file."""

import base64
import os
import re
import secrets
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader

from webclust.errors import InputError
from webclust.outputs import no_maths, write_csv
from webclust.records import Document, Skipped
from webclust.report.bubbles import MOST_BUBBLES, colour, lay_out, shorten

_TEMPLATES = Environment(loader=PackageLoader("webclust.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_SIGNATURES = {
    "assignments.csv": b"\xef\xbb\xbfid,cluster,label\r\n",
    "report.html": b"<!doctype html><!-- webclust cluster -->",
}
_MOST_WITH_EXCERPTS = 10_000


@dataclass(frozen=True)
class Folder:
    """A cluster to display. `items` has all its members, most typical first; `loose` has those in no child."""

    number: int
    name: str
    items: list[Document]
    children: list["Folder"]
    loose: list[Document]


@dataclass(frozen=True)
class Overview:
    """All that is shown of a clustering. `likeness` holds the cosines between the clusters."""

    method: str
    folders: list[Folder]
    likeness: np.ndarray
    scores: dict[str, float]
    skipped: list[Skipped]

    @property
    def size(self) -> int:
        return sum(len(folder.items) for folder in self.folders)

    @property
    def headline(self) -> str:
        outside = sum(len(folder.items) for folder in self.folders if folder.number < 0)
        notes = [f"{outside:,} in no cluster"] * bool(outside) + [f"{len(self.skipped):,} skipped"] * bool(self.skipped)
        return (
            "; ".join(
                [f"{_count(self.size, 'item')} in {_count(len(self.likeness), 'cluster')}, by {self.method}", *notes]
            )
            + "."
        )

    @property
    def score_line(self) -> str:
        listed = ", ".join(f"{name} {value:.3f}" for name, value in self.scores.items())
        return listed and f"Against the known classes: {listed}."

    def notebook_html(self) -> str:
        picture = base64.b64encode(self._render("map.svg", linked=False).encode()).decode()
        return no_maths(self._render("summary.html", picture=picture))

    def save(self, assignments: pd.DataFrame, folder: str | os.PathLike[str]) -> None:
        """Write the two files whole, or leave the folder as it was."""
        place = Path(folder).expanduser()
        drafts = {name: place / f".{name}.{secrets.token_hex(4)}" for name in _SIGNATURES}
        try:
            place.mkdir(parents=True, exist_ok=True)
            for name, signature in _SIGNATURES.items():
                if (place / name).exists() and not _starts_with(place / name, signature):
                    raise InputError(
                        f"{place / name} is not from an earlier clustering, or was edited. Choose another folder."
                    )
            write_csv(assignments, drafts["assignments.csv"])
            drafts["report.html"].write_text(self._report(place), encoding="utf-8", errors="replace", newline="\n")
            for name, draft in drafts.items():
                draft.replace(place / name)
        except OSError as error:
            raise InputError(f"Cannot write to {place}: {error.strerror}.") from error
        finally:
            for draft in filter(Path.exists, drafts.values()):
                draft.unlink()

    def _report(self, place: Path) -> str:
        script = self._render("search.js")
        return self._render(
            "report.html",
            linked=True,
            script=script,
            script_hash=base64.b64encode(sha256(script.encode()).digest()).decode(),
            link=lambda item: _link(item, place),
            excerpt=lambda item: shorten(item.text, 160) if item.title and self.size <= _MOST_WITH_EXCERPTS else "",
        )

    def _render(self, template: str, **values: object) -> str:
        mapped = [folder for folder in self.folders if folder.number >= 0][:MOST_BUBBLES]
        chart = (
            lay_out([f.name for f in mapped], [len(f.items) for f in mapped], self.likeness)
            if template != "search.js"
            else None
        )
        return _TEMPLATES.get_template(template).render(
            view=self, chart=chart, caption=caption, colour=colour, **values
        )


def caption(item: Document, width: int = 120) -> str:
    """An item in one line: its title, or else the start of its text, or else its id."""
    return shorten(item.title, width) or shorten(item.text, width) or shorten(item.id, width)


def _link(item: Document, report_folder: Path) -> str:
    """A web address, or the way from the report to the file that the item was read from. Nothing else is linked."""
    if re.match(r"https?://[^\s/]", item.url, re.IGNORECASE):
        return item.url
    if not re.match("file:///[^/\\\\]", item.url):
        return ""
    file = Path(url2pathname(urlsplit(item.url).path))
    if not file.as_posix().endswith(f"/{item.id}") or file.drive != report_folder.resolve().drive:
        return ""
    return "./" + quote(os.fsencode(Path(os.path.relpath(file, report_folder.resolve())).as_posix()))


def _starts_with(file: Path, signature: bytes) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(signature)) == signature


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"
