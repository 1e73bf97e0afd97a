"""Training a tagger on the gold mentions of notes."""

from collections.abc import Sequence
from typing import Any

from tempre.config.supervised import Trial
from tempre.core.documents import Document
from tempre.corpora import jsonl
from tempre.evaluation.f1 import measures
from tempre.evaluation.mention_scores import count_spans
from tempre.supervised import model_kinds
from tempre.supervised.mentions.passages import cut_passages
from tempre.supervised.mentions.prediction import find_mentions
from tempre.supervised.trainer_loop import TrainingRun
from tempre.supervised.training import Prepared, Scores, Training


class MentionTraining(Training):
    """The training of a mention tagger, whose example files hold whole notes."""

    def _prepare(self, parts: Sequence[str], run: TrainingRun) -> Prepared:
        passages = []
        for part in parts:
            for document in jsonl.load(self._file(part)):
                passages += cut_passages(document, self._reader, run.trial.chunk_size)
        tagger = model_kinds.build(self._reader, run.seed)
        return Prepared(tagger, passages, {"train_examples": len(passages)})

    def _scores(self, model: Any, dev: Sequence[Document], trial: Trial) -> list[Scores]:
        found = find_mentions([model], dev, trial.chunk_size)
        return [measures(count_spans(dev, found))]
