"""What can be scored without reading the note, and the paper's fallback to word order."""

from collections import Counter

import pandas as pd

from tempre.core.relations import SCHEME_RELATIONS, Label, Relation
from tempre.core.tables import PAIR, scheme_of

WORD_ORDER = {True: [Relation.BEFORE], False: [Relation.AFTER]}


def predict_baseline(name: str, gold: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """`pairs` with the `relations` of one of the `FIXED_BASELINES`."""
    if name == "word-order":
        said = [WORD_ORDER[in_text_order] for in_text_order in pairs["in_text_order"]]
    else:
        counts = Counter(label for labels in gold["labels"] for label in labels)
        every = list(SCHEME_RELATIONS[scheme_of(gold)])
        said = [every if name == "all-yes" else [commonest(counts)]] * len(pairs)
    return pairs.assign(relations=pd.Series(said, pairs.index, object))


def fall_back(pairs: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    order = predictions[PAIR].merge(pairs, on=PAIR)["in_text_order"]
    relations = [
        list(said) or WORD_ORDER[in_text_order]
        for said, in_text_order in zip(predictions["relations"], order, strict=True)
    ]
    return predictions.assign(relations=pd.Series(relations, index=predictions.index))


def commonest(counts: Counter[Label]) -> Relation:
    """The best constant answer. `simultaneous` stands for overlap, as it is a possible timeline."""
    label = max(Label, key=lambda label: counts[label])
    return Relation.SIMULTANEOUS if label is Label.OVERLAP else Relation(label)
