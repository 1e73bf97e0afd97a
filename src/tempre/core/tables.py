"""The Parquet tables that pass between rules, and text in the cells of CSV files."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tempre.core.relations import Relation, Scheme
from tempre.errors import TempreError
from tempre.util.files import replacing

FORMAT = b"1"
PAIR = ["document", "source", "target"]
PROBABILITIES = {relation: f"p_{relation}" for relation in Relation}
P_VAGUE = "vague_probability"
"""The probability that a system gives to answering with no relation."""
ANSWERS = {relation: f"answer_{relation}" for relation in Relation}
SPANS = ["source_span", "target_span"]
INTERVALS = ["source_begin", "source_finish", "target_begin", "target_finish"]

FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?$)'*[=+\-@]")
"""What a spreadsheet would run. It is written behind an apostrophe, and read without."""

# Stated, because a column of empty lists or of missing values shows no type.
_TYPES = {
    **dict.fromkeys(
        [*PAIR, *SPANS, *ANSWERS.values(), "relation", "solver", "status", "scheme"], pa.string()
    ),
    **dict.fromkeys(["kind", "mentions_from", "classifier"], pa.string()),
    **dict.fromkeys(["relations", "labels", "sets"], pa.list_(pa.string())),
    **dict.fromkeys(
        [*PROBABILITIES.values(), P_VAGUE, "objective", "gap", "seconds"], pa.float64()
    ),
    **dict.fromkeys([*INTERVALS, "distance", "seed", "pairs", "order"], pa.int64()),
    **dict.fromkeys(["in_text_order", "is_coarse", "has_vague"], pa.bool_()),
}


def as_text(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def prediction_table(rows: pd.DataFrame | Iterable[Mapping[str, object]]) -> pd.DataFrame:
    """Answers and probabilities stay empty where a system gives none."""
    columns = [*PAIR, "relations", *PROBABILITIES.values(), *ANSWERS.values(), P_VAGUE]
    table = pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else list(rows), columns=columns)
    return table.astype(dict.fromkeys(ANSWERS.values(), "str")).sort_values(PAIR, ignore_index=True)


def in_set(asked: pd.DataFrame, name: str) -> pd.DataFrame:
    """The asked pairs that belong to one pair set."""
    return asked[[name in sets for sets in asked["sets"]]]


def scheme_of(pairs: pd.DataFrame) -> Scheme:
    """Of a table of gold or asked pairs. One without the column compares intervals."""
    is_stated = "scheme" in pairs and not pairs.empty
    scheme: Scheme = pairs["scheme"].iloc[0] if is_stated else "intervals"
    return scheme


def within(predictions: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    return predictions.merge(pairs[PAIR], on=PAIR)


def write_table(
    table: pd.DataFrame, path: Path | str, about: Mapping[bytes, bytes] | None = None
) -> None:
    arrays = {name: pa.array(table[name], _TYPES[name], from_pandas=True) for name in table}
    with replacing(path) as partial:
        pq.write_table(
            pa.table(arrays, metadata={b"tempre_format": FORMAT, **(about or {})}), partial
        )


def read_relations(path: Path | str) -> pd.DataFrame:
    return read_table(path, [*PAIR, "relations"])


def read_table(path: Path | str, columns: list[str] | None = None) -> pd.DataFrame:
    try:
        table = pq.read_table(path, columns=columns)
    except pa.ArrowInvalid:
        raise TempreError(f"{path} is damaged; delete it to have it made again") from None
    version = (table.schema.metadata or {}).get(b"tempre_format", FORMAT)
    if version != FORMAT:
        raise TempreError(f"{path} has table format {version.decode()}; upgrade tempre")
    frame: pd.DataFrame = table.to_pandas()
    return frame
