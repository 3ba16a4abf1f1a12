"""A result as a map to explore: one offline page, and the same map in a notebook."""

from webclust.map.pages import headline, notebook_html, notes, page

__all__ = ["headline", "notebook_html", "notes", "page"]
