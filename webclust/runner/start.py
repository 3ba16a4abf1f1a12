"""What a notebook does after its parameters cell, so that it runs alike in JupyterLab, papermill and `webclust run`."""

import os
import sys
from collections.abc import Iterable, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from webclust.errors import InputError, unknown_name
from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.runner.parameters import Parameter, Unquoted, assignments, parameters_in
from webclust.runner.spelling import INJECTED_HEADING

KERNEL_START = Path.cwd()
_PAPERMILLS_OWN = {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}


def begin(namespace: MutableMapping[str, Any]) -> None:
    """Call with `globals()` after the parameters cell, to have the values treated as `webclust run` treats them.

    Unknown names and bad values are refused. A kernel that Jupyter started in notebooks/ moves up one folder.
    """
    history = namespace.get("In", [])  # the cells run so far: Python 3.14 keeps no record of a cell's annotations
    _refuse_unknown_names(history)
    texts = []
    for name, parameter in _annotated_parameters(history).items():
        if name in namespace:
            if isinstance(namespace[name], str):
                texts.append(namespace[name])
            namespace[name] = _read(name, namespace[name], parameter)
    if KERNEL_START.name == "notebooks" and REPORT_FOLDER_VARIABLE not in os.environ:
        _move_to_project(texts)


def _refuse_unknown_names(history: Sequence[str]) -> None:
    """Papermill only warns of a misspelt parameter, and runs on with the default."""
    for position, source in enumerate(history):
        if position == 0 or not source.startswith(INJECTED_HEADING):
            continue
        with suppress(SyntaxError):
            cell_above = history[position - 1]
            if not _annotated_names(cell_above):  # then this is a user's own cell, with the same heading
                continue
            known = parameters_in(cell_above)
            for name, _, _ in assignments(source):
                if name not in known and name not in _PAPERMILLS_OWN:
                    raise unknown_name("parameter", name, known)


def _annotated_parameters(history: Sequence[str]) -> dict[str, Parameter]:
    """The annotated names of the last cell that has any, which is the parameters cell."""
    for position in reversed(range(len(history))):
        with suppress(SyntaxError):
            names = _annotated_names(history[position])
            if names:
                parameters = parameters_in(history[position], history[:position])
                return {name: parameters[name] for name in names}
    return {}


def _annotated_names(source: str) -> list[str]:
    return [name for name, annotation, _ in assignments(source) if annotation]


def _read(name: str, value: object, parameter: Parameter) -> Any:
    """The value as its parameter's type. Papermill hands on `-p sizes [1,2]`, and any tuple or set, as text."""
    try:
        return parameter.read(name, value)
    except InputError:
        if not isinstance(value, str):
            raise
        return parameter.read(name, Unquoted(value))


def _move_to_project(texts: Iterable[str]) -> None:
    """Work in the folder above notebooks/, as the command does, unless a path exists only from notebooks/."""
    project = KERNEL_START.parent
    must_stay = any(os.path.lexists(KERNEL_START / text) and not os.path.lexists(project / text) for text in texts)
    os.chdir(KERNEL_START if must_stay else project)
    sys.path.append(str(KERNEL_START))  # modules beside the notebook can still be imported
