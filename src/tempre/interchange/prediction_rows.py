"""The columns of anyone's predictions, which have a row for each predicted relation."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import repeat, starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tempre.core.tables import ANSWERS, INTERVALS, JOINED, OFFSETS, P_VAGUE, PAIR, PROBABILITIES
from tempre.errors import TempreError
from tempre.pairs.context import DESCRIPTIONS

REQUIRED = [*PAIR, "relation"]
COLUMNS = [*REQUIRED, "score", "source_words", "target_words"]
OWN_COLUMNS = {
    *[*COLUMNS, *DESCRIPTIONS, *INTERVALS, *OFFSETS],
    *[*ANSWERS.values(), *PROBABILITIES.values(), P_VAGUE, JOINED],
}
"""The columns that are read, and those that tempre itself writes beside them."""

LARGEST_SCORE = 1e100

Records = pd.DataFrame | Iterable[Mapping[str, Any]]


class PredictionRow(NamedTuple):
    """One row of a file of predictions as text, with its place for messages."""

    place: str
    document: str
    source: str
    target: str
    relation: str
    score: str = ""
    source_words: str = ""
    target_words: str = ""


def find_columns(
    header: Sequence[str], place: str, notify: Callable[[str], None]
) -> dict[str, int]:
    """Return the position of each known column in a header, or refuse one that lacks any."""
    names = [name.strip().lower() for name in header]
    if "relation" not in names:
        names = ["relation" if name == "relations" else name for name in names]
    if missing := [name for name in REQUIRED if name not in names]:
        has_only_gold = "relation" in missing and "gold" in names
        hint = "; 'gold' holds the corpus's labels, and is never read as a prediction"
        raise TempreError(
            f"{place}: no column {' or '.join(map(repr, missing))}; "
            f"the columns are {', '.join(REQUIRED)} and an optional score{hint * has_only_gold}"
        )
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise TempreError(f"{place}: the column '{repeated[0]}' is there twice; delete one")
    if unread := [
        repr(header[n]) if name else f"number {n + 1}"
        for n, name in enumerate(names)
        if name not in OWN_COLUMNS
    ]:
        notify(f"{place}: columns that are not read: {', '.join(unread)}")
    return {name: names.index(name) for name in COLUMNS if name in names}


def column_of_key(key: str) -> str:
    """Return the name of the column that a key of a JSON object stands for."""
    name = key.strip().lower()
    return "relation" if name == "relations" else name


def from_records(
    records: Records, name: str, notify: Callable[[str], None]
) -> Iterator[PredictionRow]:
    """Yield the rows of predictions that are given as a DataFrame or as dicts.

    The ids may also be levels of a frame's index.
    """
    table = _as_frame(records, name)
    if table.index.is_unique and pd.api.types.is_integer_dtype(table.index):
        places = (f"{name}, row {label}" for label in table.index)
    else:  # Other labels may repeat, or hold words of a note.
        places = (f"{name}, row at position {number}" for number in range(len(table)))
    if levels := [level for level in PAIR if level in table.index.names and level not in table]:
        table = table.reset_index(levels)
    if len(table):
        yield from from_table(table, name, places, notify)


def _as_frame(records: Records, name: str) -> pd.DataFrame:
    """Return a DataFrame as it is, or build one from a dict for each row."""
    if isinstance(records, pd.DataFrame):
        return records
    try:
        return pd.DataFrame([{**record} for record in records], dtype=object)
    except TypeError as error:
        raise TempreError(f"{name}: give a DataFrame, or a dict for each row") from error


def from_table(
    table: pd.DataFrame, name: str, places: Iterable[str], notify: Callable[[str], None]
) -> Iterator[PredictionRow]:
    """Yield each row of a DataFrame of predictions as text, with its place."""
    columns = find_columns(list(map(str, table.columns)), name, notify)
    texts = [
        _texts(table.iloc[:, columns[name]]) if name in columns else repeat("", len(table))
        for name in COLUMNS
    ]
    yield from starmap(PredictionRow, zip(places, *texts, strict=True))


def _texts(column: pd.Series) -> Iterator[str]:
    """Return the cells as text. In a column of strings, equal cells share one object."""
    if isinstance(column.dtype, pd.StringDtype):
        numbers, distinct = pd.factorize(column)
        return iter(np.array([*map(_as_text, distinct.tolist()), ""], object)[numbers])
    return map(_as_text, column.astype(object).where(column.notna(), "").tolist())


def _as_text(cell: object) -> str:
    """Return a cell as text, with the items of a list joined by commas.

    One empty cell makes pandas read a column of ids as floats, and 2.0 is then mention 2.
    """
    if isinstance(cell, str):
        return str(cell).strip()
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return ", ".join(map(str, cell)) or "none"
    if isinstance(cell, set | frozenset):
        return ", ".join(sorted(map(str, cell))) or "none"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def check_ids(row: PredictionRow) -> None:
    """Refuse a row whose document, source or target is empty."""
    if not (row.document and row.source and row.target):
        raise TempreError(
            f"{row.place}: the {PAIR[row[1:].index('')]} is empty; give its id in every row"
        )


def read_score(row: PredictionRow, least: float = 0) -> float:
    """Return the number in the row's `score`, which may have a decimal comma or a percent sign."""
    text = row.score
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise TempreError(
            f"{row.place}: the comma in the score '{text}' could mark decimals or thousands; "
            "write it with a point, or without the comma"
        )
    if not text:
        raise TempreError(
            f"{row.place}: no score, though other relations have one; "
            "give a score for all of them or for none"
        )
    score = math.nan
    with suppress(ValueError):
        score = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    if not least <= score <= LARGEST_SCORE:
        number = "a number from 0 up" if least == 0 else "a number"
        # Only a number is quoted, since a shifted column can hold words of a note.
        quoted = f" '{text}'" if re.fullmatch(r"(?i)[-+\d.,e%]{1,32}|nan|-?inf", text) else ""
        raise TempreError(f"{row.place}: the score{quoted} is not {number}, such as a probability")
    return score
