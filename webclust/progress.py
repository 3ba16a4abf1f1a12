"""Progress on anything slow, for whoever is watching: in a terminal or a live notebook, and never in a log."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

Step = TypeVar("Step")
QUIET_SECONDS = 3  # anything quicker shows no bar
REDRAW_SECONDS = 0.3


def progress(steps: Iterable[Step], what: str, total: int | None = None) -> Iterable[Step]:
    """The same steps, with a bar that appears after three seconds and goes when done. TQDM_DISABLE=1 hides it."""
    options: dict[str, Any] = {"desc": what, "total": total, "leave": False}
    options |= {"delay": QUIET_SECONDS, "mininterval": REDRAW_SECONDS}
    if _kernel():
        is_watched = not is_unattended()
        options |= {"file": _NotebookLine(), "ascii": False}
    else:
        is_watched = sys.stderr is not None and sys.stderr.isatty()
    return tqdm(steps, **options) if is_watched else steps


def is_unattended() -> bool:
    """Whether this is a notebook's kernel with nobody at it, as under papermill, which allows no typed input."""
    kernel = _kernel()
    return kernel is not None and not kernel.get_parent()["content"].get("allow_stdin")


def _kernel() -> Any:
    """The Jupyter kernel that this code runs in, or None. IPython is not imported only to ask."""
    if "IPython" not in sys.modules:
        return None
    return getattr(sys.modules["IPython"].get_ipython(), "kernel", None)


class _NotebookLine:
    """What tqdm writes to in a notebook: one output, replaced at each step and emptied at the end.

    On the error stream, where tqdm writes by default, Jupyter would keep a pink strip.
    """

    def __init__(self) -> None:
        self._output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        if not text.startswith("\r") or text == "\r":  # tqdm starts each drawing with \r; the rest moves the cursor
            return
        bar = text.strip()
        data = {"text/plain": bar} if bar else {"text/html": ""}
        if self._output:
            self._output.update(data, raw=True)
        elif bar:
            self._output = display(data, raw=True, display_id=True)

    def flush(self) -> None:
        pass
