"""The notebooks' plots, a file a paper."""

from webclust.figures.verdicts import answer

__all__ = ["answer"]
