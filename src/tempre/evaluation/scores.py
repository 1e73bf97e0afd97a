"""The paper's triple match, and two scores that saying Yes to everything cannot win."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import starmap

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tempre.core.relations import Label, Reading, Relation
from tempre.core.tables import PAIR, scheme_of
from tempre.evaluation.f1 import Array, f1, for_f1, measures
from tempre.evaluation.link_arrays import SETS, as_mask, masks_for, masks_of

Labels = frozenset[str]
BINS = 10


def _coarse_mask(readings: Iterable[Reading]) -> int:
    """Return the bit mask of the coarse labels of these relations."""
    return as_mask(tuple(reading.coarse for reading in readings))


COARSE = np.array([_coarse_mask(readings) for readings in SETS])
NAMES = [Labels(map(str, readings)) for readings in SETS]


def align(gold: pd.DataFrame, predictions: pd.DataFrame, fine: bool = False) -> pd.DataFrame:
    """Return each gold pair with its `gold` and `predicted` labels, which are none if not asked.

    The sets are numbers, as in `link_arrays.py`. With `fine`, they hold the five relations.
    """
    sides = {"gold": masks_of(gold), "predicted": masks_for(gold, predictions)}
    labels = {side: masks if fine else COARSE[masks] for side, masks in sides.items()}
    return gold[[*PAIR, "distance"]].assign(**labels)


def count_together(*columns: ArrayLike) -> Counter[tuple[Labels, ...]]:
    """Count the rows that have each combination of sets in these columns."""
    shape = [len(SETS)] * len(columns)
    keys = np.ravel_multi_index([np.asarray(column) for column in columns], shape)
    distinct, counts = np.unique(keys, return_counts=True)
    sets = (map(NAMES.__getitem__, masks) for masks in np.unravel_index(distinct, shape))
    return Counter(dict(zip(zip(*sets, strict=True), counts.tolist(), strict=True)))


def has_five(gold: pd.DataFrame) -> bool:
    """Tell whether gold has overlaps, and always says which of the three kinds it means."""
    if scheme_of(gold) != "intervals" or ("is_coarse" in gold and gold["is_coarse"].any()):
        return False
    found = NAMES[np.bitwise_or.reduce(masks_of(gold))]
    return Label.OVERLAP not in found and bool(found - {Relation.BEFORE, Relation.AFTER})


def scores(aligned: pd.DataFrame) -> dict[str, float]:
    """Return precision, recall, F1, macro F1 and strict F1 of a table that `align` made."""
    return scores_of(count_together(aligned["gold"], aligned["predicted"]))


def scores_of(frequencies: Counter[tuple[Labels, ...]]) -> dict[str, float]:
    """Return the same scores from how often each set of gold labels meets each predicted set."""
    labels = sorted({label for gold, predicted in frequencies for label in gold | predicted})
    return Outcomes([*frequencies], labels).scores(np.array([[*frequencies.values()]], float))


def is_exact(gold: Labels, predicted: Labels) -> bool:
    """Tell whether exactly one label was predicted, and gold has it."""
    return len(predicted) == 1 and predicted <= gold


class Outcomes:
    """What each outcome, a pair's gold labels with its predicted ones, adds to each score.

    Its methods take frequencies with a column for each outcome, and a row for each document.
    """

    def __init__(self, outcomes: Sequence[tuple[Labels, ...]], labels: Sequence[str]) -> None:
        def table(count: Callable[[Labels, Labels], tuple[int, int, int]]) -> Array:
            return np.array([*starmap(count, outcomes)], float).reshape(-1, 3)

        def of_label(label: str) -> Array:
            return table(lambda gold, said: (label in gold & said, label in said, label in gold))

        self.triples = table(lambda gold, said: (len(gold & said), len(said), len(gold)))
        """The right, predicted and gold counts of each outcome in the paper's triple match."""
        self.by_label = {label: of_label(label) for label in labels}
        self._strict = table(lambda gold, said: (is_exact(gold, said), bool(said), bool(gold)))

    def counts(self, frequencies: Array) -> dict[str, Array]:
        """Return the counts from which `f1` computes F1, macro F1 and strict F1.

        The macro F1 is over the labels that occur.
        """
        triples = for_f1(frequencies @ self.triples)
        by_label = (for_f1(frequencies @ table) for table in self.by_label.values())
        macro = np.hstack([counts for counts in by_label if counts.any()] or [triples])
        return {"f1": triples, "macro_f1": macro, "strict_f1": for_f1(frequencies @ self._strict)}

    def scores(self, frequencies: Array) -> dict[str, float]:
        """Return precision, recall, F1, macro F1 and strict F1 over all documents."""
        totals = frequencies.sum(axis=0, keepdims=True)
        each_f1 = {name: f1(counts).item() for name, counts in self.counts(totals).items()}
        return measures(totals @ self.triples) | each_f1


def upper_edges(distances: NDArray[np.int64], bins: int) -> NDArray[np.int64]:
    """Return the largest distance of each bin, for bins of about equal size.

    Equal distances share a bin, so many ties give fewer bins.
    """
    last_of_each = -(-np.arange(1, bins + 1) * len(distances) // bins) - 1
    return np.unique(np.sort(distances)[last_of_each])


def by_distance(aligned: pd.DataFrame) -> list[dict[str, float]]:
    """Score the gold pairs in up to ten bins, by the characters between their mentions."""
    distances, gold, said = (aligned[name].to_numpy() for name in ("distance", "gold", "predicted"))
    edges = upper_edges(distances, BINS)
    bins, rows = np.searchsorted(edges, distances), []
    for number, edge in enumerate(edges):
        own = np.flatnonzero(bins == number)
        row = {"bin": number + 1, "min_distance": int(distances[own].min())}
        row |= {"max_distance": int(edge), "count": len(own)}
        rows.append(row | scores_of(count_together(gold[own], said[own])))
    return rows
