"""General clustering algorithms, which know nothing of pages."""

from typing import TYPE_CHECKING

from webclust.lazy import lazy_exports

if TYPE_CHECKING:
    from webclust.clustering.chameleon import Chameleon
    from webclust.clustering.direct import DirectClustering
    from webclust.clustering.spectral import KernelSpectralClustering

__all__ = ["Chameleon", "DirectClustering", "KernelSpectralClustering"]
__getattr__ = lazy_exports(
    __name__, {"Chameleon": "chameleon", "DirectClustering": "direct", "KernelSpectralClustering": "spectral"}
)
