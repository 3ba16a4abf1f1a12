"""The program that a run's kernel is started with: IPython's kernel, with a record of the code files that it runs.

It is run by its path, with the record's path as its first argument, and imports nothing of webclust.
"""

import atexit
import gc
import os
import sys
from typing import Any

SCRIPT_SUFFIXES = (".py", ".ipy", ".ipynb")
SEPARATOR = b"\0"  # the one byte that no path holds
# Python looks for garbage after every 700 new objects (2,000 from 3.13), which slows imports by about a fifth.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def record_code_files(record_path: str) -> None:
    """From now on, add each code file to the record as Python comes to it, however the notebook spelt its name."""
    record = os.open(record_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    seen = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "exec" and event != "open" and event != "import":  # most events, so this comes first
            return
        file = _code_file(event, arguments)
        if not file:
            return
        try:
            path = os.path.abspath(file)  # noqa: PTH100 (now, since the notebook may change its folder)
        except FileNotFoundError:  # the working folder has been deleted, and an error here would stop the user's code
            return
        if path not in seen:
            seen.add(path)
            os.write(record, os.fsencode(path) + SEPARATOR)

    sys.addaudithook(hook)


def _code_file(event: str, arguments: tuple[Any, ...]) -> str | None:
    """The file of code that an audit event is about, if any. Python's table of audit events lists their arguments."""
    if event == "exec":  # a module or script, even from cached bytecode
        return getattr(arguments[0], "co_filename", None)
    if event == "import":  # only a compiled extension comes with its file
        return arguments[1]
    file, _, flags = arguments
    is_read = not flags & (os.O_WRONLY | os.O_RDWR)
    if is_read and isinstance(file, str | os.PathLike) and os.fsdecode(file).endswith(SCRIPT_SUFFIXES):
        return os.fsdecode(file)  # it may be run as text, as `exec(file.read())` and `%run other.ipynb` do
    return None


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # this file's folder, whose modules must not hide Python's own
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python searches every library for garbage again, just before the process ends
    record_path = sys.argv.pop(1)

    from ipykernel import kernelapp

    record_code_files(record_path)
    kernelapp.launch_new_instance()
