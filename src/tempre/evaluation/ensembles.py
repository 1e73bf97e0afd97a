"""An ensemble of any systems that give the relations of a pair probabilities."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.core.relations import Label, Relation, meanings
from tempre.core.tables import P_VAGUE, PAIR, PROBABILITIES, find_pairs, prediction_table

OVERLAPS = meanings(Label.OVERLAP)
ORDER = (Relation.BEFORE, Relation.AFTER)
COLUMNS = [*map(PROBABILITIES.__getitem__, ORDER), P_VAGUE, *map(PROBABILITIES.get, OVERLAPS)]
LABELS = 4
"""The number of labels, which are before, after, vague and overlap."""


def combine(members: Sequence[pd.DataFrame], asked: pd.DataFrame) -> pd.DataFrame:
    """Answer each pair with the likeliest label by the mean of the members' probabilities.

    A member that has no probabilities for a pair abstains.
    """
    opinions = np.stack([_normalised(member, asked) for member in members])
    voters = opinions.any(axis=2).sum(axis=0)
    mean = opinions.sum(axis=0)[voters > 0] / voters[voters > 0, None]
    probabilities = pd.DataFrame(np.delete(mean, LABELS - 1, axis=1), columns=COLUMNS)
    answered = asked.loc[voters > 0, PAIR].reset_index(drop=True)
    return prediction_table(answered.join(probabilities).assign(relations=[*map(_answer, mean)]))


def _normalised(member: pd.DataFrame, asked: pd.DataFrame) -> NDArray[np.float64]:
    """Return a row for each pair: the four labels, which sum to 1, and the kinds of overlap."""
    rows, given = find_pairs(asked, member), np.zeros((len(asked), len(COLUMNS)))
    given[rows >= 0] = member[COLUMNS].astype(float).fillna(0).to_numpy()[rows[rows >= 0]]
    others, kinds = np.hsplit(given, [LABELS - 1])
    # The three kinds share what is left of a distribution. But a plain `overlap` counts for each
    # of them, and so may a Yes, so that their sum can be too much.
    overlap = np.clip(1 - others.sum(axis=1), kinds.max(axis=1), kinds.sum(axis=1))
    are_votes = (given > 1 + 1e-4).any(axis=1) & (np.ptp(kinds, axis=1) > 0)
    labels = np.column_stack([others, np.where(are_votes, kinds.sum(axis=1), overlap)])
    total = labels.sum(axis=1, keepdims=True)
    return np.asarray(np.column_stack([labels, kinds]) / np.where(total > 0, total, 1))


def _answer(row: NDArray[np.float64]) -> list[str]:
    """Return the likeliest label of a row of `_normalised`, as a list that is empty for vague."""
    labels, kinds = row[:LABELS], row[LABELS:]
    overlap = OVERLAPS[kinds.argmax()] if np.ptp(kinds) else Label.OVERLAP
    answer = (*ORDER, None, overlap)[labels.argmax()]
    return [answer.value] if answer else []
