"""Drawing all figures of results in one job, each from the files that it needs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from joblib import Parallel, delayed

from tempre.core.documents import Document
from tempre.core.tables import read_relations
from tempre.corpora import jsonl
from tempre.pipeline import paths
from tempre.pipeline.result_files import Result
from tempre.report.figures import gallery
from tempre.report.figures.diagrams import draw_passage, draw_repairs
from tempre.report.figures.figure_examples import choose_passage, choose_repairs
from tempre.report.figures.figure_style import save_as
from tempre.report.tables.report_tables import read_tables
from tempre.util.files import read_json

FIGURES_FOR_A_PROCESS = 15
"""Fewer are drawn sooner than another process starts."""

_read_tables = lru_cache(maxsize=1)(read_tables)
_read_gold = lru_cache(maxsize=1)(read_relations)


class Sources(NamedTuple):
    tables: tuple[str, ...]
    """The paths of the report's tables."""
    quotable: tuple[str, ...]
    """The datasets whose notes a figure may show."""


def draw_all(names: Sequence[str], sources: Sources, threads: int) -> None:
    processes = min(threads, 1 + len(names) // FIGURES_FOR_A_PROCESS)
    Parallel(processes)(delayed(_save)(name, sources) for name in names)


def _save(name: str, sources: Sources) -> None:
    dataset, kind, system = name.split("/")
    tables = _read_tables(sources.tables)
    if kind == "passage":
        figure = draw_passage(choose_passage(_notes(dataset, sources)), dataset)
    elif kind == "triangles":
        first_set = tables["scores"].query("dataset == @dataset")["pairs"].iloc[0]
        ilp = Result(dataset, system, "ilp", first_set)
        before, after = read_relations(ilp.raw), read_relations(ilp.predictions)
        repairs = choose_repairs(_read_gold(ilp.gold), before, after, _notes(dataset, sources))
        figure = draw_repairs(repairs, system)
    else:
        figure = gallery.draw(name, tables)
    save_as(figure, f"{paths.FIGURES}/{name}")


@lru_cache(maxsize=1)
def _notes(dataset: str, sources: Sources) -> list[Document]:
    stored = read_json(paths.fill(paths.CORPUS_COUNTS, dataset=dataset))
    if dataset not in sources.quotable or stored.get("restricted", True):
        return []
    return jsonl.load(paths.fill(paths.DOCUMENTS, dataset=dataset))
