"""Inner loops, compiled by numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from webclust.cache import cache_folder


def compiled(loop: Callable[..., Any]) -> Any:
    """The function as machine code that releases the GIL.

    Compiling takes seconds, so the code is kept: in a folder of numba's choice or, if it can write to none (which it
    reports as a RuntimeError), in our cache. With no writable folder at all, each process compiles afresh.
    """
    with suppress(RuntimeError):
        return numba.njit(loop, cache=True, nogil=True)
    with suppress(RuntimeError, OSError):
        numba.config.CACHE_DIR = str(cache_folder("numba"))  # type: ignore[attr-defined]
        return numba.njit(loop, cache=True, nogil=True)
    return numba.njit(loop, nogil=True)
