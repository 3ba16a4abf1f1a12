"""How tag data is recognised. Kept apart from read_tags, so that recognising it does not load pandas."""

import re
from pathlib import Path

from webclust.readers.tables import Columns

_NAMES = {
    "user": "user userid username uid tagger usuario 用户 用户id 用户名 用戶",
    "resource": "resource resourceid url uri href link page pageid item itemid bookmarkid bookmark artistid artist "
    "movieid movie documentid docid document recurso 资源 资源id 网址 链接 网页 資源 網址",
    "tag": "tag tagname tagvalue tagid annotation etiqueta 标签 標籤",
    "tags": "tags etiquetas",
    "class": "class label category genre topic clase categoría 类别 分类 類別 分類",
    "title": "title name description título 标题 標題",
    "spaced": "href",
}
_LISTS = {role: names.split() for role, names in _NAMES.items()}
TAG_COLUMNS = Columns(_LISTS, [["resource"], ["tag", "tags"]])
CLASS_COLUMNS = Columns({"resource": [*_LISTS["resource"], "id"], "class": _LISTS["class"]}, [["resource"], ["class"]])
HETREC_TRIPLES = re.compile(r"user_tagged[\w-]+\.dat")


def whole_source(path: Path) -> Path:
    """The folder around HetRec's file of triples, which needs the tag names beside it; any other path as it is."""
    beside = HETREC_TRIPLES.fullmatch(path.name) and path.with_name("tags.dat").is_file()
    return path.parent if beside else path
