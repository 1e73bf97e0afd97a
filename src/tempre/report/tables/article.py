"""Tables with captions, which go into an article as they are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from tempre.config.report import Report
from tempre.core.relations import spell
from tempre.core.system_names import is_prompted, model_and_prompt
from tempre.evaluation.uncertainty import LEVEL
from tempre.report.number_formats import MISSING, change, p_value, score
from tempre.report.row_selection import (
    PAIR_SET_TITLES,
    Row,
    Tables,
    by_pair_set,
    planned_comparisons,
    planned_on_links,
    ranking,
    select,
)
from tempre.report.score_warnings import are_too_few
from tempre.report.tables.latex import escape, floating, tabular
from tempre.util.words import counted, joined

MAIN_SCORES = {"F1": "f1", "Macro F1": "macro_f1"}
LABEL_SCORES = {"P": "precision", "R": "recall", "F1": "f1"}
TEST = "a two-sided paired permutation test over the notes"

Heading = tuple[str, str]
"""The group of a column, which is empty for a column of words, and its own heading."""


class Cell(NamedTuple):
    """A cell of a table, with its style and the superscript marks that follow it."""

    text: str
    style: str = ""
    """The LaTeX command that sets it."""
    marks: str = ""

    @property
    def latex(self) -> str:
        """Return the cell as LaTeX, with its text escaped."""
        text = rf"\{self.style}{{{escape(self.text)}}}" if self.style else escape(self.text)
        if not self.marks:
            return text
        return rf"{text}\rlap{{\textsuperscript{{{escape(self.marks)}}}}}"


class ArticleTable(NamedTuple):
    """A table with a caption, for an article."""

    name: str
    blocks: list[list[dict[Heading, Cell]]]
    """Its rows, in the groups that rules separate."""
    caption: str

    @property
    def plain(self) -> pd.DataFrame:
        """Return the cells as plain text, for the CSV file."""
        return self._cells.map(lambda cell: cell.text)

    @property
    def latex(self) -> str:
        """Return the table as a LaTeX float with its caption.

        The first column names a thing only in the first of its rows.
        """
        cells = self._cells.map(lambda cell: cell.latex)
        starts = pd.Series(map(len, self.blocks)).cumsum().shift(fill_value=0)
        first = cells.iloc[:, 0]
        cells.iloc[:, 0] = first.mask(first.eq(first.shift()) & ~first.index.isin(starts), "")
        body = tabular(cells, {*starts} - {len(cells)})
        return floating(self.plain, body, self.caption, self.name.replace("/", "-"))

    @property
    def _cells(self) -> pd.DataFrame:
        """Return the rows of all blocks as one frame of cells."""
        rows = [row for block in self.blocks for row in block]
        return pd.DataFrame([[*row.values()] for row in rows], columns=pd.Index([*rows[0]]))


class Results(NamedTuple):
    """The scores on one pair set of one dataset."""

    title: str
    pairs: str
    corpus: Row
    tables: Tables


def article_tables(tables: Tables, report: Report) -> Iterator[ArticleTable]:
    """Yield the main table, a table of labels for each pair set, and any planned comparisons."""
    results = []
    for corpus in tables["corpora"].to_dict("records"):
        for pairs, own in by_pair_set(select(tables, dataset=corpus["dataset"])).items():
            title = report.display(corpus["dataset"])
            title += "" if pairs == "gold" else f", {PAIR_SET_TITLES[pairs]}"
            results.append(Results(title, pairs, corpus, own))
    yield _main(results, report)
    yield from (_labels(each, report) for each in results if len(each.tables["labels"]))
    planned = [(each, planned_comparisons(each.tables)) for each in results]
    for name, each in {each.corpus["dataset"]: each for each in results}.items():
        on_links = each._replace(title=f"{report.display(name)}, CONTAINS")
        planned.append((on_links, planned_on_links(select(tables, dataset=name))))
    if tested := [(each, tests) for each, tests in planned if len(tests)]:
        yield _comparisons(tested, report)


def _main(results: Sequence[Results], report: Report) -> ArticleTable:
    """Build the table with a row for each system, and F1 and macro F1 on each corpus."""
    scores = pd.concat(each.tables["scores"] for each in results)
    keys = _shown_rows(scores)
    columns: dict[Heading, dict[tuple[str, str], Cell]] = {}
    for each in results:
        columns |= _main_columns(each, keys)
    blocks: dict[tuple[bool, bool], list[dict[Heading, Cell]]] = {}
    about = scores.groupby("system")[["floor", "trained"]].any()
    for system, variant in keys:
        is_baseline, is_trained = about.loc[[system]].iloc[0]
        model, prompt = report.display(system), "trained" if is_trained else ""
        if is_prompted(system) and system not in report.names:
            model, prompt = map(report.display, model_and_prompt(system))
        if variant != "raw":
            prompt = f"{prompt} with {variant}".strip()
        row = {("", "Model"): _name(model, is_baseline), ("", "Prompt"): Cell(prompt)}
        row |= {
            heading: own.get((system, variant), Cell(MISSING)) for heading, own in columns.items()
        }
        blocks.setdefault((is_baseline, not is_prompted(system)), []).append(row)
    has_fallback = any(variant != "raw" for _, variant in keys)
    caption = " ".join(_main_caption(results, report, has_fallback))
    return ArticleTable("main", [blocks[key] for key in sorted(blocks)], caption)


def _shown_rows(scores: pd.DataFrame) -> list[tuple[str, str]]:
    """Return each system's own answers, and its fallback if that changes a printed score."""
    answers = scores[scores["variant"].isin(["raw", "fallback"])]
    keys = []
    for system, own in answers.groupby("system", sort=False):
        printed = own[[*MAIN_SCORES.values()]].map(score).groupby([own["dataset"], own["pairs"]])
        differs = printed.nunique().gt(1).any(axis=None)
        keys += [(str(system), variant) for variant in ["raw", "fallback"][: 1 + bool(differs)]]
    models = [model_and_prompt(system)[0] for system, _ in keys]
    return sorted(keys, key=lambda key: models.index(model_and_prompt(key[0])[0]))


def _main_columns(
    results: Results, keys: Sequence[tuple[str, str]]
) -> dict[Heading, dict[tuple[str, str], Cell]]:
    """Return the main table's cells for one pair set, with bold type and significance marks."""
    scores = results.tables["scores"].set_index(["system", "variant"])
    scores = scores[scores.index.isin(keys)]
    ranked, marks = ranking(results.tables), {}
    baseline = ranked.loc[ranked["floor"], "f1"].max()
    for row in ranked.to_dict("records"):
        arrow = "↑" if row["f1"] > baseline else "↓"
        marks[row["system"], "raw"] = arrow * (row["p_baseline"] <= LEVEL)
    for key in scores.index[scores["covers"].notna()]:
        marks[key] = marks.get(key, "") + "*"
    columns = {}
    for heading, name in MAIN_SCORES.items():
        cells = zip(scores.index, _best_in_bold(scores[name]), strict=True)
        columns[results.title, heading] = {
            key: cell._replace(marks=marks.get(key, "") if name == "f1" else "")
            for key, cell in cells
        }
    return columns


def _main_caption(results: Sequence[Results], report: Report, has_fallback: bool) -> Iterator[str]:
    """Yield the sentences of the main table's caption."""
    corpora = {each.corpus["dataset"]: each.corpus for each in results}.values()
    yield f"Temporal relation extraction on {joined([_sized(each, report) for each in corpora])}."
    yield "The best score of each column is bold, and baselines are in italics."
    yield (
        f"↑ and ↓ mark an F1 above or below the best baseline's at p ≤ {LEVEL}, by {TEST}, with "
        "Holm's correction for all comparisons with a baseline in that column."
    )
    if small := [each.title for each in results if _has_too_few_notes(each)]:
        yield f"There are too few notes for any such mark on {joined(small)}."
    if has_fallback:
        yield "With fallback, a pair without an answer is ordered as written, and no test is shown."
    partial = pd.concat(each.tables["scores"] for each in results).dropna(subset="covers")
    for row in partial.drop_duplicates(["dataset", "system"]).to_dict("records"):
        system, dataset = report.display(row["system"]), report.display(row["dataset"])
        yield f"* {system} covers only {row['covers']} of {dataset}."
    yield from _demo_notes(results, report)


def _has_too_few_notes(results: Results) -> bool:
    """Tell whether no test against a baseline can be significant on this pair set."""
    tests = sum(results.tables["comparisons"]["family"] == "baselines")
    return are_too_few(results.corpus["documents"], tests)


def _labels(results: Results, report: Report) -> ArticleTable:
    """Build the table of each system's precision, recall and F1 for each label."""
    labels = results.tables["labels"].query("variant == 'raw'")
    ranked = ranking(results.tables).set_index("system")
    cells = {
        ("", "System"): [
            _name(report.display(str(system), row["covers"]), row["floor"])
            for system, row in ranked.iterrows()
        ]
    }
    sizes = []
    for label, own in labels.groupby("label", sort=False):
        name = spell(str(label), results.corpus["scheme"])
        sizes.append(f"{own['gold'].max():,} for {name}")
        own = own.set_index("system").reindex(ranked.index)
        for heading, column in LABEL_SCORES.items():
            cells[name, heading] = _best_in_bold(own[column], is_marked=column == "f1")
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    blocks = [
        [row for row, is_baseline in zip(rows, ranked["floor"], strict=True) if is_baseline == side]
        for side in (False, True)
    ]
    caption = [
        f"Precision (P), recall (R) and F1 for each label, on the {PAIR_SET_TITLES[results.pairs]} "
        f"of {_sized(results.corpus, report)}. The numbers of gold labels are {joined(sizes)}. "
        "The best F1 of each label is bold, and baselines are in italics.",
        *_demo_notes([results], report),
    ]
    ending = "" if results.pairs == "gold" else f"-{results.pairs}"
    return ArticleTable(f"{results.corpus['dataset']}/labels{ending}", blocks, " ".join(caption))


def _comparisons(planned: Sequence[tuple[Results, pd.DataFrame]], report: Report) -> ArticleTable:
    """Build the table of the planned comparisons, with a block for each corpus and task."""

    def name(system: str, variant: str, covers: object) -> str:
        return report.display(system, covers) + ("" if variant == "raw" else f" with {variant}")

    def cells(title: str, row: Row) -> dict[Heading, Cell]:
        style = "textbf" if row["p_holm"] <= LEVEL else ""
        return {
            ("", "Corpus"): Cell(title),
            ("", "A"): Cell(name(row["system"], row["variant"], row["covers"])),
            ("", "B"): Cell(name(row["other"], row["other_variant"], row["other_covers"])),
            ("F1", "A"): Cell(score(row["f1"])),
            ("F1", "B"): Cell(score(row["other_f1"])),
            ("F1", "A \N{MINUS SIGN} B"): Cell(change(row["other_f1"], row["f1"])),
            ("p", "Uncorrected"): Cell(p_value(row["p"])),
            ("p", "Holm"): Cell(p_value(row["p_holm"]), style),
        }

    blocks = [
        [cells(each.title, row) for row in tests.to_dict("records")] for each, tests in planned
    ]
    tested = [each for each, _ in planned]
    corpora = {each.corpus["dataset"]: each.corpus for each in tested}.values()
    caption = [
        f"Planned comparisons on {joined([_sized(each, report) for each in corpora])}, by {TEST}. "
        f"Holm's correction covers each group of rows, and a corrected p ≤ {LEVEL} is bold.",
        *_demo_notes(tested, report),
    ]
    return ArticleTable("comparisons", blocks, " ".join(caption))


def _best_in_bold(scores: pd.Series, is_marked: bool = True) -> list[Cell]:
    """Return the scores as cells, with the best in bold, and any that prints the same."""
    best = score(scores.max()) if is_marked and scores.max() > 0 else None
    texts = [MISSING if pd.isna(each) else score(each) for each in scores]
    return [Cell(text, "textbf" if text == best else "") for text in texts]


def _name(text: str, is_baseline: bool) -> Cell:
    """Return the cell of a system's name, in italics for a baseline."""
    return Cell(text, "textit" if is_baseline else "")


def _sized(corpus: Row, report: Report) -> str:
    """Write a corpus's name with its numbers of notes and gold pairs."""
    sizes = counted(corpus["documents"], "note"), counted(corpus["pairs"], "gold pair")
    return f"{report.display(corpus['dataset'])} ({', '.join(sizes)})"


def _demo_notes(results: Sequence[Results], report: Report) -> Iterator[str]:
    """Yield a sentence for the caption if any of these results is on the invented demo."""
    demos = {each.corpus["dataset"]: None for each in results if each.corpus["is_demo"]}
    if demos:
        names = joined([*map(report.display, demos)])
        yield f"The notes of {names} are invented and model-labelled, and cannot rank models."
