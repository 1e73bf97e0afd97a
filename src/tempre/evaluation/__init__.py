"""Scores of predictions against gold pairs. `docs/method.md` defines each."""

from typing import Any

import pandas as pd

from tempre.core.relations import Relation
from tempre.core.tables import PAIR, SPANS, find_pairs, scheme_of
from tempre.errors import TempreError
from tempre.evaluation.awareness import StatedLinks
from tempre.evaluation.consistency import consistency
from tempre.evaluation.enforcement_effect import changes, proof, spread
from tempre.evaluation.link_arrays import as_mask, masks_of
from tempre.evaluation.official_scores import OfficialScorer
from tempre.evaluation.scores import align, by_distance, has_five, scores

INCLUSION = as_mask((Relation.INCLUDES, Relation.IS_INCLUDED))


class Scorer:
    """Scores any number of systems against one gold table.

    `stated` gives a side's links as its file has them, for temporal awareness.
    """

    def __init__(self, gold: pd.DataFrame, stated: StatedLinks | None = None) -> None:
        self._gold, self._has_five = gold, has_five(gold)
        self._official = OfficialScorer(gold, self._has_five, stated)

    def evaluate(
        self, predictions: pd.DataFrame, pairs: pd.DataFrame, stated: StatedLinks | None = None
    ) -> dict[str, Any]:
        """Return a system's scores, its consistency, and its scores by distance.

        Only the predictions for `pairs` count. Gold pairs outside them cost recall.
        """
        said = _with_predictions(pairs, predictions)
        if scheme_of(self._gold) == "start-points" and (masks_of(said) & INCLUSION).any():
            raise TempreError("no start point includes another, so includes cannot be scored here")
        aligned = align(self._gold, said)
        five = scores(align(self._gold, said, fine=True)) if self._has_five else {}
        more = {f"five_{name}": value for name, value in five.items()}
        more |= self._official.scores(said, stated)
        return {
            "scores": scores(aligned) | more,
            "consistency": consistency(said),
            "distance": by_distance(aligned),
        }

    def evaluate_enforced(
        self,
        pairs: pd.DataFrame,
        before: pd.DataFrame,
        predictions: pd.DataFrame,
        labellings: pd.DataFrame,
        solves: pd.DataFrame,
    ) -> dict[str, Any]:
        """Evaluate enforced predictions, with their spread over the seeds and what enforcement
        changed.
        """
        predictions = _with_predictions(pairs, predictions)
        effect = changes(self._gold, _with_predictions(pairs, before), predictions) | proof(solves)
        return self.evaluate(predictions, pairs) | {
            "spread": spread(self._gold, labellings),
            "effect": effect,
        }


def _with_predictions(pairs: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs that have a prediction, with its `relations`."""
    rows = find_pairs(pairs, predictions)
    relations = predictions["relations"].to_numpy(object)[rows[rows >= 0]]
    return pairs.loc[rows >= 0, [*PAIR, "distance", *SPANS]].assign(relations=relations)
