"""Paper 2: the graph of users, pages and tags, its two views, and samples of it."""

from webclust.tagging.experiment import class_ladder, halves
from webclust.tagging.generators import generate_folksonomy, planted_graph
from webclust.tagging.graph import Folksonomy

__all__ = ["Folksonomy", "class_ladder", "generate_folksonomy", "halves", "planted_graph"]
