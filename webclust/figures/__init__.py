"""The notebooks' plots, a file a paper."""

from webclust.figures.first_screen import answer

__all__ = ["answer"]
