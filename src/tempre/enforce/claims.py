"""Anyone's predictions, one row for each predicted relation, checked and merged into pairs."""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from tempre.config import Enforcement
from tempre.enforce.graph import Pairs
from tempre.errors import TempreError
from tempre.relations import Relation
from tempre.tables import INTERVALS, PAIR

REQUIRED = [*PAIR, "relation"]
COLUMNS = [*REQUIRED, "score"]
LARGEST_SCORE = 1e100


class Row(NamedTuple):
    place: str
    document: str
    source: str
    target: str
    relation: str
    score: str = ""


def find_columns(header: Sequence[str], place: str, notify: Callable[[str], None]) -> list[int]:
    """Where the fields of `Row` stand, with names in any letter case."""
    names = [name.strip().lower() for name in header]
    if missing := [name for name in REQUIRED if name not in names]:
        raise TempreError(
            f"{place}: no column {' or '.join(map(repr, missing))}; "
            f"the columns are {', '.join(REQUIRED)} and an optional score"
        )
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise TempreError(f"{place}: the column '{repeated[0]}' is there twice")
    if unread := [
        repr(header[n]) if name else f"number {n + 1}"
        for n, name in enumerate(names)
        if name not in (*COLUMNS, *INTERVALS)
    ]:
        notify(f"{place}: columns that are not read: {', '.join(unread)}")
    return [names.index(name) for name in COLUMNS if name in names]


def from_records(records: pd.DataFrame | Iterable[Mapping[str, Any]]) -> Iterator[Row]:
    if not isinstance(records, pd.DataFrame):
        try:
            records = pd.DataFrame([{**record} for record in records], dtype=object)
        except TypeError as error:
            raise TempreError("predictions: give a DataFrame, or a dict for each row") from error
    if len(records):
        header = list(map(str, records.columns))
        cells = records.iloc[:, find_columns(header, "predictions", warnings.warn)]
        for index, *row in cells.astype(object).where(cells.notna(), "").itertuples():
            yield Row(f"row {index}", *map(_as_text, row))


def _as_text(cell: object) -> str:
    """One empty cell makes pandas read a column of ids as floats, and 2.0 is then mention 2."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def gather(rows: Iterable[Row]) -> dict[str, Pairs]:
    """Each pair in the direction first given. A relation given twice keeps its higher score."""
    documents: dict[str, dict[tuple[str, str], dict[Relation, float]]] = defaultdict(dict)
    paper = Enforcement()
    scored: dict[bool, str] = {}
    for row in rows:
        _check_pair(row)
        pairs, pair = documents[row.document], (row.source, row.target)
        turned = pair[::-1] in pairs
        said = pairs.setdefault((row.target, row.source) if turned else pair, {})
        if relation := _relation(row):
            scored.setdefault(bool(row.score), row.place)
            if len(scored) > 1:
                raise TempreError(
                    f"{scored[False]}: no score, though other relations have one; "
                    "give a score for all of them or for none"
                )
            relation = relation.inverse if turned else relation
            score = _score(row) if row.score else paper.predicted_score
            said[relation] = max(score, said.get(relation, 0))

    unsaid = dict.fromkeys(Relation, 0.0 if True in scored else paper.other_score)
    return {
        name: {pair: unsaid | said for pair, said in pairs.items()}
        for name, pairs in documents.items()
    }


def _check_pair(row: Row) -> None:
    for name in PAIR:
        if not getattr(row, name):
            raise TempreError(f"{row.place}: the {name} is empty")
    if row.source == row.target:
        raise TempreError(f"{row.place}: the mention {row.source[:64]!r} is paired with itself")


def _relation(row: Row) -> Relation | None:
    name = re.sub(r"[\s-]+", "_", row.relation.lower())
    with suppress(ValueError):
        return Relation(name) if name else None
    hint = "; for overlap, give a row for each of the last three" if name == "overlap" else ""
    raise TempreError(
        f"{row.place}: unknown relation {row.relation[:64]!r}; "
        f"leave it empty for none, or choose from {', '.join(Relation)}{hint}"
    )


def _score(row: Row) -> float:
    text = row.score
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise TempreError(
            f"{row.place}: the comma in the score '{text}' could mark decimals or thousands; "
            "write it with a point, or without the comma"
        )
    score = math.nan
    with suppress(ValueError):
        score = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    if not 0 <= score <= LARGEST_SCORE:
        raise TempreError(
            f"{row.place}: the score {text[:64]!r} is not a number from 0 up, such as a probability"
        )
    return score
