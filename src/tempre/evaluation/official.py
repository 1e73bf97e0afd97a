"""The challenges' own scores, each where gold allows it."""

import logging
from collections.abc import Iterable

import pandas as pd

from tempre.evaluation.awareness import Awareness
from tempre.evaluation.containment import Containment

MOST_MENTIONS = 5_000
"""Linked in one document. A closure takes time with their square."""

log = logging.getLogger(__name__)


class Official:
    def __init__(self, gold: pd.DataFrame, has_five: bool) -> None:
        self._measures: dict[str, Awareness | Containment] = {}
        if not _is_small(gold):
            return
        self._measures["awareness"] = Awareness(gold, False)
        if has_five:
            self._measures["five_awareness"] = Awareness(gold, True)
        if containment := Containment(gold):
            self._measures["contains"] = containment

    def scores(self, predictions: pd.DataFrame) -> dict[str, float]:
        """`predictions` also has the columns of a pair table."""
        if not (self._measures and _is_small(predictions)):
            log.warning("No official scores: a document links over %d mentions", MOST_MENTIONS)
            return {}
        return {
            f"{name}_{part}": value
            for name, measure in self._measures.items()
            for part, value in summed(measure.counts(predictions), name == "contains").items()
        }


def summed(
    counts: Iterable[tuple[int, int, int, int]], silence_is_precise: bool
) -> dict[str, float]:
    """anaforatools gives a system that predicts nothing a precision of 1."""
    right, predicted, found, gold = map(sum, zip((0, 0, 0, 0), *counts, strict=True))
    precision = right / predicted if predicted else float(silence_is_precise)
    recall = found / gold if gold else 0.0
    f1 = 2 * precision * recall / (precision + recall) if recall else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


def _is_small(table: pd.DataFrame) -> bool:
    ends = pd.concat(table.set_index("document")[end] for end in ("source", "target"))
    return not (ends.groupby("document").nunique() > MOST_MENTIONS).any()
