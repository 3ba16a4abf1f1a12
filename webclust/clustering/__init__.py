"""General clustering algorithms, which know nothing of pages."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Chameleon", "DirectClustering", "KernelSpectralClustering"]

if TYPE_CHECKING:
    from webclust.clustering.chameleon import Chameleon
    from webclust.clustering.direct import DirectClustering
    from webclust.clustering.spectral import KernelSpectralClustering

_HOMES = {"Chameleon": "chameleon", "DirectClustering": "direct", "KernelSpectralClustering": "spectral"}


def __getattr__(name: str) -> Any:
    """Import an algorithm on first use, so that each pays only for its own libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
