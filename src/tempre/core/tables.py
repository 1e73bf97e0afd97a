"""The Parquet tables that pass between rules, and text in the cells of CSV files."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tempre.core.relations import Relation, Scheme
from tempre.errors import TempreError
from tempre.util.files import replacing

FORMAT = b"1"
PAIR = ["document", "source", "target"]
PROBABILITIES = {relation: f"p_{relation}" for relation in Relation}
P_VAGUE = "vague_probability"
"""The probability that a system gives to answering with no relation."""
ANSWERS = {relation: f"answer_{relation}" for relation in Relation}
JOINED = "relations_from_both_directions"
"""The column of the relations that a pair gets when the turned pair's answers count too."""
SPANS = ["source_span", "target_span"]
OFFSETS = ["source_start", "source_end", "target_start", "target_end"]
INTERVALS = ["source_begin", "source_finish", "target_begin", "target_finish"]

FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?$)'*[=+\-@]")
"""Matches a cell that a spreadsheet would run as a formula.

Such a cell is written with a leading apostrophe, which is removed on reading.
"""

NAMES = pa.list_(pa.string())

# Stated, because a column of empty lists or of missing values shows no type.
_TYPES = {
    **dict.fromkeys(
        [*PAIR, *SPANS, *ANSWERS.values(), "relation", "solver", "status", "scheme"], pa.string()
    ),
    **dict.fromkeys(["kind", "mentions_from", "classifier"], pa.string()),
    **dict.fromkeys(["relations", JOINED, "labels", "sets"], NAMES),
    **dict.fromkeys(
        [*PROBABILITIES.values(), P_VAGUE, "objective", "gap", "seconds"], pa.float64()
    ),
    **dict.fromkeys([*INTERVALS, "distance", "seed", "pairs", "order"], pa.int64()),
    **dict.fromkeys(["in_text_order", "is_coarse", "has_vague"], pa.bool_()),
}


def as_text(cell: str) -> str:
    """Escape a CSV cell with an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def prediction_table(rows: pd.DataFrame | Iterable[Mapping[str, object]]) -> pd.DataFrame:
    """Build a table of predictions with all the standard columns, sorted by pair.

    Answers and probabilities stay empty where a system gives none.
    """
    columns = [*PAIR, "relations", *PROBABILITIES.values(), *ANSWERS.values(), P_VAGUE]
    if isinstance(rows, pd.DataFrame) and JOINED in rows:
        columns.append(JOINED)
    table = pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else list(rows), columns=columns)
    return table.astype(dict.fromkeys(ANSWERS.values(), "str")).sort_values(PAIR, ignore_index=True)


def map_lists(
    function: Callable[[tuple[Any, ...]], object], column: pd.Series, dtype: type = object
) -> NDArray[Any]:
    """Apply a function to each list in a column, and only once to a list that many rows share."""
    cells = column.to_numpy(object)
    numbers, distinct = pd.factorize(np.fromiter(map(id, cells.tolist()), np.intp, len(cells)))
    results = map(function, map(tuple, cells[_a_row_for_each(numbers, len(distinct))]))
    return np.fromiter(results, dtype, len(distinct))[numbers]


def find_pairs(
    pairs: pd.DataFrame, table: pd.DataFrame, on: Sequence[str] = PAIR
) -> NDArray[np.intp]:
    """Return the position of each pair's row in the table, or -1 where it has none."""
    if all(pairs[name].array.equals(table[name].array) for name in on):
        return np.arange(len(pairs))
    keys = np.zeros(len(table) + len(pairs), np.int64)
    for name in on:
        numbers, distinct = pd.factorize(pd.concat([table[name], pairs[name]]))
        keys = keys * len(distinct) + numbers
    numbers, distinct_keys = pd.factorize(keys)
    return _a_row_for_each(numbers[: len(table)], len(distinct_keys))[numbers[len(table) :]]


def _a_row_for_each(numbers: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Return a position of each number below `count`, or -1 for one that does not occur."""
    rows = np.full(count, -1)
    rows[numbers] = np.arange(len(numbers))
    return rows


def in_set(asked: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return the rows of the asked pairs that belong to the named pair set."""
    return asked[map_lists(lambda sets: name in sets, asked["sets"], bool)]


def scheme_of(pairs: pd.DataFrame) -> Scheme:
    """Return the scheme of a table of gold or asked pairs, or `intervals` if it states none."""
    is_stated = "scheme" in pairs and not pairs.empty
    scheme: Scheme = pairs["scheme"].iloc[0] if is_stated else "intervals"
    return scheme


def within(predictions: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the predictions for those pairs that are also in the table `pairs`."""
    return predictions[find_pairs(predictions, pairs) >= 0].reset_index(drop=True)


def write_table(
    table: pd.DataFrame, path: Path | str, about: Mapping[bytes, bytes] | None = None
) -> None:
    """Write a table atomically as Parquet, with fixed column types and `about` as metadata."""
    arrays = {name: pa.array(table[name], _TYPES[name], from_pandas=True) for name in table}
    with replacing(path) as partial:
        pq.write_table(
            pa.table(arrays, metadata={b"tempre_format": FORMAT, **(about or {})}), partial
        )


def read_relations(path: Path | str) -> pd.DataFrame:
    """Read only the pairs and their relations from a Parquet table."""
    return read_table(path, [*PAIR, "relations"])


def read_table(path: Path | str, columns: list[str] | None = None) -> pd.DataFrame:
    """Read a Parquet table that `write_table` made, and refuse a damaged one or another format."""
    try:
        with pq.ParquetFile(path) as file:  # `read_table` would first load all of pyarrow.dataset.
            table = file.read(columns, use_threads=False).select(columns or file.schema_arrow.names)
    except (pa.ArrowInvalid, KeyError):
        raise TempreError(f"{path} is damaged; delete it to have it made again") from None
    version = (table.schema.metadata or {}).get(b"tempre_format", FORMAT)
    if version != FORMAT:
        raise TempreError(f"{path} has table format {version.decode()}; upgrade tempre")
    return to_frame(table)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Convert an Arrow table to pandas, with one shared array for equal lists of names."""
    shared = {}
    for place, column in enumerate(table.columns):
        if column.type == NAMES and not (joined := pc.binary_join(column, "\0")).null_count:
            encoded = joined.combine_chunks().dictionary_encode()
            numbers = encoded.indices.to_numpy()
            rows = _a_row_for_each(numbers, len(encoded.dictionary))
            shared[place] = column.take(rows).to_numpy()[numbers]
            table = table.set_column(place, table.field(place).name, pa.nulls(len(table)))
    frame: pd.DataFrame = table.to_pandas(ignore_metadata=True)
    for place, lists in shared.items():
        frame.isetitem(place, lists)
    return frame
