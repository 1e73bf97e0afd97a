"""What can be scored without reading the note, and the paper's fallback to word order."""

from collections import Counter

import pandas as pd

from tempre.relations import Label, Relation
from tempre.tables import PAIR, prediction_table


def predict_floor(name: str, gold: pd.DataFrame) -> pd.DataFrame:
    if name == "word-order":
        said = [_word_order(in_text_order) for in_text_order in gold["in_text_order"]]
    else:
        said = [{"all-yes": list(Relation), "majority": [_majority(gold)]}[name]] * len(gold)
    return prediction_table(
        {**dict(zip(PAIR, pair, strict=True)), "relations": relations}
        for pair, relations in zip(gold[PAIR].to_numpy(), said, strict=True)
    )


def fall_back(gold: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    order = predictions[PAIR].merge(gold, how="left", on=PAIR)["in_text_order"]
    relations = [
        list(own) or _word_order(in_text_order)
        for own, in_text_order in zip(predictions["relations"], order, strict=True)
    ]
    return predictions.assign(relations=pd.Series(relations, index=predictions.index))


def _word_order(in_text_order: bool) -> list[Relation]:
    return [Relation.BEFORE if in_text_order else Relation.AFTER]


def _majority(gold: pd.DataFrame) -> Relation:
    """The best constant answer. `simultaneous` stands for overlap, as it is a possible timeline."""
    counts = Counter(label for labels in gold["labels"] for label in labels)
    label = max(Label, key=lambda label: counts[label])
    return Relation.SIMULTANEOUS if label is Label.OVERLAP else Relation(label)
