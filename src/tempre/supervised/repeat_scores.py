"""The scores of a trained system's seeds, and of the points on its learning curve."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from tempre.core.documents import Document
from tempre.core.tables import in_set, within
from tempre.evaluation.end_to_end import score_spans
from tempre.evaluation.scores import align, scores

MEASURES = ("precision", "recall", "f1", "macro_f1")


def of_pairs(
    predictions: pd.DataFrame, gold: pd.DataFrame, asked: pd.DataFrame, pair_sets: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Yield the precision, recall and F1 of the predictions on each named set of pairs."""
    for name in pair_sets:
        found = scores(align(gold, within(predictions, in_set(asked, name))))
        yield {"pairs": name} | {measure: found[measure] for measure in MEASURES}


def of_mentions(found: Sequence[Document], gold: Sequence[Document]) -> Iterator[dict[str, Any]]:
    """Yield one row with the precision, recall and F1 of the mentions that a tagger found."""
    spans = score_spans(gold, found)
    yield {measure: spans[measure] for measure in MEASURES if measure in spans}
