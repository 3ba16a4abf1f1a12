"""One call from any input to named clusters, which can be kept, corrected and explored."""

from webclust.topics.changes import Changes
from webclust.topics.loading import load
from webclust.topics.pipeline import METHODS, cluster
from webclust.topics.placement import Explanation
from webclust.topics.renaming import Topic
from webclust.topics.result import Result

__all__ = ["METHODS", "Changes", "Explanation", "Result", "Topic", "cluster", "load"]
