"""Check parameter values against the annotations in a notebook's `parameters` cell.

YAML and shells guess types, and guess `007`, `no` and `1e-3` wrongly. Here an unquoted value stays text until the
annotation says what it should be.
"""

import ast
import math
import os
import sys
import typing
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pydantic.types
import yaml

from webclust import terminal
from webclust.errors import InputError, unknown_name
from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.outputs import own_name
from webclust.readers.decoding import decode
from webclust.records import numbered

KERNEL_START = Path.cwd()
_NONE = {"null", "Null", "NULL", "None", "~", ""}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Unquoted(str):
    """A value as it was typed, whose type is not yet known."""


@dataclass(frozen=True)
class Parameter:
    annotation: str
    default: Any

    def read(self, name: str, value: object) -> Any:
        """The value as the annotated type."""
        with suppress(RecursionError):
            for shape in _shapes(value):
                for reading, strict in ((_guess(shape), True), (_guess(shape, as_text=True), False)):
                    with suppress(pydantic.ValidationError):
                        return _adapter(self.annotation).validate_python(reading, strict=strict)
        raise InputError(f"Parameter {name!r} must be {self.annotation}, not {value!r:.200}.")


def begin(namespace: MutableMapping[str, Any]) -> None:
    """Call with `globals()` after the parameters cell, to have the values treated as `webclust run` treats them.

    Bad values are refused. A kernel that Jupyter started in notebooks/ moves up to the project's folder.
    """
    parameters: dict[str, Parameter] = {}
    for source in namespace.get("In", []):  # IPython's history: Python 3.14 keeps no record of a cell's annotations
        with suppress(SyntaxError):
            parameters = _assignments(source, annotated_only=True) or parameters
    texts = {name: value for name in parameters if isinstance(value := namespace.get(name), str)}
    for name in filter(namespace.__contains__, parameters):
        try:
            namespace[name] = parameters[name].read(name, namespace[name])
        except InputError:
            if name not in texts:
                raise
            namespace[name] = parameters[name].read(name, Unquoted(texts[name]))  # papermill leaves "[1, 2]" as text
    if KERNEL_START.name == "notebooks" and REPORT_FOLDER_VARIABLE not in os.environ:
        places = KERNEL_START, KERNEL_START.parent
        near, above = ({text for text in texts.values() if os.path.lexists(place / text)} for place in places)
        os.chdir(KERNEL_START if near - above else KERNEL_START.parent)  # a path may make sense only from here
        sys.path.append(str(KERNEL_START))  # modules beside the notebook can still be imported


def declared(notebook: Any) -> dict[str, Parameter]:
    """The notebook's parameters. One without an annotation takes the type of its default."""
    cell = next((cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])), None)
    try:
        return _assignments(cell.source if cell else "")
    except SyntaxError as error:
        raise InputError(f"Line {error.lineno} of the parameters cell is not plain Python: {error.msg}.") from None


def check(values: Mapping[str, object], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """The values, each as its parameter's type."""
    for name in values:
        if not parameters:
            raise InputError(f"Cannot set {name!r}: the notebook has no cell tagged 'parameters' that assigns it.")
        if name not in parameters:
            raise unknown_name("parameter", name, parameters)
    return {str(name): parameters[name].read(name, value) for name, value in values.items()}


def names_corpus(name: str) -> bool:
    """Whether a parameter of this name holds a corpus."""
    return name == "corpus" or name.endswith("_corpus")


def paths_in(value: object, folder: Path = Path()) -> list[str]:
    """The texts anywhere in a value that name a file or folder, as seen from `folder`."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [path for item in items for path in paths_in(item, folder)]
    return [value] if value and isinstance(value, str) and os.path.lexists(folder / terminal.path(value)) else []


def own_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path's own name, numbered where an earlier path has the same."""
    distinct = list(dict.fromkeys(paths))
    return dict(zip(distinct, numbered([own_name(path) for path in distinct]), strict=True))


def read_yaml(path: Path) -> dict[str, Any]:
    """A file of `name: value` lines, with unquoted values left as Unquoted."""
    try:
        content = yaml.load(decode(path.read_bytes()), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise InputError(f"{path} is not valid YAML{where}: {getattr(error, 'problem', 'it is not text')}.") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold lines of the form 'name: value'.")
    return content or {}


class _Loader(yaml.BaseLoader):
    def construct_scalar(self, node: Any) -> str:
        return node.value if node.style else Unquoted(node.value)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def _assignments(source: str, annotated_only: bool = False) -> dict[str, Parameter]:
    parameters = {}
    for line in ast.parse(source).body:
        if (isinstance(line, ast.AnnAssign) or (isinstance(line, ast.Assign) and not annotated_only)) and line.value:
            try:
                default = ast.literal_eval(line.value)
                kind = "Any" if default is None else type(default).__name__
            except (ValueError, TypeError):
                default, kind = ast.unparse(line.value), "Any"
            annotation = ast.unparse(line.annotation) if isinstance(line, ast.AnnAssign) else kind
            for target in line.targets if isinstance(line, ast.Assign) else [line.target]:
                parameters[ast.unparse(target)] = Parameter(annotation, default)
    return parameters


@cache
def _adapter(annotation: str) -> pydantic.TypeAdapter[Any]:
    """A type that is not built in, nor from `typing` or `pydantic.types`, takes whatever the value looks like."""
    names = vars(pydantic.types) | vars(typing) | {"typing": typing, "Field": pydantic.Field, "Path": Any}
    try:
        return pydantic.TypeAdapter(eval(annotation, names), config=pydantic.ConfigDict(allow_inf_nan=False))
    except (NameError, AttributeError, TypeError, pydantic.PydanticUserError):
        return pydantic.TypeAdapter(Any)


def _shapes(value: object) -> Iterator[object]:
    """What typed text may stand for: a list or mapping in brackets, one value, or a list with commas."""
    is_bracketed = isinstance(value, Unquoted) and value.lstrip().startswith(("[", "{"))
    if is_bracketed:
        with suppress(yaml.YAMLError):
            yield yaml.load(str(value), _Loader)
    yield value
    if isinstance(value, Unquoted) and not is_bracketed and all(map(str.strip, value.split(","))):
        yield [Unquoted(part.strip()) for part in value.split(",")]


def _guess(value: object, as_text: bool = False) -> object:
    """The value with each Unquoted in it as what it looks like, or as plain text."""
    if isinstance(value, list):
        return [_guess(item, as_text) for item in value]
    if isinstance(value, dict):
        return {_guess(key, as_text=True): _guess(item, as_text) for key, item in value.items()}
    if isinstance(value, Unquoted) and not as_text:
        if value in _NONE or value.lower() in _BOOLEANS:
            return _BOOLEANS.get(value.lower())
        for kind in (int, float):
            with suppress(ValueError, OverflowError):
                if math.isfinite(number := kind(value)):
                    return number
    return str(value) if isinstance(value, Unquoted | Path) else value
