"""A file of predictions as a system of the benchmark."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tempre.config import Dataset
from tempre.documents import Document
from tempre.interchange.formats import read_predictions
from tempre.interchange.matching import UNKNOWN
from tempre.pairs.asked import Asked
from tempre.pairs.table import asked_table
from tempre.relations import READINGS
from tempre.tables import PAIR, prediction_table

log = logging.getLogger(__name__)


def import_system(
    path: Path, dataset: Dataset, documents: Sequence[Document], asked: Asked
) -> tuple[pd.DataFrame, dict[str, object]]:
    """Its predictions for the asked pairs, like any system's, and counts for the report."""
    matching = read_predictions(path, documents, dataset, log.warning)
    for message in matching.messages():
        log.warning("%s", message)
    said = matching.table()
    kept = onto(asked_table(asked), said)
    said = said[said["source"].str[0].ne(UNKNOWN) & said["target"].str[0].ne(UNKNOWN)]
    given, answered = (int((each["relations"].map(len) > 0).sum()) for each in (said, kept))
    counts = {"pairs": len(kept), "predicted": answered, "outside": given - answered}
    return prediction_table(kept), {**counts, "unmatched": matching.faults}


def onto(pairs: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """`pairs` with what was said of each, which was given in text order, or with no relation."""
    turned = said.rename(columns={"source": "target", "target": "source"})
    either = pd.concat([said, turned])[[*PAIR, "relations"]]
    found = pairs.drop(columns="relations", errors="ignore").merge(either, how="left", on=PAIR)
    relations = [
        []
        if isinstance(names, float)
        else names
        if is_kept
        else [READINGS[n].inverse for n in names]
        for names, is_kept in zip(found["relations"], found["in_text_order"], strict=True)
    ]
    return found.assign(relations=pd.Series(relations, dtype=object))
