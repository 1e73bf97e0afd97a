"""The paper's triple match, and two scores that saying Yes to everything cannot win."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from statistics import fmean

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.core.relations import READINGS, Label, Relation
from tempre.core.tables import PAIR, scheme_of

Labels = frozenset[str]
Outcomes = Counter[tuple[Labels, Labels]]
"""How often each set of gold labels meets each set of predicted ones."""


def align(gold: pd.DataFrame, predictions: pd.DataFrame, fine: bool = False) -> pd.DataFrame:
    """Each gold pair with its sets of `gold` and `predicted` labels, empty if it was not asked.

    With `fine`, they are the five relations.
    """
    said = predictions[PAIR].assign(predicted=_sets(predictions["relations"].tolist(), fine))
    known = gold[[*PAIR, "distance"]].assign(gold=_sets(gold["relations"].tolist(), fine))
    aligned = known.merge(said, how="left", on=PAIR)
    nothing = pd.Series([Labels()] * len(aligned), dtype=object)
    return aligned.assign(predicted=aligned["predicted"].astype(object).fillna(nothing))


def has_five(gold: pd.DataFrame) -> bool:
    """Whether gold always says which kind of overlap it means, and has some."""
    if scheme_of(gold) != "intervals" or ("is_coarse" in gold and gold["is_coarse"].any()):
        return False
    found = {name for names in gold["relations"] for name in names}
    return Label.OVERLAP not in found and bool(found - {Relation.BEFORE, Relation.AFTER})


def scores(aligned: pd.DataFrame) -> dict[str, float]:
    outcomes: Outcomes = Counter(
        zip(aligned["gold"].tolist(), aligned["predicted"].tolist(), strict=True)
    )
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


def _sets(column: Iterable[Iterable[str]], fine: bool) -> NDArray[np.object_]:
    return np.fromiter(map(frozenset if fine else _coarse, map(tuple, column)), dtype=object)


@cache
def _coarse(names: tuple[str, ...]) -> Labels:
    return frozenset(READINGS[name].coarse.value for name in names)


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
