"""Which figure is drawn from which results."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from joblib import Parallel, delayed
from matplotlib.figure import Figure

from tempre.core.documents import Document
from tempre.core.tables import read_relations
from tempre.core.variants import Result
from tempre.corpora import jsonl
from tempre.report import containment_figures, error_figures, ranking_figures
from tempre.report.diagrams import draw_passage, draw_repairs
from tempre.report.figure_examples import choose_passage, choose_repairs
from tempre.report.figure_style import save_as
from tempre.report.report_tables import read_tables
from tempre.report.row_selection import Tables, ranking, select
from tempre.report.token_figure import plot_tokens

FIGURES_FOR_A_PROCESS = 15
"""Fewer are drawn sooner than another process starts."""

_read_tables = lru_cache(maxsize=1)(read_tables)
_read_gold = lru_cache(maxsize=1)(read_relations)


class Sources(NamedTuple):
    tables: tuple[str, ...]
    """The paths of the report's tables."""
    quotable: tuple[str, ...]
    """The datasets whose notes a figure may show."""


def draw_all(names: Sequence[str], sources: Sources, folder: str, threads: int) -> None:
    processes = min(threads, 1 + len(names) // FIGURES_FOR_A_PROCESS)
    Parallel(processes)(delayed(_save)(name, sources, folder) for name in names)


def _save(name: str, sources: Sources, folder: str) -> None:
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
        figure = draw(name, tables)
    save_as(figure, f"{folder}/{name}")


@lru_cache(maxsize=1)
def _notes(dataset: str, sources: Sources) -> list[Document]:
    return jsonl.load(f"results/{dataset}/documents.jsonl") if dataset in sources.quotable else []


def draw(name: str, tables: Tables) -> Figure:
    """`name` is `{dataset}/{kind}/{subject}`, where the subject is mostly a pair set."""
    dataset, kind, subject = name.split("/")
    own = select(tables, dataset=dataset)
    if kind == "containment" and subject == "distance":
        return containment_figures.plot_link_distance(own["containment_distance"])
    if kind == "containment":
        return containment_figures.plot_chunk_size(own["containment"], own["chunks"], own["tuning"])
    (scheme,) = own["corpora"]["scheme"]
    own = select(own, pairs=own["scores"]["pairs"].iloc[0] if kind == "distance" else subject)
    raw, rows = select(own, variant="raw"), ranking(own)
    systems = rows["system"].tolist()
    models = [*rows.loc[~rows["floor"], "system"], "word-order"]
    return {
        "ranking": lambda: ranking_figures.plot_ranking(rows),
        "consistency": lambda: ranking_figures.plot_consistency(rows),
        "enforcement": lambda: ranking_figures.plot_enforcement(rows, own["enforcement"]),
        "tokens": lambda: plot_tokens(rows, own["provenance"]),
        "distance": lambda: error_figures.plot_distance(raw["distance"], subject),
        "distances": lambda: error_figures.plot_distances(raw["distance"], models),
        "confusion": lambda: error_figures.plot_confusion(raw["confusion"], models, scheme),
        "kinds": lambda: error_figures.plot_kinds(raw["kinds"], systems),
    }[kind]()
