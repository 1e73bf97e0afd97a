"""A file of predictions as a system of the benchmark."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.core.relations import READINGS
from tempre.core.tables import PAIR, prediction_table
from tempre.interchange.exports import misfits, record_of
from tempre.interchange.mention_matching import UNKNOWN
from tempre.interchange.prediction_files import read_predictions

log = logging.getLogger(__name__)


def import_system(
    path: Path,
    dataset: Dataset,
    documents: Sequence[Document],
    asked: pd.DataFrame,
    corpus: str,
    base: Path = Path(),
) -> tuple[pd.DataFrame, dict[str, object]]:
    """Its predictions for the asked pairs, like any system's, and counts for the report.

    `corpus` is the digest of the documents, to be compared with an export's. The dataset's
    paths start at `base`.
    """
    matching = read_predictions(path, documents, dataset, log.warning, base)
    said = matching.table()
    kept = onto(asked, said)
    said = said[said["source"].str[0].ne(UNKNOWN) & said["target"].str[0].ne(UNKNOWN)]
    given, answered = (int((each["relations"].map(len) > 0).sum()) for each in (said, kept))
    counts = {"pairs": len(kept), "predicted": answered, "outside": given - answered}
    faults, stated = dict(matching.faults), {}
    if record := record_of(path):
        faults |= misfits(path, record, asked, corpus)
        stated = record.model_dump()
    return prediction_table(kept), {**counts, "unmatched": faults, **stated}


def onto(pairs: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """`pairs` with what was said of each, which was given in text order, or with no relation."""
    turned = said.rename(columns={"source": "target", "target": "source"})
    either = pd.concat([said, turned])[[*PAIR, "relations"]]
    found = pairs.drop(columns="relations", errors="ignore").merge(either, how="left", on=PAIR)
    said_of_each: Iterable[list[str]] = (
        [] if isinstance(names, float) else names for names in found["relations"]
    )
    relations = [
        names if in_text_order else [READINGS[name].inverse for name in names]
        for names, in_text_order in zip(said_of_each, found["in_text_order"], strict=True)
    ]
    return found.assign(relations=pd.Series(relations, dtype=object))
