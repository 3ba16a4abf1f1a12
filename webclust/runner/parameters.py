"""Check parameter values against the annotations in a notebook's `parameters` cell.

YAML and shells guess types, and guess `007`, `no` and `1e-3` wrongly. Here an unquoted value stays text until the
annotation says what it should be.
"""

import ast
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from nbformat import NotebookNode
from w3lib.encoding import html_to_unicode

from webclust.errors import InputError, unknown_name

_NONE = {"null", "Null", "NULL", "None", "~", ""}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# The order in which a union's members are tried. Anything can be read as text, so that comes last.
_ORDER = ["Literal", "None", "bool", "int", "float", "dict", "list", "str"]


class Unquoted(str):
    """A value as it was typed, whose type is not yet known."""


@dataclass(frozen=True)
class Parameter:
    annotation: ast.expr
    default: Any

    def read(self, name: str, value: object) -> Any:
        """The value as the annotated type."""
        with suppress(ValueError, yaml.YAMLError, RecursionError):
            return _convert(value, self.annotation)
        raise InputError(f"Parameter {name!r} must be {ast.unparse(self.annotation)}, not {value!r:.200}.")


def declared(notebook: NotebookNode) -> dict[str, Parameter]:
    """The notebook's parameters. One without an annotation takes the type of its default."""
    cell = next((cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])), None)
    try:
        statements = ast.parse(cell.source if cell else "").body
    except SyntaxError as error:
        raise InputError(f"Line {error.lineno} of the parameters cell is not plain Python: {error.msg}.") from None
    parameters = {}
    for line in statements:
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
            try:
                default = ast.literal_eval(line.value)
                kind = "Any" if default is None else type(default).__name__
            except ValueError:
                default, kind = ast.unparse(line.value), "Any"
            annotation = getattr(line, "annotation", ast.Name(kind))
            for target in line.targets if isinstance(line, ast.Assign) else [line.target]:
                parameters[ast.unparse(target)] = Parameter(annotation, default)
    return parameters


def check(values: Mapping[str, object], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """The values, each as its parameter's type."""
    for name in values:
        if not parameters:
            raise InputError(f"Cannot set {name!r}: the notebook has no cell tagged 'parameters' that assigns it.")
        if name not in parameters:
            raise unknown_name("parameter", name, parameters)
    return {str(name): parameters[name].read(name, value) for name, value in values.items()}


def read_yaml(path: Path) -> dict[str, Any]:
    """A file of `name: value` lines, with unquoted values left as Unquoted."""
    try:
        content = yaml.load(html_to_unicode(None, path.read_bytes())[1], _Loader)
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


def _members(annotation: ast.expr) -> list[tuple[str, list[ast.expr]]]:
    """The alternatives of a union, each as a type name and its arguments."""
    match annotation:
        case ast.BinOp(left, _, right):
            return _members(left) + _members(right)
        case ast.Subscript(base, inner):
            name = ast.unparse(base).removeprefix("typing.")
            arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if name in ("Union", "Optional"):
                members = [member for argument in arguments for member in _members(argument)]
                return members + [("None", [])] * (name == "Optional")
            return [("list" if name in ("List", "Sequence", "tuple") else name, arguments)]
    name = ast.unparse(annotation)
    return [("list" if name == "tuple" else name, [])]


def _convert(value: Any, annotation: ast.expr) -> Any:
    members = _members(annotation)
    if any(name not in _ORDER for name, _ in members):  # a type that cannot be checked: take what the value looks like
        members = [(name, []) for name in _ORDER]
    elif not any(name == "str" for name, _ in members) or str(value).startswith(("[", "{")):
        members = [(name, arguments or [ast.Name("Any")] * (name == "list")) for name, arguments in members]
    else:
        members = [(name, arguments) for name, arguments in members if name != "list" or isinstance(value, list)]
    for name, arguments in sorted(members, key=lambda member: _ORDER.index(member[0])):
        with suppress(ValueError, KeyError):
            return _as(name, arguments, value)
    raise ValueError(value)


def _as(name: str, arguments: list[ast.expr], value: Any) -> Any:
    untyped = isinstance(value, Unquoted)
    inner = (
        arguments[-1] if arguments and name != "Literal" and ast.unparse(arguments[-1]) != "..." else ast.Name("Any")
    )
    if name in ("list", "dict") and untyped:
        if value.lstrip().startswith(("[", "{")):
            value = yaml.load(str(value), _Loader)
        elif arguments and all(map(str.strip, value.split(","))):
            value = [Unquoted(part.strip()) for part in value.split(",")]
    match name:
        case "Literal":
            for choice in map(ast.literal_eval, arguments):
                with suppress(ValueError, KeyError):
                    if _as("None" if choice is None else type(choice).__name__, [], value) == choice:
                        return choice
        case "None" if value is None or (untyped and value in _NONE):
            return None
        case "bool" if untyped or isinstance(value, bool):
            return _BOOLEANS[str(value).lower()]
        case "int" if type(value) is int or (untyped and re.fullmatch(r"[-+]?[0-9_]+", value)):
            return int(value)
        case "float" if (untyped or type(value) in (int, float)) and math.isfinite(float(value)):
            return float(value)
        case "list" if isinstance(value, list):
            return [_convert(item, inner) for item in value]
        case "dict" if isinstance(value, dict):
            return {str(key): _convert(item, inner) for key, item in value.items()}
        case "str" if isinstance(value, str):
            return str(value)
    raise ValueError(value)
