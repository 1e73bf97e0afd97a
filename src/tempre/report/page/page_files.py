"""The files beside the page. Links to them are relative, so that the folder can be copied."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from tempre.report.row_selection import Tables


class Link(NamedTuple):
    text: str
    address: str


class Picture(NamedTuple):
    png: Path
    links: list[Link]

    @property
    def encoded(self) -> str:
        return b64encode(self.png.read_bytes()).decode()


class ReportFiles:
    """`browser_page` is the path of a dataset's error browser, with `{dataset}` for its name."""

    def __init__(
        self,
        page: Path,
        tables: Iterable[Path],
        paper_folder: Path,
        figure_folder: Path,
        figures: Iterable[Path],
        browser_page: str,
    ) -> None:
        self.page, self._paper_folder, self._figure_folder = page, paper_folder, figure_folder
        self._tables = {path.stem: path for path in tables}
        self._figures = {self._name_of(path): path for path in figures}
        self._browser_page = browser_page

    def table_links(self, tables: Tables, names: Sequence[str]) -> list[Link]:
        """A file that has no row in `tables` would tell the reader nothing, and gets no link."""
        paths = [self._tables[name] for name in names if len(tables[name])]
        return [self._link(path.name, path) for path in paths]

    def paper_links(self, name: str) -> list[Link]:
        """Not every run has all of the papers' tables."""
        latex, csv = (self._paper_folder / f"{name}.{ending}" for ending in ("tex", "csv"))
        if not latex.exists():
            return []
        return [self._link(f"{latex.name} (LaTeX)", latex), self._link(csv.name, csv)]

    def picture(self, name: str) -> Picture | None:
        """`name` is `{dataset}/{kind}/{subject}` or `prompts/{prompt}`."""
        if not (png := self._figures.get(name)):
            return None
        return Picture(png, [self._link("PDF", png.with_suffix(".pdf")), self._link("PNG", png)])

    def pictures(self, folder: str) -> dict[str, Picture | None]:
        """By the last part of their names."""
        found = {}
        for name in self._figures:
            parent, _, subject = name.rpartition("/")
            if parent == folder:
                found[subject] = self.picture(name)
        return found

    def browser_page(self, dataset: str) -> str:
        return self._browser_page.format(dataset=dataset)

    def _name_of(self, figure: Path) -> str:
        return figure.relative_to(self._figure_folder).with_suffix("").as_posix()

    def _link(self, text: str, path: Path) -> Link:
        return Link(text, quote(path.relative_to(self.page.parent).as_posix()))
