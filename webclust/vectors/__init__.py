"""Items as rows of numbers: by their words, their tags or their meaning. Nothing here knows of clusters."""

from webclust.vectors.blending import blend, weight_of_meaning
from webclust.vectors.meaning import embed, model_for
from webclust.vectors.vectorizer import Vectorizer, restore

__all__ = ["Vectorizer", "blend", "embed", "model_for", "restore", "weight_of_meaning"]
