"""A system's predictions with their provenance, in one Parquet file without a note's text."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from tempre.errors import TempreError
from tempre.tables import write_table
from tempre.validation import Lenient

FORMAT = 1
KEY = b"tempre_export"
OTHER_NOTES = "exported from other notes, or from another version of them"


class Provenance(Lenient):
    """Only these fields leave with an export, and only these are taken from one."""

    backend: str | None = None
    model: str | None = None
    revision: str | None = None
    served_as: str | None = None
    dtype: str | None = None
    prompt_digest: str | None = None
    corpus_digest: str | None = None
    packages: str | None = None
    hardware: str | None = None
    began: str | None = None
    seed: int | None = None
    temperature: float | None = None
    seconds: float | None = None
    replies: int | None = None
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    reply_tokens: int | None = None
    cost: float | None = None


def export(predictions: pd.DataFrame, provenance: dict[str, Any], path: Path | str) -> None:
    record = {"format": FORMAT, "provenance": Provenance(**provenance).model_dump()}
    write_table(predictions, path, {KEY: json.dumps(record).encode()})


def provenance_of(path: Path) -> dict[str, Any] | None:
    """None for any other file of predictions."""
    try:
        stored = (pq.read_schema(path).metadata or {}).get(KEY)
    except (pa.ArrowException, OSError):
        return None
    if not stored:
        return None
    try:
        record = json.loads(stored)
        if record["format"] > FORMAT:
            raise TempreError(f"{path} has export format {record['format']}; upgrade tempre")
        return Provenance.model_validate(record["provenance"]).model_dump()
    except (ValueError, KeyError, TypeError, ValidationError):
        raise TempreError(f"{path}: its provenance is damaged; export it again") from None
