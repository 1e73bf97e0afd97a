"""The report's CSV files. `docs/outputs.md` describes their columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.backends.base import TOO_LONG
from tempre.zeroshot.answers import Answer

Record = dict[str, Any]

KEYS = ["dataset", "pairs", "system", "variant"]
ANSWER_COLUMNS = ["dataset", "system", *(a.value for a in Answer), "replies", "cut_off", TOO_LONG]


def gather(
    scores: Sequence[Record], answers: Sequence[Record], corpora: Sequence[Record]
) -> dict[str, pd.DataFrame]:
    return {
        "scores": pd.DataFrame(_keys(each) | each["scores"] for each in scores),
        "consistency": pd.DataFrame(_keys(each) | each["consistency"] for each in scores),
        "distance": pd.DataFrame(_keys(each) | bin for each in scores for bin in each["distance"]),
        "answers": pd.DataFrame(answers, columns=ANSWER_COLUMNS),
        "corpora": pd.DataFrame(map(_corpus_row, corpora)),
    }


def read_csv(path: Path | str) -> pd.DataFrame:
    """A dataset may be called `2012` or `NA`, so names are read as text."""
    names = dict.fromkeys(["dataset", "system"], "str")
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def _keys(record: Record) -> Record:
    return {key: record[key] for key in KEYS}


def _corpus_row(summary: Record) -> Record:
    counts = {key: value for key, value in summary.items() if not isinstance(value, dict)}
    dropped = "; ".join(f"{reason}: {count}" for reason, count in summary["dropped"].items())
    return {**counts, **summary["labels"], "dropped": dropped or "nothing"}
