"""Sphinx's settings. The pages are plain Markdown, so that they also read well in the checkout."""

import re

from sphinx.application import Sphinx

project = "tempre"
extensions = ["myst_parser"]
myst_heading_anchors = 3
nitpicky = True
smartquotes = False  # It would turn the -- of an option into a dash.

html_theme = "furo"
html_title = "tempre"
html_copy_source = False
html_show_copyright = False


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    """Make the sidebar from the headings and lists of `index.md`, so it is written only once."""
    if page != "index":
        return
    for section in source[0].split("\n## ")[1:]:
        caption = section.partition("\n")[0]
        pages = re.findall(r"(?m)^- \[.*?\]\((\w+)\.md\)", section)
        lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", "", *pages, "```", ""]
        source[0] += "\n".join(lines)


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_navigation)
