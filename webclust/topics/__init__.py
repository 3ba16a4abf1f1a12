"""One call from any input to named clusters, which can be kept, corrected and explored."""

from webclust.topics.pipeline import METHODS, cluster
from webclust.topics.placement import Explanation
from webclust.topics.result import Result
from webclust.topics.store import load

__all__ = ["METHODS", "Explanation", "Result", "cluster", "load"]
