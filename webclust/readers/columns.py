"""How a table's columns are recognised, and its cells turned into text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from webclust import limits
from webclust.errors import InputError, unknown_name
from webclust.readers.archives import decode
from webclust.records import Skipped

Row = tuple[str, dict[str, Any]]  # where it is ("line 7"), and its cells by role
SPARE = "spare:"  # before the heading of a column that has no role

_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")  # the first are terminal colours


class MissingColumns(InputError):
    """The table is not of the kind that was looked for."""


@dataclass(frozen=True)
class Columns:
    """The usual names of each role, best first, with spaces between. A table needs a role from each of `needs`."""

    names: Mapping[str, str]
    needs: Sequence[Sequence[str]]
    look_for_text: bool = False

    def named(self, chosen: Mapping[str, str] | None) -> "Columns":
        """These columns with the user's own names, each of which must then be there."""
        for role in sorted(set(chosen or ()) - set(self.names)):
            raise unknown_name("key of `columns`", role, self.names)
        own = {role: plain_name(name) for role, name in (chosen or {}).items()}
        taken = set(own.values())
        usual = {role: " ".join(n for n in names.split() if n not in taken) for role, names in self.names.items()}
        return Columns(usual | own, [*([role] for role in own), *self.needs], self.look_for_text and "title" not in own)

    def find(self, header: Iterable[object]) -> dict[str, int]:
        """The position of each role in a header; nothing, if one that is needed is absent."""
        found = self.present(header)
        return found if all(found.keys() & group for group in self.needs) else {}

    def select(self, header: Sequence[object]) -> dict[str, int]:
        """The columns to read: those of `find` and, where none of them is the text, the rest too, marked as SPARE."""
        found = self.find(header)
        if found and self.look_for_text and "text" not in found:
            found |= {f"{SPARE}{name}": at for at, name in enumerate(header) if name and at not in found.values()}
        return found

    def present(self, header: Iterable[object]) -> dict[str, int]:
        at = {plain_name(name): position for position, name in reversed(list(enumerate(header)))}
        return {role: at[name] for role, names in self.names.items() for name in names.split()[::-1] if name in at}

    def missing(self, header: Sequence[object]) -> MissingColumns:
        role = next((group for group in self.needs if not self.present(header).keys() & group), self.needs[0])[0]
        seen = ", ".join(repr(cell_text(name)[:30]) for name in islice(filter(None, header), 12)) or "no header"
        return MissingColumns(
            f"no {self.names[role].partition(' ')[0]!r} column among {seen}; "
            f"add or rename the heading, or name yours with --column {role} NAME (in Python, columns=)"
        )


DOCUMENT_COLUMNS = Columns(
    {
        "id": "id docid documentid resultid pageid 编号 序号 編號 序號",
        "title": "title headline heading pagetitle name subject título titulo 标题 题目 网页标题 名称 標題 題目",
        "text": "text content body snippet abstract summary description extract excerpt contents desc html texto "
        "contenido resumen descripción descripcion 正文 内容 文本 摘要 简介 描述 片段 內容 簡介",
        "url": "url link href uri address enlace 网址 链接 地址 网页链接 網址 連結 鏈接",
        "class": "class label category subtopic topic clase categoría categoria 类别 分类 主题 類別 分類 主題",
        "query": "query searchquery searchterm keyword consulta 查询 查询词 搜索词 检索词 关键词 关键字 查詢 關鍵字",
    },
    [["text", "title"]],
    look_for_text=True,
)
TAG_COLUMNS = Columns(
    {
        "user": "user userid username uid tagger usuario 用户 用户id 用户名 用戶",
        "resource": "resource resourceid url uri href link page pageid item itemid bookmarkid bookmark artistid "
        "artist movieid movie documentid docid document recurso 资源 资源id 网址 链接 网页 資源 網址",
        "tag": "tag tagname tagvalue tagid annotation etiqueta 标签 標籤",
        "tags": "tags etiquetas",
        "class": "class label category genre topic clase categoría 类别 分类 類別 分類",
        "title": "title name description título 标题 標題",
    },
    # Only a list of tags for each resource, as one person's export has, may leave out the user.
    [["resource"], ["tag", "tags"], ["user", "tags"]],
)


def plain_name(name: object) -> str:
    """A column's name without case, spaces or punctuation, unless it is nothing else."""
    text = unicodedata.normalize("NFKC", str(name)[:100]).casefold()
    return re.sub(r"[\W_]+", "", text) or text.strip()


def cell_text(cell: Any) -> str:
    """A cell as it would be typed: "" when missing, and 7 for 7.0. Text such as "NA" or "007" stays as it is."""
    if isinstance(cell, str):
        return (cell if cell.isprintable() else _CONTROLS.sub("", cell)).strip()
    if hasattr(cell, "tolist"):  # NumPy's numbers and arrays
        cell = cell.tolist()
    if isinstance(cell, list | tuple | dict):
        return ", ".join(filter(None, map(cell_text, cell.values() if isinstance(cell, dict) else cell)))
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return decode(cell) if isinstance(cell, bytes) else "" if cell is None else str(cell)


def skip_row(skipped: list[Skipped], name: str, reason: str) -> None:
    if len(skipped) >= limits.MAX_ITEMS:
        raise InputError(f"more than {limits.MAX_ITEMS:,} rows cannot be read, such as {reason}")
    skipped.append(Skipped(name, reason))
