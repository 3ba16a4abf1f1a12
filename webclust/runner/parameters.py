"""Check parameter values against the annotations in a notebook's `parameters` cell.

YAML and shells guess types, and guess `007`, `no` and `1e-3` wrongly. Here an unquoted value stays text until the
annotation says what it should be.
"""

import ast
import math
import re
import typing
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pydantic.types
import yaml

import webclust.parameters
from webclust.errors import InputError, unknown_name
from webclust.readers.decoding import decode

_WORDS_FOR_NONE = {"null", "Null", "NULL", "None", "~", ""}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NAME = re.compile(r"""(?<![\w.'"])\w+(?![\w'"])""")  # in an annotation, and neither an attribute nor a quoted word


class Unquoted(str):
    """A value as it was typed, whose type is not yet known."""


@dataclass(frozen=True)
class Parameter:
    annotation: str
    default: Any

    def read(self, name: str, value: object) -> Any:
        """The first reading of the value that is of the annotated type. If none is, the error says why."""
        faults = []
        with suppress(RecursionError):  # YAML can write a list that holds itself
            for reading, is_strict in _readings(value):
                try:
                    return _validator(self.annotation).validate_python(reading, strict=is_strict)
                except pydantic.ValidationError as error:
                    faults += error.errors()
        # "Should be greater than 0" says more than "should be a list", which is only about another reading.
        reasons = [fault["msg"] for fault in faults if not fault["type"].endswith("_type")]
        why = f" {reasons[0].replace('Input', 'A value')}." if reasons else ""
        raise InputError(f"Parameter {name!r} must be {self.annotation}, not {value!r:.200}.{why}")


def declared(notebook: Any) -> dict[str, Parameter]:
    """The parameters that the notebook's cell tagged `parameters` assigns."""
    sources_above: list[str] = []
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            try:
                return parameters_in(cell.source, sources_above)
            except SyntaxError as error:
                where = f"Line {error.lineno} of the parameters cell"
                raise InputError(f"{where} is not plain Python: {error.msg}.") from None
        if cell.cell_type == "code":
            sources_above.append(cell.source)
    return {}


def parameters_in(source: str, sources_above: Iterable[str] = ()) -> dict[str, Parameter]:
    """The names that a cell assigns. One without an annotation takes the type of its default.

    An annotation may use an alias that a cell above defines, such as `Columns = Literal["none", "idf"]`.
    """
    aliases = _aliases(sources_above)
    parameters = {}
    for name, annotation, expression in assignments(source):
        try:
            default = ast.literal_eval(expression)
            type_of_default = "Any" if default is None else type(default).__name__
        except (ValueError, TypeError):  # it is computed, so only the kernel will know
            default = ast.unparse(expression)
            type_of_default = "Any"
        parameters[name] = Parameter(_spelt_out(annotation or type_of_default, aliases), default)
    return parameters


def assignments(source: str) -> Iterator[tuple[str, str | None, ast.expr]]:
    """The name, the annotation if any, and the right-hand side of each assignment at the top level of a cell."""
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.AnnAssign) and statement.value:
            yield ast.unparse(statement.target), ast.unparse(statement.annotation), statement.value
        elif isinstance(statement, ast.Assign):
            for target in statement.targets:
                yield ast.unparse(target), None, statement.value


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


def read_yaml(path: Path) -> dict[str, Any]:
    """A file of `name: value` lines, with unquoted values left as Unquoted."""
    try:
        content = yaml.load(decode(path.read_bytes()), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", "it is not text")
        raise InputError(f"{path} is not valid YAML{where}: {problem}.") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold lines of the form 'name: value'.")
    return content or {}


class _Loader(yaml.BaseLoader):
    """Reads YAML without guessing types, and refuses a name that is given twice."""

    def construct_scalar(self, node: Any) -> str:
        is_quoted = bool(node.style)
        return node.value if is_quoted else Unquoted(node.value)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def _aliases(sources: Iterable[str]) -> dict[str, str]:
    """What each name stands for that the cells assign a type to, such as `Literal[...]` or `int | None`."""
    aliases: dict[str, str] = {}
    for source in sources:
        with suppress(SyntaxError):  # a cell with magics
            for name, _, expression in assignments(source):
                if isinstance(expression, ast.Subscript | ast.BinOp):
                    aliases[name] = _spelt_out(ast.unparse(expression), aliases)
    return aliases


def _spelt_out(annotation: str, aliases: Mapping[str, str]) -> str:
    """The annotation, with each alias replaced by what it stands for."""
    return _NAME.sub(lambda name: aliases.get(name[0], name[0]), annotation)


@cache
def _validator(annotation: str) -> pydantic.TypeAdapter[Any]:
    """What checks values against an annotation. A type that is not known here takes whatever the value looks like."""
    known = vars(pydantic.types) | vars(typing) | vars(webclust.parameters) | {"typing": typing, "Path": Any}
    try:
        return pydantic.TypeAdapter(eval(annotation, known), config=pydantic.ConfigDict(allow_inf_nan=False))
    except (NameError, AttributeError, TypeError, pydantic.PydanticUserError):
        return pydantic.TypeAdapter(Any)


def _readings(value: object) -> Iterator[tuple[object, bool]]:
    """What a value may stand for, the likeliest first, each with whether its type must match without conversion."""
    for shape in _shapes(value):
        guess = _guess(shape)
        yield guess, True
        if isinstance(guess, list):  # neither YAML nor a list with commas says that it is a tuple or a set
            yield tuple(guess), True
            if all(isinstance(item, Hashable) for item in guess):
                yield set(guess), True
        yield _guess(shape, as_text=True), False


def _shapes(value: object) -> Iterator[object]:
    """Typed text may be a collection in brackets, one value, or a list with commas."""
    if not isinstance(value, Unquoted):
        yield value
        return
    is_bracketed = value.lstrip().startswith(("[", "{"))
    if is_bracketed:
        with suppress(yaml.YAMLError):
            yield yaml.load(str(value), _Loader)
    yield value
    if is_bracketed or value.lstrip().startswith("("):
        with suppress(ValueError, TypeError, SyntaxError):
            yield ast.literal_eval(value)  # a tuple or a set, which YAML cannot spell
    parts = [Unquoted(part.strip()) for part in value.split(",")]
    if not is_bracketed and all(parts):
        yield parts


def _guess(value: object, as_text: bool = False) -> object:
    """The value with each Unquoted in it as what it looks like, or else as plain text."""
    if isinstance(value, list):
        return [_guess(item, as_text) for item in value]
    if isinstance(value, dict):
        return {_guess(key, as_text=True): _guess(item, as_text) for key, item in value.items()}
    if isinstance(value, Unquoted) and not as_text:
        return _looks_like(value)
    return str(value) if isinstance(value, Unquoted | Path) else value


def _looks_like(text: str) -> object:
    """None, a boolean or a finite number, if the text spells one. Otherwise the text."""
    if text in _WORDS_FOR_NONE:
        return None
    if text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    for number_type in (int, float):
        with suppress(ValueError, OverflowError):
            number = number_type(text)
            if math.isfinite(number):
                return number
    return str(text)
