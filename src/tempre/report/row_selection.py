"""The rows of the report's tables that a figure, a warning or a printed table shows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tempre.config.report import Report
from tempre.config.reserved_names import NEAREST_TIME

Tables = Mapping[str, pd.DataFrame]
Row = dict[Any, Any]

COMPARED_WITH_RAW = ["f1", "uniqueness", "transitivity", "timelines"]
KEYS = ["dataset", "pairs", "system", "variant"]
ROW = [*KEYS, "covers"]
PAIR_SET_TITLES = {"gold": "gold pairs", "candidates": "candidate pairs", "listed": "listed pairs"}


def select(tables: Tables, **values: str) -> dict[str, pd.DataFrame]:
    """Keep the rows with these column values, in each table that has those columns."""
    selected = dict(tables)
    for name, table in tables.items():
        if values.keys() <= {*table} and len(table):
            matches = [table[column].to_numpy() == value for column, value in values.items()]
            selected[name] = table[np.all(matches, axis=0)]
    return selected


def shown_names(table: pd.DataFrame, report: Report) -> pd.Series:
    """Return the display names, with the number of notes where a file covers only some."""
    covers = table.get("covers", [None] * len(table))
    return pd.Series(map(report.display, table["system"], covers), table.index, "str")


def by_pair_set(tables: Tables) -> dict[str, Tables]:
    """Split the tables of one dataset. In `corpora`, the column `pairs` is a count, and stays."""
    whole = {"corpora": tables["corpora"]}
    return {name: select(tables, pairs=name) | whole for name in tables["scores"]["pairs"].unique()}


def ranking(tables: Tables) -> pd.DataFrame:
    """Rank the systems' own answers on one pair set by F1, and add two of their tests.

    As in `scores.csv`, the column `floor` marks a baseline. `p_baseline` tests against the best.
    """
    rows = tables["scores"].query("variant == 'raw'").merge(tables["consistency"], on=ROW)
    rows = rows.sort_values("f1", ascending=False, kind="stable", ignore_index=True)
    systems, tests = rows["system"], between_systems(tables)
    best_baseline, first = systems[rows["floor"]].iloc[0], systems.iloc[0]
    return rows.assign(
        p_baseline=systems.map(against(tests, best_baseline)),
        p_first=systems.map(against(tests, first)),
    )


def between_systems(tables: Tables, name: str = "comparisons") -> pd.DataFrame:
    """Return the tests of the systems' own answers against the baselines and each other."""
    return tables[name].query("family in ['baselines', 'systems']")


def planned_comparisons(tables: Tables) -> pd.DataFrame:
    """Return the tests that the config names, with the F1 of both sides."""
    scores = tables["scores"][[*KEYS, "f1"]]
    others = scores.set_axis([*KEYS[:2], "other", "other_variant", "other_f1"], axis="columns")
    return tables["comparisons"].query("family == 'planned'").merge(scores).merge(others)


def planned_on_links(tables: Tables) -> pd.DataFrame:
    """Return the planned comparisons of CONTAINS systems, in the same form as those on pairs."""
    tests = tables["containment_comparisons"].query("family == 'planned'")
    f1 = tables["containment"].set_index("system")["f1"]
    scores = {"f1": tests["system"].map(f1), "other_f1": tests["other"].map(f1)}
    return tests.assign(
        **scores, variant="raw", other_variant="raw", covers=None, other_covers=None
    )


def all_variants(tables: Tables) -> pd.DataFrame:
    """Return the scores and the consistency of every variant on one pair set.

    `p_raw` tests it against its system's own answers.
    """
    tests = tables["comparisons"].query("family == 'variants'")
    rows = tables["scores"].merge(tables["consistency"], on=ROW)
    return rows.merge(tests[KEYS].assign(p_raw=tests["p_holm"]), "left", KEYS)


def with_raw_scores(variants: pd.DataFrame) -> pd.DataFrame:
    """Add the scores of each system's own answers to the rows of its variants.

    Every test of a variant is against these, also where enforcement starts from others.
    """
    raw = variants.query("variant == 'raw'")[["system", *COMPARED_WITH_RAW]]
    return variants.merge(raw, on="system", suffixes=("", "_raw"))


def containment_scores(tables: Tables) -> pd.DataFrame:
    """Return one dataset's CONTAINS scores, with each test against the baseline as `p_baseline`."""
    scores = tables["containment"]
    tests = against(between_systems(tables, "containment_comparisons"), NEAREST_TIME)
    return scores.assign(p_baseline=scores["system"].map(tests))


def against(tests: pd.DataFrame, system: str) -> dict[str, float]:
    """Return the corrected p of each other system's test against this one."""
    found = {}
    for one, other, p in tests[["system", "other", "p_holm"]].itertuples(index=False, name=None):
        if system in (one, other):
            found[other if one == system else one] = p
    return found
