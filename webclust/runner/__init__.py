"""Run notebooks through papermill, one at a time or over a grid. Nothing here knows an algorithm."""

from webclust.runner.start import begin

__all__ = ["begin"]
