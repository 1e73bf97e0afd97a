"""The report's CSV files on taggers. `docs/outputs.md` describes their columns."""

from collections.abc import Sequence

import pandas as pd

from tempre.config.reserved_names import DICTIONARY
from tempre.report.tables.relations import NOTE_COUNTS, ORIGIN, Record, text_table

SCORES = ["precision", "recall", "f1", "f1_low", "f1_high", "found", "gold"]
MENTION_COLUMNS = [
    *["dataset", "system", *SCORES, "overlap_f1", "model", "revision", "seeds"],
    *["chunk_size", "rate", "decay", "epochs", "dev_f1", *ORIGIN],
    *["train_seconds", "predict_seconds", "hardware", "dtype", "packages"],
]
END_TO_END_COLUMNS = ["dataset", "mentions_from", "system", "variant", *SCORES]


def gather(taggers: Sequence[Record]) -> dict[str, pd.DataFrame]:
    """Build the CSV tables on taggers, and on the relations between their mentions.

    Each tagger's record also has a dictionary's score, and the results on gold mentions.

    The dictionaries differ where the taggers learn from different notes. The best is shown.
    """
    own = [each | each["spans"] for each in taggers]
    baselines = {
        each["dataset"]: {"dataset": each["dataset"], "system": DICTIONARY} | each[DICTIONARY]
        for each in sorted(taggers, key=lambda each: each[DICTIONARY]["f1"])
    }
    mentions = text_table([*own, *baselines.values()], MENTION_COLUMNS)
    orderings = []
    for each in taggers:
        orderings += [{"dataset": each["dataset"]} | row for row in each["ordered"]]
    end_to_end = text_table(orderings, END_TO_END_COLUMNS)
    whole = ["seeds", "chunk_size", "epochs", *NOTE_COUNTS]
    return {
        "mentions": mentions.astype(dict.fromkeys(whole, "Int64")),
        "end_to_end": end_to_end.drop_duplicates(END_TO_END_COLUMNS[:4], keep="last"),
    }
