"""Inner loops, compiled by numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from webclust.cache import cache_folder


def compiled(loop: Callable[..., Any]) -> Any:
    """The function as machine code that releases the GIL. It is cached where numba likes, or in our cache, or not."""
    with suppress(RuntimeError):
        return numba.njit(loop, cache=True, nogil=True)
    with suppress(RuntimeError, OSError):
        numba.config.CACHE_DIR = str(cache_folder("numba"))  # type: ignore[attr-defined]
        return numba.njit(loop, cache=True, nogil=True)
    return numba.njit(loop, nogil=True)
