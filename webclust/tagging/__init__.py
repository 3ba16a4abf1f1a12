"""Paper 2: the graph of users, pages and tags, and its two views."""

from webclust.tagging.generators import generate_folksonomy, planted_graph
from webclust.tagging.graph import Folksonomy
