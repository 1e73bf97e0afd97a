"""The rankings of a report as plain text, with the warnings that belong to them."""

from collections.abc import Iterator
from textwrap import fill
from typing import Any

import pandas as pd

from tempre.config.reserved_names import DICTIONARY, NEAREST_TIME
from tempre.core.system_names import with_coverage
from tempre.report.row_selection import PAIR_SET_TITLES, Tables, by_pair_set, ranking, select
from tempre.report.score_warnings import warnings
from tempre.util.terminal import aligned

HEADER = ["system", "", "F1", "95% interval"]
WIDTH = 100


def summary(tables: Tables) -> str:
    """Return the rankings and the warnings of all datasets as plain text."""
    parts: list[str] = []
    for dataset in tables["corpora"]["dataset"]:
        parts += _parts(dataset, tables)
    return "\n\n".join(parts)


def _parts(dataset: str, tables: Tables) -> Iterator[str]:
    """Yield a text table for each of a dataset's rankings, and then its warnings."""
    own = select(tables, dataset=dataset)
    for pairs, of_pair_set in by_pair_set(own).items():
        rows = ranking(of_pair_set).to_dict("records")
        lines = [_line(row, row["floor"], row["trained"]) for row in rows]
        yield f"{dataset}, {PAIR_SET_TITLES[pairs]}\n{aligned([HEADER, *lines], names=2)}"
    if len(own["training"]):
        links = own["containment"].query("seeds.notna() or system == @NEAREST_TIME")
        rows = links.sort_values("f1", ascending=False, kind="stable").to_dict("records")
        lines = [_line(row, row["system"] == NEAREST_TIME, is_trained=True) for row in rows]
        yield f"{dataset}, CONTAINS links\n{aligned([HEADER, *lines], names=2)}"
    if rows := own["mentions"].sort_values("f1", ascending=False, kind="stable").to_dict("records"):
        lines = [_line(row, row["system"] == DICTIONARY, is_trained=True) for row in rows]
        yield f"{dataset}, spans of events and times\n{aligned([HEADER, *lines], names=2)}"
    found = [
        fill(each, WIDTH, initial_indent="! ", subsequent_indent="  ", break_on_hyphens=False)
        for each in warnings(own)
    ]
    if found:
        yield "\n".join(found)


def _line(row: dict[Any, Any], is_baseline: bool, is_trained: bool) -> list[str]:
    """Return the cells of one system's line in a ranking."""
    kind = "baseline" if is_baseline else "trained" if is_trained else ""
    interval = "–" if pd.isna(row["f1_low"]) else f"{row['f1_low']:.3f}–{row['f1_high']:.3f}"
    return [with_coverage(row["system"], row.get("covers")), kind, f"{row['f1']:.3f}", interval]
