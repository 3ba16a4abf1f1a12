"""Items as rows of numbers: by their words, their tags or their meaning. Nothing here knows of clusters."""

from webclust.vectors.meaning import blend, embed, model_for, need_for_meaning
from webclust.vectors.vectorizer import Vectorizer, restore

__all__ = ["Vectorizer", "blend", "embed", "model_for", "need_for_meaning", "restore"]
