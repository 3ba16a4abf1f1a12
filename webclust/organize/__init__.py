"""One call from any input to named clusters, which can be kept, corrected and explored."""

from webclust.organize.fit import Explanation
from webclust.organize.methods import METHODS, cluster
from webclust.organize.result import Result
from webclust.organize.store import load

__all__ = ["METHODS", "Explanation", "Result", "cluster", "load"]
