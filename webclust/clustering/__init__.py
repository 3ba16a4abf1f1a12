"""General clustering algorithms, which know nothing of pages."""

from importlib import import_module
from typing import Any

_HOMES = {"Chameleon": "chameleon", "DirectClustering": "direct", "KernelSpectralClustering": "spectral"}


def __getattr__(name: str) -> Any:
    """The estimators bring in scikit-learn, which takes longer to load than most inputs take to cluster."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
