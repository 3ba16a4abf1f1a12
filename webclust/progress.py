"""Progress on anything slow."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Step = TypeVar("Step")


def progress(steps: Iterable[Step], what: str, total: int | None = None) -> Iterable[Step]:
    """The same steps, with a bar that appears after three seconds and goes when done. TQDM_DISABLE=1 hides it."""
    is_log = not (sys.stderr and sys.stderr.isatty()) and "ipykernel" not in sys.modules
    if is_unattended():  # the bar would stay in the saved notebook
        return steps
    return tqdm(steps, desc=what, total=total, delay=3, leave=False, mininterval=5 if is_log else 0.3)


def is_unattended() -> bool:
    """Whether this is a notebook's kernel with nobody at it, as under papermill."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") and not shell.kernel.get_parent()["content"].get("allow_stdin")  # type: ignore[union-attr]
