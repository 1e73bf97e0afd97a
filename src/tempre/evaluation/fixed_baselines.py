"""What can be scored without reading the note, and the paper's fallback to word order."""

from collections import Counter
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.core.relations import SCHEME_RELATIONS, Label, Relation
from tempre.core.tables import find_pairs, map_lists, scheme_of


def predict_baseline(name: str, gold: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs with the `relations` that one of the `FIXED_BASELINES` predicts."""
    if name == "word-order":
        return pairs.assign(relations=_word_order(pairs))
    said = list(SCHEME_RELATIONS[scheme_of(gold)])
    if name != "all-yes":
        said = [commonest(Counter(chain.from_iterable(gold["labels"].tolist())))]
    return pairs.assign(relations=pd.Series([said] * len(pairs), pairs.index, object))


def fall_back(pairs: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Give each pair without a predicted relation the order in which its mentions are written."""
    in_order = _word_order(pairs)[find_pairs(predictions, pairs)]
    said = map_lists(list, predictions["relations"])
    return predictions.assign(relations=np.where(said.astype(bool), said, in_order))


def _word_order(pairs: pd.DataFrame) -> NDArray[np.object_]:
    """Return before for each pair whose source comes first in the text, and else after."""
    answers = np.fromiter([[Relation.AFTER], [Relation.BEFORE]], object)
    return answers.take(pairs["in_text_order"].to_numpy(int))


def commonest(counts: Counter[Label]) -> Relation:
    """Return the relation of the most frequent label.

    `simultaneous` stands for overlap, since it always gives a possible timeline.
    """
    label = max(Label, key=lambda label: counts[label])
    return Relation.SIMULTANEOUS if label is Label.OVERLAP else Relation(label)
