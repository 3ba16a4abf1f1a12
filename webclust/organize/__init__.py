"""One call from any input to named clusters."""

from webclust.organize.methods import METHODS, cluster
from webclust.organize.result import Explanation, Result

__all__ = ["METHODS", "Explanation", "Result", "cluster"]
