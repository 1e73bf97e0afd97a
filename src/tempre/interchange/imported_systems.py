"""A file of predictions as a system of the benchmark."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.core.relations import READINGS
from tempre.core.tables import PAIR, prediction_table, read_table, within
from tempre.interchange.exports import OTHER_NOTES, misfits, record_of
from tempre.interchange.mention_matching import UNKNOWN, Matching
from tempre.interchange.prediction_files import read_predictions
from tempre.interchange.prediction_rows import from_table

log = logging.getLogger(__name__)


def import_system(
    path: Path,
    dataset: Dataset,
    documents: Sequence[Document],
    asked: pd.DataFrame,
    corpus: str,
    keys: Mapping[str, str],
    base: Path = Path(),
) -> tuple[pd.DataFrame, dict[str, object]]:
    """Its predictions for the asked pairs, like any system's, and counts for the report.

    `corpus` is the digest of the documents, to be compared with an export's. `keys` name the
    dataset and the system. The dataset's paths start at `base`.
    """
    if record := record_of(path):
        exported = record.with_ids_of(documents, read_table(path))
        matching = _match_table(exported[[*PAIR, "relations"]], path, documents, dataset)
    else:
        matching = read_predictions(path, documents, dataset, log.warning, base, dataset.is_public)
    said = matching.table()
    kept = onto(asked, said)
    said = said[said["source"].str[0].ne(UNKNOWN) & said["target"].str[0].ne(UNKNOWN)]
    given = _count_predicted(said)
    answered = _count_predicted(kept)
    counts = {"pairs": len(kept), "predicted": answered, "outside": given - answered}
    faults = dict(matching.faults)
    predictions, stated = prediction_table(kept), {}
    if record:
        faults |= {} if record.is_of(documents, corpus) else {OTHER_NOTES: 1}
        faults |= misfits(exported, asked)
        stated = record.stated(keys)
        # These rows also have the answers and the probabilities, which enforcement can weigh.
        as_exported = prediction_table(within(exported, asked))
        predictions = prediction_table(pd.concat([as_exported, predictions]).drop_duplicates(PAIR))
    return predictions, {**keys, **counts, "unmatched": faults, "stated": stated}


def _match_table(
    table: pd.DataFrame, path: Path, documents: Sequence[Document], dataset: Dataset
) -> Matching:
    matching = Matching(documents, dataset)
    places = (f"{path}, row {number + 1}" for number in range(len(table)))
    for row in from_table(table, str(path), places, log.warning):
        matching.add_row(row)
    matching.conclude(str(path), log.warning)
    return matching


def onto(pairs: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """`pairs` with what was said of each, which was given in text order, or with no relation."""
    turned = said.rename(columns={"source": "target", "target": "source"})
    either = pd.concat([said, turned])[[*PAIR, "relations"]]
    found = pairs.drop(columns="relations", errors="ignore").merge(either, how="left", on=PAIR)
    relations: list[list[str]] = []
    for names, in_text_order in zip(found["relations"], found["in_text_order"], strict=True):
        if isinstance(names, float):  # The merge leaves NaN where nothing was said.
            relations.append([])
        elif in_text_order:
            relations.append(names)
        else:
            relations.append([READINGS[name].inverse for name in names])
    return found.assign(relations=pd.Series(relations, dtype=object))


def _count_predicted(table: pd.DataFrame) -> int:
    return int((table["relations"].map(len) > 0).sum())
