"""Named topics as a map to explore: one offline page, and the same map in a notebook."""

from webclust.map.contents import Contents
from webclust.map.pages import cell_html, report_html

__all__ = ["Contents", "cell_html", "report_html"]
