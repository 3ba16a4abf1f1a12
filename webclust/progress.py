"""Progress on anything slow."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Step = TypeVar("Step")


def progress(steps: Iterable[Step], what: str, total: int | None = None) -> Iterable[Step]:
    """The same steps, with a bar that appears after three seconds and goes when done. TQDM_DISABLE=1 hides it."""
    is_log = not (sys.stderr and sys.stderr.isatty()) and "ipykernel" not in sys.modules
    return tqdm(steps, desc=what, total=total, delay=3, leave=False, mininterval=5 if is_log else 0.3)
