"""The paper's triple match, and two scores that saying Yes to everything cannot win."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tempre.core.relations import Label, Reading, Relation
from tempre.core.tables import PAIR, scheme_of
from tempre.evaluation.link_arrays import SETS, as_mask, masks_for, masks_of

Labels = frozenset[str]
Outcomes = Counter[tuple[Labels, ...]]
"""How often each set of gold labels meets each set of predicted ones."""


def _coarse_mask(readings: Iterable[Reading]) -> int:
    return as_mask(tuple(reading.coarse for reading in readings))


COARSE = np.array([_coarse_mask(readings) for readings in SETS])
NAMES = [Labels(map(str, readings)) for readings in SETS]


def align(gold: pd.DataFrame, predictions: pd.DataFrame, fine: bool = False) -> pd.DataFrame:
    """Each gold pair with its sets of `gold` and `predicted` labels, empty if it was not asked.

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
    """Whether gold always says which kind of overlap it means, and has some."""
    if scheme_of(gold) != "intervals" or ("is_coarse" in gold and gold["is_coarse"].any()):
        return False
    found = NAMES[np.bitwise_or.reduce(masks_of(gold))]
    return Label.OVERLAP not in found and bool(found - {Relation.BEFORE, Relation.AFTER})


def scores(aligned: pd.DataFrame) -> dict[str, float]:
    return scores_of(count_together(aligned["gold"], aligned["predicted"]))


def scores_of(outcomes: Outcomes) -> dict[str, float]:
    labels = sorted({label for gold, predicted in outcomes for label in gold | predicted})
    precision, recall, f1 = _triple_match(outcomes, frozenset(labels))
    per_label = [_triple_match(outcomes, frozenset([label]))[2] for label in labels]
    strict = [
        (is_exact(gold, said) * pairs, bool(said) * pairs, bool(gold) * pairs)
        for (gold, said), pairs in outcomes.items()
    ]
    return {
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "macro_f1": fmean(per_label or [0]),
        "strict_f1": _measures(strict)[2],
    }


def is_exact(gold: Labels, predicted: Labels) -> bool:
    return len(predicted) == 1 and predicted <= gold


def _triple_match(outcomes: Outcomes, labels: Labels) -> tuple[float, float, float]:
    return _measures(
        (len(gold & said & labels) * pairs, len(said & labels) * pairs, len(gold & labels) * pairs)
        for (gold, said), pairs in outcomes.items()
    )


def _measures(counts: Iterable[tuple[int, int, int]]) -> tuple[float, float, float]:
    right, predicted, gold = map(sum, zip((0, 0, 0), *counts, strict=True))
    if not right:
        return 0.0, 0.0, 0.0
    return right / predicted, right / gold, 2 * right / (predicted + gold)
