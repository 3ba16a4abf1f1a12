"""A parameter's value as Python and as JSON, spelt the same in every process."""

from collections.abc import Mapping
from typing import Any

INJECTED_HEADING = "# Parameters\n"  # how papermill heads the cell of values that it adds


def as_python(value: object) -> str:
    """Source code for the value. A type that has no literal, such as a path, is given as text."""
    if isinstance(value, Mapping):
        entries = [f"{as_python(key)}: {as_python(item)}" for key, item in value.items()]
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, set | frozenset):
        items = sorted(map(as_python, value))
        return "{" + ", ".join(items) + "}" if items else "set()"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_python, value)) + "]"
    if isinstance(value, tuple):
        closing = ",)" if len(value) == 1 else ")"
        return "(" + ", ".join(map(as_python, value)) + closing
    return repr(as_json_value(value))


def as_json_value(value: object) -> Any:
    """The value in JSON's types. A set becomes a sorted list, since its own order changes from process to process."""
    if isinstance(value, Mapping):
        return {str(key): as_json_value(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return [as_json_value(item) for item in sorted(value, key=repr)]
    if isinstance(value, list | tuple):
        return [as_json_value(item) for item in value]
    if value is None or isinstance(value, bool | int | float):
        return value
    return str(value)
