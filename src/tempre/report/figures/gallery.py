"""Which figure is drawn from which results."""

import pandas as pd
from matplotlib.figure import Figure

from tempre.config import Report
from tempre.config.reserved_names import NEAREST_TIME
from tempre.core.system_names import model_and_prompt
from tempre.report.figures.containment import plot_chunk_size, plot_link_distance
from tempre.report.figures.errors import plot_confusion, plot_distance, plot_distances, plot_kinds
from tempre.report.figures.learning_curve import plot_learning_curve
from tempre.report.figures.ranking import plot_consistency, plot_enforcement, plot_ranking
from tempre.report.figures.tokens import plot_tokens
from tempre.report.row_selection import Tables, ranking, select, shown_names

CONTAINMENT_TABLES = ("containment", "containment_distance", "chunks", "tuning")


def draw(name: str, tables: Tables, report: Report) -> Figure:
    """Draw the chart of this name from the report's tables.

    `name` is `{dataset}/{kind}/{subject}`, where the subject is mostly a pair set.
    """
    dataset, kind, subject = name.split("/")
    own = select(tables, dataset=dataset)
    if kind == "containment":
        return _of_containment(own, subject, report)
    (scheme,) = own["corpora"]["scheme"]
    own = select(own, pairs=own["scores"]["pairs"].iloc[0] if kind == "distance" else subject)
    everyone = _described(own, report)
    rows = _shown_rows(everyone, report, "f1")
    shown = dict(zip(everyone["name"], everyone["system"], strict=True))
    own |= {
        key: each.assign(system=each["system"].map(shown))
        for key, each in own.items()
        if "system" in each
    }
    raw = select(own, variant="raw")

    def ranked_by(measure: str) -> Figure:
        return plot_ranking(_shown_rows(everyone, report, measure), measure)

    return {
        "ranking": lambda: ranked_by("f1"),
        "macro-f1": lambda: ranked_by("macro_f1"),
        "strict-f1": lambda: ranked_by("strict_f1"),
        "consistency": lambda: plot_consistency(rows),
        "enforcement": lambda: plot_enforcement(rows, own["enforcement"]),
        "tokens": lambda: plot_tokens(rows, own["provenance"]),
        "learning-curve": lambda: plot_learning_curve(rows, own["learning_curve"]),
        "distance": lambda: plot_distance(everyone, raw["distance"], shown[subject]),
        "distances": lambda: plot_distances(rows, raw["distance"]),
        "confusion": lambda: plot_confusion(rows, raw["confusion"], scheme),
        "kinds": lambda: plot_kinds(rows, raw["kinds"]),
    }[kind]()


def _described(tables: Tables, report: Report) -> pd.DataFrame:
    """Return the ranking, with each display name as `system` and each system's `kind`.

    A `label` adds the kind to the name, for the figures in which no marker tells it.
    """
    rows = ranking(tables)
    names, kinds = rows["system"], pd.Series("other system", rows.index)
    kinds[names.isin(tables["provenance"]["system"])] = "prompted"
    kinds[rows["trained"]] = "trained"
    kinds[rows["floor"]] = "baseline"
    remarks = kinds.map({"trained": " (trained)", "baseline": " (baseline)"}).fillna("")
    remarks[rows.index == rows["floor"].idxmax()] = " (best baseline)"
    shown = shown_names(rows, report)
    models, prompts = zip(*map(model_and_prompt, names), strict=True)
    rows = rows.assign(name=names, kind=kinds, model=models, prompt=prompts)
    return rows.assign(system=shown, label=shown + remarks, rank=rows.index + 1)


def _shown_rows(rows: pd.DataFrame, report: Report, measure: str) -> pd.DataFrame:
    """Return the chosen systems, with the baseline that is the best on this measure."""
    best = rows.loc[rows["floor"]].set_index("name")[measure].idxmax()
    return rows[rows["name"].isin([*_chosen(rows["name"], report), best])]


def _chosen(systems: pd.Series, report: Report) -> set[str]:
    """Return the systems that the config chooses, or all if it chooses none of these."""
    return {*systems}.intersection(report.systems or []) or {*systems}


def _of_containment(tables: Tables, subject: str, report: Report) -> Figure:
    """Draw one of the two charts on CONTAINS systems."""
    chosen = _chosen(tables["chunks"]["system"], report)
    scores, distance, chunks, tuning = (
        table.assign(system=shown_names(table, report))[table["system"].isin(chosen)]
        for table in map(tables.__getitem__, CONTAINMENT_TABLES)
    )
    if subject == "chunk-size":
        return plot_chunk_size(scores, chunks, tuning)
    baseline = select(tables, system=NEAREST_TIME)["containment_distance"]
    label = f"{report.display(NEAREST_TIME)} (baseline)"
    return plot_link_distance(distance, baseline, label)
