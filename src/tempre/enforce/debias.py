"""A correction, without labels, of a model's bias toward Yes or toward one question."""

from itertools import compress

import numpy as np
import pandas as pd

from tempre.core.relations import SCHEME_RELATIONS, Scheme
from tempre.core.tables import P_VAGUE, PROBABILITIES

MARGIN = 1e-15
"""Keeps the log-odds of a probability of 0 or 1 finite."""


def debias(predictions: pd.DataFrame, scheme: Scheme = "intervals") -> pd.DataFrame:
    """Shift each question's log-odds so that it gets a Yes for one pair in five, or in three.

    One of the scheme's relations holds for every pair, so that is the right rate on average.
    A pair for which a server gave only text keeps its answers.
    """
    asked = SCHEME_RELATIONS[scheme]
    columns = [PROBABILITIES[relation] for relation in asked]
    raw = predictions[columns].astype(float).clip(MARGIN, 1 - MARGIN)
    log_odds = (raw / (1 - raw)).apply(np.log)
    log_odds -= log_odds.quantile(1 - 1 / len(asked))
    is_yes = (log_odds > 0).to_numpy()
    lacks_probabilities = raw.isna().all(axis="columns")
    rows = zip(is_yes, predictions["relations"], lacks_probabilities, strict=True)
    relations = []
    for answers, said, is_text in rows:
        if is_text:
            relations.append(list(said))
        else:
            relations.append([relation.value for relation in compress(asked, answers)])
    probabilities = 1 / (1 + (-log_odds).apply(np.exp))
    # A probability of exactly a half is a No, so vague must be ahead of it.
    probabilities[P_VAGUE] = np.nextafter(1 - probabilities.max(axis="columns"), 1)
    return predictions.assign(
        **probabilities, relations=pd.Series(relations, index=predictions.index)
    )
