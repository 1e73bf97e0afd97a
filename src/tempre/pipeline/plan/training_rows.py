"""The plan's row for each trained system, with all its folds, seeds and points of its curve."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tempre import migrations
from tempre.config import Config, Supervised
from tempre.config.experiments import Experiment
from tempre.core.documents import Document
from tempre.pipeline import paths
from tempre.pipeline.plan.prompting_rows import known_weights, read_check
from tempre.pipeline.run import corpus_path
from tempre.supervised.chosen_settings import choose, for_few_notes, trial_of
from tempre.supervised.experiment_notes import draw, read_notes
from tempre.supervised.model_store import ModelStore
from tempre.supervised.training_check import TrainingResult, speed_settings
from tempre.supervised.training_splits import Splits, describe_notes, read_splits, read_unlabelled

Notes = dict[str, list[Document]]


@dataclass
class TrainingRow:
    """The trainings that a system still needs, each as the characters read in all its epochs."""

    system: Experiment
    notes: str = ""
    """A description of the notes from which a final model learns."""
    trials: list[int] = field(default_factory=list)
    finals: list[int] = field(default_factory=list)
    points: list[int] = field(default_factory=list)
    """The trainings for the learning curve."""
    checked: TrainingResult | None = None

    @property
    def seconds(self) -> list[float]:
        """Estimate the time of each training that is left, if a check has measured the speed."""
        rate = (self.checked and self.checked.seconds_per_character) or 0
        rate *= 2 if self.system.entry.self_training else 1
        return [rate * each for each in [*self.trials, *self.finals, *self.points] if rate]


def systems_to_train(settings: Config) -> Iterator[Experiment]:
    """Yield each trained system with its dataset, once only where datasets share its models."""
    seen = set()
    for dataset in settings.datasets:
        for name in settings.scored_on(dataset):
            system = Experiment(settings, dataset, name)
            if system.trainings[0] not in seen:
                seen.add(system.trainings[0])
                yield system


def plan_training(system: Experiment, directory: Path) -> TrainingRow:
    """Count the trainings that a system still needs. `plan` must have downloaded the corpora."""
    row, entry = TrainingRow(system), system.entry
    for training in system.trainings:
        _add(row, training, _notes(training, directory), directory)
    file = directory / paths.fill(paths.TRAINING_CHECK, **system.trainings[0].keys)
    checked = read_check(TrainingResult, file)
    if checked and not checked.faults and checked.settings == speed_settings(entry):
        row.checked = checked
    return row


def _add(row: TrainingRow, training: Experiment, notes: Notes, directory: Path) -> None:
    """Add to `row` the trials, final trainings and curve points that one fold still needs."""
    entry, root = training.entry, directory / paths.MODEL_STORE
    record = directory / paths.fill(paths.CHECKPOINT, system=training.system)
    weights = known_weights(entry.checkpoint, record) if root.exists() else None
    language = training.config.datasets[training.dataset].language

    def store(system: Supervised, parts: Notes) -> ModelStore | None:
        """Open the cache of models for these settings and notes, if the checkpoint is known."""
        if not weights:
            return None
        return ModelStore(root, training.name, system, weights.revision, language, parts)

    row.notes = row.notes or describe_notes(notes)
    whole, splits = store(entry, notes), Splits(notes["train"], notes["dev"])
    row.trials += [max(entry.epochs) * _characters(splits.train)] * trials_left(entry, whole)
    known = chosen_settings(entry, whole)
    chosen = known or {"epochs": max(entry.epochs)}
    for seed in range(entry.seeds):
        for size in [None, *(entry.learning_curve or [])]:
            system, own, stored = entry, chosen, whole
            drawn = draw(replace(training, notes=size, seed=seed), splits)
            if size:
                system, own = for_few_notes(entry, chosen, size, sum(map(len, splits)))
                stored = store(system, drawn._asdict())
            epochs = own["epochs"]
            if not (known and stored and stored.has_model(trial_of(own), epochs=epochs, seed=seed)):
                left = row.points if size else row.finals
                left.append(epochs * _characters([*drawn.train, *drawn.dev]))


def _notes(training: Experiment, directory: Path) -> Notes:
    """Read a training's notes by split: train, dev and, for self-training, unlabelled."""
    settings, ids_of = training.config, migrations.stable_ids(directory / paths.JOURNAL)

    def path_of(name: str) -> Path:
        return corpus_path(settings.datasets[name], directory)

    if training.has_own_notes:
        return read_notes(training, path_of, Path(), ids_of).splits._asdict()
    dataset, path = settings.datasets[training.dataset], path_of(training.dataset)
    contains = settings.finds_contains_in(training.dataset)
    notes = read_splits(dataset, path, Path(), contains, ids_of)._asdict()
    if training.entry.self_training:
        notes["unlabelled"] = read_unlabelled(dataset, path)
    return notes


def _characters(notes: list[Document]) -> int:
    """Count the characters in the texts of the notes."""
    return sum(len(note.text) for note in notes)


def trials_left(system: Supervised, store: ModelStore | None) -> int:
    """Count the trials that need a training, and not only further scores of a kept model."""
    trials = system.trials.values() if system.has_choices else ()
    if not store:
        return len(trials)
    return sum(
        not all(entry.model(f"epoch-{epoch}") for epoch in entry.unscored(system))
        for entry in map(store.find_trial, trials)
    )


def chosen_settings(system: Supervised, store: ModelStore | None) -> dict[str, Any] | None:
    """Return the settings of the final training, or None while a trial lacks its scores."""
    if not system.has_choices:
        return choose(system, [])
    entries = [*map(store.find_trial, system.trials.values())] if store else []
    if not entries or any(entry.unscored(system) for entry in entries):
        return None
    return choose(system, [row for entry in entries for row in entry.grid_scores(system)])
