"""The baseline `distance`: the commonest label for the number of sentences between two mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path

import numpy as np
import pandas as pd

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.core.relations import Label, Relation
from tempre.core.sentences import sentence_numbers
from tempre.corpora import apart, read_corpus
from tempre.evaluation.fixed_baselines import commonest
from tempre.pairs.gold_pairs import as_annotated
from tempre.pairs.pair_tables import of_mentions

OTHER_SCORED_NOTES = "the other scored notes"
ALONE = {relation: [relation] for relation in Relation}
"""Each relation as a list of one, which all rows with that answer share."""

Counts = Counter[tuple[int, Label]]
"""How often each label occurs at each distance in sentences, with the earlier mention first."""


@dataclass(frozen=True)
class DistanceBaseline:
    answers: Mapping[str, Mapping[int, Relation]]
    """For each scored note, the answer at each distance that was seen in other notes."""
    language: str
    learned_from: str | None = None
    """The name of the training split, or None if it learned from the other scored notes."""

    def predict(self, documents: Iterable[Document], pairs: pd.DataFrame) -> pd.DataFrame:
        """Return the pairs with their predicted `relations`.

        A distance that was never seen counts as the nearest one that was.
        """
        first, second = of_mentions(
            pairs, documents, partial(sentence_numbers, language=self.language)
        )
        cases = pairs[["document", "in_text_order"]].assign(gap=np.abs(first - second))
        numbers = cases.groupby([*cases], sort=False).ngroup().to_numpy()
        answers = starmap(self._answer, cases.drop_duplicates().itertuples(index=False))
        return pairs.assign(relations=np.fromiter(answers, object)[numbers])

    def _answer(self, document: str, in_text_order: bool, gap: int) -> list[Relation]:
        """Return the relation for two mentions of a document that are `gap` sentences apart."""
        answers = self.answers[document]
        if gap not in answers:
            _, gap = min((abs(seen - gap), seen) for seen in answers)
        return ALONE[answers[gap] if in_text_order else answers[gap].inverse]


def learn_baseline(
    dataset: Dataset, path: Path, scored: Sequence[Document], base: Path = Path()
) -> DistanceBaseline:
    """Learn from the training split or, without one, for each scored note from all the others."""
    language = dataset.language
    if counts := _count(apart(_training_notes(dataset, path, base), scored), language):
        answers = dict.fromkeys((note.id for note in scored), _commonest_by_gap(counts))
        return DistanceBaseline(answers, language, dataset.train_split)
    return DistanceBaseline(_leaving_each_out(scored, language), language)


def _training_notes(dataset: Dataset, path: Path, base: Path) -> list[Document]:
    """Read the dataset's training notes, or return none if it has no separate ones."""
    if dataset.folds or dataset.obstacle_to_training(self_training=False):
        return []
    splits = read_corpus(dataset, path, base).splits
    if dataset.train_split.strip().lower() not in splits:
        return []
    part = dataset.part(dataset.train_split, dataset.max_train_documents)
    return read_corpus(part, path, base).documents


def _leaving_each_out(notes: Sequence[Document], language: str) -> dict[str, dict[int, Relation]]:
    """Return each note's answers, counted without the note itself and without its copies."""
    copies = defaultdict(list)
    for note in notes:
        copies[" ".join(note.text.split()) or (note.id,)].append(note)
    groups = [(same, _count(same, language)) for same in copies.values()]
    total = sum((own for _, own in groups), Counts())
    answers: dict[str, dict[int, Relation]] = {}
    for same, own in groups:
        answers |= dict.fromkeys((note.id for note in same), _commonest_by_gap(total - own))
    return answers


def _count(documents: Iterable[Document], language: str) -> Counts:
    """Count how often each gold label occurs at each distance in sentences."""
    counts = Counts()
    for document in documents:
        numbers = sentence_numbers(document, language)
        counts.update(
            (numbers[pair.target.id] - numbers[pair.source.id], label)
            for pair in as_annotated(document, "text")
            for label in pair.labels
        )
    return counts


def _commonest_by_gap(counts: Counts) -> dict[int, Relation]:
    """Return the commonest label at each distance. With nothing counted, follow word order."""
    by_gap: dict[int, Counter[Label]] = defaultdict(Counter)
    for (gap, label), count in counts.items():
        by_gap[gap][label] = count
    return {gap: commonest(labels) for gap, labels in by_gap.items()} or {0: Relation.BEFORE}
