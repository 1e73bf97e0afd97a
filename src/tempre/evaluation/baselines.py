"""The baselines, which answer without reading the note, and the fallback to word order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, starmap
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.core.relations import SCHEME_RELATIONS, Label, Relation
from tempre.core.sentences import sentence_numbers
from tempre.core.tables import find_pairs, map_lists, scheme_of
from tempre.corpora import read_corpus, without_scored
from tempre.pairs.gold import as_annotated
from tempre.pairs.tables import of_mentions

OTHER_SCORED_NOTES = "the other scored notes"
ALONE = {relation: [relation] for relation in Relation}
"""Each relation as a list of one, which all rows with that answer share."""

Counts = Counter[tuple[int, Label]]
"""How often each label occurs at each distance in sentences, with the earlier mention first."""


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
    if counts := _count(without_scored(_training_notes(dataset, path, base), scored), language):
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
