"""Training a classifier on the gold pairs of notes."""

from collections.abc import Sequence
from typing import Any

from tempre.config.supervised import Trial
from tempre.core.documents import Document, scheme_of_corpus
from tempre.corpora import jsonl
from tempre.errors import TempreError
from tempre.evaluation.scores import align, scores
from tempre.pairs.gold import gold_pairs
from tempre.pairs.tables import gold_table
from tempre.supervised import model_kinds
from tempre.supervised.relations.classifier import in_reading_order
from tempre.supervised.relations.prediction import (
    Questions,
    as_predictions,
    class_probabilities,
)
from tempre.supervised.trainer_loop import TrainingRun
from tempre.supervised.training import Prepared, Scores, Training


class RelationTraining(Training):
    """The training of a classifier of pairs, whose example files hold whole notes."""

    def _prepare(self, parts: Sequence[str], run: TrainingRun) -> Prepared:
        documents = [document for part in parts for document in jsonl.load(self._file(part))]
        classifier = model_kinds.build(self._reader, run.seed)
        examples = []
        for document, pairs in _gold(documents):
            in_order = list(map(in_reading_order, pairs))
            examples += classifier.training_examples(document, in_order, run.trial.chunk_size)
        if not examples:
            raise TempreError(
                "the training notes have no pair with a relation to learn from; check the "
                "dataset's 'train_split' and 'max_train_documents'"
            )
        targets = classifier.labels(examples)
        classifier.set_class_weights(targets, run.trial.class_weights)
        facts = {"train_examples": len(targets), "scheme": scheme_of_corpus(documents)}
        return Prepared(classifier, examples, facts)

    def _scores(self, model: Any, dev: Sequence[Document], trial: Trial) -> list[Scores]:
        questions = _gold(dev)
        probabilities = class_probabilities(model, questions, trial.chunk_size)
        return [scores(align(gold_table(dev), as_predictions(questions, probabilities)))]


def _gold(documents: Sequence[Document]) -> Questions:
    """Return each note with its gold pairs."""
    return [(document, gold_pairs(document)) for document in documents]
