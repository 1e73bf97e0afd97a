"""Importing a file of predictions as a system of the benchmark."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.core.relations import READINGS, Relation
from tempre.core.tables import (
    P_VAGUE,
    PAIR,
    PROBABILITIES,
    find_pairs,
    in_set,
    map_lists,
    prediction_table,
    read_table,
    within,
)
from tempre.interchange.exports import misfits, record_of
from tempre.interchange.mention_matching import UNKNOWN, Matching
from tempre.interchange.prediction_files import read_predictions
from tempre.interchange.prediction_rows import from_table
from tempre.pairs.tables import gold_table

log = logging.getLogger(__name__)

_NONE = np.fromiter([[]], object)
"""An array that holds an empty list. Position -1 finds it at the end of another."""


def import_system(
    path: Path,
    dataset: Dataset,
    documents: Sequence[Document],
    asked: pd.DataFrame,
    corpus: str,
    keys: Mapping[str, str],
    base: Path = Path(),
) -> tuple[pd.DataFrame, dict[str, object]]:
    """Return a file's predictions for the asked pairs, and counts of what fits for the report.

    A document that the file does not name gets no rows, so that neither the fallback nor
    enforcement makes up answers for it.

    `corpus` is the digest of the documents, to be compared with an export's. `keys` name the
    dataset and the system. The dataset's paths start at `base`.
    """
    if record := record_of(path):
        exported = record.with_ids_of(documents, read_table(path))
        matching = _match_table(exported[[*PAIR, "relations"]], path, documents, dataset)
    else:
        matching = read_predictions(path, documents, dataset, log.warning, base, dataset.is_public)
    said = matching.table()
    for name in dataset.pairs:
        matching.keep_covered(in_set(asked, name), f"{path}, on the pair set '{name}'")
    kept = onto(matching.keep_covered(asked, str(path)), said)
    said = said[said["source"].str[0].ne(UNKNOWN) & said["target"].str[0].ne(UNKNOWN)]
    given = count_predicted(said)
    answered = count_predicted(kept)
    counts = {"pairs": len(asked), "predicted": answered, "outside": given - answered}
    counts["outside_gold"] = given - count_predicted(onto(gold_table(documents), said))
    faults = dict(matching.faults)
    predictions, stated = prediction_table(_with_scores(kept, matching)), {}
    if record:
        faults |= record.count_other_notes(documents, corpus)
        faults |= misfits(exported, kept)
        stated = record.stated(keys, is_the_same_task=not faults)
        # These rows also have the answers and the probabilities, which enforcement can weigh.
        as_exported = prediction_table(within(exported, asked))
        predictions = prediction_table(pd.concat([as_exported, predictions]).drop_duplicates(PAIR))
    about = {"covers": matching.coverage(asked), "unmatched": faults, "stated": stated}
    return predictions, {**keys, **counts, **about}


def _with_scores(table: pd.DataFrame, matching: Matching) -> pd.DataFrame:
    """Add the file's scores to a table of pairs as probabilities, if it gives any."""
    if not matching.scores:
        return table
    scores = [
        matching.scores[id].of(source, target) for id, source, target in table[PAIR].to_numpy()
    ]
    names: dict[Relation | None, str] = {None: P_VAGUE}
    names |= PROBABILITIES.items()
    given = pd.DataFrame([[own.get(key) for key in names] for own in scores], table.index)
    return table.join(given.set_axis([*names.values()], axis="columns").astype(float))


def _match_table(
    table: pd.DataFrame, path: Path, documents: Sequence[Document], dataset: Dataset
) -> Matching:
    """Match the rows of an export to the corpus's notes and mentions."""
    matching = Matching(documents, dataset)
    places = (f"{path}, row {number + 1}" for number in range(len(table)))
    for row in from_table(table, str(path), places, log.warning):
        matching.add_row(row)
    matching.conclude(str(path), log.warning)
    return matching


def onto(pairs: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """Return `pairs` with each one's predicted relations from `said`, in its own direction.

    `said` has its pairs in text order. A pair that it lacks gets no relation.
    """
    turned = said.rename(columns={"source": "target", "target": "source"})
    rows = np.maximum(find_pairs(pairs, said), find_pairs(pairs, turned))
    choices = (np.append(map_lists(each, said["relations"]), _NONE) for each in (list, _inverses))
    relations = np.where(pairs["in_text_order"], *(lists[rows] for lists in choices))
    found = pairs.drop(columns="relations", errors="ignore").reset_index(drop=True)
    return found.assign(relations=relations)


def _inverses(names: Sequence[str]) -> list[str]:
    """Return the inverse of each named relation."""
    return [READINGS[name].inverse for name in names]


def count_predicted(table: pd.DataFrame) -> int:
    """Count the rows that have at least one relation."""
    return int(map_lists(bool, table["relations"], bool).sum())
