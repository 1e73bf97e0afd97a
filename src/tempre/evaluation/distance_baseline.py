"""The baseline `distance`: the commonest label for the number of sentences between two mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.core.relations import Label, Relation
from tempre.core.sentences import sentence_numbers
from tempre.core.tables import PAIR
from tempre.corpora import apart, read_corpus
from tempre.evaluation.fixed_baselines import commonest
from tempre.pairs.gold_pairs import gold_pairs

SCORED_NOTES = "the scored notes"


@dataclass(frozen=True)
class DistanceBaseline:
    answers: dict[int, Relation]
    """For each number of sentences that it has seen, with the earlier mention first."""
    language: str
    learned_from: str | None = None
    """The split. None for the scored notes themselves."""

    def predict(self, documents: Iterable[Document], pairs: pd.DataFrame) -> pd.DataFrame:
        """`pairs` with its `relations`. An unseen distance counts as the nearest seen one."""
        numbers = {each.id: sentence_numbers(each, self.language) for each in documents}
        answers, said = dict(self.answers), []
        for document, source, target, in_text_order in pairs[[*PAIR, "in_text_order"]].to_numpy():
            gap = abs(numbers[document][source] - numbers[document][target])
            if gap not in answers:
                answers[gap] = self.answers[
                    min((abs(seen - gap), seen) for seen in self.answers)[1]
                ]
            said.append([answers[gap] if in_text_order else answers[gap].inverse])
        return pairs.assign(relations=pd.Series(said, pairs.index, object))


def learn_baseline(
    dataset: Dataset, path: Path, scored: Sequence[Document], base: Path = Path()
) -> DistanceBaseline:
    """From the training split. Without one it learns from the `scored` notes, as majority does."""
    training = apart(_training_notes(dataset, path, base), scored)
    if answers := _commonest_by_gap(training, dataset.language):
        return DistanceBaseline(answers, dataset.language, dataset.train_split)
    answers = _commonest_by_gap(scored, dataset.language) or {0: Relation.BEFORE}
    return DistanceBaseline(answers, dataset.language)


def _training_notes(dataset: Dataset, path: Path, base: Path) -> list[Document]:
    if dataset.obstacle_to_training(self_training=False):
        return []
    splits = read_corpus(dataset, path, base).splits
    if dataset.train_split.strip().lower() not in splits:
        return []
    part = dataset.part(dataset.train_split, dataset.max_train_documents)
    return read_corpus(part, path, base).documents


def _commonest_by_gap(documents: Iterable[Document], language: str) -> dict[int, Relation]:
    counts: dict[int, Counter[Label]] = defaultdict(Counter)
    for document in documents:
        numbers = sentence_numbers(document, language)
        for pair in gold_pairs(document):
            if pair.labels:
                counts[numbers[pair.target.id] - numbers[pair.source.id]].update(pair.labels)
    return {gap: commonest(counts[gap]) for gap in sorted(counts)}
