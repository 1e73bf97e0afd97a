"""The training notes of a transfer, of a fold, and of a point on a learning curve."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tempre.config import Dataset
from tempre.config.experiments import Experiment
from tempre.core.documents import Document, scheme_of_corpus
from tempre.core.stable_ids import IdsOf, digest_words, ids_by_content
from tempre.corpora import read_corpus, require_text
from tempre.errors import TempreError
from tempre.supervised.training_splits import Splits, read_splits, require_labels, split_off_dev
from tempre.util.digests import digest
from tempre.util.words import counted

log = logging.getLogger(__name__)


class TrainingNotes(NamedTuple):
    splits: Splits
    held_out: list[str]
    """The digests of the notes that a fold's model predicts. It is empty without folds."""


def read_notes(
    training: Experiment, path_of: Callable[[str], Path], base: Path, ids_of: IdsOf = ids_by_content
) -> TrainingNotes:
    """Return all notes from which a training may learn. `path_of` locates a dataset's corpus."""
    datasets, sources = training.config.datasets, training.sources
    scored = {name: whole_split(datasets[name], path_of(name), base) for name in training.scored_on}
    if training.fold:
        count = datasets[training.dataset].folds or 0
        folds = deal_folds(scored[training.dataset], count, training.dataset)
        scored[training.dataset] = folds[training.fold - 1]
    words = {digest_words(note) for notes in scored.values() for note in notes}

    splits, schemes = Splits([], []), {}
    for name in sources:
        own = _of_source(datasets[name], path_of(name), base, words, ids_of)
        prefix = f"{name}/" if len(sources) > 1 else ""
        for part, notes in zip(splits, own, strict=True):
            part += [replace(note, id=prefix + note.id) for note in notes]
        if not (own.train or own.dev):
            raise TempreError(
                f"'{training.system}' can learn nothing from the dataset '{name}', since all its "
                "notes with links are scored; give that dataset a 'split' or 'folds'"
            )
        schemes[name] = scheme_of_corpus([*own.train, *own.dev])
    schemes |= {name: scheme_of_corpus(notes) for name, notes in scored.items()}
    if len({*schemes.values()}) > 1:
        listed = ", ".join(f"'{name}' compares {scheme}" for name, scheme in schemes.items())
        raise TempreError(
            f"the datasets of '{training.system}' need one label scheme, but {listed}; "
            "keep those of one scheme in its 'train_on' and 'datasets'"
        )
    require_labels(splits, f"'{training.name}'", training.entry.finds_contains)
    return TrainingNotes(splits, sorted(words) if training.fold else [])


def deal_folds(notes: Sequence[Document], count: int, dataset: str) -> list[list[Document]]:
    """Split the notes into folds of equal size, by a hash of their words. Copies share a fold."""
    require_text(notes, "folds need it")
    copies = defaultdict(list)
    for note in notes:
        copies[digest_words(note)].append(note)
    if len(copies) < count:
        raise TempreError(
            f"the dataset '{dataset}' has {len(copies)} different notes, too few for {count} "
            "folds; lower its 'folds'"
        )
    order = sorted(copies)
    return [[note for key in order[fold::count] for note in copies[key]] for fold in range(count)]


def draw(training: Experiment, splits: Splits) -> Splits:
    """Sample the training notes for a point of the learning curve.

    A seed's larger samples contain its smaller ones.
    """
    if not training.notes:
        return splits
    notes = [*splits.train, *splits.dev]
    require_enough(training, len(notes))
    notes.sort(key=lambda note: digest([training.seed, digest_words(note)]))
    return Splits(notes[: training.notes], [])


def require_enough(training: Experiment, available: int) -> None:
    """Raise an error if the learning curve asks for more notes than are available."""
    if (most := max(training.entry.learning_curve or [0])) > available:
        raise TempreError(
            f"the 'learning_curve' of '{training.system}' asks for {most:,} notes, but it has only "
            f"{available:,} to learn from for the dataset '{training.dataset}'; remove "
            "the larger points"
        )


def whole_split(dataset: Dataset, path: Path, base: Path) -> list[Document]:
    """Read all notes of a dataset's split, ignoring `max_documents`.

    Raising that limit therefore causes no retraining.
    """
    return read_corpus(dataset.model_copy(update={"max_documents": None}), path, base).documents


def _of_source(dataset: Dataset, path: Path, base: Path, scored: set[str], ids_of: IdsOf) -> Splits:
    """Read a dataset's train and dev notes, without those whose digests are in `scored`.

    A dataset with folds, or without a split, gives all its notes.
    """
    if dataset.folds or not dataset.split:
        notes = whole_split(dataset, path, base)[: dataset.max_train_documents]
        require_text(notes, "the training notes need it")
        return split_off_dev([note for note in notes if digest_words(note) not in scored], ids_of)
    parts = read_splits(dataset, path, base, contains=False, ids_of=ids_of)
    return Splits(*(_unscored(part, scored) for part in parts))


def _unscored(notes: Sequence[Document], scored: set[str]) -> list[Document]:
    """Drop the notes whose digests are in `scored`, with a warning."""
    kept = [note for note in notes if digest_words(note) not in scored]
    if left_out := len(notes) - len(kept):
        log.warning("Training leaves out %s that another dataset scores", counted(left_out, "note"))
    return kept
