"""Scores of predictions against gold pairs. `docs/method.md` defines each."""

from typing import Any

import pandas as pd

from tempre.evaluation.consistency import consistency
from tempre.evaluation.distance import by_distance
from tempre.evaluation.effect import changes, proof, spread
from tempre.evaluation.scores import align, scores


def evaluate(gold: pd.DataFrame, predictions: pd.DataFrame) -> dict[str, Any]:
    aligned = align(gold, predictions)
    return {
        "scores": scores(aligned),
        "consistency": consistency(predictions),
        "distance": by_distance(aligned),
    }


def evaluate_enforced(
    gold: pd.DataFrame,
    before: pd.DataFrame,
    predictions: pd.DataFrame,
    labellings: pd.DataFrame,
    solves: pd.DataFrame,
) -> dict[str, Any]:
    return evaluate(gold, predictions) | {
        "spread": spread(gold, labellings),
        "effect": changes(gold, before, predictions) | proof(solves),
    }
