"""The files beside the page. Links to them are relative, so that the folder can be copied."""

from base64 import b64encode
from collections.abc import Sequence
from os.path import relpath
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from tempre.pipeline import paths
from tempre.report.contents import TABLES, figure_for_paper
from tempre.report.row_selection import Tables


class Hyperlink(NamedTuple):
    text: str
    address: str


class Picture(NamedTuple):
    png: Path
    links: list[Hyperlink]

    @property
    def encoded(self) -> str:
        """Return the PNG file in base64, for embedding in the page."""
        return b64encode(self.png.read_bytes()).decode()


class ReportFiles:
    """The report in a folder of results, with the names of the figures that were drawn."""

    def __init__(self, root: Path, figures: Sequence[str]) -> None:
        self._root, self._figures = root, figures
        self.page = paths.under(root, paths.REPORT_PAGE)
        self._paper_folder = paths.under(root, paths.PAPER_TABLES)

    def table_links(self, tables: Tables, names: Sequence[str]) -> list[Hyperlink]:
        """Return a link to each of these CSV files that has any row in `tables`."""
        files = [paths.under(self._root, TABLES[name]) for name in names if len(tables[name])]
        return [self._link(file.name, file) for file in files]

    def paper_links(self, name: str) -> list[Hyperlink]:
        """Return the links to a paper table's LaTeX and CSV files, if the run has that table."""
        latex, csv = (self._paper_folder / f"{name}.{ending}" for ending in ("tex", "csv"))
        if not latex.exists():
            return []
        return [self._link(f"{latex.name} (LaTeX)", latex), self._link(csv.name, csv)]

    def picture(self, name: str) -> Picture | None:
        """Return a figure's image and its download links, or None if it was not drawn.

        `name` is `{dataset}/{kind}/{subject}` or `prompts/{prompt}`.
        """
        if name not in self._figures:
            return None
        stem = self._paper_folder / figure_for_paper(name)
        links = [self._link(each.upper(), Path(f"{stem}.{each}")) for each in ("pdf", "png")]
        return Picture(Path(f"{stem}.png"), links)

    def pictures(self, folder: str) -> dict[str, Picture | None]:
        """Return the figures in one folder, by the last part of their names."""
        found = {}
        for name in self._figures:
            parent, _, subject = name.rpartition("/")
            if parent == folder:
                found[subject] = self.picture(name)
        return found

    def of_browser(self, dataset: str) -> tuple[Hyperlink, Hyperlink]:
        """Return the links to a dataset's error browser, and to the style that shows it exists."""
        page, style = (
            paths.fill(pattern, dataset=dataset)
            for pattern in (paths.BROWSER_PAGE, paths.BROWSER_LINK_STYLE)
        )
        return Hyperlink(page, relpath(page, paths.REPORT)), Hyperlink(
            style, relpath(style, paths.REPORT)
        )

    def _link(self, text: str, path: Path) -> Hyperlink:
        return Hyperlink(text, quote(path.relative_to(self.page.parent).as_posix()))
