"""A system's predictions with their provenance, in one Parquet file without a note's text."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from tempre.core.tables import PAIR, read_table, write_table
from tempre.errors import TempreError
from tempre.util.validation import Lenient

FORMAT = 1
KEY = b"tempre_export"
OTHER_NOTES = "exported from other notes, or from another version of them"
NOT_ASKED = "pairs that its run did not ask, which count as unanswered"
TURNED = "pairs that its run asked the other way round, by another 'orientation'"


class Provenance(Lenient):
    """Only these fields leave with an export, and only these are taken from one."""

    backend: str | None = None
    model: str | None = None
    revision: str | None = None
    served_as: str | None = None
    served_models: str | None = None
    template_date: str | None = None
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
    adapter: str | None = None
    quantization: str | None = None
    samples: int | None = None
    thinking_budget: int | None = None
    thinking_tokens: int | None = None
    thinking_per_pair: float | None = None
    cached_share: float | None = None
    batched: int | None = None
    tokens_per_pair: float | None = None
    computed_per_pair: float | None = None


class Answers(Lenient):
    yes: int
    no: int
    uncertain: int
    unparsed: int
    failed: int
    replies: int
    cut_off: int
    prompt_too_long: int
    refused: int
    empty: int
    asked_again: int | None = None
    left_out: int | None = None


class Record(Lenient):
    provenance: Provenance
    answers: Answers


def export(predictions: pd.DataFrame, record: dict[str, Any], path: Path | str) -> None:
    stored = {"format": FORMAT} | Record(**record).model_dump()
    write_table(predictions, path, {KEY: json.dumps(stored).encode()})


def record_of(path: Path) -> Record | None:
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
        return Record.model_validate(record)
    except (ValueError, KeyError, TypeError, ValidationError):
        raise TempreError(f"{path}: its provenance is damaged; export it again") from None


def misfits(path: Path, record: Record, asked: pd.DataFrame, corpus: str) -> dict[str, int]:
    """Where the run behind an export was set another task than this one."""
    theirs, ours = map(pd.MultiIndex.from_frame, (read_table(path, PAIR), asked[PAIR]))
    others = ours[~ours.isin(theirs)]
    turned = int(others.swaplevel().isin(theirs).sum())
    counts = {
        OTHER_NOTES: int(record.provenance.corpus_digest != corpus),
        NOT_ASKED: len(others) - turned,
        TURNED: turned,
    }
    return {reason: count for reason, count in counts.items() if count}
