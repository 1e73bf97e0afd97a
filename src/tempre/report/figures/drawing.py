"""Drawing all figures of a report, each from the files that it needs."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from matplotlib.figure import Figure

from tempre.config import Config
from tempre.core.documents import Document
from tempre.core.tables import read_relations
from tempre.corpora import jsonl
from tempre.pipeline import paths
from tempre.report.contents import Result, figure_for_paper
from tempre.report.figures import gallery
from tempre.report.figures.diagrams import draw_passage, draw_repairs
from tempre.report.figures.examples import choose_passage, choose_repairs
from tempre.report.figures.prompt import draw_prompt
from tempre.report.figures.style import save_as
from tempre.report.row_selection import Tables
from tempre.util.parallel import in_processes

FIGURES_FOR_A_PROCESS = 15
"""Fewer figures are drawn sooner than another process starts."""


def copy_for_paper(root: Path, figure: str) -> None:
    """Put a figure beside the paper's tables, under a name that no other figure has."""
    for ending in ("pdf", "png"):
        copy = paths.under(root, f"{paths.PAPER_TABLES}/{figure_for_paper(figure)}.{ending}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths.under(root, f"{paths.FIGURES}/{figure}.{ending}"), copy)


@dataclass(frozen=True)
class Drawing:
    """Draws a report's figures from its tables, and from the notes that may be quoted."""

    root: Path
    tables: Tables
    quotable: Sequence[str]
    """The datasets whose notes a figure may show."""
    config: Config
    templates: Mapping[str, str | None]
    """The text of each prompt's own template."""

    def save_all(self, names: Sequence[str], threads: int) -> None:
        """Draw and save the figures of these names, in several processes if there are many."""
        processes = min(threads, 1 + len(names) // FIGURES_FOR_A_PROCESS)
        in_processes(self._save, [[names[n::processes]] for n in range(processes)], processes)

    def _save(self, names: Sequence[str]) -> None:
        """Draw each of these figures, save it, and copy it into the paper's folder."""
        notes = cache(self._notes)
        for name in names:
            stem = paths.under(self.root, f"{paths.FIGURES}/{name}")
            stem.parent.mkdir(parents=True, exist_ok=True)
            match name.split("/"):
                case ["prompts", prompt]:
                    schemes = sorted({*self.tables["corpora"]["scheme"]})
                    wording = self.config.prompts[prompt], self.templates[prompt]
                    figure = draw_prompt(prompt, *wording, schemes)
                case [dataset, "passage", _]:
                    figure = draw_passage(choose_passage(notes(dataset)), dataset)
                case [dataset, "triangles", system]:
                    figure = self._triangles(dataset, system, notes(dataset))
                case _:
                    figure = gallery.draw(name, self.tables, self.config.report)
            save_as(figure, stem)
            copy_for_paper(self.root, name)

    def _triangles(self, dataset: str, system: str, notes: Sequence[Document]) -> Figure:
        """Draw the triangles on which the ILP did worst and best for a system."""
        first_set = self.tables["scores"].query("dataset == @dataset")["pairs"].iloc[0]
        files = Result(dataset, system, "ilp", first_set).tables
        gold, before, after = (
            read_relations(paths.under(self.root, files[name]))
            for name in ("gold", "before", "predictions")
        )
        return draw_repairs(choose_repairs(gold, before, after, notes), system)

    def _notes(self, dataset: str) -> list[Document]:
        """Return a dataset's notes, or none if it is restricted."""
        if dataset not in self.quotable:
            return []
        return jsonl.load(paths.under(self.root, paths.fill(paths.DOCUMENTS, dataset=dataset)))
