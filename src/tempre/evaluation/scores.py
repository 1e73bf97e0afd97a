"""The paper's triple match, and two scores that saying Yes to everything cannot win."""

from collections.abc import Iterable
from statistics import fmean

import pandas as pd

from tempre.relations import Relation
from tempre.tables import PAIR

Labels = frozenset[str]


def align(gold: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Each gold pair with its sets of `gold` and `predicted` labels, empty if it was not asked."""
    said = {
        tuple(pair): frozenset(Relation(name).coarse.value for name in relations)
        for *pair, relations in predictions[[*PAIR, "relations"]].itertuples(index=False)
    }
    predicted = [said.get(tuple(pair), frozenset()) for pair in gold[PAIR].itertuples(index=False)]
    return gold.assign(gold=gold["labels"].map(frozenset), predicted=pd.array(predicted, "object"))


def scores(aligned: pd.DataFrame) -> dict[str, float]:
    pairs: list[tuple[Labels, Labels]] = list(zip(aligned.gold, aligned.predicted, strict=True))
    precision, recall, f1 = _triple_match(pairs)
    labels = sorted({label for gold, predicted in pairs for label in gold | predicted})
    per_label = [_triple_match((g & {label}, p & {label}) for g, p in pairs)[2] for label in labels]
    exact = sum(is_exact(gold, predicted) for gold, predicted in pairs)
    answered = sum(bool(predicted) for _, predicted in pairs)
    return {
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "macro_f1": fmean(per_label),
        "strict_f1": _measures(exact, answered, len(pairs))[2],
    }


def is_exact(gold: Labels, predicted: Labels) -> bool:
    return len(predicted) == 1 and predicted <= gold


def _triple_match(pairs: Iterable[tuple[Labels, Labels]]) -> tuple[float, float, float]:
    counts = [(len(gold & predicted), len(predicted), len(gold)) for gold, predicted in pairs]
    return _measures(*map(sum, zip(*counts, strict=True)))


def _measures(right: int, predicted: int, gold: int) -> tuple[float, float, float]:
    if not right:
        return 0.0, 0.0, 0.0
    return right / predicted, right / gold, 2 * right / (predicted + gold)
