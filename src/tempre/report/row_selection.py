"""The rows of the report's tables that a figure, a warning or a printed table shows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

Tables = Mapping[str, pd.DataFrame]

KEYS = ["dataset", "pairs", "system", "variant"]


def select(tables: Tables, **values: str) -> dict[str, pd.DataFrame]:
    """The rows with these values, in each table that has their columns."""
    selected = dict(tables)
    for name, table in tables.items():
        if values.keys() <= {*table} and len(table):
            matches = [table[column].to_numpy() == value for column, value in values.items()]
            selected[name] = table[np.all(matches, axis=0)]
    return selected


def ranking(tables: Tables) -> pd.DataFrame:
    """The systems' own answers on one pair set, the best first, with two of their tests."""
    rows = tables["scores"].query("variant == 'raw'").merge(tables["consistency"], on=KEYS)
    rows = rows.sort_values("f1", ascending=False, kind="stable", ignore_index=True)
    systems, tests = rows["system"], tables["comparisons"].query("family == 'systems'")
    floor, first = systems[rows["floor"]].iloc[0], systems.iloc[0]
    return rows.assign(
        p_floor=systems.map(against(tests, floor)), p_first=systems.map(against(tests, first))
    )


def against(tests: pd.DataFrame, system: str) -> dict[str, float]:
    """The corrected p of each other system's difference from it."""
    rows = tests[["system", "other", "p_holm"]].itertuples(index=False, name=None)
    return {b if a == system else a: p for a, b, p in rows if system in (a, b)}
