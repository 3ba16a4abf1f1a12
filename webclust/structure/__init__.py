"""Classifying XML by frequent subtrees, keywords and rough sets (Yan, Li, Ren and Yan 2009)."""

from webclust.structure.features import StructureVectorizer
from webclust.structure.mining import TreeMiner
from webclust.structure.rough_sets import RoughSetClassifier
from webclust.structure.scopes import Subtree
from webclust.structure.similarity import InnerProductClassifier
