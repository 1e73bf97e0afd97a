"""The tables of the two papers, laid out to be printed."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tempre.config import Report
from tempre.core.documents import Mention
from tempre.core.tables import as_text
from tempre.core.variants import BOTH_DIRECTIONS
from tempre.report.demo_notice import DEMO_NOTICE
from tempre.report.row_selection import (
    Tables,
    all_variants,
    by_pair_set,
    containment_scores,
    ranking,
    select,
    shown_names,
)
from tempre.report.tables.article import article_tables
from tempre.report.tables.containment import published
from tempre.report.tables.latex import bare
from tempre.report.tables.relations import composition
from tempre.supervised.chunks import Chunk
from tempre.supervised.containment.representations import REPRESENTATIONS

Columns = Mapping[str, tuple[str, Callable[[Any], str]]]
"""For each heading, the column that it shows and how."""

SCORE, WHOLE, PERCENT = "{:.3f}".format, "{:.0f}".format, lambda share: f"{100 * share:.2f}"
PRF: Columns = {"P": ("precision", SCORE), "R": ("recall", SCORE), "F1": ("f1", SCORE)}
P_VALUE = "{:.4f}".format
"""The smallest p that the tests can give is 0.0001."""
INTERVAL: Columns = {"95% interval": ("interval", str)}
SCORES: Columns = {
    **PRF,
    **INTERVAL,
    "Macro F1": ("macro_f1", SCORE),
    "Strict F1": ("strict_f1", SCORE),
}
AGAINST_BASELINE: Columns = {"p (baseline)": ("p_baseline", P_VALUE)}
AGAINST_RAW: Columns = {"p (raw)": ("p_raw", P_VALUE)}
PUBLISHED: Columns = {title: (f"published_{name}", form) for title, (name, form) in PRF.items()}
CONSISTENCY: Columns = {
    "cU (%)": ("uniqueness", PERCENT),
    "# 0": ("none", WHOLE),
    "# >1": ("several", WHOLE),
    "cT (%)": ("transitivity", PERCENT),
}
MEANINGS = {
    "Macro F1": "the mean of the labels' F1",
    "Strict F1": "F1 where a pair is right only if its one predicted label is gold",
    "p (baseline)": "the paired permutation test of F1 against the best baseline, Holm-corrected",
    "p (raw)": "the paired permutation test of F1 against the raw variant, Holm-corrected",
    "cU (%)": "the share of pairs with exactly one relation",
    "# 0": "the pairs with no relation",
    "# >1": "the pairs with several relations",
    "cT (%)": "the share of triangles that are transitive",
}
EXAMPLE = Chunk(
    "example",
    0,
    "Friday: Admitted with fever.",
    (Mention(0, 6, "t", "time"), Mention(8, 16, "a", "event"), Mention(22, 27, "f", "event")),
    (0, 0, 0),
    ((0, 1), (0, 2)),
)


class PaperTable(NamedTuple):
    name: str
    cells: pd.DataFrame
    """Text, under a group and a heading."""
    is_on_demo: bool = False


def write_paper(tables: Tables, folder: Path, report: Report) -> None:
    """Write all tables for a paper into the folder, each as LaTeX and as CSV."""
    for table in paper_tables(tables, report):
        _write(folder / table.name, table.cells, bare(table.cells, _remarks(table)))
    for captioned in article_tables(tables, report):
        _write(folder / captioned.name, captioned.plain, captioned.latex)


def _write(stem: Path, cells: pd.DataFrame, latex: str) -> None:
    """Write one table as a CSV file and as a LaTeX file."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    flat = cells.set_axis(cells.columns.map(" ".join).str.strip().map(as_text), axis="columns")
    flat.map(as_text).to_csv(f"{stem}.csv", index=False)
    Path(f"{stem}.tex").write_text(latex, encoding="utf-8")


def paper_tables(tables: Tables, report: Report) -> Iterator[PaperTable]:
    """Yield the tables of Kougia et al. and Dligach et al., for each dataset of the run."""
    corpora = tables["corpora"]
    for dataset, is_demo in zip(corpora["dataset"], corpora["is_demo"], strict=True):
        for name, cells in _of_dataset(select(tables, dataset=dataset), dataset, report):
            yield PaperTable(f"{dataset}/{name}", cells, is_demo)
    yield PaperTable("kougia-table-4", _composition(tables["composition"]))
    yield PaperTable("kougia-table-5", _plain(tables["inverses"]))
    if "start-points" in {*corpora["scheme"]}:
        yield PaperTable("kougia-table-4-start-points", _composition(composition("start-points")))
    yield PaperTable("dligach-table-1", _representations())
    if len(tables["training"]):
        yield PaperTable("dligach-table-2-published", _published())


def _remarks(table: PaperTable) -> list[str]:
    """Return the comments above a table's LaTeX, on its packages and its columns."""
    remarks = [r"Needs \usepackage{booktabs}. If it is too wide, put it into a \resizebox."]
    if table.is_on_demo:
        remarks.append(DEMO_NOTICE)
    headings = table.cells.columns.get_level_values(1).unique()
    return remarks + [f"{each}: {MEANINGS[each]}." for each in headings if each in MEANINGS]


def _of_dataset(tables: Tables, dataset: str, report: Report) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the name and the cells of each of the two papers' result tables for one dataset."""
    scores = _with_intervals(_tested_scores(tables))
    scores = scores.assign(shown=shown_names(scores, report))
    variant, is_baseline = scores["variant"], scores["floor"]
    is_unenforced = variant.isin(["raw", "fallback", BOTH_DIRECTIONS])
    answered = scores[is_unenforced]
    yield "kougia-table-1", _by_pairs(answered, {**SCORES, **AGAINST_BASELINE, **AGAINST_RAW})
    repaired = scores[(variant == "raw") | (variant == "ilp") & ~is_baseline]
    yield "kougia-table-2", _by_pairs(repaired, CONSISTENCY)
    enforced = scores[~is_baseline & ~is_unenforced]
    if len(enforced):
        is_shown = ~is_unenforced | (variant == "raw")
        compared = scores[scores["system"].isin(enforced["system"]) & is_shown]
        yield "kougia-table-3", _by_pairs(compared, {**SCORES, **AGAINST_RAW})
    if len(tables["training"]):
        links = containment_scores(tables)
        links = links.assign(system=shown_names(links, report))
        yield "dligach-table-2", _containment(links, report.display(dataset))


def _tested_scores(tables: Tables) -> pd.DataFrame:
    """Return the scores and tests of all pair sets, in ranking order with the baselines last."""
    rankings, scores = [], []
    for own in by_pair_set(tables).values():
        rankings.append(ranking(own))
        against_baseline = rankings[-1][["system", "variant", "p_baseline"]]
        scores.append(all_variants(own).merge(against_baseline, "left", ["system", "variant"]))
    order = rankings[0].sort_values("floor", kind="stable")["system"].tolist()
    rows = pd.concat(scores, ignore_index=True)
    return rows.sort_values("system", key=lambda names: names.map(order.index), kind="stable")


def _by_pairs(rows: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Lay out a row for each system and variant, with the columns repeated for each pair set."""
    names = rows["shown"].mask(rows["trained"], rows["shown"] + " (trained)")
    rows = rows.assign(System=names, Variant=rows["variant"])
    sets = rows.set_index(["System", "Variant"]).groupby("pairs", sort=False)
    table = pd.concat({pairs: _cells(own, columns) for pairs, own in sets}, axis="columns")
    return table.reset_index(col_level=1)


def _containment(rows: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Lay out our CONTAINS scores beside the published ones, as in Dligach et al.'s Table 2."""
    about: Columns = {"System": ("system", str), "Representation": ("representation", str)}
    groups = {
        "": _cells(rows, {**about, "Chunk": ("chunk_size", WHOLE)}),
        f"Ours, on {dataset}": _cells(
            _with_intervals(rows), {**PRF, **INTERVAL, **AGAINST_BASELINE}
        ),
    }
    if rows["paper_row"].notna().any():
        groups["Published, on THYME"] = _cells(rows, {"Row": ("paper_row", WHOLE), **PUBLISHED})
    return pd.concat(groups, axis="columns")


def _published() -> pd.DataFrame:
    """Lay out the scores that Dligach et al. published."""
    rows = published()
    about: Columns = {"Row": ("paper_row", WHOLE), "System": ("published_system", str)}
    groups = {"": _cells(rows, about), "Published, on THYME": _cells(rows, PUBLISHED)}
    return pd.concat(groups, axis="columns")


def _composition(table: pd.DataFrame) -> pd.DataFrame:
    """Lay out the composition table of the relations."""
    return _plain(table.replace(" ", ", ", regex=True))


def _representations() -> pd.DataFrame:
    """Lay out an input and an output of each representation, as in Dligach et al.'s Table 1."""
    examples = [
        (name, *REPRESENTATIONS[name].encode(EXAMPLE)[-1][1:3])
        for name in ("natural", "relations", "containers", "1-container")
    ]
    return _plain(pd.DataFrame(examples, columns=["Variant", "Input", "Output"]))


def _cells(rows: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Format these columns of the rows as text, under their headings."""
    cells = {
        title: rows[name].astype(object).map(form, na_action="ignore")
        for title, (name, form) in columns.items()
    }
    return pd.DataFrame(cells, dtype=object).fillna("")


def _with_intervals(rows: pd.DataFrame) -> pd.DataFrame:
    """Add a column with the 95% interval of F1 as text."""
    ends = zip(rows["f1_low"], rows["f1_high"], strict=True)
    return rows.assign(interval=["" if pd.isna(a) else f"{a:.3f}–{b:.3f}" for a, b in ends])


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """Put all columns of a table under one group without a title."""
    return pd.concat({"": table}, axis="columns")
