"""A classifier's answers to pairs, as a table of predictions."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch import Tensor

from tempre.config import Supervised
from tempre.core.documents import Document, Pair
from tempre.core.tables import prediction_table
from tempre.supervised import model_kinds
from tempre.supervised.folds import by_fold
from tempre.supervised.relations.classes import CLASSES, prediction_row
from tempre.supervised.relations.classifier import (
    PairClassifier,
    WithPairs,
    in_reading_order,
)
from tempre.supervised.trainable_model import Batch, in_batches

Questions = Sequence[tuple[Document, Sequence[Pair]]]
"""A list of notes, each with the pairs to answer."""


def answer_pairs(
    system: Supervised, folders: Sequence[Path], language: str, questions: Questions
) -> tuple[pd.DataFrame, list[Mapping[str, object]]]:
    """Load the classifiers, and return their predictions for the pairs and their records.

    Where several models apply to a note, their probabilities are averaged.
    """
    pairs = {document.id: own for document, own in questions}
    tables, records = [], []
    for models, notes in by_fold(folders, [document for document, _ in questions]):
        table, own = _predict_with_ensemble(
            system, models, language, [(n, pairs[n.id]) for n in notes]
        )
        tables.append(table)
        records += own
    return prediction_table(pd.concat(tables)), records


def _predict_with_ensemble(
    system: Supervised, folders: Sequence[Path], language: str, questions: Questions
) -> tuple[pd.DataFrame, list[Mapping[str, object]]]:
    """Predict the pairs from the models' mean probabilities, and also return their records."""
    found = []
    records: list[Mapping[str, object]] = []
    for folder in folders:
        classifier, record = model_kinds.load(system, folder, language)
        began = time.monotonic()
        found.append(class_probabilities(classifier, questions, record["chunk_size"]))
        seconds = round(time.monotonic() - began, 2)
        records.append(record | {"outputs": len(found[-1]), "predict_seconds": seconds})
    return as_predictions(questions, torch.stack(found).mean(dim=0)), records


def examples_of(classifier: PairClassifier[Any], questions: Questions, size: int) -> list[Any]:
    """Turn the notes' pairs, each put in text order, into the classifier's examples."""
    examples = []
    for document, pairs in questions:
        examples += classifier.examples(document, list(map(in_reading_order, pairs)), size)
    return examples


def class_probabilities(classifier: PairClassifier[Any], questions: Questions, size: int) -> Tensor:
    """Return the class probabilities, with a row for each pair taken in text order."""

    def classify(batch: Sequence[WithPairs], inputs: Batch) -> Sequence[Tensor]:
        chances: Tensor = classifier.network.scores(**inputs).softmax(dim=-1).cpu()
        return list(chances.split([len(example.pairs) for example in batch]))

    found = in_batches(classifier, examples_of(classifier, questions, size), classify)
    return torch.cat([torch.empty(0, len(CLASSES)), *found])


def as_predictions(questions: Questions, probabilities: Tensor) -> pd.DataFrame:
    """Turn class probabilities into a table of predictions, in the direction that was asked."""
    asked = [(document.id, pair) for document, pairs in questions for pair in pairs]
    return prediction_table(
        {"document": document, "source": pair.source.id, "target": pair.target.id}
        | prediction_row(chances, is_turned=in_reading_order(pair).source != pair.source)
        for (document, pair), chances in zip(asked, probabilities.tolist(), strict=True)
    )
