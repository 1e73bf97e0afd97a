"""The whole report from a folder of results alone, with no config, corpus or model."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import filterfalse
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.config.reserved_names import FIXED_BASELINES
from tempre.config.systems import System
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.records import StoredFiles
from tempre.pipeline.run import Run
from tempre.report import stored_config
from tempre.report.contents import DATASET_FACTS, TABLES, Contents, facts_of
from tempre.report.figures.drawing import Drawing
from tempre.report.page.files import ReportFiles
from tempre.report.page.render import render
from tempre.report.ranking_text import summary
from tempre.report.row_selection import Tables
from tempre.report.scoring import analyse, score_results
from tempre.report.tables import containment, experiments, relations, taggers
from tempre.report.tables.papers import write_paper
from tempre.util.files import locked, read_json

Facts = dict[str, list[Any]]
LeftOut = dict[str, str]
"""Each `{dataset}/{system}` or whole dataset that is left out, with its first faulty file."""


def write_report(root: Path, threads: int, restricted: Collection[str] = ()) -> LeftOut:
    """Write `report/` in a folder of results, and return what had to be left out.

    The report covers the config of the last run. No figure quotes a corpus that was stored as
    restricted, nor one of the datasets named in `restricted`.
    """
    root = root.absolute()
    place = partial(paths.under, root)
    stored = stored_config.read(root)
    with locked(root / ".report.lock", "another report is being written"):
        contents, left_out = _sound_contents(root, stored.run)
        facts = _read_facts(root, contents)
        public = [each["dataset"] for each in facts["corpora"] if not each["restricted"]]
        quotable = [name for name in public if name not in restricted]
        gathered = _gather(root, contents, facts, threads)

        _clear(root)
        for name, table in gathered.items():
            table.to_csv(place(TABLES[name]), index=False)
        tables = relations.read_tables(map(place, TABLES.values()))
        write_paper(tables, place(paths.PAPER_TABLES), contents.config.report)
        figures = contents.figures(quotable)
        drawing = Drawing(root, tables, quotable, contents.config, stored.templates)
        drawing.save_all(figures, threads)
        place(paths.REPORT_CONFIG).write_text(stored.for_sharing(), encoding="utf-8")
        _write_page(root, contents, tables, figures, left_out)
    return left_out


def describe_left_out(left_out: LeftOut) -> str:
    """Write the warning that names the systems that the report lacks, and the cause."""
    names = ", ".join(f"{name} ({file})" for name, file in left_out.items())
    return (
        "These are left out of the report, since a file is missing, damaged, or made from another "
        f"corpus or config: {names}. `tempre run` makes it again. If its job has failed, see logs/."
    )


def _sound_contents(root: Path, run: Run) -> tuple[Contents, LeftOut]:
    """Return the systems whose files are all sound. A dataset needs its fixed baselines."""
    everything, stored = Contents(run.config, run.systems), StoredFiles(root, run)
    kept, left_out = [], LeftOut()
    for system in run.systems:  # The fixed baselines come first.
        faulty = next(filterfalse(stored.is_sound, everything.files_of(system)), None)
        if not faulty:
            kept.append(system)
        elif system.dataset not in left_out:
            is_whole = _is_fixed_baseline(system)
            left_out[system.dataset if is_whole else f"{system.dataset}/{system.name}"] = faulty
    kept = [each for each in kept if each.dataset not in left_out]
    if not kept:
        raise TempreError(f"{root} has no complete results. {describe_left_out(left_out)}")
    return Contents(run.config, kept), left_out


def _is_fixed_baseline(system: System) -> bool:
    return system.source == "baseline" and system.name in FIXED_BASELINES


def _read_facts(root: Path, contents: Contents) -> Facts:
    """Read the JSON records of all datasets and systems, grouped by their kind.

    An imported system counts with the facts that its export states, as if it had run here.
    """
    facts: Facts = defaultdict(list)
    for dataset in contents.datasets:
        for name, pattern in DATASET_FACTS.items():
            facts[name].append(read_json(paths.under(root, paths.fill(pattern, dataset=dataset))))
    for system in contents.systems:
        for name, file in facts_of(system).items():
            facts[name].append(stored := read_json(paths.under(root, file)))
            for kind, stated in stored["stated"].items() if name == "imports" else ():
                facts[kind].append(stated)
    _add_note_counts(facts)
    return facts


def _add_note_counts(facts: Facts) -> None:
    """Put the numbers of training notes into the record of each trained system."""
    keys = itemgetter("dataset", "system")
    counts = {keys(each): each for each in facts.pop("note_counts", [])}
    for name in ("classifiers", "links", "taggers"):
        facts[name] = [each | counts.get(keys(each), {}) for each in facts[name]]


def _gather(
    root: Path, contents: Contents, facts: Facts, threads: int
) -> Mapping[str, pd.DataFrame]:
    """Score and analyse all results, and return the report's CSV tables by name."""
    config, results = contents.config, contents.results
    facts["scores"] = score_results(root, results, threads)
    facts["analyses"] = [analyse(root, name, config, results) for name in contents.datasets]
    links = {name: facts.pop(name, []) for name in ("nearest_times", "links", "oracles", "chosen")}
    paper_rows = {each.name: each.paper_row for each in contents.systems if each.paper_row}
    repeats, ensembles = facts.pop("repeats", []), facts.pop("ensembles", [])
    return {
        **experiments.gather(contents.systems, repeats, links["links"], ensembles),
        **taggers.gather(facts.pop("taggers", [])),
        **containment.gather(paper_rows, **links, planned=config.report.planned),
        **relations.gather(config, contents.systems, **facts),
    }


def _clear(root: Path) -> None:
    """Delete the page, the figures and the paper's tables of the last report.

    The files of a system that has left the config, or of a corpus now restricted, must go.
    """
    paths.under(root, paths.REPORT).mkdir(exist_ok=True)
    paths.under(root, paths.REPORT_PAGE).unlink(missing_ok=True)
    if (paper := paths.under(root, paths.PAPER_TABLES)).exists():
        shutil.rmtree(paper)
    for ending in ("png", "pdf"):
        for figure in paths.under(root, paths.FIGURES).rglob(f"*.{ending}"):
            figure.unlink()


def _write_page(
    root: Path, contents: Contents, tables: Tables, figures: Sequence[str], left_out: LeftOut
) -> None:
    """Write the report's HTML page, and its ranking as plain text."""
    files = ReportFiles(root, figures)
    notice = describe_left_out(left_out) if left_out else None
    page = render(tables, contents.systems, files, contents.config.report, notice)
    files.page.write_text(page, encoding="utf-8")
    ranking = "\n\n".join(filter(None, [summary(tables), notice]))
    paths.under(root, paths.RANKING).write_text(f"{ranking}\n", encoding="utf-8")
